package restore

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/app/vault"
	"regroup/harness"
	"regroup/store"
)

// prepare plans the jobs that this run has taken, and queues those that can start.
// Every session is in the vault before the first agent runs, since a harness sweeps old ones as it starts.
func (r *run) prepare(ctx context.Context, jobs []*job) error {
	if len(jobs) == 0 {
		return nil
	}
	var filling sync.WaitGroup
	filling.Go(func() { fillAll(ctx, r.c) })
	login := r.c.Login(ctx)
	var errs []error
	for _, j := range jobs {
		r.tell(j, "checking")
		if j.seat.Launch.Astray {
			errs = append(errs, Stop(ctx, r.c, j.seat))
		}
	}
	filling.Wait()
	v := r.c.NewView(ctx)
	for _, j := range jobs {
		seat := j.seat
		if j.env = login.Without(seat.Stray...); r.Lend {
			j.env = lend(&seat, j.env, r.c.UserEnv(ctx), login)
		}
		step, note := Ready(ctx, r.c, v, seat, j.env)
		switch j.move, j.note = step.Move, note; step.Move {
		case Refuse:
			errs = append(errs, r.fail(ctx, j, api.Failed, step.Why))
		case Leave:
			errs = append(errs, r.fail(ctx, j, api.AlreadyRunning, step.Why))
		default:
			if j.phase = queued; !j.seat.Team.Paused {
				j.willWork = willWork(r.c, j.seat)
			}
			r.tell(j, "waiting")
		}
	}
	return errors.Join(errs...)
}

// lend returns the environment for a seat's start: base, with those of its stray secrets that the
// caller's shell provides and without the rest. Only the rest stay stray.
func lend(seat *store.Seat, base, shell, login harness.Env) harness.Env {
	stray := seat.Stray
	seat.Stray = slices.DeleteFunc(slices.Clone(stray), func(name string) bool { return shell.Get(name) != login.Get(name) })
	return base.With(shell.Only(stray...)...).Without(seat.Stray...)
}

func fillAll(ctx context.Context, c *app.Core) {
	seats, err := c.Store.Seats()
	ps := host.Look()
	var group errgroup.Group
	group.SetLimit(8)
	for _, seat := range seats {
		// The watcher keeps the copies of running agents, whose records are too fresh to be swept.
		if seat.Session.Key != "" && !app.Runs(ps, seat.Launch) {
			group.Go(func() error { return vault.Fill(ctx, c, seat.Session) })
		}
	}
	if err := errors.Join(err, group.Wait()); err != nil {
		c.Log.Warn("fill the vault", "err", err)
	}
}

// Ready plans a seat, puts its record back from the vault if need be, and carries it
// to an edited folder or home. It returns the step that is left, and what it did, for a person.
func Ready(ctx context.Context, c *app.Core, v *app.View, seat store.Seat, login harness.Env) (Step, string) {
	facts := Gather(c, v, seat, login)
	step := Plan(facts)
	if step.Move != PutBack && (step.Move != Resume || !seat.Moved()) {
		return step, ""
	}
	refuse := func(what string, err error) (Step, string) {
		return Step{Refuse, api.Errorf(api.CodeSessionGone, "session %s could not be %s: %v", seat.Session.Key, what, err).
			Then("mend that, then run: regroup restore %s", seat.Target())}, ""
	}
	setup, err := c.Setup(seat, login)
	if err != nil {
		return Step{Refuse, api.AsError(err)}, ""
	}
	var note string
	if step.Move == PutBack {
		where := setup
		where.Home = facts.Home
		if note, err = vault.PutBack(ctx, c, seat.Session, where); err != nil {
			return refuse("put back from the vault", err)
		}
		facts = Gather(c, v, seat, login)
		facts.InVault = false
		step = Plan(facts)
	}
	if step.Move != Resume || !seat.Moved() || !facts.History.Found {
		return step, note
	}
	if err := c.Harnesses.Get(seat.Harness).Move(ctx, facts.Home, setup); err != nil {
		return refuse("carried to its new place", err)
	}
	seat.Session.Home = seat.Home
	facts = Gather(c, v, seat, login)
	facts.InVault = false
	return Plan(facts), cmp.Or(note, "its conversation was carried to its new place")
}

// create has the harness make an empty session for a seat, and returns its id.
func create(ctx context.Context, c *app.Core, seat store.Seat, login harness.Env) (string, error) {
	seat.Stray = nil // login holds only those that were lent
	setup, err := c.Setup(seat, login)
	if err != nil {
		return "", err
	}
	h := c.Harnesses.Get(seat.Harness)
	key, err := h.Create(ctx, setup)
	for try := 1; err != nil && clashed(err.Error()) && try < mostTries; try++ {
		key, err = h.Create(ctx, setup)
	}
	if err != nil {
		return "", api.Errorf(api.CodeExited, "%s could not make a session: %v", seat.Harness, err).Then("check that it starts by hand in %s", seat.Dir)
	}
	return key, nil
}
