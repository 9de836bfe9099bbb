// Package messages keeps each team's message log, and delivers it to the agents.
package messages

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/store"
)

// Limit is the most bytes in a message, or in one text of a task.
const Limit = 64 << 10

// All stands for every role of the team, where an agent names a recipient.
const All = "all"

// Clean returns a text as it is stored, or says why it cannot be. what names it in that error.
func Clean(what, text string) (string, error) {
	text = strings.TrimRight(strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n"), "\n")
	switch {
	case len(text) > Limit:
		return "", api.Errorf(api.CodeInvalid, "the %s is over the limit of %d KiB", what, Limit>>10).Then("put it in a file, and give the path")
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return "", api.Errorf(api.CodeInvalid, "the %s is not UTF-8 text", what).Then("convert it, or put it in a file and give the path")
	case strings.TrimSpace(text) == "":
		return "", nil
	}
	return text, nil
}

// Excerpt returns the start of a text, of at most size bytes.
func Excerpt(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size], "") + "…"
}

// Author returns who is calling.
func Author(c *app.Core) store.Party {
	if c.Caller == nil {
		return User()
	}
	return PartyOf(*c.Caller)
}

// User returns the user as a party.
func User() store.Party { return store.Party{ID: store.UserID, Name: api.User} }

// PartyOf returns a role as a party.
func PartyOf(seat store.Seat) store.Party { return store.Party{ID: seat.ID, Name: seat.Name} }

// Team returns a team that the caller may reach and that has a board and a log. For an agent, "" is its own.
func Team(c *app.Core, name string) (store.Team, error) {
	if name == "" && c.Caller != nil {
		name = c.Caller.Team.Name
	}
	if name, _ = app.Split(name); name == api.Unseated {
		return store.Team{}, api.Errorf(api.CodeInvalid, "the team %s has no board or messages", api.Unseated).
			Then("give the agent a role first: regroup adopt TEAM/ROLE --session ID")
	}
	return c.Team(name)
}

// Role returns a role of a team, named as role or as team/role.
func Role(c *app.Core, team store.Team, name string) (store.Seat, error) {
	if !strings.Contains(name, "/") {
		name = team.Name + "/" + name
	}
	seat, err := c.Seat(name)
	if err == nil && seat.TeamID != team.ID {
		err = api.Errorf(api.CodeInvalid, "%s is not in the team %s", name, team.Name).Then("name one of its roles")
	}
	return seat, err
}

// Send stores a message for a role, for the user or for each role of a team.
func Send(ctx context.Context, c *app.Core, in api.NewMessage) (api.Messages, error) {
	text, err := Clean("message", in.Text)
	if err != nil {
		return api.Messages{}, err
	}
	if text == "" {
		return api.Messages{}, api.Errorf(api.CodeInvalid, "the message is empty").Then("give a text")
	}
	team, seats, err := recipients(c, in.To)
	if err != nil {
		return api.Messages{}, err
	}
	if in.Task != 0 {
		if _, err := Task(c.Store, team.ID, in.Task); err != nil {
			return api.Messages{}, err
		}
	}
	var out api.Messages
	err = c.Store.Write(ctx, func(tx *store.Store) error {
		for _, seat := range seats {
			m := store.Message{TeamID: team.ID, From: Author(c), To: PartyOf(seat), Text: text, Note: in.Note, TaskID: in.Task}
			if err := Put(ctx, c, tx, &m); err != nil {
				return err
			}
			sent := export(m)
			switch sent.State {
			case api.MessageHeld:
				sent.Waits = "the brake holds it until the user lets it go, since too many went this way"
			case api.MessageQueued:
				sent.Waits = Waits(seat)
			default:
			}
			out.Messages = append(out.Messages, sent)
		}
		return nil
	})
	return out, err
}

// recipients resolves an address. The user is a seat with no id. An agent may leave out its team.
func recipients(c *app.Core, to string) (store.Team, []store.Seat, error) {
	name, role := app.Split(to)
	switch {
	case name == "" || role == "" && strings.Contains(to, "/"):
		return store.Team{}, nil, api.Errorf(api.CodeUsage, "%q names no recipient", to).Then("write it as TEAM/ROLE, or TEAM for all its roles")
	case c.Caller != nil && role == "" && name != c.Caller.Team.Name:
		name, role = c.Caller.Team.Name, name
	}
	team, err := Team(c, name)
	if err != nil {
		return team, nil, err
	}
	var seats []store.Seat
	switch role {
	case "", All:
		seats, err = c.Store.TeamSeats(team.ID)
		seats = slices.DeleteFunc(seats, func(s store.Seat) bool { return s.Intent == store.Vacant })
	case api.User:
		seats = []store.Seat{{Role: store.Role{ID: store.UserID, Name: api.User}}}
	default:
		var seat store.Seat
		seat, err = Role(c, team, role)
		seats = []store.Seat{seat}
	}
	seats = slices.DeleteFunc(seats, func(s store.Seat) bool { return s.ID == Author(c).ID })
	if err == nil && len(seats) == 0 {
		err = api.Errorf(api.CodeInvalid, "a message to %s would reach nobody but its writer", to).Then("name another role")
	}
	return team, seats, err
}

// Waits says why a role gets no message now, as far as its row tells, or returns "".
func Waits(seat store.Seat) string {
	switch state := api.State(seat.Launch.State); {
	case seat.Intent == store.Vacant:
		return seat.Target() + " is vacant"
	case !app.Runs(host.Look(), seat.Launch):
		return seat.Target() + " is not running, and gets it once it is restored"
	case seat.Team.Paused:
		return fmt.Sprintf("the team is paused until the user runs: regroup restore %s", seat.Team.Name)
	case state == api.NeedsYou:
		return seat.Target() + " waits for the user in a dialog"
	case state == api.Limited:
		return seat.Target() + " is at a usage limit"
	}
	return ""
}

// Put stores a message inside a transaction: queued, held by the brake, or as a notice for the user.
func Put(ctx context.Context, c *app.Core, tx *store.Store, m *store.Message) error {
	m.At, m.State = store.Now(), string(api.MessageQueued)
	var err error
	switch {
	case m.To.ID == store.UserID:
		m.State = string(api.MessageDelivered)
		if !m.Note {
			err = tx.AddNotice(ctx, store.Notice{TeamID: m.TeamID, Kind: string(api.NoticeMessage), Role: m.From.Name, Text: Excerpt(m.Text, 2000)})
		}
	case m.From.ID > 0:
		err = brake(ctx, c, tx, m)
	}
	if err != nil {
		return err
	}
	return tx.AddMessage(m)
}
