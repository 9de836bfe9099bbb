package messages

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"regroup/app"
	"regroup/app/api"
	"regroup/store"
)

// longestSearch is the most bytes of words to search for.
const longestSearch = 500

// List returns a page of a team's log. A Team of team/role picks that role's messages.
func List(_ context.Context, c *app.Core, q api.MessageQuery) (api.Messages, error) {
	filter, err := filterOf(c, q)
	if err != nil {
		return api.Messages{}, err
	}
	page, err := c.Store.Messages(filter)
	more := q.Limit > 0 && len(page) > q.Limit
	if more {
		page = page[1:]
	}
	return api.Messages{Messages: exportAll(page), More: more}, err
}

func filterOf(c *app.Core, q api.MessageQuery) (store.MessageFilter, error) {
	team, err := Team(c, q.Team)
	f := store.MessageFilter{TeamID: team.ID, TaskID: q.Task, Words: strings.Fields(q.Words), After: q.After, Before: q.Before}
	switch {
	case err != nil:
		return f, err
	case q.Limit < 0:
		return f, api.Errorf(api.CodeInvalid, "the limit cannot be negative").Then("give 0 for all messages")
	case len(q.Words) > longestSearch || !utf8.ValidString(q.Words) || strings.ContainsRune(q.Words, 0):
		return f, api.Errorf(api.CodeInvalid, "the search is longer than %d bytes, or is not text", longestSearch).Then("give a few words")
	case q.Limit > 0:
		f.Limit = q.Limit + 1
	}
	if _, role := app.Split(q.Team); q.Role == "" {
		q.Role = role
	}
	switch q.Role {
	case "":
	case api.User:
		f.Party = new(int64(store.UserID))
	case api.Regroup:
		f.Party = new(int64(store.RegroupID))
	default:
		seat, err := Role(c, team, q.Role)
		if f.Party = &seat.ID; err != nil {
			return f, err
		}
	}
	if q.Task != 0 {
		_, err = Task(c.Store, team.ID, q.Task)
	}
	return f, err
}

// Task returns a task of one team, or with 0 of any. Its error offers the near ones.
func Task(db *store.Store, teamID, id int64) (store.Task, error) {
	task, err := db.Task(id)
	if !errors.Is(err, store.ErrNotFound) && (err != nil || teamID == 0 || task.TeamID == teamID) {
		return task, err
	}
	near, err := db.TasksNear(teamID, id)
	if err != nil {
		return store.Task{}, err
	}
	unknown := api.Errorf(api.CodeNotFound, "no task %d", id)
	if teamID != 0 {
		unknown.Cause += " in this team"
	}
	if len(near) == 0 {
		return store.Task{}, unknown.Then("there is none yet; make one with: regroup task add TEAM TITLE")
	}
	var names []string
	for _, t := range near {
		names = append(names, fmt.Sprintf("%d %q", t.ID, Excerpt(t.Title, 40)))
	}
	return store.Task{}, unknown.Then("did you mean %s?", strings.Join(names, " or "))
}

func export(m store.Message) api.Message {
	return api.Message{
		ID: m.ID, From: m.From.Name, To: m.To.Name, Text: m.Text, State: api.MessageState(m.State),
		Note: m.Note, Task: m.TaskID, At: m.At.Time(),
	}
}

func exportAll(stored []store.Message) []api.Message {
	all := make([]api.Message, len(stored))
	for i, m := range stored {
		all[i] = export(m)
	}
	return all
}
