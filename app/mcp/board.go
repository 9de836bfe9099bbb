package mcp

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/board"
	"regroup/app/messages"
)

func boardTools() []tool {
	return []tool{
		newTool("list_tasks", "Your team's open tasks, or with id one task and its history.", listTasks),
		newTool("add_task", "Add a task. Its assignee is told.", addTask),
		newTool("update_task", "Change a task or comment on it. Those concerned are told. Setting doing claims a free task.", updateTask),
	}
}

func listTasks(ctx context.Context, c *app.Core, in struct {
	ID     int64         `json:"id,omitempty"`
	State  api.TaskState `json:"state,omitempty"`
	Role   string        `json:"role,omitempty"`
	Offset int           `json:"offset,omitempty"`
}) (string, error) {
	if in.ID != 0 {
		return showTask(ctx, c, in.ID)
	}
	page, err := board.List(ctx, c, api.TaskQuery{State: in.State, Open: true, Role: in.Role, Offset: in.Offset, Limit: 3 * pageSize})
	var lines []string
	for _, t := range page.Tasks {
		lines = append(lines, board.Summary(t))
	}
	if shown := in.Offset + len(page.Tasks); shown < page.Total {
		lines = append(lines, fmt.Sprintf("There are %d more: pass offset=%d.", page.Total-shown, shown))
	}
	return cmp.Or(strings.Join(lines, "\n"), "No tasks."), err
}

func showTask(ctx context.Context, c *app.Core, id int64) (string, error) {
	t, err := board.Show(ctx, c, api.ID{ID: id})
	lines := []string{board.Summary(t.Task)}
	if t.Description != "" {
		lines = append(lines, fmt.Sprintf("Description: %q", t.Description))
	}
	if t.Criteria != "" {
		lines = append(lines, fmt.Sprintf("Done when: %q", t.Criteria))
	}
	if older := len(t.History) - pageSize; older > 0 {
		lines, t.History = append(lines, fmt.Sprintf("(%d earlier changes)", older)), t.History[older:]
	}
	for _, e := range t.History {
		line := fmt.Sprintf("%s %s: %s", e.At.Format("Mon 15:04"), e.By, cmp.Or(messages.Excerpt(e.Change, excerptSize), "commented"))
		if e.Comment != "" {
			line += fmt.Sprintf(" %q", e.Comment)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n"), err
}

// outcome is a task after a change, and why the role whose turn it is will not hear of it now.
func outcome(c *app.Core, t api.Task, err error) (string, error) {
	next := t.Assignee
	if t.State == api.Review {
		next = t.Reviewer
	}
	if err != nil || next == "" || next == c.Caller.Name || t.State == api.Done {
		return board.Summary(t), err
	}
	seat, err := messages.Role(c, c.Caller.Team, next)
	return strings.TrimSpace(board.Summary(t) + "\n" + messages.Waits(seat)), err
}

func addTask(ctx context.Context, c *app.Core, in struct {
	Title       string  `json:"title"`
	Description string  `json:"description,omitempty"`
	Criteria    string  `json:"criteria,omitempty" jsonschema:"done when"`
	Assignee    string  `json:"assignee,omitempty"`
	Reviewer    string  `json:"reviewer,omitempty"`
	DependsOn   []int64 `json:"depends_on,omitempty"`
}) (string, error) {
	t, err := board.Add(ctx, c, api.NewTask{
		Title: in.Title, Description: in.Description, Criteria: in.Criteria, Assignee: in.Assignee, Reviewer: in.Reviewer, DependsOn: in.DependsOn,
	})
	return outcome(c, t, err)
}

// Some models fill in every field, so an empty one changes nothing, and "none" clears a role.
func updateTask(ctx context.Context, c *app.Core, in struct {
	ID          int64         `json:"id"`
	State       api.TaskState `json:"state,omitempty" jsonschema:"todo, doing, review, blocked or done"`
	Note        string        `json:"note,omitempty" jsonschema:"a comment"`
	Assignee    string        `json:"assignee,omitempty" jsonschema:"a role, or none"`
	Reviewer    string        `json:"reviewer,omitempty"`
	Title       string        `json:"title,omitempty"`
	Description string        `json:"description,omitempty"`
	Criteria    string        `json:"criteria,omitempty"`
	DependsOn   []int64       `json:"depends_on,omitempty" jsonschema:"[0] for none"`
}) (string, error) {
	change := api.TaskChange{
		ID: in.ID, Comment: in.Note, State: unlessEmpty(in.State), Assignee: unlessEmpty(in.Assignee), Reviewer: unlessEmpty(in.Reviewer),
		Title: unlessEmpty(in.Title), Description: unlessEmpty(in.Description), Criteria: unlessEmpty(in.Criteria),
	}
	if len(in.DependsOn) > 0 {
		change.DependsOn = &in.DependsOn
	}
	t, err := board.Set(ctx, c, change)
	return outcome(c, t, err)
}

func unlessEmpty[T ~string](value T) *T {
	if value == "" {
		return nil
	}
	return &value
}
