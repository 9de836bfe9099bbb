package restore

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/harness"
	"regroup/store"
)

// phase is how far a job has come.
type phase int

const (
	watching phase = iota // not ours: it runs, or another operation holds it
	queued                // ours, planned, and waiting for room
	launched
	settled
)

// job is one role in a run.
type job struct {
	seat     store.Seat
	phase    phase
	move     Move
	key      string // the session that it is launched on
	note     string // what was done besides starting
	willWork string
	since    time.Time
	// unanswered is set when tmux did not say whether it has made the pane.
	unanswered bool
	// tries counts the launches that have ended unverified.
	tries   int
	env     harness.Env // the login shell's, with the secrets that are lent to it
	envPipe *envPipe
	outcome api.Outcome
}

// run is one call of Start.
type run struct {
	c *app.Core
	Options
	// own is set when the hold ends with this run.
	own   bool
	jobs  []*job
	pace  pace
	began time.Time
}

// Start brings the roles' agents up, leads first, and returns when each has an
// outcome. A role that another process is starting is waited for, and taken
// over if that process ends. Cancelling ctx leaves the agents that have begun.
func Start(ctx context.Context, c *app.Core, roles []int64, options Options) (api.Outcomes, error) {
	r := &run{c: c, Options: options, own: options.Hold == nil, began: time.Now()}
	if r.own {
		r.Hold = c.NewHold()
		defer r.Hold.End(ctx)
	}
	for _, id := range roles {
		r.jobs = append(r.jobs, &job{seat: store.Seat{Role: store.Role{ID: id}}})
	}
	err := r.drive(ctx)
	out := api.Outcomes{Roles: []api.Outcome{}}
	for _, j := range r.jobs {
		j.envPipe.close()
		if j.phase == settled && j.outcome.Role != "" {
			out.Roles = append(out.Roles, j.outcome)
		}
	}
	return out, err
}

func (r *run) drive(ctx context.Context) error {
	for active := time.Now(); ; {
		v, err := r.c.ObserveRoles(ctx, roleIDs(r.in(watching, launched))...)
		if err != nil {
			return err
		}
		before := len(r.in(settled))
		if err := errors.Join(r.verify(ctx, v), r.takeUp(ctx, v)); err != nil {
			return err
		}
		if err := r.launch(ctx, r.pace.next(r)); err != nil {
			return err
		}
		done := len(r.in(settled))
		if done == len(r.jobs) {
			return nil
		}
		if done > before {
			active = time.Now()
		}
		// Looking costs the starting agents CPU, so it slows down while nothing arrives.
		if err := host.Pause(ctx, min(3*time.Millisecond+time.Since(active)/12, 120*time.Millisecond)); err != nil {
			return err
		}
	}
}

func (r *run) in(phases ...phase) []*job {
	return slices.DeleteFunc(slices.Clone(r.jobs), func(j *job) bool { return !slices.Contains(phases, j.phase) })
}

func roleIDs(jobs []*job) []int64 {
	ids := make([]int64, len(jobs))
	for i, j := range jobs {
		ids[i] = j.seat.ID
	}
	return ids
}

func (r *run) tell(j *job, step string) {
	if r.Progress != nil {
		r.Progress(Progress{Target: j.seat.Target(), Step: step})
	}
}

// settle gives a job its outcome.
func (r *run) settle(j *job, o api.Outcome) {
	j.phase, j.outcome = settled, o
	j.envPipe.close()
	if r.Progress != nil && o.Role != "" {
		r.Progress(Progress{Target: j.seat.Target(), Outcome: &j.outcome})
	}
}

// fail settles a job that did not start. Its seat stays as it was.
func (r *run) fail(ctx context.Context, j *job, result api.Result, why error) error {
	r.settle(j, outcome(j.seat, result, api.AsError(why)))
	if result == api.AlreadyRunning {
		return r.giveUp(ctx, j, store.Problem{})
	}
	return r.giveUp(ctx, j, app.AsProblem(why))
}

// giveUp keeps the cause on the role, and lets it go.
func (r *run) giveUp(ctx context.Context, j *job, problem store.Problem) error {
	_, err := r.c.Store.Change(ctx, j.seat.ID, func(_ *store.Store, seat *store.Seat) error {
		if r.Hold.Has(*seat) {
			seat.Problem = problem
		}
		if r.own {
			r.Hold.Drop(seat)
		}
		return nil
	})
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

// takeUp settles the watched jobs that need no start, and plans those that nobody else is starting.
func (r *run) takeUp(ctx context.Context, v *app.View) error {
	var free []*job
	for _, j := range r.in(watching) {
		s := v.Seat(j.seat.ID)
		if s == nil || r.unasked && s.State == api.Stopped {
			r.settle(j, api.Outcome{})
			continue
		}
		j.seat = s.Seat
		if o, ok := standing(s); ok {
			r.settle(j, o)
			if s.Live.LoginError {
				r.pace.arrived(j, s)
			}
		} else if (!s.Alive || s.Launch.Astray) && (!s.Acting || r.Hold.Has(s.Seat)) {
			free = append(free, j)
		}
	}
	if len(free) == 0 {
		return nil
	}
	var taken []*job
	err := r.c.Store.ChangeMany(ctx, roleIDs(free), func(change store.Changer) error {
		for _, j := range free {
			seat, err := change(j.seat.ID, func(_ *store.Store, seat *store.Seat) error {
				if seat.Launch != j.seat.Launch || seat.Intent != j.seat.Intent {
					return errOvertaken
				}
				return r.Hold.ClaimToRun(seat, cmp.Or(r.ownText(*seat), app.WaitingToStart))
			})
			switch {
			case err == nil:
				j.seat, taken = seat, append(taken, j)
			case api.AsError(err).Code == api.CodeStopped:
				r.settle(j, outcome(j.seat, api.Failed, api.AsError(err)))
			case !overtaken(err):
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return r.prepare(ctx, taken)
}

// ownText keeps the words of the operation that this start is part of.
func (r *run) ownText(seat store.Seat) string {
	if !r.own && r.Hold.Has(seat) {
		return seat.Action.Text
	}
	return ""
}

var errOvertaken = errors.New("another command changed the role meanwhile")

// overtaken reports whether an error only means that the seat must be looked at again.
func overtaken(err error) bool {
	return errors.Is(err, errOvertaken) || errors.Is(err, store.ErrNotFound) || api.AsError(err).Code == api.CodeBusy
}
