package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/board"
)

func taskCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "task", Short: "Add, list, show, change and comment on a team's tasks"}
	cmd.AddCommand(taskAddCommand(), taskListCommand(), taskShowCommand(), taskSetCommand(), taskCommentCommand())
	return cmd
}

// taskFlags adds the flags that add and set share, and returns what reads them.
func taskFlags(cmd *cobra.Command) func() (api.TaskChange, error) {
	flags := cmd.Flags()
	flags.String("assign", "", "the `ROLE` that does it, or none")
	flags.String("reviewer", "", "the `ROLE` that reviews it, or none")
	flags.String("description", "", "what is to be done, as `TEXT`; - reads stdin")
	flags.String("criteria", "", "when it is done, as `TEXT`")
	flags.String("depends-on", "", "the `IDS` of the tasks that it waits on, with commas between, or none")
	return func() (in api.TaskChange, err error) {
		in = api.TaskChange{Assignee: given(cmd, "assign"), Reviewer: given(cmd, "reviewer"), Description: given(cmd, "description"), Criteria: given(cmd, "criteria")}
		if in.Description != nil {
			if *in.Description, err = textOf(*in.Description); err != nil {
				return in, err
			}
		}
		if list := given(cmd, "depends-on"); list != nil {
			in.DependsOn = new([]int64)
			for _, word := range strings.Fields(strings.ReplaceAll(strings.TrimSuffix(*list, board.None), ",", " ")) {
				id, err := parseID("task", word)
				if *in.DependsOn = append(*in.DependsOn, id); err != nil {
					return in, err
				}
			}
		}
		return in, nil
	}
}

func orZero[T any](value *T) T { return *cmp.Or(value, new(T)) }

// changesTask makes a command of something that adds or changes a task, and prints the task as it is then.
func changesTask(cmd *cobra.Command, do func(context.Context, *app.Core, []string) (api.Task, error)) *cobra.Command {
	return answering(cmd, do, func(task api.Task) { fmt.Println(board.Summary(task)) })
}

func taskAddCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "add TEAM TITLE", Short: "Add a task, and tell its assignee", Args: cobra.MinimumNArgs(2), ValidArgsFunction: completeTeams}
	read := taskFlags(cmd)
	return changesTask(cmd, func(ctx context.Context, c *app.Core, args []string) (api.Task, error) {
		in, err := read()
		if err != nil {
			return api.Task{}, err
		}
		return board.Add(ctx, c, api.NewTask{
			Team: args[0], Title: strings.Join(args[1:], " "), Description: orZero(in.Description), Criteria: orZero(in.Criteria),
			Assignee: orZero(in.Assignee), Reviewer: orZero(in.Reviewer), DependsOn: orZero(in.DependsOn),
		})
	})
}

func taskSetCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "set ID", Short: "Change a task, and tell those concerned", Args: cobra.ExactArgs(1), ValidArgsFunction: cobra.NoFileCompletions}
	cmd.Flags().String("state", "", "its `STATE`: todo, doing, review, blocked or done")
	cmd.Flags().String("title", "", "its `TITLE`")
	before := cmd.Flags().Int64("before", 0, "put it ahead of the task with this `ID`; 0 puts it last")
	comment := cmd.Flags().String("comment", "", "a `TEXT` for its history and for those told")
	read := taskFlags(cmd)
	return changesTask(cmd, func(ctx context.Context, c *app.Core, args []string) (api.Task, error) {
		in, err := read()
		if err == nil {
			in.ID, err = parseID("task", args[0])
		}
		if err != nil {
			return api.Task{}, err
		}
		in.Title, in.State, in.Comment = given(cmd, "title"), (*api.TaskState)(given(cmd, "state")), *comment
		if cmd.Flag("before").Changed {
			in.Before = before
		}
		return board.Set(ctx, c, in)
	})
}

func taskCommentCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "comment ID TEXT", Short: "Comment on a task; a TEXT of - reads stdin", Args: cobra.MinimumNArgs(2), ValidArgsFunction: cobra.NoFileCompletions}
	return changesTask(cmd, func(ctx context.Context, c *app.Core, args []string) (_ api.Task, err error) {
		var in api.TaskChange
		if in.ID, err = parseID("task", args[0]); err == nil {
			in.Comment, err = textOf(args[1:]...)
		}
		if err != nil {
			return api.Task{}, err
		}
		return board.Set(ctx, c, in)
	})
}

func stateColour(state api.TaskState) colour {
	return map[api.TaskState]colour{api.Doing: green, api.Review: cyan, api.Blocked: red, api.Done: dim}[state]
}

func taskListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list TEAM[/ROLE]", Short: "List a team's tasks, in order", Args: cobra.ExactArgs(1), ValidArgsFunction: completeTargets}
	var q api.TaskQuery
	cmd.Flags().StringVar((*string)(&q.State), "state", "", "only those in this `STATE`")
	cmd.Flags().BoolVar(&q.Open, "open", false, "leave out those that are done")
	cmd.Flags().StringVar(&q.Role, "role", "", "only those that this `ROLE` does or reviews")
	cmd.Flags().IntVarP(&q.Limit, "limit", "n", 0, "only the first `N`")
	return answering(cmd, func(ctx context.Context, c *app.Core, args []string) (api.Tasks, error) {
		q.Team = args[0]
		return board.List(ctx, c, q)
	}, printTasks)
}

func printTasks(page api.Tasks) {
	if len(page.Tasks) == 0 {
		fmt.Println("No tasks.")
		return
	}
	t := newTable("ID", "STATE", "ASSIGNEE", "REVIEWER", "DEPENDS ON", "TITLE")
	for _, task := range page.Tasks {
		t.add(cell{text: fmt.Sprint(task.ID)}, cell{string(task.State), stateColour(task.State)}, cell{text: task.Assignee}, cell{text: task.Reviewer},
			cell{text: clip(board.Numbers(task.DependsOn), 20)}, cell{text: task.Title})
	}
	t.print()
}

func taskShowCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show ID", Short: "Show a task with its comments and history", Args: cobra.ExactArgs(1), ValidArgsFunction: cobra.NoFileCompletions}
	return answering(cmd, func(ctx context.Context, c *app.Core, args []string) (api.TaskDetail, error) {
		id, err := parseID("task", args[0])
		if err != nil {
			return api.TaskDetail{}, err
		}
		return board.Show(ctx, c, api.ID{ID: id})
	}, printTask)
}

func printTask(task api.TaskDetail) {
	fmt.Println(paint(bold, task.Team+": "+board.Summary(task.Task)))
	for _, part := range [][2]string{{"Description", task.Description}, {"Done when", task.Criteria}} {
		if part[1] != "" {
			fmt.Printf("%s\n%s\n", paint(dim, part[0]), indented(part[1]))
		}
	}
	for _, e := range task.History {
		fmt.Printf("%s  %s  %s\n", paint(dim, e.At.Format(timeLayout)), e.By, cmp.Or(clip(e.Change, 200), "commented"))
		if e.Comment != "" {
			fmt.Println(indented(e.Comment))
		}
	}
}
