// Package board keeps each team's tasks, and tells the roles that a change concerns.
package board

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/messages"
	"regroup/store"
)

// None stands for no role, unless a role has that name.
const None = "none"

// List returns a page of a board. A Team of team/role picks that role's tasks.
func List(_ context.Context, c *app.Core, q api.TaskQuery) (api.Tasks, error) {
	team, err := messages.Team(c, q.Team)
	if err != nil {
		return api.Tasks{}, err
	}
	if q.Limit < 0 || q.Offset < 0 {
		return api.Tasks{}, api.Errorf(api.CodeInvalid, "the limit and the offset cannot be negative").Then("give 0 for all tasks")
	}
	filter := store.TaskFilter{TeamID: team.ID, Offset: q.Offset, Limit: q.Limit}
	switch {
	case q.State != "":
		if err := checkState(q.State); err != nil {
			return api.Tasks{}, err
		}
		filter.States = []string{string(q.State)}
	case q.Open:
		filter.States = slices.DeleteFunc(stateNames(), func(name string) bool { return name == string(api.Done) })
	}
	_, role := app.Split(q.Team)
	if role = cmp.Or(q.Role, role); role != "" {
		seat, err := messages.Role(c, team, role)
		if filter.RoleID = seat.ID; err != nil {
			return api.Tasks{}, err
		}
	}
	tasks, total, err := c.Store.Tasks(filter)
	return api.Tasks{Tasks: exportAll(tasks), Total: total}, err
}

// Show returns a task that the caller may reach, with its history.
func Show(_ context.Context, c *app.Core, in api.ID) (api.TaskDetail, error) {
	if _, err := messages.Task(c.Store, ownTeam(c), in.ID); err != nil {
		return api.TaskDetail{}, err
	}
	return Get(c.Store, in.ID)
}

// Get returns a task with its history, or store.ErrNotFound.
func Get(db *store.Store, id int64) (api.TaskDetail, error) {
	task, err := db.Task(id)
	if err != nil {
		return api.TaskDetail{}, err
	}
	events, err := db.TaskEvents(id)
	detail := api.TaskDetail{Task: export(task)}
	for _, e := range events {
		detail.History = append(detail.History, api.TaskEvent{At: e.At.Time(), By: e.By.Name, Change: e.Change, Comment: e.Comment})
	}
	return detail, err
}

// Of returns the open tasks that a role is assigned or is to review now, the one in hand first.
func Of(db *store.Store, roleID int64) ([]api.Task, error) {
	tasks, err := db.TasksOf(roleID)
	return exportAll(tasks), err
}

// Summary is a task in one line, with its title quoted.
func Summary(t api.Task) string {
	line := fmt.Sprintf("Task %d %q: %s, assignee %s", t.ID, t.Title, t.State, cmp.Or(t.Assignee, None))
	if t.Reviewer != "" {
		line += ", reviewer " + t.Reviewer
	}
	if len(t.DependsOn) > 0 {
		line += ", depends on " + Numbers(t.DependsOn)
	}
	return line
}

// ownTeam returns the only team that the caller may reach, or 0 for the user.
func ownTeam(c *app.Core) int64 {
	if c.Caller == nil {
		return 0
	}
	return c.Caller.TeamID
}

func stateNames() []string {
	names := make([]string, len(api.TaskStates))
	for i, state := range api.TaskStates {
		names[i] = string(state)
	}
	return names
}

func checkState(state api.TaskState) error {
	if slices.Contains(api.TaskStates, state) {
		return nil
	}
	return api.Errorf(api.CodeUsage, "no state named %q", state).Then("%s", app.Unknown("state", string(state), stateNames()).Next)
}

func export(t store.Task) api.Task {
	return api.Task{
		TaskTitle: api.TaskTitle{ID: t.ID, Title: t.Title, State: api.TaskState(t.State)},
		Team:      t.Team, Description: t.Description, Criteria: t.Criteria, Assignee: t.Assignee, Reviewer: t.Reviewer,
		DependsOn: t.DependsOn, Started: cmp.Or(t.Started, t.Created).Time(), Updated: t.Updated.Time(),
	}
}

func exportAll(stored []store.Task) []api.Task {
	all := make([]api.Task, len(stored))
	for i, t := range stored {
		all[i] = export(t)
	}
	return all
}
