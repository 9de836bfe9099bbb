// Package sessions lists the sessions of every harness, and gives one a seat or a terminal.
package sessions

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/unicode/norm"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/harness"
)

// entry is a stored session.
type entry struct {
	api.SessionRef
	updated time.Time
	size    int64
	// about is filled once described is set.
	about
	described bool
	// err is why it could not be described.
	err error
}

// about is what a session's record says of it.
type about struct {
	title, dir, branch string
	oneShot            bool
	// words is all that a search looks through, folded.
	words string
}

func (e *entry) ref() harness.Ref { return harness.Ref{Home: e.Home, Session: e.Session} }

// catalog is the sessions of every known home, newest first. They are
// described only as far as a query needs, from the index where that is current.
type catalog struct {
	core    *app.Core
	entries []*entry
	homes   []api.SessionRef // with no Session
	errs    []error
	// learnt counts the descriptions that the index lacks.
	learnt int
}

// load lists the homes, and takes from the index what that knows. A few records are quicker read than the index.
func load(ctx context.Context, c *app.Core, indexed bool) (*catalog, error) {
	cat := &catalog{core: c}
	for _, h := range c.Harnesses {
		homes, err := Homes(ctx, c, h)
		if err != nil {
			return nil, err
		}
		for _, home := range homes {
			cat.homes = append(cat.homes, api.SessionRef{Harness: h.Info().Name, Home: home})
		}
	}
	lists := make([][]harness.Listed, len(cat.homes))
	cat.errs = make([]error, len(cat.homes))
	var reading sync.WaitGroup
	for i, home := range cat.homes {
		reading.Go(func() { lists[i], cat.errs[i] = c.Harnesses.Get(home.Harness).List(home.Home) })
	}
	var index map[api.SessionRef]*entry
	if indexed {
		index = readIndex(indexPath(c))
	}
	reading.Wait()
	for i, ref := range cat.homes {
		for _, listed := range lists[i] {
			ref.Session = listed.Session
			e := index[ref]
			if e == nil || !e.updated.Equal(listed.Updated) || e.size != listed.Size {
				e = &entry{SessionRef: ref, updated: listed.Updated, size: listed.Size}
			}
			cat.entries = append(cat.entries, e)
		}
	}
	slices.SortFunc(cat.entries, func(a, b *entry) int {
		return cmp.Or(b.updated.Compare(a.updated), strings.Compare(a.Session, b.Session))
	})
	return cat, nil
}

// loginHomes spares the desktop a run of the login shell for each search.
var loginHomes sync.Map

// Homes returns every home of a harness that a role has used, that lies in the
// user's folder, or that the caller's environment names.
func Homes(ctx context.Context, c *app.Core, h harness.Harness) ([]string, error) {
	name := h.Info().Name
	chosen := h.Home(harness.Env(os.Environ()))
	if home, ok := loginHomes.Load(name); ok {
		chosen = home.(string)
	} else if c.Shell == nil {
		chosen = h.Home(c.Login(ctx))
		loginHomes.Store(name, chosen)
	}
	used, err := c.Store.KnownHomes(name)
	var homes []string
	for _, home := range slices.Concat(used, h.Homes(c.Paths.Home), []string{chosen}) {
		if host.IsDir(home) && !slices.ContainsFunc(homes, func(other string) bool { return host.SameFile(home, other) }) {
			homes = append(homes, home)
		}
	}
	return homes, err
}

// describe reads the records of those entries that have not been tried.
func (cat *catalog) describe(entries ...*entry) {
	var group errgroup.Group
	group.SetLimit(4)
	for _, e := range entries {
		if e.described || e.err != nil {
			continue
		}
		cat.learnt++
		group.Go(func() error {
			e.about, e.err = read(cat.core.Harnesses.Get(e.Harness), e.ref())
			e.described = e.err == nil
			return nil
		})
	}
	_ = group.Wait()
}

func read(h harness.Harness, ref harness.Ref) (about, error) {
	// A search sees the start of the first prompt and of the last few.
	const firstPrompt, lastPrompt, lastEntries = 400, 150, 6
	summary, err := h.Describe(ref)
	var recent []harness.Entry
	if err == nil {
		recent, err = h.Recent(ref, lastEntries)
	}
	a := about{title: oneLine(summary.Title), dir: summary.Dir, branch: oneLine(summary.Branch), oneShot: summary.OneShot}
	words := []string{a.title, a.dir, a.branch, clip(summary.Prompt, firstPrompt)}
	for _, e := range recent {
		if e.Kind == harness.Prompt && e.Text != summary.Prompt {
			words = append(words, clip(e.Text, lastPrompt))
		}
	}
	a.words = fold(strings.Join(words, " "))
	return a, err
}

func oneLine(text string) string { return app.Printable(strings.Join(strings.Fields(text), " ")) }

func clip(text string, runes int) string {
	for i := range text {
		if runes--; runes < 0 {
			return text[:i]
		}
	}
	return text
}

// fold makes texts equal that differ in case, or in how a letter is composed.
func fold(text string) string { return strings.ToLower(norm.NFKC.String(oneLine(text))) }

// problems names what could not be read. A record that was deleted meanwhile is no problem.
func (cat *catalog) problems() []string {
	const most = 20
	errs := slices.Clone(cat.errs)
	for _, e := range cat.entries {
		if e.err != nil && !errors.Is(e.err, fs.ErrNotExist) {
			errs = append(errs, e.err)
		}
	}
	var problems []string
	if err := errors.Join(errs...); err != nil {
		for line := range strings.Lines(err.Error()) {
			if line = oneLine(line); !slices.Contains(problems, line) && len(problems) < most {
				problems = append(problems, line)
			}
		}
	}
	return problems
}
