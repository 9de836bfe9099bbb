package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/handoff"
	"regroup/app/handoff/actions"
)

// wholeSeconds is a flag that takes 90, 90s or 2m.
type wholeSeconds int

func (s *wholeSeconds) Type() string   { return "duration" }
func (s *wholeSeconds) String() string { return (time.Duration(*s) * time.Second).String() }

func (s *wholeSeconds) Set(text string) error {
	if _, err := strconv.Atoi(text); err == nil {
		text += "s"
	}
	d, err := time.ParseDuration(text)
	if err != nil || d <= 0 {
		return errors.New("write it as 90s or 10m")
	}
	*s = wholeSeconds(math.Ceil(d.Seconds()))
	return nil
}

// longCommand makes a command of an action. Its steps go to stderr, and done says how it ended.
func longCommand(cmd *cobra.Command, in *api.Action, do actions.Func, done func(context.Context, *app.Core) error) *cobra.Command {
	in.Timeout = int(actions.DefaultTimeout.Seconds())
	cmd.Flags().Var((*wholeSeconds)(&in.Timeout), "timeout", "how long to wait at each step")
	cmd.RunE = withCore(func(ctx context.Context, c *app.Core, args []string) error {
		if in.Target = target(args).Target; len(args) > 1 {
			in.NewRole = args[1]
		}
		// The first Ctrl-C lets the action put things right, and the second ends it.
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop)
		err := do(ctx, c, *in, func(role, step string) { fmt.Fprintf(os.Stderr, "%s: %s\n", role, step) })
		if err != nil && ctx.Err() != nil {
			return api.Errorf(api.CodeUnknown, "interrupted").Then("see how things stand: regroup status")
		}
		if err != nil {
			return err
		}
		return done(ctx, c)
	})
	return cmd
}

// endingFlags belong to the actions that may end an agent.
func endingFlags(cmd *cobra.Command, in *api.Action) {
	cmd.Flags().BoolVar(&in.NoRefresh, "no-refresh", false, "use the stored handoff as it is")
	cmd.Flags().BoolVar(&in.Force, "force", false, "go ahead although a draft, a background job or a setting would be lost")
}

// saySeated prints a sentence about a role, with its name and its session.
func saySeated(c *app.Core, role, sentence string) error {
	seat, err := c.Seat(role)
	if err == nil {
		fmt.Printf(sentence+"\n", seat.Target(), seat.Session.Key)
	}
	return err
}

func handoffRequestCommand() *cobra.Command {
	var in api.Action
	cmd := &cobra.Command{Use: "request TEAM/ROLE", Short: "Have a role's agent bring its handoff up to date", Args: cobra.ExactArgs(1), ValidArgsFunction: completeRoles}
	return longCommand(cmd, &in, actions.Request, func(ctx context.Context, c *app.Core) error {
		h, err := handoff.Show(ctx, c, api.HandoffQuery{Target: in.Target})
		if err == nil {
			fmt.Println(handoff.Receipt(h))
		}
		return err
	})
}

// renewingCommand makes a command of an action that gives a role a fresh context, and ends with a sentence for saySeated.
func renewingCommand(name, short string, in *api.Action, do actions.Func, sentence string) *cobra.Command {
	cmd := &cobra.Command{Use: name + " TEAM/ROLE", Short: short, Args: cobra.ExactArgs(1), ValidArgsFunction: completeRoles}
	endingFlags(cmd, in)
	return longCommand(cmd, in, do, func(_ context.Context, c *app.Core) error { return saySeated(c, in.Target, sentence) })
}

func compactCommand() *cobra.Command {
	return renewingCommand("compact", "Refresh a role's handoff, compact its session, and brief its agent",
		new(api.Action), actions.Compact, "%s is compacted, and goes on in session %s.")
}

func rotateCommand() *cobra.Command {
	var in api.Action
	cmd := renewingCommand("rotate", "Refresh a role's handoff, and go on from it in a new session",
		&in, actions.Rotate, "%s goes on in session %s. Its earlier sessions: regroup history %[1]s")
	cmd.Flags().StringVar(&in.Harness, "harness", "", "go on in another harness, with its default model and no wider permissions")
	cmd.Flags().BoolVar(&in.Fresh, "fresh", false, "archive the handoff and leave it behind, for unrelated work")
	_ = cmd.RegisterFlagCompletionFunc("harness", cobra.FixedCompletions(harnesses().Names(), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func forkCommand() *cobra.Command {
	var in api.Action
	cmd := &cobra.Command{
		Use: "fork TEAM/ROLE NEWROLE", Short: "Make a new role on a branch of a role's conversation, to try another direction",
		Args: cobra.ExactArgs(2), ValidArgsFunction: completeRoles,
	}
	return longCommand(cmd, &in, actions.Fork, func(_ context.Context, c *app.Core) error {
		return saySeated(c, actions.ForkTarget(in), "%s waits for a prompt in session %s. Open it with: regroup attach %[1]s")
	})
}

func parkCommand() *cobra.Command {
	var in api.Action
	cmd := &cobra.Command{
		Use: "park [TEAM[/ROLE]]", Short: "Before a planned stop: collect every handoff, fill the vault and end the agents",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: completeTargets,
	}
	endingFlags(cmd, &in)
	return longCommand(cmd, &in, actions.Park, func(context.Context, *app.Core) error {
		fmt.Println("Parked. To bring them back: regroup restore")
		return nil
	})
}
