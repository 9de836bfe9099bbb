package teams

import (
	"context"
	"errors"
	"os"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/handoff"
	"regroup/app/restore"
	"regroup/store"
	"regroup/tmux"
)

// Stop ends the agents of a role or team. They raise no alarm, and come back only when named.
func Stop(ctx context.Context, c *app.Core, request api.Target) (api.None, error) {
	_, err := stop(ctx, c, request.Target, "stop an agent")
	return api.None{}, err
}

// stop returns the seats that it stopped. what completes "an agent cannot".
func stop(ctx context.Context, c *app.Core, target, what string) ([]store.Seat, error) {
	if err := c.UserOnly(what); err != nil {
		return nil, err
	}
	if target == "" {
		return nil, api.Errorf(api.CodeUsage, "no team or role is named").Then("write it as TEAM or TEAM/ROLE")
	}
	v, err := c.Observe(ctx, target)
	if err != nil {
		return nil, err
	}
	var seats []store.Seat
	for _, s := range v.Seats {
		if err := restore.Stoppable(s); err != nil {
			return nil, err
		}
		seats = append(seats, s.Seat)
	}
	err = changeAll(ctx, c, seats, func(seat *store.Seat) {
		if seat.Intent != store.Vacant {
			seat.Intent, seat.Problem = store.Stopped, store.Problem{}
		}
	})
	if err != nil {
		return nil, err
	}
	return seats, restore.Stop(ctx, c, seats...)
}

func changeAll(ctx context.Context, c *app.Core, seats []store.Seat, change func(*store.Seat)) error {
	return c.Store.ChangeMany(ctx, store.IDs(seats), func(changer store.Changer) error {
		for _, seat := range seats {
			if _, err := changer(seat.ID, func(_ *store.Store, seat *store.Seat) error {
				change(seat)
				return nil
			}); err != nil {
				return err
			}
		}
		return nil
	})
}

// Release ends the agents of a role or team, and leaves the roles vacant with their history.
func Release(ctx context.Context, c *app.Core, request api.Target) (api.None, error) {
	seats, err := stop(ctx, c, request.Target, "release a role")
	if err != nil {
		return api.None{}, err
	}
	for _, seat := range seats {
		if err := handoff.Leave(ctx, c, seat); err != nil {
			return api.None{}, err
		}
	}
	err = changeAll(ctx, c, seats, func(seat *store.Seat) {
		seat.Intent, seat.SessionRow, seat.Session = store.Vacant, 0, store.Session{}
	})
	return api.None{}, errors.Join(err, ClosePanes(ctx, c, seats))
}

// Remove ends the agents of a role or team, and deletes it. Conversations and worktrees stay on disk.
func Remove(ctx context.Context, c *app.Core, request api.Target) (api.None, error) {
	seats, err := stop(ctx, c, request.Target, "remove a role or a team")
	if err != nil {
		return api.None{}, err
	}
	team, err := c.Team(request.Target)
	if err != nil {
		return api.None{}, err
	}
	err = c.Store.Write(ctx, func(tx *store.Store) error {
		// A session that is adopted later must not lose the limits that it ran with.
		now, err := tx.SeatsByID(store.IDs(seats))
		for _, seat := range now {
			err = errors.Join(err, tx.KeepFormer(ctx, seat))
		}
		if app.NamesRole(request.Target) {
			return errors.Join(err, tx.DeleteRole(ctx, seats[0].ID))
		}
		return errors.Join(err, tx.DeleteTeam(ctx, team.ID))
	})
	return api.None{}, errors.Join(err, ClosePanes(ctx, c, seats))
}

// ClosePanes closes the panes of seats whose agents have ended, and deletes their launches' folders.
func ClosePanes(ctx context.Context, c *app.Core, seats []store.Seat) error {
	for _, seat := range seats {
		_ = os.RemoveAll(c.RunDir(app.TicketOf(seat)))
	}
	return onPanes(ctx, c, func(panes []tmux.Pane) (commands []tmux.Command) {
		for _, seat := range seats {
			if pane, ok := app.PaneOf(panes, seat.ID); ok {
				commands = append(commands, tmux.KillPane(pane.ID))
			}
		}
		return commands
	})
}

// onPanes runs commands on the managed server, if that is up.
func onPanes(ctx context.Context, c *app.Core, commands func([]tmux.Pane) []tmux.Command) error {
	server, panes, err := c.Panes(ctx)
	if errors.Is(err, tmux.ErrNoServer) {
		return nil
	}
	if err != nil {
		return err
	}
	return server.Do(ctx, commands(panes)...)
}
