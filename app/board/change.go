package board

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/messages"
	"regroup/store"
)

const (
	longestTitle     = 300 // characters
	mostDependencies = 200
)

// edit is one change to one task, inside its transaction.
type edit struct {
	c       *app.Core
	tx      *store.Store
	by      store.Party
	was     store.Task // has ID 0 for a new task
	task    store.Task
	comment string
}

// Add puts a task at the end of a board, and tells its assignee.
func Add(ctx context.Context, c *app.Core, in api.NewTask) (api.Task, error) {
	team, err := messages.Team(c, in.Team)
	if err != nil {
		return api.Task{}, err
	}
	if _, role := app.Split(in.Team); in.Assignee == "" {
		in.Assignee = role
	}
	return run(ctx, c, api.TaskChange{
		Title: &in.Title, Description: &in.Description, Criteria: &in.Criteria,
		Assignee: &in.Assignee, Reviewer: &in.Reviewer, DependsOn: &in.DependsOn, Before: new(int64),
	}, func(*store.Store) (store.Task, error) {
		return store.Task{TeamID: team.ID, Team: team.Name, State: string(api.Todo)}, nil
	})
}

// Set changes a task or comments on it, and tells the roles that this concerns.
func Set(ctx context.Context, c *app.Core, in api.TaskChange) (api.Task, error) {
	if in.Comment = strings.TrimSpace(in.Comment); in == (api.TaskChange{ID: in.ID}) {
		return api.Task{}, api.Errorf(api.CodeUsage, "there is nothing to change, and the comment is empty").Then("give a state, a role or a text")
	}
	return run(ctx, c, in, func(tx *store.Store) (store.Task, error) { return messages.Task(tx, ownTeam(c), in.ID) })
}

// run reads, checks and saves in one transaction, so of two claims only one finds the task free.
func run(ctx context.Context, c *app.Core, in api.TaskChange, read func(*store.Store) (store.Task, error)) (api.Task, error) {
	e := edit{c: c, by: messages.Author(c)}
	err := c.Store.Write(ctx, func(tx *store.Store) (err error) {
		if e.was, err = read(tx); err != nil {
			return err
		}
		e.tx, e.task = tx, e.was
		for _, step := range []func(api.TaskChange) error{e.setTexts, e.setRoles, e.setState, e.checkClaim, e.setDependencies, e.setPosition} {
			if err := step(in); err != nil {
				return err
			}
		}
		event := store.TaskEvent{At: store.Now(), By: e.by, Change: e.describe(), Comment: e.comment}
		if event.Change == "" && event.Comment == "" {
			return nil
		}
		if err := tx.SaveTask(&e.task, event); err != nil {
			return err
		}
		return e.tell(ctx)
	})
	return export(e.task), err
}

func (e *edit) setTexts(in api.TaskChange) (err error) {
	for _, field := range []struct {
		name     string
		from, to *string
	}{
		{"title", in.Title, &e.task.Title}, {"description", in.Description, &e.task.Description},
		{"text of the done criteria", in.Criteria, &e.task.Criteria}, {"comment", &in.Comment, &e.comment},
	} {
		if field.from == nil {
			continue
		}
		if *field.to, err = messages.Clean(field.name, *field.from); err != nil {
			return err
		}
	}
	switch e.task.Title = strings.TrimSpace(e.task.Title); {
	case e.task.Title == "":
		return api.Errorf(api.CodeInvalid, "the title is empty").Then("say in a line what is to be done")
	case utf8.RuneCountInString(e.task.Title) > longestTitle:
		return api.Errorf(api.CodeInvalid, "the title is longer than %d characters", longestTitle).Then("put the rest in the description")
	}
	return nil
}

func (e *edit) setRoles(in api.TaskChange) error {
	set := func(name *string, id *int64, shown *string) (err error) {
		if name == nil {
			return nil
		}
		var seat store.Seat
		// Role takes other spellings and words the error, but it would open a second connection.
		if *name != "" {
			if seat, err = e.tx.SeatNamed(e.task.Team, *name); err != nil {
				seat, err = messages.Role(e.c, store.Team{ID: e.task.TeamID, Name: e.task.Team}, *name)
			}
		}
		if err != nil && *name == None {
			err = nil
		}
		*id, *shown = seat.ID, seat.Name
		return err
	}
	return cmp.Or(set(in.Assignee, &e.task.AssigneeID, &e.task.Assignee), set(in.Reviewer, &e.task.ReviewerID, &e.task.Reviewer))
}

