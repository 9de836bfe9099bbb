package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"regroup/app/api"
	"regroup/app/host"
	"regroup/harness"
	"regroup/store"
	"regroup/tmux"
)

const (
	// StartLimit is how long an agent may take to show a session before the user is asked to look.
	StartLimit = 2 * time.Minute
	// unreadableLimit is the same for one whose state cannot be read.
	unreadableLimit = 10 * time.Second
)

// View is one observation of some seats.
type View struct {
	Seats []*Seen
	Procs *host.Procs
	// Panes asks tmux once, and only if it is called.
	Panes func() ([]tmux.Pane, error)

	core *Core
	mu   sync.Mutex
	open map[account]func() ([]harness.Opened, error)
	// frozen spares the other seats the wait for a tmux that has not answered.
	frozen atomic.Bool
}

type account struct{ harness, home string }

// Seen is a seat, and what its agent is doing.
type Seen struct {
	store.Seat
	State api.State
	// Why explains the state. It may be nil.
	Why *api.Error
	// Alive is set while the launch's process runs. Agent and Live are zero otherwise.
	Alive bool
	Agent harness.Agent
	Live  harness.Live
	// Acting is set while a long operation holds the seat.
	Acting bool
}

// Ready reports whether the agent is verified on the seat's session, and no operation holds it.
func (s *Seen) Ready() bool {
	return s.Alive && s.Launch.Verified && !s.Acting && s.State != api.Starting && s.Live.Session == s.Session.Key
}

// Seat returns a role's part of the view, or nil.
func (v *View) Seat(roleID int64) *Seen {
	if i := slices.IndexFunc(v.Seats, func(s *Seen) bool { return s.ID == roleID }); i >= 0 {
		return v.Seats[i]
	}
	return nil
}

// Open returns the sessions of a home that any process has open. It asks the harness once.
func (v *View) Open(name, home string) ([]harness.Opened, error) {
	h, err := v.core.Harness(name)
	if err != nil {
		return nil, err
	}
	v.mu.Lock()
	ask := v.open[account{name, home}]
	if ask == nil {
		ask = sync.OnceValues(func() ([]harness.Opened, error) { return h.Open(v.Procs, home) })
		v.open[account{name, home}] = ask
	}
	v.mu.Unlock()
	return ask()
}

// Observe looks at the seats of a role, a team or with "" all, and stores what
// has changed: a verified launch, another session, a turn, an exit.
func (c *Core) Observe(ctx context.Context, target string) (*View, error) {
	if err := c.applyLeftEvents(ctx); err != nil {
		return nil, err
	}
	seats, err := c.Seats(target)
	if err != nil {
		return nil, err
	}
	return c.observe(ctx, seats), nil
}

// ObserveRoles is Observe for roles by id. One that has been removed is left out.
func (c *Core) ObserveRoles(ctx context.Context, ids ...int64) (*View, error) {
	if err := c.applyLeftEvents(ctx); err != nil {
		return nil, err
	}
	seats, err := c.Store.SeatsByID(ids)
	if err != nil {
		return nil, err
	}
	return c.observe(ctx, seats), nil
}

// ObserveRole is Observe for one role.
func (c *Core) ObserveRole(ctx context.Context, id int64) (*Seen, error) {
	v, err := c.ObserveRoles(ctx, id)
	if err != nil {
		return nil, err
	}
	if len(v.Seats) == 0 {
		return nil, api.Errorf(api.CodeNotFound, "the role has been removed")
	}
	return v.Seats[0], nil
}

// NewView begins an observation with no seats in it.
func (c *Core) NewView(ctx context.Context) *View {
	return &View{
		core: c, Procs: host.Look(), open: map[account]func() ([]harness.Opened, error){},
		Panes: sync.OnceValues(func() ([]tmux.Pane, error) {
			_, panes, err := c.Panes(ctx)
			if errors.Is(err, tmux.ErrNoServer) {
				return nil, nil
			}
			return panes, err
		}),
	}
}

