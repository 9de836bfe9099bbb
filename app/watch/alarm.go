package watch

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"regroup/app"
	"regroup/app/host"
)

// alarm wakes the watcher when a commit, a harness's file or an exit may have changed a seat.
type alarm struct {
	c     *app.Core
	rung  chan struct{}
	files *fsnotify.Watcher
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
	a := &alarm{c: c, rung: make(chan struct{}, 1), exits: map[process]context.CancelFunc{}}
	a.files = host.WatchFiles(a.ring)
	return a, nil
}

func (a *alarm) close() {
	if a.files != nil {
		_ = a.files.Close()
	}
}

func (a *alarm) ring() {
	select {
	case a.rung <- struct{}{}:
	default:
	}
}

func (a *alarm) wait(ctx context.Context, longest time.Duration) {
	if a.files == nil {
		longest = startPoll
	}
	select {
	case <-ctx.Done():
	case <-a.rung:
	case <-time.After(longest):
	}
}

// follow points the alarm at the agents of a view. What it newly watches may have changed just before, so that rings it.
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
					a.ring()
				}
			}()
		}
	}
	if a.files != nil {
		a.watch(a.folders(v))
	}
}

func (a *alarm) folders(v *app.View) map[string]bool {
	folders := map[string]bool{filepath.Dir(a.c.Store.Bell()): true, app.EventsDir(a.c.Paths): true}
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

func (a *alarm) watch(folders map[string]bool) {
	for _, folder := range a.files.WatchList() {
		if !folders[folder] {
			_ = a.files.Remove(folder)
		}
		delete(folders, folder)
	}
	for folder := range folders {
		// One that does not exist yet is tried again at the next look.
		// A second path to a watched folder, as through a link, is taken but never listed.
		if a.files.Add(folder) == nil && slices.Contains(a.files.WatchList(), folder) {
			a.ring()
		}
	}
}
