package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/native"
	"regroup/app/sessions"
	"regroup/app/unseated"
)

func sessionsCommands() []*cobra.Command {
	return []*cobra.Command{
		listSessionsCommand(), resumeCommand(), runCommand(), adoptCommand(), historyCommand(),
		{
			Use: "dismiss unseated[/ROLE]", Short: "Drop an agent that was started by hand, or all of those that are not running",
			Args: cobra.ExactArgs(1), ValidArgsFunction: completeTargets, RunE: onTarget(unseated.Dismiss),
		},
		targetCommand("confirm", "Let an agent that was started by hand come back without the flags that were not stored", unseated.Confirm),
		importCommand(),
		{
			Use: sessions.IndexCommand, Hidden: true, Args: cobra.NoArgs,
			RunE: withoutWatcher(func(ctx context.Context, c *app.Core, _ []string) error { return sessions.Index(ctx, c) }),
		},
	}
}

func listSessionsCommand() *cobra.Command {
	const screenful = 20
	cmd := &cobra.Command{
		Use: "sessions [WORDS...]", Short: "List every session of every harness, newest first, with the line that resumes it",
		Example: "  regroup sessions checkout bug\n  regroup sessions --dir . --harness codex", ValidArgsFunction: cobra.NoFileCompletions,
	}
	var q api.SessionQuery
	cmd.Flags().StringVar(&q.Dir, "dir", "", "only those in or below this folder")
	cmd.Flags().StringVar(&q.Harness, "harness", "", "only those of this harness")
	cmd.Flags().IntVarP(&q.Limit, "limit", "n", screenful, "show at most this many; 0, the default with --json, is all")
	asJSON := jsonFlag(cmd)
	cmd.RunE = withCore(func(ctx context.Context, c *app.Core, args []string) error {
		if q.Words = strings.Join(args, " "); *asJSON && !cmd.Flags().Changed("limit") {
			q.Limit = 0
		}
		q.Dir = absoluteIfGiven(c, q.Dir)
		found, err := sessions.List(ctx, c, q)
		if err != nil {
			return err
		}
		return printSessions(c, found, *asJSON)
	})
	return cmd
}

func historyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "history TEAM/ROLE", Short: "List the sessions that a role has had; adopt takes one up again",
		Args: cobra.ExactArgs(1), ValidArgsFunction: completeRoles,
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = withCore(func(ctx context.Context, c *app.Core, args []string) error {
		found, err := sessions.History(ctx, c, target(args))
		if err != nil {
			return err
		}
		return printSessions(c, found, *asJSON)
	})
	return cmd
}

func printUnread(problems []string) {
	for _, problem := range problems {
		fmt.Fprintln(os.Stderr, "regroup: cannot read:", problem)
	}
}

func printSessions(c *app.Core, found api.Sessions, asJSON bool) error {
	printUnread(found.Problems)
	if asJSON {
		return printJSON(found)
	}
	if len(found.Sessions) == 0 {
		fmt.Println("No session found.")
		return nil
	}
	t := newTable("LAST", "HARNESS", "TITLE", "FOLDER", "BRANCH", "ROLE", "NOTES")
	for _, s := range found.Sessions {
		t.add(cell{text: ago(s.LastActivity)}, cell{text: s.Harness}, cell{clip(s.Title, 48), bold}, cell{text: short(c, s.Dir)},
			cell{text: clip(s.Branch, 24)}, cell{text: s.Role}, sessionNote(s))
	}
	lines := t.lines()
	fmt.Println(lines[0])
	for i, s := range found.Sessions {
		if s.Resume == "" {
			s.Resume = s.Session
		}
		fmt.Printf("%s\n  %s\n", lines[i+1], paint(dim, app.Printable(s.Resume)))
	}
	if found.More {
		fmt.Println("\nThere are more. Add words to look for, or --limit 0 for all.")
	}
	return nil
}

func sessionNote(s api.Session) cell {
	switch {
	case s.Open:
		return cell{"open", green}
	case s.Missing:
		return cell{"its harness has no record of it", red}
	case !s.EndedTogether.IsZero():
		return cell{"ended together, " + s.EndedTogether.Local().Format("Jan 2 15:04"), yellow}
	case s.MaybeOpen:
		return cell{"may be open", yellow}
	case s.PastRole != "":
		return cell{"was " + s.PastRole, dim}
	case s.OneShot:
		return cell{"one-shot run", dim}
	}
	return cell{}
}

// sessionFlags adds the flags that name a session.
func sessionFlags(cmd *cobra.Command, id, home *string) {
	cmd.Flags().StringVar(id, "session", "", "the session's id, or the start of it")
	cmd.Flags().StringVar(home, "home", "", "the harness home, if the session has copies in several")
}

func absoluteIfGiven(c *app.Core, path string) string {
	if path == "" {
		return ""
	}
	return c.Paths.Abs(workingDir(), path)
}

func adoptCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "adopt TEAM/ROLE --session ID", Short: "Seat a session, running or not, in a new role or one that exists",
		Args: cobra.ExactArgs(1), ValidArgsFunction: completeRoles,
	}
	var request api.Adopt
	sessionFlags(cmd, &request.Session, &request.Home)
	cmd.Flags().StringVar(&request.ReportsTo, "reports-to", "", "the role that it reports to")
	cmd.Flags().StringVar(&request.Duty, "duty", "", "what the role is there for")
	cmd.Flags().BoolVar(&request.Force, "force", false, "restart the role if it runs on another session")
	cmd.RunE = withCore(func(ctx context.Context, c *app.Core, args []string) error {
		request.Target, request.Home = args[0], absoluteIfGiven(c, request.Home)
		if _, err := sessions.Adopt(ctx, c, request); err != nil {
			return err
		}
		return showSeated(ctx, c, request.Target)
	})
	return cmd
}

func importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "import [NAME TEAM]", Short: "Make a team of one of Claude Code's own agent teams; bare, list those",
		ValidArgsFunction: cobra.NoFileCompletions,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			return cobra.ExactArgs(2)(cmd, args)
		},
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = withCore(func(ctx context.Context, c *app.Core, args []string) error {
		if len(args) == 2 {
			if _, err := native.Import(ctx, c, api.Import{Name: args[0], Team: args[1]}); err != nil {
				return err
			}
			return showSeated(ctx, c, args[1])
		}
		kept, err := native.List(ctx, c, api.None{})
		printUnread(kept.Problems)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(kept)
		case len(kept.Teams) == 0:
			fmt.Println("No agent team of Claude Code's has been seen.")
			return nil
		}
		t := newTable("NAME", "SEEN", "FOLDER", "TASKS", "MEMBERS")
		for _, team := range kept.Teams {
			t.add(cell{team.Name, bold}, cell{text: ago(team.Saved)}, cell{text: short(c, team.Dir)}, cell{text: fmt.Sprint(team.Tasks)}, cell{text: strings.Join(team.Members, ", ")})
		}
		t.print()
		fmt.Println("\nTo make a team of one, run: regroup import NAME TEAM")
		return nil
	})
	return cmd
}
