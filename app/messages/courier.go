package messages

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/harness"
	"regroup/store"
)

const (
	// parcelSize is the bytes of text past which messages wait for the next parcel.
	parcelSize = 32 << 10
	// lostAfter is how long an agent must sit idle without a doubtful parcel before that counts as lost.
	lostAfter = 20 * time.Second
	// briefingLead is how long messages give way to the briefing of an agent that was cut off.
	briefingLead = 3 * time.Second

	firstPause, longestPause = 40 * time.Millisecond, 10 * time.Second
	firstRetry, longestRetry = time.Second, time.Minute
)

// Courier delivers messages for the watcher. Each role with mail has a
// goroutine of its own, so a harness that hangs holds up no other.
type Courier struct {
	c      *app.Core
	mu     sync.Mutex
	routes map[int64]*route
}

// NewCourier returns a courier with nothing under way.
func NewCourier(c *app.Core) *Courier { return &Courier{c: c, routes: map[int64]*route{}} }

// Dispatch sees to every role that has mail, and returns at once.
func (k *Courier) Dispatch(ctx context.Context, v *app.View) error {
	backlogs, err := k.c.Store.Backlogs()
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, b := range backlogs {
		s := v.Seat(b.RoleID)
		if s == nil || b.Handed == 0 && (b.Waking == 0 || !s.Alive) {
			continue
		}
		r := k.routes[s.ID]
		if r == nil {
			r = &route{c: k.c, role: s.ID, news: make(chan struct{}, 1)}
			k.routes[s.ID] = r
			go k.run(ctx, r)
		}
		select {
		case r.news <- struct{}{}:
		default:
		}
	}
	return err
}

// Obstacle says why a running agent's harness last refused its messages, or returns "".
func (k *Courier) Obstacle(roleID int64) string {
	k.mu.Lock()
	defer k.mu.Unlock()
	if r := k.routes[roleID]; r != nil {
		return r.obstacle
	}
	return ""
}

func (k *Courier) run(ctx context.Context, r *route) {
	for again := longestPause; ; {
		select {
		case <-ctx.Done():
			return
		case <-r.news:
		case <-time.After(again):
		}
		var err error
		if again, err = r.step(ctx); err != nil && !errors.Is(err, harness.ErrNotNow) && ctx.Err() == nil {
			k.c.Log.Warn("deliver messages", "role", r.role, "err", err)
		}
		k.mu.Lock()
		if err != nil {
			r.obstacle = strings.TrimPrefix(err.Error(), harness.ErrNotNow.Error()+": ")
		}
		done := again == 0 && len(r.news) == 0
		if done {
			delete(k.routes, r.role)
		}
		k.mu.Unlock()
		if done {
			return
		}
	}
}

// route is the delivery to one role.
type route struct {
	c    *app.Core
	role int64
	news chan struct{}
	// obstacle is guarded by the courier's lock. The rest is its goroutine's own.
	obstacle string

	// last is what the agent showed at the last step, and since is when it began to.
	last  showing
	since time.Time
	// pause grows between looks for a parcel, and retry between refusals.
	pause, retry time.Duration
	notBefore    time.Time
}

type showing struct {
	launch, session, parcel int64
	state                   api.State
}

// step does what can be done now, and returns when to look again, or 0 if only news can change anything.
func (r *route) step(ctx context.Context) (time.Duration, error) {
	v, err := r.c.ObserveRoles(ctx, r.role)
	if err != nil || len(v.Seats) == 0 {
		return 0, err
	}
	s := v.Seats[0]
	t, err := trailOf(r.c, s.Seat)
	if err != nil {
		return 0, err
	}
	now := showing{launch: s.Launch.ID, session: s.SessionRow, state: s.State}
	if t != nil {
		now.parcel = t.ID
	}
	if now != r.last {
		if r.last.parcel = now.parcel; now != r.last {
			r.retry, r.notBefore = 0, time.Time{}
		}
		r.last, r.since, r.pause = now, time.Now(), firstPause
	}
	if wait := time.Until(r.notBefore); wait > 0 {
		return wait, nil
	}
	var again time.Duration
	if t != nil {
		again, err = r.follow(ctx, s, t)
	} else {
		again, err = r.handOver(ctx, v, s)
	}
	if err != nil {
		r.retry = min(max(2*r.retry, firstRetry), longestRetry)
		r.notBefore = time.Now().Add(r.retry)
		return r.retry, err
	}
	r.retry = 0
	return again, nil
}

