package restore

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"syscall"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/store"
)

// stopGrace is how long an agent has to end by itself.
const stopGrace = 10 * time.Second

// Stop ends the seats' agents gracefully, all at once, and waits for them. To
// keep that from raising an alarm, first set each seat's Intent or hold it.
func Stop(ctx context.Context, c *app.Core, seats ...store.Seat) error {
	v, err := c.ObserveRoles(ctx, store.IDs(seats)...)
	if err != nil {
		return err
	}
	errs := make([]error, len(v.Seats))
	var stopping sync.WaitGroup
	for i, s := range v.Seats {
		stopping.Go(func() { errs[i] = end(ctx, v.Procs, s) })
	}
	stopping.Wait()
	// This stores each exit, with the last turn of its session.
	_, err = c.ObserveRoles(ctx, store.IDs(seats)...)
	return errors.Join(append(errs, err)...)
}

// Stoppable refuses an agent that cannot be ended without ending others.
func Stoppable(s *app.Seen) error {
	if s.Alive && s.Launch.Kind == store.Shared {
		return api.Errorf(api.CodeBusy, "%s runs on a daemon that serves other sessions too", s.Target()).Then("quit it in its own terminal")
	}
	return nil
}

func end(ctx context.Context, ps *host.Procs, s *app.Seen) error {
	if err := Stoppable(s); err != nil || !s.Alive {
		return err
	}
	// The harness first: a wrapper in front of it need not pass a signal on.
	return errors.Join(terminate(ctx, s.Agent.PID, ps.Start(s.Agent.PID)), terminate(ctx, s.Launch.PID, s.Launch.Start))
}

func terminate(ctx context.Context, pid int, start uint64) error {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		// A suspended process takes no signal but SIGKILL until it goes on.
		if err := errors.Join(host.Signal(pid, start, signal), host.Signal(pid, start, syscall.SIGCONT)); err != nil {
			return err
		}
		wait, cancel := context.WithTimeout(ctx, stopGrace)
		gone := host.AwaitExit(wait, pid, start)
		cancel()
		if gone {
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return api.Errorf(api.CodeTimeout, "process %d does not end, even when killed", pid).Then("check for a disk or mount that hangs")
}

// Restart ends the agents of a role or team, and starts them again on their sessions.
func Restart(ctx context.Context, c *app.Core, target string, progress func(Progress)) (api.Outcomes, error) {
	if err := c.UserOnly("restart an agent"); err != nil {
		return api.Outcomes{}, err
	}
	v, err := c.Observe(ctx, target)
	if err != nil {
		return api.Outcomes{}, err
	}
	return Cycle(ctx, c, v, v.Seats, "restarting", progress)
}

// Cycle is Restart for some seats of a view. text shows on their cards meanwhile.
func Cycle(ctx context.Context, c *app.Core, v *app.View, chosen []*app.Seen, text string, progress func(Progress)) (api.Outcomes, error) {
	hold := c.NewHold()
	defer hold.End(ctx)
	var seats []store.Seat
	var refused []api.Outcome
	for _, s := range chosen {
		// An agent that could not come back is worth more than a restart.
		if why := cmp.Or(api.AsError(Stoppable(s)), Obstacle(c, v, s, c.Login(ctx))); why != nil {
			refused = append(refused, outcome(s.Seat, api.Failed, why))
			continue
		}
		if _, err := hold.Take(ctx, s.ID, text); err != nil {
			return api.Outcomes{}, err
		}
		seats = append(seats, s.Seat)
	}
	if err := Stop(ctx, c, seats...); err != nil {
		return api.Outcomes{}, err
	}
	out, err := Start(ctx, c, store.IDs(seats), Options{Hold: hold, Progress: progress, Insist: true})
	out.Roles = append(out.Roles, refused...)
	return out, err
}
