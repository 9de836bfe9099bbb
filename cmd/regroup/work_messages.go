package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/messages"
)

const (
	timeLayout = "Jan _2 15:04"
	// screenful is how many messages a person is shown unless they ask for more.
	screenful = 50
)

// textOf returns the words as one text, or for a lone - all of stdin.
func textOf(words ...string) (string, error) {
	if len(words) == 1 && words[0] == "-" {
		return app.ReadText(os.Stdin, "the text", messages.Limit)
	}
	return strings.Join(words, " "), nil
}

func sendCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "send TEAM[/ROLE] TEXT", Short: "Send a message to a role, or to each role of a team",
		Long: "Send a message to a role, or to each role of a team. It returns once the message is stored.\nA TEXT of - reads stdin. Put -- before a TEXT that begins with a dash.",
		Args: cobra.MinimumNArgs(2), ValidArgsFunction: completeTargets,
	}
	var in api.NewMessage
	cmd.Flags().BoolVar(&in.Note, "note", false, "wake nobody: it goes with the next prompt or message")
	cmd.Flags().Int64Var(&in.Task, "task", 0, "the `ID` of the task that it is about")
	asJSON := jsonFlag(cmd)
	cmd.RunE = withCore(func(ctx context.Context, c *app.Core, args []string) (err error) {
		in.To = args[0]
		if in.Text, err = textOf(args[1:]...); err != nil {
			return err
		}
		sent, err := messages.Send(ctx, c, in)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(sent)
		}
		for _, m := range sent.Messages {
			fmt.Println(m.Receipt())
		}
		return nil
	})
	return cmd
}

func messagesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "messages TEAM[/ROLE]", Short: "Show a team's message log, oldest first",
		Args: cobra.ExactArgs(1), ValidArgsFunction: completeTargets,
	}
	var q api.MessageQuery
	cmd.Flags().StringVar(&q.Role, "role", "", "only those from or to this `ROLE`, or user")
	cmd.Flags().Int64Var(&q.Task, "task", 0, "only those about the task with this `ID`")
	cmd.Flags().StringVar(&q.Words, "search", "", "only those that have all these `WORDS`")
	cmd.Flags().Int64Var(&q.Before, "before", 0, "only those older than the message with this `ID`")
	cmd.Flags().IntVarP(&q.Limit, "limit", "n", 0, "only the newest `N`; 0 for all (default 50 in a terminal)")
	follow := cmd.Flags().BoolP("follow", "f", false, "keep showing new ones; with --json, one object a line")
	asJSON := jsonFlag(cmd)
	cmd.RunE = withCore(func(ctx context.Context, c *app.Core, args []string) error {
		if q.Team = args[0]; !*asJSON && isTerminal(os.Stdout) && !cmd.Flag("limit").Changed {
			q.Limit = screenful
		}
		switch {
		case *follow && *asJSON:
			return messages.Follow(ctx, c, q, printJSON)
		case *follow:
			return messages.Follow(ctx, c, q, func(m api.Message) error { return printMessage(os.Stdout, m) })
		}
		page, err := messages.List(ctx, c, q)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(page)
		case len(page.Messages) == 0:
			fmt.Println("No messages.")
		case page.More:
			fmt.Println(paint(dim, fmt.Sprintf("There are older ones: add --before %d, or --limit 0.", page.Messages[0].ID)))
		}
		out := bufio.NewWriter(os.Stdout)
		for _, m := range page.Messages {
			_ = printMessage(out, m) // Flush reports it
		}
		return out.Flush()
	})
	return cmd
}

func printMessage(out io.Writer, m api.Message) error {
	state := paint(yellow, string(m.State))
	if m.State == api.MessageDelivered || m.State == api.MessageCancelled {
		state = paint(dim, string(m.State))
	}
	if m.Note {
		state += "  note"
	}
	if m.Task != 0 {
		state += fmt.Sprintf("  task %d", m.Task)
	}
	_, err := fmt.Fprintf(out, "%d  %s  %s  %s\n%s\n", m.ID, paint(dim, m.At.Format(timeLayout)), paint(bold, m.From+" → "+m.To), state, indented(m.Text))
	return err
}

func cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use: "cancel ID", Short: "Take back a message that is queued or held", Args: cobra.ExactArgs(1), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: withCore(func(ctx context.Context, c *app.Core, args []string) error {
			id, err := parseID("message", args[0])
			if err == nil {
				_, err = messages.Cancel(ctx, c, api.ID{ID: id})
			}
			if err == nil {
				fmt.Printf("Message %d is cancelled\n", id)
			}
			return err
		}),
	}
}

func letGoCommand() *cobra.Command {
	return &cobra.Command{
		Use: "let-go TEAM", Short: "Let go the messages that the brake holds", Args: cobra.ExactArgs(1), ValidArgsFunction: completeTeams,
		RunE: withCore(func(ctx context.Context, c *app.Core, args []string) error {
			held, err := messages.LetGo(ctx, c, args[0])
			if err == nil {
				fmt.Printf("Messages let go: %d\n", held)
			}
			return err
		}),
	}
}