// follow looks for the parcel that is on its way. One that the harness took is
// never sent to that agent again, however long it is busy or holds it.
func (r *route) follow(ctx context.Context, s *app.Seen, t *trail) (time.Duration, error) {
	r.pause = min(r.pause*3/2, longestPause)
	if !s.Alive {
		return r.pause, Recall(ctx, r.c, s.Seat, func() harness.Env { return r.c.Login(ctx) })
	}
	where, err := t.find(ctx)
	switch {
	case err != nil:
		return 0, err
	case where == harness.Arrived:
		return time.Millisecond, nil
	case where == harness.Waiting && t.SessionRow != s.SessionRow:
		if taken, err := t.withdraw(ctx, r.c.Login(ctx)); !taken {
			return r.pause, err
		}
		return time.Millisecond, t.requeue(ctx)
	case where == harness.TakenBack:
		return time.Millisecond, t.requeue(ctx)
	case s.State != api.Idle || time.Since(r.since) <= lostAfter:
	case where == harness.Absent && (t.orphaned() || !t.Taken):
		return time.Millisecond, t.requeue(ctx)
	case where == harness.Unanswered:
		// An idle agent has taken it back, but its next start would have it. So it stays until it holds up a turn.
		waiting, err := r.c.Store.WaitingFor(s.ID)
		if !slices.ContainsFunc(waiting, func(m store.Message) bool { return mayGo(m, s.Team.Paused) && wakes(m, s) }) {
			return r.pause, err
		}
		return time.Millisecond, t.requeue(ctx)
	}
	return r.pause, nil
}

func (r *route) handOver(ctx context.Context, v *app.View, s *app.Seen) (time.Duration, error) {
	if !s.Launch.Verified || s.Live.Session != s.Session.Key || !slices.Contains([]api.State{api.Idle, api.Working, api.Limited}, s.State) {
		return 0, nil
	}
	h, err := r.c.Harness(s.Harness)
	if err != nil {
		return 0, err
	}
	if !Reaches(r.c, s) {
		return 0, nil
	}
	var again time.Duration
	if s.Session.CutOff && s.State == api.Idle {
		again = max(0, briefingLead-time.Since(r.since))
	}
	p, text, err := pack(ctx, r.c, s.Seat, packing{room: parcelSize, stretch: true, mark: s.Session.Mark,
		choose: func(seat store.Seat, waiting []store.Message) []store.Message {
			held := s.Acting || seat.Action.Token != s.Action.Token && seat.Action.Token != 0
			chosen := due(waiting, seat.Team.Paused, held || again > 0)
			if !slices.ContainsFunc(chosen, func(m store.Message) bool { return wakes(m, s) }) {
				return nil
			}
			return chosen
		}})
	if text == "" {
		return again, err
	}
	setup, err := r.setup(ctx, v, s)
	if err != nil {
		return 0, errors.Join(err, r.c.Store.Unpack(ctx, p, string(api.MessageQueued)))
	}
	switch err = h.Deliver(ctx, v.Procs, setup, s.Agent, harness.Message{Key: p.Key, Text: text}); {
	case err == nil:
		return firstPause, r.c.Store.ParcelTaken(ctx, p)
	case errors.Is(err, harness.ErrNotNow):
		return 0, errors.Join(err, r.c.Store.Unpack(ctx, p, string(api.MessageQueued)))
	}
	// It may have got through, so the parcel stays until a look tells.
	return 0, err
}

// Reaches reports whether a running agent's harness has a channel to it.
func Reaches(c *app.Core, s *app.Seen) bool {
	return s.Agent.RunDir != "" || c.Harnesses.Get(s.Harness).Info().ReachesFound
}

// wakes reports whether a message is worth a turn. At a usage limit only the
// call to go on is, and what the user wrote after the reset.
func wakes(m store.Message, s *app.Seen) bool {
	if s.State != api.Limited || m.Note {
		return !m.Note
	}
	reset := s.Live.ResetAt
	return m.Topic == LimitTopic || m.From.ID == store.UserID && !reset.IsZero() && m.At.Time().After(reset)
}

// setup finds the harness on the agent's own PATH, since a login shell can take longer than the whole delivery.
// A wrapper may need all that the shell sets.
func (r *route) setup(ctx context.Context, v *app.View, s *app.Seen) (harness.Setup, error) {
	env := harness.Env(host.SessionEnv()).With(harness.Env(v.Procs.Environ(s.Launch.PID)).Only("PATH")...)
	setup, err := r.c.Setup(s.Seat, env)
	if err != nil || len(s.Wrapper) > 0 {
		setup, err = r.c.Setup(s.Seat, r.c.Login(ctx))
	}
	setup.Ref = s.Agent.Ref
	return setup, err
}
