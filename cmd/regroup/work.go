package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/board"
	"regroup/app/mcp"
	"regroup/app/notices"
)

func workCommands() []*cobra.Command {
	return []*cobra.Command{
		sendCommand(), messagesCommand(), cancelCommand(), letGoCommand(), taskCommand(), recapCommand(), noticesCommand(),
		{
			Use: "mcp", Short: "Serve an agent's tools over stdio", Args: cobra.NoArgs,
			RunE: func(cmd *cobra.Command, _ []string) error { return mcp.Serve(cmd.Context(), openCore) },
		},
	}
}

// parseID reads the number of a task or a message, with or without a #.
func parseID(what, text string) (int64, error) {
	id, err := strconv.ParseInt(strings.TrimPrefix(text, "#"), 10, 64)
	if err != nil {
		return 0, api.Errorf(api.CodeUsage, "%q is not the number of a %s", text, what).Then("give the number that its list shows")
	}
	return id, nil
}

// indented sets anyone's text off below a heading, so that no line of it can pass for one.
func indented(text string) string {
	return "    " + strings.ReplaceAll(app.Printable(text), "\n", "\n    ")
}

func recapCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "recap [TEAM]", Short: "Tell who was doing what, what waits, and what was cut off",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: completeTeams,
	}
	return answering(cmd, onFirst(board.Recap), func(recap api.Recap) {
		if len(recap.Teams) == 0 {
			fmt.Println("There is no team yet.")
		}
		for i, team := range recap.Teams {
			if i > 0 {
				fmt.Println()
			}
			printRecap(team)
		}
	})
}

func printRecap(team api.TeamRecap) {
	fmt.Println(paint(bold, team.Team))
	var t table
	for _, column := range []struct {
		heading string
		tasks   []api.Task
	}{{"doing", team.Doing}, {"waits for review", team.Review}, {"blocked", team.Blocked}} {
		for _, task := range column.tasks {
			who := task.Assignee
			if task.State == api.Review && task.Reviewer != "" {
				who += " → " + task.Reviewer
			}
			t.add(cell{"  " + column.heading, stateColour(task.State)}, cell{text: who}, cell{text: fmt.Sprintf("%d %s", task.ID, clip(task.Title, 70))}, cell{ago(task.Updated), dim})
		}
	}
	if t.print(); len(t) == 0 {
		fmt.Println("  No task is under way.")
	}
	if len(team.CutOff) > 0 {
		fmt.Println(paint(yellow, "  Cut off in mid-turn: "+strings.Join(team.CutOff, ", ")))
	}
	if team.Queued+team.Held > 0 {
		fmt.Printf("  Messages that wait: %d queued, %d held\n", team.Queued, team.Held)
	}
	if len(team.Messages) > 0 {
		fmt.Println("  Last messages:")
	}
	t = nil
	for _, m := range team.Messages {
		t.add(cell{"    " + ago(m.At), dim}, cell{text: m.From + " → " + m.To}, cell{string(m.State), dim}, cell{text: clip(m.Text, 70)})
	}
	t.print()
}

func noticesCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "notices", Short: "Show what you have not been told yet, and mark it as seen", Args: cobra.NoArgs}
	asJSON := jsonFlag(cmd)
	cmd.RunE = withCore(func(ctx context.Context, c *app.Core, _ []string) error {
		unseen, err := notices.Unseen(c, -1)
		switch {
		case err != nil:
			return err
		case *asJSON:
			err = printJSON(api.Notices{Notices: unseen})
		case len(unseen) == 0:
			fmt.Println("Nothing new.")
		default:
			for _, n := range unseen {
				fmt.Printf("%s  %s  %s\n%s\n", paint(dim, n.At.Format(timeLayout)), paint(bold, strings.TrimSuffix(n.Team+"/"+n.Role, "/")), n.Kind, indented(n.Text))
			}
		}
		if err == nil && len(unseen) > 0 {
			_, err = notices.Seen(ctx, c, api.ID{ID: unseen[len(unseen)-1].ID})
		}
		return err
	})
	return cmd
}
