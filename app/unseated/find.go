// Package unseated finds the agents that the user starts by hand, and keeps
// them as roles of the built-in team for as long as they should come back.
package unseated

import (
	"context"
	"errors"
	"slices"
	"time"

	"regroup/app"
	"regroup/app/host"
	"regroup/harness"
	"regroup/store"
)

const (
	// young is how long a new process is looked at closely: it may yet become an agent, or open its session.
	young = 30 * time.Second
	// thorough is how often all that was learnt of the processes is checked again.
	thorough = 2 * time.Minute
)

// Finder looks for agents that no launch accounts for. It remembers the
// processes that it has passed over, so that a look at a quiet machine reads next to nothing.
type Finder struct {
	core  *app.Core
	known map[int]*process
	since time.Time
}

// NewFinder returns a finder that has seen no process yet.
func NewFinder(c *app.Core) *Finder { return &Finder{core: c} }

// process is what a finder knows of one process.
type process struct {
	pid int
	// harness is nil for any other program.
	harness harness.Harness
	// agent is set for an interactive agent of this user's own, and found says how it was started.
	agent bool
	found harness.Found
	// settled is set once it needs no further look of its own.
	settled bool
}

// among narrows a look to some processes, which spares a harness the search through all.
type among struct {
	*host.Procs
	pids []int
}

func (a among) Own() ([]int, error) { return a.pids, nil }

// Find gives each agent that was started by hand its role. v must hold every
// seat. It reports whether an agent is still starting, and worth another look soon.
func (f *Finder) Find(ctx context.Context, v *app.View) (soon bool, err error) {
	errs := []error{f.handOver(ctx, v)}
	running, err := f.survey(v)
	type account struct{ harness, home string }
	done := map[account]bool{}
	for _, p := range running {
		if !p.agent {
			continue
		}
		soon = soon || time.Since(v.Procs.StartedAt(p.pid)) < young
		if a := (account{p.harness.Info().Name, p.found.Home}); !done[a] {
			done[a] = true
			errs = append(errs, f.inHome(ctx, v, p.harness, a.home, running))
		}
	}
	return soon, errors.Join(append(errs, err)...)
}

// survey returns the harnesses' processes that are no launch's, and the shared daemons.
func (f *Finder) survey(v *app.View) ([]*process, error) {
	pids, err := v.Procs.Own()
	if err != nil {
		return nil, err
	}
	if time.Since(f.since) > thorough {
		f.known, f.since = nil, time.Now()
	}
	launched := map[int]bool{}
	for _, s := range v.Seats {
		if s.Alive && s.Launch.Kind != store.Shared {
			launched[s.Launch.PID], launched[s.Agent.PID] = true, true
		}
	}
	known := make(map[int]*process, len(pids))
	var running []*process
	for _, pid := range pids {
		if launched[pid] {
			continue
		}
		p := f.known[pid]
		if p == nil || !p.settled {
			p = f.examine(v.Procs, pid, launched)
		}
		if known[pid] = p; p.harness != nil {
			running = append(running, p)
		}
	}
	f.known = known
	return running, nil
}

func (f *Finder) examine(ps *host.Procs, pid int, launched map[int]bool) *process {
	p := &process{pid: pid, harness: f.core.Harnesses.Of(ps, pid)}
	old := time.Since(ps.StartedAt(pid)) > young
	if p.harness == nil {
		// A shell may exec an agent at any age.
		p.settled = old && !ps.Interactive(pid)
		return p
	}
	if p.found, p.agent = p.harness.Inspect(ps, pid); p.agent {
		env := harness.Env(ps.Environ(pid))
		nested := slices.ContainsFunc(ps.Ancestors(ps.Parent(pid)), func(above int) bool {
			return launched[above] || f.core.Harnesses.Of(ps, above) != nil
		})
		p.agent = !nested && env.Get(app.LaunchVar) == "" && host.SameFile(env.Get("HOME"), f.core.Paths.Home)
	}
	p.settled = old && !p.agent
	return p
}

