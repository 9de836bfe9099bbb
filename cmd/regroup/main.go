// Command regroup brings teams of coding agents back after a reboot or a crash.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"regroup/app"
	"regroup/app/api"
	"regroup/harness"
	"regroup/harness/claude"
	"regroup/harness/codex"
	"regroup/harness/opencode"
)

// errIncomplete is exit code 1 for a command that has printed what was not done.
var errIncomplete = errors.New("not all of it was done")

func harnesses() harness.Set { return harness.Set{claude.New(), codex.New(), opencode.New()} }

func main() { os.Exit(run(context.Background(), os.Args[1:])) }

func run(ctx context.Context, args []string) int {
	// Agents wait for their hooks, which have no use for the tree of commands.
	if len(args) == 2 && args[0] == "hook" && args[1][:min(1, len(args[1]))] != "-" {
		runHook(ctx, args[1])
		return 0
	}
	if code, remote := runRemote(ctx, args); remote {
		return code
	}
	root, ran := rootCommand(), false
	markRuns(root, &ran)
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errIncomplete):
		return 1
	}
	fmt.Fprintln(os.Stderr, "regroup:", app.Printable(err.Error()))
	if !ran {
		fmt.Fprintf(os.Stderr, "Usage: %s\nSee: %s --help\n", cmd.UseLine(), cmd.CommandPath())
	}
	if !ran || api.AsError(err).Code == api.CodeUsage {
		return 2
	}
	return 1
}

func rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:           "regroup",
		Short:         "Bring a team of coding agents back after a reboot: sessions, links and work",
		Version:       api.Version,
		SilenceErrors: true, SilenceUsage: true,
	}
	// For the help text: runRemote has taken it before this.
	root.Flags().String("host", "", "run the command on that machine, through ssh; it comes first")
	root.SetVersionTemplate("regroup {{.Version}}\n")
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Teams", teamCommands()},
		{"Sessions", sessionsCommands()},
		{"Work", workCommands()},
		{"Long tasks", handoffCommands()},
		{"Health and set-up", append(healthCommands(), autostartCommands()...)},
		{"Run by Regroup itself", entranceCommands()},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	return root
}

// markRuns has each command set ran when it begins, so that an error before that is known to be wrong usage.
func markRuns(cmd *cobra.Command, ran *bool) {
	if do := cmd.RunE; do != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*ran = true
			return do(cmd, args)
		}
	} else if cmd.HasParent() && cmd.Run == nil {
		// Cobra would answer a mistyped subcommand with help and exit code 0.
		cmd.Args, cmd.RunE = cobra.NoArgs, func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	for _, sub := range cmd.Commands() {
		markRuns(sub, ran)
	}
}
