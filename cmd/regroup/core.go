package main

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/store"
)

// action is the body of a command.
type action func(ctx context.Context, c *app.Core, args []string) error

// openCore opens the store, as the user. It is left to the end of the process to
// close: every commit is on disk, and closing would only fold the log into the database.
func openCore(ctx context.Context) (*app.Core, error) {
	paths, err := host.FindPaths()
	if err != nil {
		return nil, err
	}
	return app.Open(ctx, paths, harnesses(), app.Patience)
}

// withCore makes a command of an action. It finds out who calls, and starts the watcher if that is down.
func withCore(do action) func(*cobra.Command, []string) error {
	return withoutWatcher(func(ctx context.Context, c *app.Core, args []string) error {
		c.EnsureWatcher()
		return do(ctx, c, args)
	})
}

// withoutWatcher is withCore for a command that leaves the watcher as it is.
func withoutWatcher(do action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c, err := openCore(cmd.Context())
		if err != nil {
			return err
		}
		c.Shell, c.AtTerminal = os.Environ(), isTerminal(os.Stdin)
		if err = c.Identify(); err == nil {
			err = do(cmd.Context(), c, args)
		}
		if err = c.Mend(cmd.Context(), err); store.Damaged(err) && c.Store.Replaced() {
			return api.Errorf(api.CodeUnknown, "the database was damaged, and has been recovered").Then("see what is missing with: regroup status; then run this command again")
		}
		return err
	}
}

// onTarget makes a command of a use case that takes its first argument and returns nothing.
func onTarget(do func(context.Context, *app.Core, api.Target) (api.None, error)) func(*cobra.Command, []string) error {
	return withCore(func(ctx context.Context, c *app.Core, args []string) error {
		_, err := do(ctx, c, target(args))
		return err
	})
}

// target returns the first argument, which may be absent.
func target(args []string) api.Target {
	if len(args) == 0 {
		return api.Target{}
	}
	return api.Target{Target: args[0]}
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// workingDir is where relative paths start. In a folder that has been deleted, none of them will be found.
func workingDir() string {
	if dir, err := os.Getwd(); err == nil {
		return dir
	}
	return os.Getenv("PWD")
}

// completeTargets offers teams and roles, and completeRoles and completeTeams one kind.
func completeTargets(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return names(cmd, func(string) bool { return true })
}

func completeRoles(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return names(cmd, func(name string) bool { return strings.Contains(name, "/") })
}

func completeTeams(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	return names(cmd, func(name string) bool { return len(args) == 0 && !strings.Contains(name, "/") })
}

func names(cmd *cobra.Command, wanted func(string) bool) (offered []string, _ cobra.ShellCompDirective) {
	seen := map[string]bool{}
	_ = withoutWatcher(func(_ context.Context, c *app.Core, _ []string) error {
		seats, err := c.Seats("")
		for _, seat := range seats {
			for _, name := range []string{seat.Team.Name, seat.Target()} {
				if wanted(name) && !seen[name] {
					offered, seen[name] = append(offered, name), true
				}
			}
		}
		return err
	})(cmd, nil)
	return offered, cobra.ShellCompDirectiveNoFileComp
}
