package restore

import (
	"context"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/store"
)

const (
	// autoTries is how often a role is started unasked, until it has stayed up for autoHealthy.
	autoTries   = 6
	autoHealthy = 10 * time.Minute
)

// Auto restores the teams that have asked for it. It is one of the watcher's duties.
type Auto struct {
	Core  *app.Core
	roles map[int64]*backoff
}

// backoff is one role's run of automatic starts.
type backoff struct {
	tries int
	// down and up are when it was first seen so, and zero while it is the other.
	down, up time.Time
}

// wait returns how long an offline role has left to wait, and false once it has had all its tries.
// Even the first waits a second, since a shutdown looks like a crash.
func (b *backoff) wait(now time.Time) (time.Duration, bool) {
	if !b.up.IsZero() && now.Sub(b.up) > autoHealthy {
		b.tries = 0
	}
	if b.up = (time.Time{}); b.down.IsZero() {
		b.down = now
	}
	delay := time.Second
	for range b.tries {
		delay *= 3
	}
	return delay - now.Sub(b.down), b.tries < autoTries
}

func (b *backoff) runs(now time.Time) {
	if b.down = (time.Time{}); b.up.IsZero() {
		b.up = now
	}
}

// Restore starts the offline roles whose wait is over.
func (a *Auto) Restore(ctx context.Context, v *app.View) (again time.Duration, err error) {
	roles := map[int64]*backoff{}
	var due []int64
	for _, s := range v.Seats {
		if !s.Team.AutoRestore {
			continue
		}
		b := a.roles[s.ID]
		if b == nil {
			b = &backoff{}
		}
		if roles[s.ID] = b; s.Ready() {
			b.runs(time.Now())
		}
		if s.State != api.Offline || s.Launch.ID == 0 || s.Intent != store.Run && !s.Alarm() || s.Unsettled() || unticked(a.Core, s.Seat) || closedTab(a.Core, s) {
			continue
		}
		switch wait, allowed := b.wait(time.Now()); {
		case !allowed:
		case wait <= 0:
			b.tries, b.down, due = b.tries+1, time.Time{}, append(due, s.ID)
		case again == 0 || wait < again:
			again = wait
		}
	}
	if a.roles = roles; len(due) == 0 {
		return again, nil
	}
	out, err := Start(ctx, a.Core, due, Options{unasked: true})
	for _, o := range out.Roles {
		a.Core.Log.Info("automatic restore", "role", o.Team+"/"+o.Role, "outcome", o.Outcome, "code", o.Code)
	}
	return time.Millisecond, err
}

func closedTab(c *app.Core, s *app.Seen) bool {
	origin, _ := c.Store.Origin(s.ID)
	return Closed(s, origin)
}
