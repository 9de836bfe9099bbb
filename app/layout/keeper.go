package layout

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"regroup/app"
	"regroup/app/host"
	"regroup/store"
	"regroup/tmux"
)

const (
	// settle is how long a layout must stand before the loss of a pane is stored: a shutdown closes them one by one.
	settle = time.Minute
	// recheck catches the changes that tmux has no hook for.
	recheck = 2 * time.Minute
)

// Keeper stores each team's layout as it changes. It is one of the watcher's duties.
type Keeper struct {
	Core *app.Core
	// Ring asks for another call of Keep.
	Ring func()

	listening, changed atomic.Bool
	server             store.Process
	places             []tmux.Placed
	listed             time.Time
	saved              map[int64]layout
	shrunk             map[int64]time.Time
}

// Keep asks tmux only when it has reported a change. Shells' folders are read at each call.
func (k *Keeper) Keep(ctx context.Context, v *app.View) (time.Duration, error) {
	managed := slices.ContainsFunc(v.Seats, func(s *app.Seen) bool { return s.Alive && s.Launch.Kind == store.Managed })
	if !managed && !k.listening.Load() {
		return 0, nil
	}
	if !k.listening.Swap(true) {
		go k.listen(ctx)
	}
	if k.changed.Swap(false) || time.Since(k.listed) > recheck {
		if err := k.list(ctx); err != nil {
			return 0, err
		}
	}
	teams, names := map[int64][]store.Seat{}, map[int64]string{}
	for _, s := range v.Seats {
		teams[s.TeamID], names[s.ID] = append(teams[s.TeamID], s.Seat), s.Name
	}
	panes := make([]tmux.Pane, len(k.places))
	for i, p := range k.places {
		panes[i] = p.Pane
	}
	var errs []error
	for _, seats := range teams {
		if now := k.layoutOf(v.Procs, app.SessionOf(panes, seats), names); len(now.Windows) > 0 {
			errs = append(errs, k.save(ctx, seats[0].Team, now))
		}
	}
	return 0, errors.Join(errs...)
}

func (k *Keeper) listen(ctx context.Context) {
	defer k.listening.Store(false)
	server, err := k.Core.Tmux()
	for ; err == nil; err = server.AwaitChange(ctx) {
		// Dragging a border is a burst of changes. The list is read once the next wait is in place, so that none falls between.
		_ = host.Pause(ctx, 200*time.Millisecond)
		time.AfterFunc(100*time.Millisecond, func() {
			k.changed.Store(true)
			k.Ring()
		})
	}
}

func (k *Keeper) list(ctx context.Context) error {
	// Under the lock, so that a session is never seen half built.
	unlock, err := host.Lock(ctx, k.Core.PanesLock())
	if err != nil {
		return err
	}
	defer unlock()
	server, err := k.Core.Tmux()
	if err != nil {
		return err
	}
	pid, places, err := server.Places(ctx)
	k.server, k.places, k.listed = app.Identity(host.Look(), pid), places, time.Now()
	if errors.Is(err, tmux.ErrNoServer) {
		return nil
	}
	return err
}

// layoutOf returns no windows while a shell is on its way out, since tmux has not rearranged the rest yet.
func (k *Keeper) layoutOf(ps *host.Procs, session string, names map[int64]string) layout {
	l := layout{Server: k.server}
	for _, p := range k.places {
		if p.SessionID != session {
			continue
		}
		if len(l.Windows) == 0 || l.Windows[len(l.Windows)-1].Index != p.Window.Index {
			l.Windows = append(l.Windows, window{Window: p.Window})
		}
		w, kept := &l.Windows[len(l.Windows)-1], pane{ID: p.ID, Role: app.ParseTicket(p.Launch).Role, Active: p.Active}
		if kept.Role == 0 {
			if kept.Dir = ps.Dir(p.PID); kept.Dir == "" {
				return layout{}
			}
		} else if names[kept.Role] == w.Name {
			w.NamedFor = kept.Role
		}
		w.Panes = append(w.Panes, kept)
	}
	return l
}

func (k *Keeper) save(ctx context.Context, team store.Team, now layout) error {
	if k.saved == nil {
		k.saved, k.shrunk = map[int64]layout{}, map[int64]time.Time{}
	}
	before, known := k.saved[team.ID]
	if !known {
		whole, err := k.Core.Store.TeamNamed(team.Name)
		if err != nil {
			return err
		}
		before = stored(whole)
		k.saved[team.ID] = before
	}
	if reflect.DeepEqual(before, now) {
		return nil
	}
	if now.onlyLost(before) {
		if k.shrunk[team.ID].IsZero() {
			k.shrunk[team.ID] = time.Now()
		}
		if time.Since(k.shrunk[team.ID]) < settle {
			return nil
		}
	}
	text, err := json.Marshal(now)
	if err == nil {
		err = k.Core.Store.ChangeTeam(ctx, team.ID, func(t *store.Team) { t.Layout = string(text) })
	}
	if err == nil {
		k.saved[team.ID] = now
		delete(k.shrunk, team.ID)
	}
	return err
}

// onlyLost reports whether panes have gone and none has come, which would show that the user is at work.
func (l layout) onlyLost(before layout) bool {
	had, has := before.ids(), l.ids()
	return l.Server == before.Server && len(has) < len(had) && !slices.ContainsFunc(has, func(id string) bool { return !slices.Contains(had, id) })
}

func (l layout) ids() (ids []string) {
	for _, w := range l.Windows {
		for _, p := range w.Panes {
			ids = append(ids, p.ID)
		}
	}
	return ids
}
