package actions

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/restore"
	"regroup/store"
)

// Park readies a team, or with no target all, for a planned stop: it collects every handoff at once,
// fills the vault and ends the agents. One that does not answer runs on, and the others are parked.
func Park(ctx context.Context, c *app.Core, in api.Action, progress Progress) error {
	if err := allowed(c, in, "park a team"); err != nil {
		return err
	}
	seats, err := c.Seats(in.Target)
	if err != nil {
		return err
	}
	errs := make([]error, len(seats))
	// One look at the machine's processes serves all roles.
	v := c.NewView(ctx)
	var parking sync.WaitGroup
	for i, seat := range seats {
		r := &run{Seen: &app.Seen{Seat: seat}, c: c, in: in, hold: c.NewHold(), progress: progress}
		parking.Go(func() { errs[i] = r.park(ctx, v) })
	}
	parking.Wait()
	return together(errs)
}

func (r *run) park(ctx context.Context, v *app.View) error {
	if err := r.look(ctx); err != nil {
		return err
	}
	if r.Alive && r.Team.Name == api.Unseated {
		r.tell("runs on, since you started it by hand")
	}
	if !r.Alive || r.Team.Name == api.Unseated {
		return r.keep(ctx)
	}
	if err := r.take(ctx); err != nil {
		return err
	}
	defer r.hold.End(ctx)
	if why := restore.Obstacle(r.c, v, r.Seen, r.c.Login(ctx)); why != nil && !r.in.Force {
		return api.Errorf(api.CodeConfirm, "%s would not come back: %v", r.Target(), why).Then("to park it all the same, add --force")
	}
	if err := r.settle(ctx); err != nil {
		return err
	}
	if _, err := r.c.Store.Change(ctx, r.ID, func(_ *store.Store, seat *store.Seat) error {
		if seat.Intent == store.Run {
			seat.Intent = store.Parked
		}
		return nil
	}); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if err := errors.Join(r.end(ctx), r.keep(ctx)); err != nil {
		return err
	}
	r.tell("parked")
	return nil
}

// together makes one error of the roles' errors. It asks for confirmation only if that would settle them all.
func together(errs []error) error {
	errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil })
	if len(errs) == 0 {
		return nil
	}
	all := *api.AsError(errs[0])
	var causes, steps []string
	for _, err := range errs {
		e := api.AsError(err)
		if causes = append(causes, e.Cause); e.Next != "" && !slices.Contains(steps, e.Next) {
			steps = append(steps, e.Next)
		}
		if all.Code == api.CodeConfirm {
			all.Code = e.Code
		}
	}
	all.Cause, all.Next = strings.Join(causes, "\n"), strings.Join(steps, "; ")
	return &all
}