func (e *edit) setState(in api.TaskChange) error {
	if in.State == nil {
		return nil
	}
	if e.task.State = string(*in.State); *in.State == api.Doing {
		e.task.Started = cmp.Or(e.task.Started, store.Now())
		if e.task.AssigneeID == 0 && in.Assignee == nil && e.by.ID != store.UserID {
			e.task.AssigneeID, e.task.Assignee = e.by.ID, e.by.Name
		}
	}
	return checkState(*in.State)
}

// checkClaim keeps an agent from taking a task that another role has. The
// reviewer and the roles above may send it back or give it to somebody else.
func (e *edit) checkClaim(in api.TaskChange) error {
	holder := e.was.AssigneeID
	starts, moves := in.State != nil && *in.State == api.Doing, e.task.AssigneeID != holder
	if e.by.ID == store.UserID || holder == 0 || holder == e.by.ID || !starts && !moves {
		return nil
	}
	claims := e.task.AssigneeID == e.by.ID || in.Assignee == nil && e.was.State == string(api.Doing)
	oversees := e.by.ID == e.was.ReviewerID
	for role, steps := holder, 0; role != 0 && !oversees && steps < 1000; steps++ {
		seat, err := e.tx.Seat(role)
		if err != nil {
			return err
		}
		role, oversees = seat.ReportsTo, seat.ReportsTo == e.by.ID
	}
	taken := api.Errorf(api.CodeBusy, "task %d is taken: %s has it", e.was.ID, e.was.Assignee)
	switch {
	case !oversees:
		return taken.Then("pick another, or ask %s", e.was.Assignee)
	case claims:
		return taken.Then("to take it over, first set its assignee to none")
	}
	return nil
}

func (e *edit) setDependencies(in api.TaskChange) error {
	if in.DependsOn == nil {
		return nil
	}
	e.task.DependsOn = slices.Compact(slices.Sorted(slices.Values(*in.DependsOn)))
	if slices.Equal(e.task.DependsOn, []int64{0}) {
		e.task.DependsOn = nil
	}
	if len(e.task.DependsOn) > mostDependencies {
		return api.Errorf(api.CodeInvalid, "a task can wait on at most %d others", mostDependencies).Then("group them under tasks of their own")
	}
	for _, on := range e.task.DependsOn {
		if _, err := messages.Task(e.tx, e.task.TeamID, on); err != nil {
			return err
		}
		switch cycle, err := e.tx.DependsOn(on, e.task.ID); {
		case err != nil:
			return err
		case on == e.task.ID:
			return api.Errorf(api.CodeInvalid, "task %d cannot wait on itself: that is a cycle", on).Then("name other tasks")
		case cycle:
			return api.Errorf(api.CodeInvalid, "task %d already waits on task %d, so this would make a cycle", on, e.task.ID).Then("drop that dependency first")
		}
	}
	return nil
}

func (e *edit) setPosition(in api.TaskChange) (err error) {
	if in.Before == nil || *in.Before != 0 && *in.Before == e.task.ID {
		return nil
	}
	var next store.Task
	if *in.Before != 0 {
		if next, err = messages.Task(e.tx, e.task.TeamID, *in.Before); err != nil {
			return err
		}
	}
	e.task.Position, err = e.tx.PositionBefore(e.task.TeamID, next)
	return err
}

// describe words the change for the history. It keeps the texts that were replaced.
func (e *edit) describe() string {
	var changes []string
	note := func(what, from, to string) {
		switch {
		case from == to:
		case e.was.ID == 0:
			changes = append(changes, what+" "+to)
		default:
			changes = append(changes, fmt.Sprintf("%s %s → %s", what, cmp.Or(from, None), cmp.Or(to, None)))
		}
	}
	replaced := func(what, from, to string) {
		if from != to && e.was.ID != 0 {
			changes = append(changes, fmt.Sprintf("%s changed from %q", what, from))
		}
	}
	if e.was.ID == 0 {
		changes = append(changes, "added")
	} else if e.was.Position != e.task.Position {
		changes = append(changes, "moved")
	}
	note("state", e.was.State, e.task.State)
	note("assignee", e.was.Assignee, e.task.Assignee)
	note("reviewer", e.was.Reviewer, e.task.Reviewer)
	note("waits on", Numbers(e.was.DependsOn), Numbers(e.task.DependsOn))
	replaced("title", e.was.Title, e.task.Title)
	replaced("description", e.was.Description, e.task.Description)
	replaced("done criteria", e.was.Criteria, e.task.Criteria)
	return strings.Join(changes, "; ")
}

// Numbers lists task ids for a person.
func Numbers(ids []int64) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(ids), "[]"), " ", ", ")
}
