package sessions

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"regroup/app"
	"regroup/app/api"
	"regroup/harness"
)

// List returns a page of the sessions of every known home, newest first.
func List(ctx context.Context, c *app.Core, q api.SessionQuery) (api.Sessions, error) {
	if err := c.UserOnly("list the user's sessions"); err != nil {
		return api.Sessions{}, err
	}
	if q.Limit < 0 || q.Offset < 0 {
		return api.Sessions{}, api.Errorf(api.CodeUsage, "a limit or offset cannot be negative")
	}
	if q.Harness != "" {
		if _, err := c.Harness(q.Harness); err != nil {
			return api.Sessions{}, err
		}
	}
	cat, err := load(ctx, c, true)
	if err != nil {
		return api.Sessions{}, err
	}
	seats, err := readSeating(c)
	f := newFilter(c, q)
	if f.byRole = seats.names(f.words); f.byRole && err == nil {
		err = seats.learn(c.Store.SessionsBeginning(""))
	}
	if err != nil {
		return api.Sessions{}, err
	}
	matches := cat.search(f, seats, q)
	more := q.Limit > 0 && len(matches)-q.Offset > q.Limit
	page := matches[min(q.Offset, len(matches)):]
	if more {
		page = page[:q.Limit]
	}
	out, err := cat.present(ctx, seats, page)
	out.More = more
	cat.keep()
	return out, err
}

// search returns the matches up to the query's page, and one more if there is one.
func (cat *catalog) search(f filter, seats *seating, q api.SessionQuery) []*entry {
	// Records are read a batch at a time, and only while the page is not full.
	const batch = 32
	entries := slices.DeleteFunc(slices.Clone(cat.entries), func(e *entry) bool { return q.Harness != "" && e.Harness != q.Harness })
	if len(f.words)+len(f.dirs) == 0 {
		return entries
	}
	var matches []*entry
	for some := range slices.Chunk(entries, batch) {
		cat.describe(some...)
		for _, e := range some {
			if f.admits(e, seats) {
				matches = append(matches, e)
			}
		}
		if q.Limit > 0 && len(matches)-q.Offset > q.Limit {
			break
		}
	}
	return matches
}

// filter admits the sessions that have all the words, and lie in or below one of the folders.
type filter struct {
	words, dirs []string
	// byRole is set where a word may be found in the name of a session's role.
	byRole bool
}

func newFilter(c *app.Core, q api.SessionQuery) filter {
	f := filter{words: strings.Fields(fold(q.Words))}
	if q.Dir != "" {
		dir := c.Paths.Abs(c.Paths.Home, q.Dir)
		f.dirs = []string{dir}
		// Harnesses record a folder by its real path.
		if real, err := filepath.EvalSymlinks(dir); err == nil {
			f.dirs = append(f.dirs, real)
		}
	}
	return f
}

func (f filter) admits(e *entry, seats *seating) bool {
	inside := func(dir string) bool { return strings.HasPrefix(e.dir+"/", strings.TrimSuffix(dir, "/")+"/") }
	if len(f.dirs) > 0 && !slices.ContainsFunc(f.dirs, inside) {
		return false
	}
	role := "/"
	if f.byRole {
		role = seats.of(e).Target()
	}
	return !slices.ContainsFunc(f.words, func(word string) bool {
		return !startsID(e.Session, word) && word != e.Harness && !strings.Contains(e.words, word) && (role == "/" || !strings.Contains(fold(role), word))
	})
}

// History returns the sessions of a role's seat, the current one first, or the candidates of one that has none.
func History(ctx context.Context, c *app.Core, in api.Target) (api.Sessions, error) {
	seat, err := c.Seat(in.Target)
	if err != nil {
		return api.Sessions{}, err
	}
	if _, err := c.ObserveRole(ctx, seat.ID); err != nil {
		return api.Sessions{}, err
	}
	stored, err := c.Store.Sessions(seat.ID)
	origin, failed := c.Store.Origin(seat.ID)
	seats, unread := readSeating(c)
	cat, unlisted := load(ctx, c, len(stored)+len(origin.Candidates) > few)
	if err := errors.Join(err, failed, unread, unlisted); err != nil {
		return api.Sessions{}, err
	}
	var page []*entry
	for _, s := range stored {
		page = append(page, cmp.Or(cat.lookUp(api.SessionRef{Harness: s.Harness, Home: s.Home, Session: s.Key}), unrecorded(s)))
	}
	for _, key := range origin.Candidates {
		if e := cat.lookUp(api.SessionRef{Harness: seat.Harness, Home: seat.Home, Session: key}); e != nil && len(stored) == 0 {
			page = append(page, e)
		}
	}
	return cat.present(ctx, seats, page)
}

func (cat *catalog) lookUp(ref api.SessionRef) *entry {
	if i := slices.IndexFunc(cat.entries, func(e *entry) bool { return e.is(ref.Harness, ref.Home, ref.Session) }); i >= 0 {
		return cat.entries[i]
	}
	return nil
}

// Turns returns the last prompts and replies of a session.
func Turns(_ context.Context, c *app.Core, ref api.SessionRef) (api.Turns, error) {
	const shown = 12
	out := api.Turns{Turns: []api.Turn{}}
	if err := c.UserOnly("read the user's sessions"); err != nil {
		return out, err
	}
	h, err := c.Harness(ref.Harness)
	if err != nil {
		return out, err
	}
	recent, err := h.Recent(harness.Ref{Home: ref.Home, Session: ref.Session}, shown)
	for _, e := range recent {
		out.Turns = append(out.Turns, api.Turn{Reply: e.Kind == harness.Reply, Text: app.Printable(e.Text), Time: e.Time})
	}
	return out, err
}
