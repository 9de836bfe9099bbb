package vault

import (
	"context"
	"errors"
	"fmt"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/store"
)

// midTurn is how often a session is copied while its agent works.
const midTurn = 5 * time.Second

// Keeper copies each seated session as it grows. It is one of the watcher's duties.
type Keeper struct {
	Core *app.Core

	// copied holds, by role, the session as it was at its last copy.
	copied map[int64]copied
	// looked is when the sessions that no hook reports on were last read.
	looked, pruned time.Time
}

type copied struct {
	store.Session
	// during is the agent's state if the copy was made in the middle of a turn.
	during api.State
	at     time.Time
	failed bool
}

// Keep copies the sessions whose last turn is not in the vault yet.
func (k *Keeper) Keep(ctx context.Context, v *app.View) (again time.Duration, err error) {
	now := make(map[int64]copied, len(v.Seats))
	var errs []error
	look := time.Since(k.looked) >= midTurn
	if look {
		k.looked = time.Now()
	}
	for _, s := range v.Seats {
		last := k.copied[s.ID]
		// The session that a seat has left gets its last turns too.
		if last.ID != 0 && last.ID != s.Session.ID {
			errs, k.pruned = append(errs, Fill(ctx, k.Core, last.Session)), time.Time{}
		}
		if s.Session.Key == "" {
			continue
		}
		// With no hooks, a short turn can begin and end between two looks.
		unreported := s.Alive && (s.Launch.Kind == store.Found || s.Launch.Kind == store.Shared || s.Live.Lost != "")
		due := time.Since(last.at) > midTurn
		if unreported && look {
			errs = append(errs, k.Core.Remember(ctx, s.Seat))
		} else if unreported {
			again = max(midTurn-time.Since(k.looked), time.Millisecond)
		}
		if last.ID != s.Session.ID || last.Mark != s.Session.Mark || last.during != "" && last.during != s.State || due && (last.failed || s.State == api.Working) {
			err := Fill(ctx, k.Core, s.Session)
			if last = (copied{Session: s.Session, at: time.Now(), failed: err != nil}); Of(k.Core, s.Session).midTurn() {
				last.during = s.State
			}
			if err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", s.Target(), err))
			}
		}
		now[s.ID] = last
	}
	if k.copied = now; time.Since(k.pruned) > time.Hour {
		k.pruned = time.Now()
		errs = append(errs, prune(k.Core))
	}
	return again, errors.Join(errs...)
}
