// Package watch is the one long-lived observer. It stores what the agents do
// as it happens, and runs the duties that follow from it.
package watch

import (
	"context"
	"errors"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/store"
)

const (
	// poll is the longest time between two observations. Files and exits wake the watcher sooner.
	poll = 10 * time.Second
	// startPoll applies while an agent starts, since a dialog shows in no file.
	startPoll = time.Second
)

// ErrOutdated means that the watcher should be started anew.
var ErrOutdated = errors.New("the program or the database has been replaced")

// Duty is work that follows from an observation of all seats. Each has a goroutine of its own,
// and skips the views that it is too slow for. With again set, it gets the next view by then.
type Duty struct {
	Name string
	Do   func(ctx context.Context, v *app.View) (again time.Duration, err error)
}

// Serve watches until ctx ends. If another watcher runs, it takes over when that
// one ends, or with unlessRunning returns.
func Serve(ctx context.Context, c *app.Core, unlessRunning bool) error {
	wait := ctx
	if unlessRunning {
		// Not a single try, since a command that asks whether the watcher runs holds the lock for a moment.
		limited, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
		defer cancel()
		wait = limited
	}
	unlock, err := c.LockWatcher(wait)
	if wait.Err() != nil && err != nil {
		return nil
	}
	if err != nil {
		return err
	}
	defer unlock()
	c.Store.Ring()
	alarm, err := newAlarm(c)
	if err != nil {
		return err
	}
	defer alarm.Close()

	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	var inboxes []chan *app.View
	for _, duty := range slices.Concat(ownDuties(c, alarm.Ring), sessionsDuties(c), workDuties(c), handoffDuties(c)) {
		inbox := make(chan *app.View, 1)
		inboxes = append(inboxes, inbox)
		running.Go(func() { duty.run(ctx, c, inbox, alarm.Ring) })
	}
	return observe(ctx, c, alarm, inboxes)
}

func observe(ctx context.Context, c *app.Core, alarm *alarm, inboxes []chan *app.View) error {
	upgraded := c.Outdated()
	lock, _ := os.Stat(c.WatcherLock())
	log := quietLog{c: c, name: "observe"}
	for ctx.Err() == nil {
		if now, _ := os.Stat(c.WatcherLock()); !os.SameFile(lock, now) {
			return errors.New("the data folder has been deleted")
		}
		if upgraded() {
			return ErrOutdated
		}
		began, next, rest := time.Now(), poll, time.Duration(0)
		v, err := c.Observe(ctx, "")
		if log.note(c.Mend(ctx, err)); err == nil {
			alarm.follow(ctx, v)
			for _, inbox := range inboxes {
				select {
				case <-inbox:
				default:
				}
				inbox <- v
			}
			if slices.ContainsFunc(v.Seats, unsettled) {
				// Whoever starts them is looking too, and they need the CPU.
				next, rest = startPoll, 150*time.Millisecond
			}
		}
		// However busy the agents are, looking takes at most a fifth of a core.
		_ = host.Pause(ctx, max(rest, min(4*time.Since(began), 400*time.Millisecond)))
		alarm.Wait(ctx, next)
	}
	return nil
}

func unsettled(s *app.Seen) bool {
	return s.State == api.Starting || s.Alive && s.Launch.Kind == store.Managed && !s.Launch.Verified && time.Since(s.Agent.Started) < time.Minute
}

func (d Duty) run(ctx context.Context, c *app.Core, inbox <-chan *app.View, ring func()) {
	reminder := time.AfterFunc(time.Hour, ring)
	defer reminder.Stop()
	log := quietLog{c: c, name: d.Name}
	for {
		select {
		case <-ctx.Done():
			return
		case v := <-inbox:
			reminder.Stop()
			again, err := d.guarded(ctx, c, v)
			if ctx.Err() == nil {
				log.note(c.Mend(ctx, err))
			}
			if again > 0 {
				reminder.Reset(again)
			}
		}
	}
}

// guarded keeps a duty that trips over a harness's new format from taking the others down.
func (d Duty) guarded(ctx context.Context, c *app.Core, v *app.View) (time.Duration, error) {
	defer func() {
		if cause := recover(); cause != nil {
			c.Log.Error("panic in "+d.Name, "cause", cause, "stack", string(debug.Stack()))
		}
	}()
	return d.Do(ctx, v)
}

// quietLog logs a fault that lasts only once.
type quietLog struct {
	c          *app.Core
	name, last string
}

func (l *quietLog) note(err error) {
	if err == nil {
		l.last = ""
	} else if err.Error() != l.last {
		l.last = err.Error()
		l.c.Log.Warn(l.name, "err", err)
	}
}
