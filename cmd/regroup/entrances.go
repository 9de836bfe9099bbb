package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/bridge"
	"regroup/app/hook"
	"regroup/app/host"
	"regroup/app/layout"
	"regroup/app/restore"
	"regroup/app/watch"
)

func entranceCommands() []*cobra.Command {
	return []*cobra.Command{
		serveCommand(),
		{Use: "bridge", Short: "Serve the tray and the window over stdio", Args: cobra.NoArgs, RunE: runBridge},
		{
			Use: "hook HARNESS", Short: "Take in a harness's event from stdin", Args: cobra.ExactArgs(1),
			Run: func(cmd *cobra.Command, args []string) { runHook(cmd.Context(), args[0]) },
		},
		{
			Use: "shell FOLDER", Short: "Become the shell of a restored pane", Args: cobra.ExactArgs(1), Hidden: true,
			RunE: func(_ *cobra.Command, args []string) error { return layout.Shell(args[0]) },
		},
		{
			Use: "exec LAUNCH", Short: "Claim a launch, and become its agent", Args: cobra.ExactArgs(1),
			RunE: func(cmd *cobra.Command, args []string) error {
				c, err := openCore(cmd.Context())
				if err != nil {
					return err
				}
				return restore.Exec(cmd.Context(), c, app.ParseTicket(args[0]))
			},
		},
	}
}

// runHook cannot fail: a harness shows a hook's errors, and takes exit code 2 as a veto.
func runHook(ctx context.Context, name string) {
	paths, err := host.FindPaths()
	if err != nil {
		return
	}
	defer func() {
		if cause := recover(); cause != nil {
			app.NewLog(paths).Error("panic in a hook", "cause", cause)
		}
	}()
	if err := hook.Run(ctx, paths, harnesses(), name, os.Stdin, os.Stdout); err != nil {
		app.NewLog(paths).Warn("hook", "harness", name, "err", err)
	}
}

// startAnew replaces this process with the program that is now at its path.
func startAnew(c *app.Core) error { return syscall.Exec(c.Self, os.Args, os.Environ()) }

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "serve", Short: "Run the watcher in the foreground", Args: cobra.NoArgs}
	unlessRunning := cmd.Flags().Bool("unless-running", false, "exit if a watcher runs, rather than wait to take over")
	cmd.RunE = withoutWatcher(func(ctx context.Context, c *app.Core, _ []string) error {
		// An agent's MCP server starts it with that flag, and it then serves every team.
		if err := c.UserOnly("run the watcher"); err != nil && !*unlessRunning {
			return err
		}
		c.Caller, c.Shell, c.AtTerminal = nil, nil, false
		// It mostly sleeps, and each further processor would spin at every wake.
		runtime.GOMAXPROCS(1)
		ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGINT)
		defer stop()
		err := watch.Serve(ctx, c, *unlessRunning)
		if errors.Is(err, watch.ErrOutdated) {
			return startAnew(c)
		}
		return err
	})
	return cmd
}

func runBridge(cmd *cobra.Command, _ []string) error {
	// A restore goes on when the window closes, or ssh drops. Not signal.Ignore, which agents would inherit.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE, syscall.SIGHUP)
	c, err := openCore(cmd.Context())
	if err == nil {
		err = c.Identify()
	}
	if err != nil {
		return errors.Join(err, json.NewEncoder(os.Stdout).Encode(api.Frame{Error: api.AsError(err)}))
	}
	return bridge.Serve(cmd.Context(), c, os.Stdin, os.Stdout, bridge.Program{Restart: func() error { return startAnew(c) }, AtLogin: atLogin})
}
