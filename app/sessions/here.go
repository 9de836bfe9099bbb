package sessions

import (
	"context"
	"errors"
	"slices"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/app/restore"
	"regroup/app/teams"
	"regroup/app/unseated"
	"regroup/store"
)

// CheckHere refuses a caller whose terminal cannot become an agent.
func CheckHere(c *app.Core) error {
	if err := c.UserOnly("start an agent in its own terminal"); err != nil {
		return err
	}
	if !c.AtTerminal {
		return api.Errorf(api.CodeUsage, "this starts an agent in your terminal, and there is none").Then("from a script, use: regroup add, or: regroup restore")
	}
	return nil
}

// Run makes this process a new agent in dir, with Regroup's hooks and tools
// and no team. It returns only if that fails.
func Run(ctx context.Context, c *app.Core, name string, args []string, dir string) error {
	h, err := c.Harness(name)
	if err != nil {
		return err
	}
	if err := h.CheckArgs(args); err != nil {
		return api.Errorf(api.CodeInvalid, "%v", err).
			Then("or start plain %s that way, which Regroup keeps too; for an earlier session there is: regroup resume --session ID", name)
	}
	settings, err := teams.Settle(ctx, c, api.Settings{Harness: name, Args: args}, dir)
	if err != nil {
		return err
	}
	seat, err := unseated.Create(ctx, c.Store, settings, "")
	if err != nil {
		return err
	}
	return errors.Join(restore.Here(ctx, c, seat.ID), c.Store.DeleteRole(ctx, seat.ID))
}

// Waiting returns the roles of a folder that are offline, or if there is none, those that are stopped.
func Waiting(ctx context.Context, c *app.Core, dir string) ([]*app.Seen, error) {
	v, err := unseated.Observe(ctx, c)
	if err != nil {
		return nil, err
	}
	for _, state := range []api.State{api.Offline, api.Stopped} {
		waiting := slices.DeleteFunc(slices.Clone(v.Seats), func(s *app.Seen) bool {
			return s.State != state || !host.SameFile(s.WorkDir(), dir) && !host.SameFile(s.Dir, dir)
		})
		if len(waiting) > 0 {
			return waiting, nil
		}
	}
	return nil, api.Errorf(api.CodeNotFound, "no agent of %s is offline", dir).
		Then("to see this folder's sessions, run: regroup sessions --dir .; to take one up: regroup resume --session ID")
}

// SeatFor returns the seat of a session. One that has none gets an unseated role, and made is then set.
func SeatFor(ctx context.Context, c *app.Core, id, home string) (seat store.Seat, made bool, err error) {
	if _, err := unseated.Observe(ctx, c); err != nil {
		return seat, false, err
	}
	session, err := choose(ctx, c, id, home)
	if err != nil {
		return seat, false, err
	}
	settings := session.launchSettings(ctx, c, store.Seat{})
	err = c.Store.Write(ctx, func(tx *store.Store) (err error) {
		if seat, err = tx.SeatOf(session.Harness, session.Session); err == nil && !host.SameFile(seat.Session.Home, session.Home) {
			return seatedAlready(seat)
		} else if made = errors.Is(err, store.ErrNotFound); !made {
			return err
		}
		if seat, err = unseated.Create(ctx, tx, settings, session.Session); err != nil {
			return err
		}
		if seat, err = tx.Change(ctx, seat.ID, func(_ *store.Store, seat *store.Seat) error {
			seat.Session.Mark, seat.Session.Talked = session.place.row.Mark, session.place.row.Talked
			return nil
		}); err != nil {
			return err
		}
		return tx.ChangeOrigin(ctx, seat.ID, func(o *store.Origin) { o.Dropped = session.dropped })
	})
	if err != nil {
		return seat, false, err
	}
	return seat, made, c.Remember(ctx, seat)
}
