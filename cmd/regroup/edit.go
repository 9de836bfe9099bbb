package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/teams"
)

func editCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "edit TEAM[/ROLE] [flags] [-- ARGS...]", Short: "Change a role's duty, reporting line or launch settings, or a team's settings",
		Long: "Change a role or a team. Launch settings apply from the role's next start.\nWhat follows -- replaces the harness's arguments; a bare -- clears them.",
		Args: oneBeforeDash, ValidArgsFunction: completeTargets,
	}
	f := cmd.Flags()
	f.String("duty", "", "what the role is there for")
	f.String("reports-to", "", "the role above it, or user")
	f.String("model", "", "the model; empty leaves it to the harness, which keeps a session on the one it has")
	f.String("dir", "", "another folder; the conversation is carried along")
	f.String("home", "", "another harness home, and so account; the conversation is carried along")
	f.String("wrapper", "", "the command that starts the harness; empty for none")
	f.String("handoff", "", "a file in its folder that is kept in step with its handoff; empty for none")
	f.String("restore", "", "for a team: auto restores it by itself, ask waits for you")
	environment := f.Bool("environment", false, "take the PATH and the harness's variables anew from this shell")
	afterLimit := f.Bool("resume-after-limit", false, "for a team: go on when a usage limit resets")
	_ = cmd.MarkFlagDirname("dir")
	cmd.RunE = withCore(func(ctx context.Context, c *app.Core, args []string) error {
		e := api.Edit{
			Target: args[0], Duty: given(cmd, "duty"), ReportsTo: given(cmd, "reports-to"), Model: given(cmd, "model"),
			Dir: given(cmd, "dir"), Home: given(cmd, "home"), HandoffFile: given(cmd, "handoff"), Environment: *environment,
		}
		if cmd.ArgsLenAtDash() >= 0 {
			e.Args = new(args[1:])
		}
		if f.Changed("resume-after-limit") {
			e.ResumeAfterLimit = afterLimit
		}
		if wrapper := given(cmd, "wrapper"); wrapper != nil {
			words, err := teams.SplitWrapper(*wrapper)
			if err != nil {
				return err
			}
			e.Wrapper = &words
		}
		if mode := given(cmd, "restore"); mode != nil {
			if *mode != "auto" && *mode != "ask" {
				return api.Errorf(api.CodeUsage, "--restore cannot be %q", *mode).Then("write auto or ask")
			}
			e.AutoRestore = new(*mode == "auto")
		}
		if err := teams.Edit(ctx, c, e, workingDir()); err != nil {
			return err
		}
		if e.Model != nil || e.Dir != nil || e.Home != nil || e.Args != nil || e.Wrapper != nil || e.Environment {
			fmt.Printf("This applies from its next start. To start it so now, run: regroup restart %s\n", e.Target)
		}
		return nil
	})
	return cmd
}

// given returns the value of a text flag, or nil if it was left out.
func given(cmd *cobra.Command, name string) *string {
	if flag := cmd.Flag(name); flag.Changed {
		return new(flag.Value.String())
	}
	return nil
}
