package unseated

import (
	"context"
	"errors"
	"reflect"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/app/restore"
	"regroup/harness"
	"regroup/store"
)

const (
	// grace is how long the boot and login must go on after an agent ends for that to have been the user's doing.
	grace = 2 * time.Minute
	// A crowd of agents that end within atOnce of each other were not closed one by one.
	crowd  = 5
	atOnce = 10 * time.Second
	// keptFor is how long a role that is not running stays.
	keptFor = 7 * 24 * time.Hour
	// longIdle is more than a weekend.
	longIdle = 3 * 24 * time.Hour
	// titleLag is how long after a turn a harness may take to give a session its title.
	titleLag = 20 * time.Second
)

// Keeper keeps the unseated roles' descriptions current, and lets those go that should not come back.
type Keeper struct {
	core *app.Core
	read map[int64]reading
}

// reading is how far a seat had come when it was last described, and when to do that again regardless.
type reading struct {
	launch, session int64
	mark            string
	again           time.Time
}

// NewKeeper returns a keeper that has described no role yet.
func NewKeeper(c *app.Core) *Keeper { return &Keeper{core: c} }

// Tend looks after the unseated roles of a view that holds every seat.
func (k *Keeper) Tend(ctx context.Context, v *app.View) error {
	var origins map[int64]store.Origin
	var errs []error
	last := k.read
	k.read = map[int64]reading{}
	for _, s := range v.Seats {
		if s.Team.Name != api.Unseated || s.Acting {
			continue
		}
		var err error
		if origins == nil {
			if origins, err = k.core.Store.Origins(); err != nil {
				return err
			}
		}
		if s.Alive {
			err = k.refresh(ctx, v, s, origins[s.ID], last[s.ID])
		} else {
			err = k.judge(ctx, v, s, origins[s.ID])
		}
		if !errors.Is(err, store.ErrNotFound) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// judge decides about a role that is not running.
func (k *Keeper) judge(ctx context.Context, v *app.View, s *app.Seen, origin store.Origin) error {
	closed := restore.Closed(s, origin)
	if closed && s.Launch.Quit == 0 && (endedWith(v, s) >= crowd || loggedOut(origin.Login)) {
		return k.core.Store.ChangeOrigin(ctx, s.ID, func(o *store.Origin) { o.KeptLaunch = s.Launch.ID })
	}
	down := time.Since(max(s.Launch.Ended, s.Launch.Created, origin.Active).Time())
	// A `regroup run` that was interrupted before its agent began leaves nothing to come back to.
	unborn := s.Launch.PID == 0 && !s.Session.Talked && len(origin.Candidates) == 0
	if down > keptFor || unborn && down > grace || closed && time.Since(s.Launch.Ended.Time()) > grace {
		return leave(ctx, k.core, s)
	}
	return nil
}

// endedWith counts the agents of any team that ended unplanned when this one did, itself included.
func endedWith(v *app.View, s *app.Seen) int {
	n := 0
	for _, other := range v.Seats {
		l := other.Launch
		if other.State == api.Offline && other.Intent == store.Run && l.Boot == s.Launch.Boot && l.Ended.Time().Sub(s.Launch.Ended.Time()).Abs() <= atOnce {
			n++
		}
	}
	return n
}

// refresh stores what has changed in the description of a running role.
func (k *Keeper) refresh(ctx context.Context, v *app.View, s *app.Seen, stored store.Origin, last reading) error {
	now := reading{s.Launch.ID, s.SessionRow, s.Session.Mark, last.again}
	origin := stored
	var err error
	if s.Session.Key != "" && s.Session.Mark == "" {
		// With no hook, a first turn can pass between two looks.
		err = k.core.Remember(ctx, s.Seat)
	}
	if moved := now != last; moved || !now.again.IsZero() && time.Now().After(now.again) {
		if now.again = (time.Time{}); moved || s.Session.Key == "" {
			now.again = time.Now().Add(titleLag)
		}
		err = errors.Join(err, k.describe(ctx, v, s, &origin))
	}
	k.read[s.ID] = now
	origin.LongIdle = s.State != api.Working && time.Since(origin.Active.Time()) > longIdle
	if reflect.DeepEqual(origin, stored) {
		return err
	}
	return errors.Join(err, k.core.Store.ChangeOrigin(ctx, s.ID, func(o *store.Origin) {
		// A command that came in between knows better, and its commit brings another look.
		if stored.RoleID, origin.RoleID = s.ID, s.ID; reflect.DeepEqual(*o, stored) {
			*o = origin
		} else {
			delete(k.read, s.ID)
		}
	}))
}

func (k *Keeper) describe(ctx context.Context, v *app.View, s *app.Seen, origin *store.Origin) error {
	h := k.core.Harnesses.Get(s.Harness)
	origin.Login = loginOf(v.Procs.Environ(s.Agent.PID))
	var summary harness.Summary
	var recent []harness.Entry
	var err error
	switch {
	case s.Session.Key == "":
		opened, err := h.Open(among{v.Procs, []int{s.Agent.PID}}, s.Home)
		if err != nil {
			return err
		}
		origin.Candidates = candidates(opened, s.Agent.PID)
	case s.Session.Mark != "":
		if summary, err = h.Describe(app.Ref(s.Session)); err == nil {
			recent, err = h.Recent(app.Ref(s.Session), 1)
		}
		if err != nil {
			return err
		}
		fallthrough
	default:
		origin.Candidates = nil
	}
	for _, turn := range recent {
		origin.Active = max(origin.Active, store.At(turn.Time))
	}
	if origin.Title, origin.Branch = app.Printable(summary.Title), summary.Branch; origin.Branch == "" {
		// A folder outside git has none.
		origin.Branch, _ = host.Git(ctx, s.WorkDir(), "symbolic-ref", "--short", "--quiet", "HEAD")
	}
	return nil
}

// leave takes a role out of the team, unless something has happened to it since it was seen.
func leave(ctx context.Context, c *app.Core, s *app.Seen) error {
	gone := false
	err := c.Store.Write(ctx, func(tx *store.Store) error {
		if gone = unchanged(tx, s.Seat); !gone {
			return nil
		}
		if s.Alive {
			if err := tx.Dismiss(ctx, dismissalOf(s.Launch, s.Session.Key)); err != nil {
				return err
			}
		}
		return Drop(ctx, tx, s.Seat)
	})
	if err == nil && gone {
		Sweep(ctx, c, s)
	}
	return err
}