// The seats are read before the processes are looked at, so a look is never older than the rows that it corrects.
func (c *Core) observe(ctx context.Context, seats []store.Seat) *View {
	v := c.NewView(ctx)
	for _, seat := range seats {
		v.Seats = append(v.Seats, &Seen{Seat: seat, Acting: acting(v.Procs, seat.Action)})
	}
	var looking sync.WaitGroup
	for share := range slices.Chunk(v.Seats, max(4, len(seats)/runtime.GOMAXPROCS(0)+1)) {
		looking.Go(func() {
			for _, s := range share {
				v.look(ctx, s)
			}
		})
	}
	looking.Wait()
	// What was seen is true even if a full disk keeps it from being stored.
	if err := c.record(ctx, v); err != nil {
		c.Log.Error("store an observation", "err", err)
	}
	for _, s := range v.Seats {
		s.judge()
	}
	return v
}

// Runs reports whether a launch's process, or the harness behind it, still runs.
func Runs(ps *host.Procs, l store.Launch) bool {
	return l.Ended == 0 && (ps.Alive(l.Boot, l.PID, l.Start) || ps.Alive(l.Boot, l.AgentPID, l.AgentStart))
}

func (v *View) look(ctx context.Context, s *Seen) {
	h := v.core.Harnesses.Get(s.Harness)
	if s.Alive = h != nil && Runs(v.Procs, s.Launch); !s.Alive {
		return
	}
	pid := s.Launch.AgentPID
	if !v.Procs.Alive(s.Launch.Boot, pid, s.Launch.AgentStart) {
		pid = nearest(v.Procs, h, s.Launch.PID)
	}
	s.Agent = harness.Agent{
		Ref: harness.Ref{Home: cmp.Or(s.Session.Home, s.Home), Session: s.Session.Key}, PID: pid, Started: v.Procs.StartedAt(pid),
		Title: func() string { return v.pane(s).Title }, Screen: func() string { return v.screen(ctx, s) },
	}
	if s.Launch.Kind == store.Managed || s.Launch.Kind == store.Terminal {
		s.Agent.RunDir = v.core.RunDir(TicketOf(s.Seat))
	}
	live, err := h.Observe(v.Procs, s.Agent)
	if err != nil {
		// Unknown is not gone: it stays what it was.
		s.Live = harness.Live{State: harness.State(s.Launch.State), Lost: fmt.Sprintf("its state cannot be read: %v", err)}
		return
	}
	// A wrapper that lives on after its harness has ended holds no session.
	orphaned := s.Launch.Verified && live.Session == "" && pid != s.Launch.AgentPID && !h.Recognise(v.Procs, pid)
	if s.Live = live; live.State == harness.Gone || orphaned {
		s.Alive, s.Live = false, harness.Live{}
	}
}

// HoldsAgent reports whether a harness runs at or below pid.
func (c *Core) HoldsAgent(pid int) bool {
	ps := host.Look()
	return slices.ContainsFunc(c.Harnesses, func(h harness.Harness) bool { return h.Recognise(ps, nearest(ps, h, pid)) })
}

// nearest returns the harness's own process at or below pid, or else pid.
func nearest(ps *host.Procs, h harness.Harness, pid int) int {
	for queue := []int{pid}; len(queue) > 0; queue = queue[1:] {
		if h.Recognise(ps, queue[0]) {
			return queue[0]
		}
		queue = append(queue, ps.Children(queue[0])...)
	}
	return pid
}

func (v *View) pane(s *Seen) tmux.Pane {
	if s.Launch.Pane == "" {
		return tmux.Pane{}
	}
	panes, _ := v.Panes()
	pane, _ := PaneOf(panes, s.ID)
	return pane
}

func (v *View) screen(ctx context.Context, s *Seen) string {
	// A screen costs a tmux call, and no harness has drawn a dialog so soon.
	if s.Launch.Pane == "" || !s.Launch.Verified && time.Since(s.Agent.Started) < 400*time.Millisecond {
		return ""
	}
	server, err := v.core.Tmux()
	if err != nil || v.frozen.Load() {
		return ""
	}
	screen, err := server.Screen(ctx, s.Launch.Pane)
	v.frozen.CompareAndSwap(false, errors.Is(err, tmux.ErrFrozen))
	return screen
}

// RunDir returns a launch's private folder.
func (c *Core) RunDir(t Ticket) string { return c.Paths.In("run", t.String()) }
