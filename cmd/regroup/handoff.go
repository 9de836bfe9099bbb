package main

import (
	"context"
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/handoff"
	"regroup/app/handoff/markdown"
)

func handoffCommands() []*cobra.Command {
	group := &cobra.Command{Use: "handoff", Short: "Write and read the record of where a role's work stands"}
	group.AddCommand(handoffWriteCommand(), handoffShowCommand(), handoffHistoryCommand(), handoffRequestCommand(), &cobra.Command{
		Use: "template", Short: "Print an empty handoff, with a hint under each heading", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { fmt.Print(markdown.Template()) },
	})
	brief := &cobra.Command{
		Use: "brief TEAM/ROLE", Short: "Print what a role's agent is told when it has lost its context",
		Args: cobra.ExactArgs(1), ValidArgsFunction: completeRoles,
		RunE: withCore(func(ctx context.Context, c *app.Core, args []string) error {
			briefing, err := handoff.Brief(ctx, c, target(args))
			fmt.Print(briefing.Text)
			return err
		}),
	}
	return []*cobra.Command{group, brief, compactCommand(), rotateCommand(), forkCommand(), parkCommand()}
}

func handoffWriteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "write TEAM/ROLE FILE", Short: "Store Markdown as a role's next handoff, and list its weak spots; - reads stdin",
		Args: cobra.ExactArgs(2), ValidArgsFunction: completeRoles,
	}
	return answering(cmd, func(ctx context.Context, c *app.Core, args []string) (api.Handoff, error) {
		text, err := readHandoff(args[1])
		if err != nil {
			return api.Handoff{}, err
		}
		return handoff.Write(ctx, c, api.NewHandoff{Target: args[0], Markdown: text})
	}, func(h api.Handoff) { fmt.Println(handoff.Receipt(h)) })
}

func readHandoff(path string) (string, error) {
	if path == "-" {
		return handoff.Read(os.Stdin, "the handoff")
	}
	f, err := os.Open(path)
	if err != nil {
		return "", api.Errorf(api.CodeNotFound, "%v", err).Then("check the path, or give - to read stdin")
	}
	defer f.Close()
	return handoff.Read(f, path)
}

func handoffShowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "show TEAM/ROLE", Short: "Print a role's handoff as Markdown; its age, weak spots and git drift go to stderr",
		Args: cobra.ExactArgs(1), ValidArgsFunction: completeRoles,
	}
	asJSON, version := jsonFlag(cmd), cmd.Flags().Int("version", 0, "an earlier `version`")
	cmd.RunE = withCore(func(ctx context.Context, c *app.Core, args []string) error {
		h, err := handoff.Show(ctx, c, api.HandoffQuery{Target: args[0], Version: *version})
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(h)
		}
		fmt.Fprint(os.Stderr, handoff.Remarks("Weak spots", h.Weak))
		if h.Version == 0 {
			return api.Errorf(api.CodeNotFound, "%s has no current handoff", args[0]).
				Then("ask its agent with: regroup handoff request %s, or see archived ones with: regroup handoff history %[1]s", args[0])
		}
		fmt.Fprint(os.Stderr, handoff.Remarks("In git since then", h.Drift))
		fmt.Fprintf(os.Stderr, "Version %d, by %s, %s.\n\n", h.Version, oneLine(h.By), ago(h.At))
		fmt.Print(h.Markdown)
		return nil
	})
	return cmd
}

func handoffHistoryCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "history TEAM/ROLE", Short: "List the versions of a role's handoff", Args: cobra.ExactArgs(1), ValidArgsFunction: completeRoles}
	return answering(cmd, onFirst(handoff.History), func(history api.HandoffVersions) {
		if len(history.Versions) == 0 {
			fmt.Println("No handoff has been written.")
			return
		}
		t := newTable("VERSION", "WRITTEN", "BY", "TASK", "")
		for _, v := range history.Versions {
			var task, archived string
			if v.Task != 0 {
				task = fmt.Sprint("#", v.Task)
			}
			if v.Archived {
				archived = "archived"
			}
			t.add(cell{text: strconv.Itoa(v.Version)}, cell{text: v.At.Format("2006-01-02 15:04")}, cell{text: v.By}, cell{text: task}, cell{archived, dim})
		}
		t.print()
	})
}