// inHome takes in the agents of one home that have opened a session.
func (f *Finder) inHome(ctx context.Context, v *app.View, h harness.Harness, home string, running []*process) error {
	ps := among{Procs: v.Procs}
	var agents []*process
	for _, p := range running {
		if p.agent && (p.harness != h || p.found.Home != home) {
			continue
		}
		if p.agent {
			agents = append(agents, p)
		}
		if p.harness == h && (!p.agent || !p.settled) {
			ps.pids = append(ps.pids, p.pid)
		}
	}
	opened, err := h.Open(ps, home)
	errs := []error{err}
	shared := slices.DeleteFunc(slices.Clone(opened), func(o harness.Opened) bool { return !o.Shared || o.Session == "" })
	var clients []*process
	for _, p := range agents {
		if slices.ContainsFunc(opened, func(o harness.Opened) bool { return o.PID == p.pid }) {
			errs = append(errs, f.ownSession(ctx, ps, p, opened))
			continue
		}
		// With no session of its own for this long, it is a terminal of the daemon's.
		p.settled = len(shared) > 0 && time.Since(ps.StartedAt(p.pid)) > young
		clients = append(clients, p)
	}
	for _, o := range shared {
		seated := slices.ContainsFunc(v.Seats, func(s *app.Seen) bool { return s.Alive && s.Session.Key == o.Session })
		if !seated && len(clients) > 0 {
			errs = append(errs, f.sharedSession(ctx, v.Procs, h, o, clients))
		}
	}
	return errors.Join(errs...)
}

// ownSession takes in an agent that holds its session itself.
func (f *Finder) ownSession(ctx context.Context, ps among, p *process, opened []harness.Opened) error {
	blank := func() string { return "" }
	live, err := p.harness.Observe(ps, harness.Agent{
		Ref: harness.Ref{Home: p.found.Home}, PID: p.pid, Started: ps.StartedAt(p.pid), Title: blank, Screen: blank,
	})
	if err != nil || live.State == harness.Starting {
		return err
	}
	seen := sighting{harness: p.harness, found: p.found, env: ps.Environ(p.pid), kind: store.Found, pid: p.pid, session: live.Session}
	if live.Session == "" {
		if seen.candidates = candidates(opened, p.pid); len(seen.candidates) == 0 {
			return nil
		}
	}
	return f.take(ctx, ps.Procs, seen)
}

// candidates returns the newest of the sessions that a process may have open.
func candidates(opened []harness.Opened, pid int) []string {
	const most = 50
	var all []string
	for _, o := range opened {
		if o.PID == pid {
			all = append(all, o.Candidates...)
		}
	}
	return all[:min(len(all), most)]
}

// sharedSession takes in a session that a daemon holds for one of the clients.
func (f *Finder) sharedSession(ctx context.Context, ps *host.Procs, h harness.Harness, o harness.Opened, clients []*process) error {
	ref := harness.Ref{Home: clients[0].found.Home, Session: o.Session}
	// A daemon also loads sessions for its own ends, which are never stored.
	if history, err := h.History(ref, ""); err != nil || !history.Found {
		return err
	}
	summary, err := h.Describe(ref)
	if err != nil || summary.OneShot {
		return err
	}
	var starts []harness.Found
	if near := slices.DeleteFunc(slices.Clone(clients), func(p *process) bool { return !host.SameFile(p.found.Dir, summary.Dir) }); len(near) > 0 {
		clients = near
	} else {
		// It may be that of a terminal that has closed, which must not lend it another's flags.
		starts = append(starts, harness.Found{Home: ref.Home})
	}
	for _, p := range clients {
		starts = append(starts, p.found)
	}
	found := agreed(starts)
	found.Dir = summary.Dir
	// The daemon makes the model calls, so its variables choose the account.
	env := harness.Env(ps.Environ(o.PID)).With(harness.Env(ps.Environ(clients[0].pid)).Only("PATH")...)
	return f.take(ctx, ps, sighting{harness: h, found: found, env: env, kind: store.Shared, pid: o.PID, session: o.Session})
}

// agreed returns how a session was started, given the terminals that may show
// it. Where they differ it keeps no flag, and leaves all for the user to confirm.
func agreed(starts []harness.Found) harness.Found {
	found := starts[0]
	found.Dropped = nil
	var flags []string
	differ := false
	for _, start := range starts {
		if start.Model != found.Model {
			found.Model = ""
		}
		differ = differ || !slices.Equal(start.Args, found.Args)
		found.Dropped = append(found.Dropped, start.Dropped...)
		flags = append(flags, flagNames(start.Args)...)
	}
	if differ {
		found.Args, found.Dropped = nil, append(found.Dropped, flags...)
	}
	slices.Sort(found.Dropped)
	found.Dropped = slices.Compact(found.Dropped)
	return found
}

// Observe is Core.Observe of all seats, after a look for agents that the watcher has not seen yet.
func Observe(ctx context.Context, c *app.Core) (*app.View, error) {
	v, err := c.Observe(ctx, "")
	if err != nil {
		return nil, err
	}
	// The guard against opening a session twice does not rest on this.
	f := NewFinder(c)
	if _, err := f.Find(ctx, v); err != nil {
		c.Log.Warn("find agents", "err", err)
	}
	for _, p := range f.known {
		if p.agent {
			return c.Observe(ctx, "")
		}
	}
	if slices.ContainsFunc(v.Seats, switched) {
		return c.Observe(ctx, "")
	}
	return v, nil
}
