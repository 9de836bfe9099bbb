package sessions

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/store"
)

// shortestID is how much of a session's id may stand for it.
const shortestID = 6

// choice is a session that the user has named, and all that is known of it.
type choice struct {
	*entry
	// place is the seat that has it, or had it last.
	place place
	// settings are those that it last ran with, without the dropped flags. Harness is empty where none are known.
	settings store.Settings
	dropped  []string
}

// choose finds the session with an id, or the start of one. home may be empty.
func choose(ctx context.Context, c *app.Core, id, home string) (choice, error) {
	if id = strings.TrimSpace(id); id == "" {
		return choice{}, api.Errorf(api.CodeUsage, "no session is named").Then("give --session ID; to see the ids, run: regroup sessions")
	}
	cat, err := load(ctx, c, false)
	if err != nil {
		return choice{}, err
	}
	seats, err := readSeating(c)
	if err := errors.Join(err, seats.learn(c.Store.SessionsBeginning(id))); err != nil {
		return choice{}, err
	}
	found := slices.DeleteFunc(cat.named(seats, id), func(e *entry) bool { return home != "" && !host.SameFile(e.Home, c.Paths.Abs(c.Paths.Home, home)) })
	// Of a session's copies in several homes, the seated one is meant.
	if i := slices.IndexFunc(found, func(e *entry) bool { return e.Session == id && seats.of(e).current() }); i >= 0 {
		found = found[i : i+1]
	}
	if len(found) != 1 {
		return choice{}, cat.unclear(id, found)
	}
	chosen := choice{entry: found[0], place: seats.of(found[0])}
	cat.describe(chosen.entry)
	former, err := c.Store.FormerSeats([]string{chosen.Session})
	if err != nil {
		return choice{}, err
	}
	chosen.settings, chosen.dropped = launched(chosen.entry, chosen.place, former)
	if chosen.place.ID != 0 && chosen.dropped == nil {
		origin, err := c.Store.Origin(chosen.place.ID)
		if chosen.dropped = origin.Dropped; err != nil {
			return choice{}, err
		}
	}
	if chosen.dir = cmp.Or(chosen.settings.Dir, chosen.dir); chosen.dir == "" {
		return choice{}, api.Errorf(api.CodeSessionGone, "the record of session %s does not say which folder it ran in", chosen.Session).
			Then("%s", cmp.Or(strings.Join(cat.problems(), "; "), "it holds no conversation; choose another from: regroup sessions"))
	}
	return chosen, nil
}

// named returns the sessions that an id may stand for. A seat's session counts even with no record: it may
// have had no prompt yet, or be in the vault.
func (cat *catalog) named(seats *seating, id string) []*entry {
	var found []*entry
	for _, e := range cat.entries {
		if startsID(e.Session, id) {
			found = append(found, e)
		}
	}
	for key, rows := range seats.rows {
		for _, row := range rows {
			if startsID(key, id) && !slices.ContainsFunc(found, func(e *entry) bool { return e.is(row.Harness, row.Home, key) }) {
				found = append(found, unrecorded(row))
			}
		}
	}
	return found
}

// startsID reports whether text is a session's id, or enough of its start not to be so by chance.
func startsID(id, text string) bool {
	return text == id || len(text) >= shortestID && len(text) <= len(id) && strings.EqualFold(id[:len(text)], text)
}

// unrecorded is the entry of a seat's session that its harness does not list.
func unrecorded(row store.Session) *entry {
	ref := api.SessionRef{Harness: row.Harness, Home: row.Home, Session: row.Key}
	return &entry{SessionRef: ref, updated: row.Since.Time(), about: about{dir: row.Dir}, err: fs.ErrNotExist}
}

// unclear is the error for an id that names no session, or several.
func (cat *catalog) unclear(id string, found []*entry) error {
	const shown = 5
	if len(found) == 0 {
		err := api.Errorf(api.CodeNotFound, "no session has the id %q", clip(id, 80))
		if len(id) < shortestID {
			return err.Then("give at least its first %d characters", shortestID)
		}
		if problems := cat.problems(); len(problems) > 0 {
			return err.Then("it may be in what cannot be read: %s", strings.Join(problems, "; "))
		}
		return err.Then("to see the ids, run: regroup sessions")
	}
	var names []string
	for _, e := range found[:min(len(found), shown)] {
		names = append(names, e.Session+" in "+e.Home)
	}
	return api.Errorf(api.CodeInvalid, "%q names %d sessions, among them %s", id, len(found), strings.Join(names, " and ")).
		Then("give the whole id, and for copies in several homes --home")
}

// launchSettings returns the settings to seat the session with: those that it
// last ran with, or else the role's own if they fit, or else the caller's environment.
func (s choice) launchSettings(ctx context.Context, c *app.Core, role store.Seat) store.Settings {
	settings := s.settings
	switch {
	case s.place.current():
		return s.place.Settings
	case role.ID != 0 && role.ID == s.place.ID && role.Harness == s.Harness:
		// One of the role's own earlier sessions follows the role if its folder is gone.
		if settings.Dir, settings.Repo, settings.Branch = role.Dir, role.Repo, role.Branch; host.IsDir(s.place.row.Dir) {
			settings.Dir = s.place.row.Dir
		}
	case settings.Harness != "":
	case role.Harness == s.Harness && host.SameFile(role.Home, s.Home):
		settings = role.Settings
		settings.Dir = s.dir
	default:
		settings = store.Settings{Harness: s.Harness, Home: s.Home, Dir: s.dir}
		app.Record(&settings, c.Harnesses.Get(s.Harness), c.UserEnv(ctx), c.Login(ctx))
	}
	if settings.Home = s.Home; settings.Dir != role.Dir {
		settings.Repo, settings.Branch = "", ""
	}
	return settings
}
