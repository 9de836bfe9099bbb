package restore

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/store"
	"regroup/tmux"
)

// launch carries out the pace's verdicts: one transaction and one tmux call for all that start.
func (r *run) launch(ctx context.Context, verdicts []verdict) error {
	keys := make([]string, len(verdicts))
	var creating sync.WaitGroup
	for i := range verdicts {
		if v := &verdicts[i]; v.why == nil {
			r.tell(v.job, "starting")
			if keys[i] = v.seat.Session.Key; v.move == Create {
				creating.Go(func() {
					var err error
					keys[i], err = create(ctx, r.c, v.seat, v.env)
					v.result, v.why = api.Failed, api.AsError(err)
				})
			}
		}
	}
	creating.Wait()
	var jobs []*job
	for i, v := range verdicts {
		if v.why == nil {
			v.key, jobs = keys[i], append(jobs, v.job)
		} else if err := r.fail(ctx, v.job, v.result, v.why); err != nil {
			return err
		}
	}
	if len(jobs) == 0 {
		return nil
	}
	if err := r.c.Store.ChangeMany(ctx, roleIDs(jobs), func(change store.Changer) error { return r.commit(change, jobs) }); err != nil {
		return err
	}
	return r.spawn(ctx, jobs)
}

func (r *run) commit(change store.Changer, jobs []*job) error {
	for _, j := range jobs {
		seat, err := change(j.seat.ID, func(tx *store.Store, seat *store.Seat) error {
			if !r.Hold.Has(*seat) || seat.Intent != store.Run || seat.SessionRow != j.seat.SessionRow {
				return errOvertaken
			}
			if r.own {
				seat.Action.Text = app.BeingStarted
			}
			return newLaunch(tx, seat, store.Managed, j.key)
		})
		switch {
		case err == nil:
			_ = os.RemoveAll(r.c.RunDir(app.TicketOf(j.seat)))
			j.seat, j.phase, j.since = seat, launched, time.Now()
		case overtaken(err) && seat.ID != 0 && seat.Intent != store.Run:
			r.settle(j, outcome(j.seat, api.Failed, api.Errorf(api.CodeBusy, "it was stopped while it waited to start")))
		case overtaken(err):
			j.phase = watching
		default:
			return err
		}
	}
	return nil
}

// newLaunch replaces a seat's launch, inside Store.Change. The one that it replaces can then no longer be claimed.
func newLaunch(tx *store.Store, seat *store.Seat, kind store.LaunchKind, key string) error {
	if app.Runs(host.Look(), seat.Launch) {
		return errOvertaken
	}
	seat.Launch = store.Launch{Kind: kind, Created: store.Now(), Process: store.Process{Boot: host.Boot()}}
	seat.Intent, seat.Problem = store.Run, store.Problem{}
	if key == seat.Session.Key && !seat.Moved() {
		return nil
	}
	return tx.Sit(seat, key)
}

// spawn gives each launched job a pane that runs `regroup exec`.
func (r *run) spawn(ctx context.Context, jobs []*job) error {
	var started []*job
	var seats []store.Seat
	for _, j := range jobs {
		if j.phase == launched {
			// Without the pipe, the pane asks the login shell itself.
			j.envPipe, _ = offerEnv(r.c.RunDir(app.TicketOf(j.seat)), j.env)
			started, seats = append(started, j), append(seats, j.seat)
		}
	}
	failures := map[int64]error{}
	err := r.c.Arrange(ctx, func(server tmux.Server, panes []tmux.Pane) error {
		panes, seats, err := rebuild(ctx, r.c, server, panes, seats)
		if err != nil {
			return err
		}
		commands, err := placements(r.c, panes, seats)
		for i, reply := range server.Batch(ctx, commands) {
			failures[seats[i].ID] = reply.Err
		}
		return err
	})
	var errs []error
	for _, j := range started {
		// A tmux that took the call may be slow rather than frozen, and one that has died can be started again,
		// so the launch is judged by what becomes of it.
		why := errors.Join(err, failures[j.seat.ID])
		j.unanswered = (errors.Is(why, tmux.ErrFrozen) || errors.Is(why, tmux.ErrNoServer)) && j.tries < mostTries-1
		if why != nil && !j.unanswered {
			errs = append(errs, r.fail(ctx, j, api.Failed, why))
		}
	}
	return errors.Join(errs...)
}
