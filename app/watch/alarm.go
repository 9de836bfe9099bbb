package watch

import (
	"context"
	"os"

	"regroup/app"
	"regroup/app/host"
)

// alarm wakes the watcher when a commit, a harness's file or an exit may have changed a seat.
type alarm struct {
	*host.Bell
	c     *app.Core
	exits map[process]context.CancelFunc
}

type process struct {
	pid   int
	start uint64
}

func newAlarm(c *app.Core) (*alarm, error) {
	if err := os.MkdirAll(app.EventsDir(c.Paths), 0o700); err != nil {
		return nil, err
	}
	return &alarm{Bell: host.NewBell(app.EventsDir(c.Paths)), c: c, exits: map[process]context.CancelFunc{}}, nil
}

// follow points the alarm at the agents of a view.
func (a *alarm) follow(ctx context.Context, v *app.View) {
	running := map[process]bool{}
	for _, s := range v.Seats {
		if s.Alive {
			running[process{s.Agent.PID, v.Procs.Start(s.Agent.PID)}] = true
			if v.Procs.Alive(s.Launch.Boot, s.Launch.PID, s.Launch.Start) {
				running[process{s.Launch.PID, s.Launch.Start}] = true
			}
		}
	}
	for p, cancel := range a.exits {
		if !running[p] {
			cancel()
			delete(a.exits, p)
		}
	}
	for p := range running {
		if a.exits[p] == nil {
			wait, cancel := context.WithCancel(ctx)
			a.exits[p] = cancel
			go func() {
				if host.AwaitExit(wait, p.pid, p.start) {
					a.Ring()
				}
			}()
		}
	}
	a.Watch(a.folders(v))
}

func (a *alarm) folders(v *app.View) map[string]bool {
	folders := map[string]bool{a.c.Store.Bell(): true, app.EventsDir(a.c.Paths): true}
	for _, h := range a.c.Harnesses {
		homes := map[string]bool{}
		for _, home := range h.Homes(a.c.Paths.Home) {
			homes[home] = true
		}
		for _, s := range v.Seats {
			if s.Alive && s.Harness == h.Info().Name {
				homes[s.Agent.Home], folders[s.Agent.RunDir] = true, true
			}
		}
		for home := range homes {
			for _, folder := range h.Signals(home) {
				folders[folder] = true
			}
		}
	}
	delete(folders, "")
	return folders
}
