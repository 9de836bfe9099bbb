package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/status"
)

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "status [TEAM[/ROLE]]", Short: "Show what should run beside what does", Args: cobra.MaximumNArgs(1), ValidArgsFunction: completeTargets}
	asJSON, check := jsonFlag(cmd), cmd.Flags().Bool("check", false, "exit 1 if a role is offline")
	cmd.RunE = withoutWatcher(func(ctx context.Context, c *app.Core, args []string) error {
		now, err := status.Of(ctx, c, target(args))
		if err != nil {
			return err
		}
		offline := 0
		for _, team := range now.Teams {
			for _, role := range team.Roles {
				if role.State == api.Offline {
					offline++
				}
			}
		}
		if account := app.Recovered(c.Paths); account != nil {
			fmt.Fprintln(os.Stderr, account)
		}
		if *asJSON {
			err = printJSON(now)
		} else {
			printStatus(c, now, offline)
		}
		if err == nil && *check && offline > 0 {
			return errIncomplete
		}
		return err
	})
	return cmd
}

func printStatus(c *app.Core, now api.Status, offline int) {
	if len(now.Teams) == 0 {
		fmt.Println("No team yet. Make one with: regroup add TEAM/ROLE --harness claude, or: regroup init")
	}
	for i, team := range now.Teams {
		if i > 0 {
			fmt.Println()
		}
		printTeam(c, team)
	}
	if offline > 0 {
		fmt.Printf("\n%s To bring them back, run: regroup restore\n", paint(red, fmt.Sprintf("Offline roles: %d.", offline)))
	}
	if len(now.Notices) > 0 {
		fmt.Printf("\n%s To read them, run: regroup notices\n", paint(yellow, fmt.Sprintf("New notices: %d.", len(now.Notices))))
	}
	if !now.Watcher {
		fmt.Println(paint(yellow, "\nThe watcher is down,"), "so messages wait and the vault is not filled. The tray, or any other command, starts it.")
	}
}

func printTeam(c *app.Core, team api.Team) {
	heading := paint(bold, team.Name)
	if team.AutoRestore {
		heading += paint(dim, "  restores by itself")
	}
	if team.Paused {
		heading += paint(yellow, "  paused; to go on, run: regroup restore "+team.Name)
	}
	fmt.Println(heading)
	t := newTable("ROLE", "STATE", "HARNESS", "FOLDER", "SESSION", "NOTES")
	for i, role := range team.Roles {
		t.add(cell{text: branch(team.Roles, i) + role.Name}, stateCell(role.State), cell{text: role.Harness},
			cell{text: short(c, role.Dir)}, cell{role.Session, dim}, cell{text: strings.Join(notes(role), "; ")})
	}
	t.print()
	for _, role := range team.Roles {
		if role.Remedy != "" {
			fmt.Printf("  %s: %s\n", role.Name, oneLine(role.Remedy))
		}
	}
}

// branch draws the lines of the reporting tree before a role.
func branch(roles []api.Role, i int) string {
	var lines strings.Builder
	for depth := 1; depth <= roles[i].Depth; depth++ {
		next := slices.IndexFunc(roles[i+1:], func(r api.Role) bool { return r.Depth <= depth })
		goesOn := next >= 0 && roles[i+1+next].Depth == depth
		switch own := depth == roles[i].Depth; {
		case own && goesOn:
			lines.WriteString("├ ")
		case own:
			lines.WriteString("└ ")
		case goesOn:
			lines.WriteString("│ ")
		default:
			lines.WriteString("  ")
		}
	}
	return lines.String()
}

func stateCell(state api.State) cell {
	switch state {
	case api.Working, api.Starting:
		return cell{string(state), cyan}
	case api.Idle:
		return cell{string(state), green}
	case api.NeedsYou, api.Limited:
		return cell{string(state), yellow}
	case api.Offline:
		return cell{string(state), red}
	default:
		return cell{string(state), dim}
	}
}

func notes(r api.Role) []string {
	var notes []string
	note := func(when bool, format string, args ...any) {
		if when {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	note(r.Action != "", "%s", r.Action)
	note(r.Reason != "", "%s", r.Reason)
	note(!r.ResetAt.IsZero(), "until %s", r.ResetAt.Local().Format("Mon 15:04"))
	note(r.CutOff && !r.State.Running(), "cut off mid-turn")
	note(r.Title != "", "%q", clip(r.Title, 40))
	note(r.Branch != "", "on %s", r.Branch)
	note(!r.LastActivity.IsZero(), "%s", ago(r.LastActivity))
	note(r.Unticked, "long idle, so restored only when named")
	note(len(r.Candidates) > 0, "its session may be %s", strings.Join(r.Candidates, " or "))
	if r.Task != nil {
		note(true, "#%d %s", r.Task.ID, clip(r.Task.Title, 40))
	}
	note(r.Queued > 0, "%d queued", r.Queued)
	note(r.Held > 0, "%d held", r.Held)
	note(r.Window > 0 && 100*r.Tokens >= r.Window, "context %d%%", 100*r.Tokens/max(r.Window, 1))
	note(r.Window == 0 && r.Tokens > 0, "context %d tokens", r.Tokens)
	note(r.Compactions > 0, "compacted %d×", r.Compactions)
	note(r.HandoffStale, "handoff is stale")
	if r.Check != nil {
		note(r.Check.State == api.CheckPending, "recovery check pending")
		note(r.Check.State == api.CheckAtOdds, "recovery check at odds with git")
	}
	if r.Advice != nil {
		note(true, "advice: %s (%s)", strings.ReplaceAll(string(r.Advice.Kind), "_", " "), r.Advice.Why)
	}
	note(r.Lacks != "", "%s", r.Lacks)
	return notes
}
