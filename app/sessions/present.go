package sessions

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/harness"
	"regroup/store"
)

// is reports whether the entry is that session. The same id in another home is another conversation.
func (e *entry) is(harness, home, key string) bool {
	return e.Session == key && e.Harness == harness && (e.Home == home || host.SameFile(e.Home, home))
}

// launched returns the launch settings that a session last ran with, and the
// flags that were left out of them. Harness is empty where none are known.
func launched(e *entry, p place, former []store.FormerSeat) (store.Settings, []string) {
	i := slices.IndexFunc(former, func(f store.FormerSeat) bool { return e.is(f.Harness, f.Home, f.Key) })
	switch {
	case p.current():
		p.Dir = p.WorkDir()
		return p.Settings, nil
	case i >= 0:
		return former[i].Settings, former[i].Dropped
	case p.Harness == e.Harness:
		p.Dir = cmp.Or(p.row.Worktree, p.row.Dir)
		return p.Settings, nil
	}
	return store.Settings{}, nil
}

// present describes a page of sessions in full.
func (cat *catalog) present(ctx context.Context, seats *seating, page []*entry) (api.Sessions, error) {
	c := cat.core
	cat.describe(page...)
	keys := make([]string, len(page))
	for i, e := range page {
		keys[i] = e.Session
	}
	former, err := c.Store.FormerSeats(keys)
	if err := errors.Join(err, seats.learn(c.Store.SessionsKeyed(keys))); err != nil {
		return api.Sessions{}, err
	}
	v := c.NewView(ctx)
	open := cat.opened(v)
	ends := cat.endings(v, seats, open)
	out := api.Sessions{Sessions: make([]api.Session, len(page))}
	for i, e := range page {
		p := seats.of(e)
		settings, _ := launched(e, p, former)
		sure, maybe := open[cat.nameOf(e)]
		s := api.Session{
			SessionRef: e.SessionRef, Dir: cmp.Or(settings.Dir, e.dir), Title: e.title, Branch: e.branch, LastActivity: e.updated,
			Open: sure, MaybeOpen: maybe && !sure, OneShot: e.oneShot, Missing: errors.Is(e.err, fs.ErrNotExist), EndedTogether: ends.of(e),
		}
		if p.current() {
			s.Role = p.Target()
		} else if p.ID != 0 {
			s.PastRole = p.Target()
		}
		if h := c.Harnesses.Get(e.Harness); h != nil && !s.Missing {
			s.Resume = resumeLine(s.Dir, h.ResumeCommand(e.ref(), c.Paths.Home), settings)
		}
		out.Sessions[i] = s
	}
	out.Problems = cat.problems()
	return out, nil
}

// nameOf returns an entry's name with its home spelt as the catalog does.
func (cat *catalog) nameOf(e *entry) api.SessionRef {
	ref := e.SessionRef
	if i := slices.IndexFunc(cat.homes, func(home api.SessionRef) bool { return e.is(home.Harness, home.Home, e.Session) }); i >= 0 {
		ref.Home = cat.homes[i].Home
	}
	return ref
}

// opened has true for each session that a process has open, and false for each that one may have.
func (cat *catalog) opened(v *app.View) map[api.SessionRef]bool {
	open := map[api.SessionRef]bool{}
	for _, ref := range cat.homes {
		opened, err := v.Open(ref.Harness, ref.Home)
		cat.errs = append(cat.errs, err)
		for _, o := range opened {
			for _, key := range append([]string{o.Session}, o.Candidates...) {
				ref.Session = key
				open[ref] = open[ref] || key == o.Session
			}
		}
	}
	return open
}

// resumeLine is what resumes a session in a POSIX shell, with the launch settings that are known of it.
func resumeLine(dir string, command harness.Command, s store.Settings) string {
	var words []string
	if dir != "" {
		words = append(words, "cd", quote(dir), "&&")
	}
	for _, entry := range harness.Env(s.Env).With(command.Env...) {
		name, value, _ := strings.Cut(entry, "=")
		words = append(words, name+"="+quote(value))
	}
	args := command.Args
	if len(s.Wrapper) > 0 {
		args = slices.Concat(s.Wrapper, args[1:])
	}
	named := slices.ContainsFunc(s.Args, func(arg string) bool { return arg == "-m" || strings.HasPrefix(arg, "--model") })
	if s.Model != "" && !named {
		args = append(args, "--model", s.Model)
	}
	for _, arg := range slices.Concat(args, s.Args) {
		words = append(words, quote(arg))
	}
	return strings.Join(words, " ")
}

func quote(word string) string { return shellquote.Join(word) }
