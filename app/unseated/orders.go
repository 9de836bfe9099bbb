package unseated

import (
	"cmp"
	"context"
	"errors"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/teams"
	"regroup/store"
)

// Dismiss drops an unseated role, or with the team's name all that are not
// running. An agent in the user's own terminal runs on, and is not found again.
func Dismiss(ctx context.Context, c *app.Core, in api.Target) (api.None, error) {
	if err := c.UserOnly("dismiss a role"); err != nil {
		return api.None{}, err
	}
	team, role := app.Split(cmp.Or(in.Target, api.Unseated))
	if team != api.Unseated {
		return api.None{}, api.Errorf(api.CodeInvalid, "%q is not in the team %s", in.Target, api.Unseated).
			Then("name one as %s/ROLE, or to delete a role or team of your own, run: regroup remove", api.Unseated)
	}
	if _, err := c.Store.TeamNamed(team); role == "" && errors.Is(err, store.ErrNotFound) {
		return api.None{}, nil
	}
	v, err := c.Observe(ctx, cmp.Or(in.Target, api.Unseated))
	if err != nil {
		return api.None{}, err
	}
	var errs []error
	for _, s := range v.Seats {
		switch {
		case role == "" && (s.Alive || s.Acting):
		case s.Acting:
			errs = append(errs, api.Errorf(api.CodeBusy, "%s is busy: %s", s.Target(), s.Action.Text).Then("try again when that has ended"))
		case s.Alive && s.Launch.Kind == store.Managed:
			errs = append(errs, api.Errorf(api.CodeBusy, "%s runs in Regroup's tmux server, where it would be left behind", s.Target()).
				Then("first run: regroup stop %s", s.Target()))
		default:
			errs = append(errs, leave(ctx, c, s))
		}
	}
	return api.None{}, errors.Join(errs...)
}

// Confirm lets a role, or each of a team, be restored without the flags that were not stored.
func Confirm(ctx context.Context, c *app.Core, in api.Target) (api.None, error) {
	if err := c.UserOnly("confirm launch settings"); err != nil {
		return api.None{}, err
	}
	seats, err := c.Seats(in.Target)
	if err != nil {
		return api.None{}, err
	}
	return api.None{}, c.Store.Write(ctx, func(tx *store.Store) error {
		origins, err := tx.Origins()
		errs := []error{err}
		for _, seat := range seats {
			if len(origins[seat.ID].Dropped) == 0 {
				continue
			}
			_, err := tx.Change(ctx, seat.ID, func(_ *store.Store, seat *store.Seat) error {
				if seat.Problem.Code == string(api.CodeConfirm) {
					seat.Problem = store.Problem{}
				}
				return nil
			})
			errs = append(errs, err, tx.ChangeOrigin(ctx, seat.ID, func(o *store.Origin) { o.Dropped = nil }))
		}
		return errors.Join(errs...)
	})
}

// Sweep closes the dead pane of a role that has been dropped. A failure leaves only that behind.
func Sweep(ctx context.Context, c *app.Core, s *app.Seen) {
	if s.Alive {
		return
	}
	if err := teams.ClosePanes(ctx, c, []store.Seat{s.Seat}); err != nil {
		c.Log.Warn("close a pane", "role", s.Target(), "err", err)
	}
}
