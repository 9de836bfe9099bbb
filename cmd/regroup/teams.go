package main

import (
	"context"
	"fmt"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/restore"
	"regroup/app/teams"
)

func teamCommands() []*cobra.Command {
	return []*cobra.Command{
		statusCommand(), restoreCommand(), addCommand(), initCommand(), upCommand(),
		{
			Use: "attach [TEAM[/ROLE]]", Short: "Open a team or role in this terminal; bare, the next role that needs you",
			Args: cobra.MaximumNArgs(1), ValidArgsFunction: completeTargets, RunE: withCore(attach),
		},
		{
			Use: "screen TEAM/ROLE", Short: "Print what a role's pane shows, also after its agent died",
			Args: cobra.ExactArgs(1), ValidArgsFunction: completeRoles,
			RunE: withCore(func(ctx context.Context, c *app.Core, args []string) error {
				screen, err := teams.Screen(ctx, c, api.ScreenQuery{Target: args[0]})
				fmt.Print(app.Printable(screen.Text))
				return err
			}),
		},
		targetCommand("stop", "End agents; they come back only when a restore names them", teams.Stop),
		restartCommand(),
		targetCommand("release", "End agents and leave their roles vacant, with their history", teams.Release),
		{
			Use: "rename OLD NEW", Short: "Rename a team, or a role within its team", Args: cobra.ExactArgs(2), ValidArgsFunction: completeTargets,
			RunE: withCore(func(ctx context.Context, c *app.Core, args []string) error {
				_, err := teams.Rename(ctx, c, api.Rename{From: args[0], To: args[1]})
				return err
			}),
		},
		editCommand(), removeCommand(),
		{
			Use: "worktree TEAM/ROLE", Short: "Make a role's deleted worktree again from its branch",
			Args: cobra.ExactArgs(1), ValidArgsFunction: completeRoles, RunE: onTarget(teams.MendWorktree),
		},
	}
}

func targetCommand(name, short string, do func(context.Context, *app.Core, api.Target) (api.None, error)) *cobra.Command {
	return &cobra.Command{Use: name + " TEAM[/ROLE]", Short: short, Args: cobra.ExactArgs(1), ValidArgsFunction: completeTargets, RunE: onTarget(do)}
}

func restoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "restore [TEAM[/ROLE]...]", Short: "Bring agents back: all that are offline, or the named ones also when stopped",
		ValidArgsFunction: completeTargets,
	}
	var request api.Restore
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "show the plan, and start nothing")
	cmd.Flags().BoolVar(&request.Paused, "paused", false, "hold messages and briefings until a restore without this flag")
	asJSON := jsonFlag(cmd)
	cmd.RunE = withCore(func(ctx context.Context, c *app.Core, args []string) error {
		request.Targets = args
		return showStart(*asJSON, "restored", func(progress func(restore.Progress)) (api.Outcomes, error) {
			return restore.Restore(ctx, c, request, progress)
		})
	})
	return cmd
}

func restartCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "restart TEAM[/ROLE]", Short: "End agents and start them again on their sessions", Args: cobra.ExactArgs(1), ValidArgsFunction: completeTargets}
	asJSON := jsonFlag(cmd)
	cmd.RunE = withCore(func(ctx context.Context, c *app.Core, args []string) error {
		return showStart(*asJSON, "restored", func(progress func(restore.Progress)) (api.Outcomes, error) {
			return restore.Restart(ctx, c, args[0], progress)
		})
	})
	return cmd
}

// oneBeforeDash admits one argument, and after -- any number for the harness.
func oneBeforeDash(cmd *cobra.Command, args []string) error {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args = args[:dash]
	}
	if len(args) > 1 {
		return fmt.Errorf("%q is one argument too many; put the harness's own after --", args[1])
	}
	return cobra.ExactArgs(1)(cmd, args)
}

func addCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "add TEAM/ROLE --harness H [flags] [-- ARGS...]", Short: "Create a role, or fill a vacant one, and start its agent",
		Example: "  regroup add shop/api --harness codex --dir ~/shop --reports-to lead -- --sandbox workspace-write",
		Args:    oneBeforeDash, ValidArgsFunction: cobra.NoFileCompletions,
	}
	var role api.NewRole
	f := cmd.Flags()
	f.StringVar(&role.Harness, "harness", "", "claude, codex or opencode")
	f.StringVar(&role.Dir, "dir", "", "the folder that it works in (default: this one)")
	f.StringVar(&role.ReportsTo, "reports-to", "", "the role above it (default: you)")
	f.StringVar(&role.Duty, "duty", "", "what it is there for")
	f.StringVar(&role.Model, "model", "", "the model, in the harness's words")
	f.StringVar(&role.Home, "home", "", "the harness's config folder, and so its account")
	f.BoolVar(&role.Worktree, "worktree", false, "give it a git worktree and branch of its own")
	wrapper, asJSON := f.String("wrapper", "", "the command that starts the harness, such as 'direnv exec . claude'"), jsonFlag(cmd)
	_ = cmd.MarkFlagRequired("harness")
	_ = cmd.MarkFlagDirname("dir")
	_ = cmd.RegisterFlagCompletionFunc("harness", completeHarnesses)
	cmd.RunE = withCore(func(ctx context.Context, c *app.Core, args []string) (err error) {
		role.Target, role.Args = args[0], args[1:]
		if role.Wrapper, err = teams.SplitWrapper(*wrapper); err != nil {
			return err
		}
		return showStart(*asJSON, "started", func(progress func(restore.Progress)) (api.Outcomes, error) {
			return teams.Add(ctx, c, role, workingDir(), progress)
		})
	})
	return cmd
}

func completeHarnesses(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return harnesses().Names(), cobra.ShellCompDirectiveNoFileComp
}

func teamFile(c *app.Core, args []string) string {
	return c.Paths.Abs(workingDir(), append(args, teams.FileName)[0])
}

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use: "init [FILE]", Short: "Write a commented team file, " + teams.FileName, Args: cobra.MaximumNArgs(1),
		RunE: withoutWatcher(func(_ context.Context, c *app.Core, args []string) error {
			if err := teams.Init(teamFile(c, args)); err != nil {
				return err
			}
			fmt.Printf("Wrote %s. Edit it, then run: regroup up\n", oneLine(teamFile(c, args)))
			return nil
		}),
	}
}

func upCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "up [FILE]", Short: "Create or update a team from its file, and start its agents", Args: cobra.MaximumNArgs(1)}
	asJSON := jsonFlag(cmd)
	cmd.RunE = withCore(func(ctx context.Context, c *app.Core, args []string) error {
		return showStart(*asJSON, "started", func(progress func(restore.Progress)) (api.Outcomes, error) {
			return teams.Up(ctx, c, api.TeamFile{Path: teamFile(c, args)}, progress)
		})
	})
	return cmd
}

func attach(ctx context.Context, c *app.Core, args []string) error {
	command, err := teams.Attach(ctx, c, target(args))
	if err != nil {
		return err
	}
	if !c.AtTerminal {
		return api.Errorf(api.CodeInvalid, "attach needs a terminal").Then("to read a pane from a script, run: regroup screen TEAM/ROLE")
	}
	env := c.Shell
	if !slices.Contains(command.Args, "switch-client") {
		// tmux refuses to nest while it sees the user's own server.
		env = env.Without("TMUX", "TMUX_PANE")
	}
	return syscall.Exec(command.Args[0], command.Args, env)
}

func removeCommand() *cobra.Command {
	cmd := targetCommand("remove", "End agents and delete a role or team; conversations and worktrees stay on disk", teams.Remove)
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	cmd.RunE = onTarget(func(ctx context.Context, c *app.Core, t api.Target) (api.None, error) {
		_, err := c.Seats(t.Target)
		if err == nil && !*yes {
			err = confirm(c, "Delete "+t.Target+", with its history and handoffs, and for a team its board and messages?")
		}
		if err != nil {
			return api.None{}, err
		}
		return teams.Remove(ctx, c, t)
	})
	return cmd
}
