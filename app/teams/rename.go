package teams

import (
	"context"

	"regroup/app"
	"regroup/app/api"
	"regroup/store"
	"regroup/tmux"
)

// Rename gives a team, or a role within its team, a new name. Its agents run on.
func Rename(ctx context.Context, c *app.Core, request api.Rename) (api.None, error) {
	if err := c.UserOnly("rename a role or a team"); err != nil {
		return api.None{}, err
	}
	team, _ := app.Split(request.From)
	if team == api.Unseated {
		return api.None{}, api.Errorf(api.CodeInvalid, "agents that were started by hand have no name to change").Then("give one a role with: regroup adopt TEAM/ROLE --session ID")
	}
	if !app.NamesRole(request.From) {
		return api.None{}, renameTeam(ctx, c, team, request.To)
	}
	return api.None{}, renameRole(ctx, c, request.From, request.To)
}

func renameTeam(ctx context.Context, c *app.Core, from, to string) error {
	_, to = app.Split("/" + to)
	team, err := c.Team(from)
	if err != nil {
		return err
	}
	if err := app.CheckTeamName(to); err != nil {
		return err
	}
	var seats []store.Seat
	if err := c.Store.Write(ctx, func(tx *store.Store) (err error) {
		if _, err := tx.TeamNamed(to); err == nil {
			return taken(to)
		}
		if seats, err = tx.TeamSeats(team.ID); err != nil {
			return err
		}
		return tx.ChangeTeam(ctx, team.ID, func(t *store.Team) { t.Name = to })
	}); err != nil {
		return err
	}
	return onPanes(ctx, c, func(panes []tmux.Pane) []tmux.Command {
		if session := app.SessionOf(panes, seats); session != "" {
			return []tmux.Command{tmux.RenameSession(session, to)}
		}
		return nil
	})
}

func renameRole(ctx context.Context, c *app.Core, from, to string) error {
	seat, err := c.Seat(from)
	if err != nil {
		return err
	}
	team, name := app.Split(to)
	if name == "" {
		team, name = seat.Team.Name, team
	}
	if team != seat.Team.Name {
		return api.Errorf(api.CodeInvalid, "a role stays in its team, where its tasks and messages are").
			Then("to move its session, release it and run: regroup adopt %s --session %s", to, seat.Session.Key)
	}
	if err := app.CheckRoleName(name); err != nil {
		return err
	}
	if _, err := c.Store.Change(ctx, seat.ID, func(tx *store.Store, seat *store.Seat) error {
		if _, err := tx.SeatNamed(team, name); err == nil {
			return taken(team + "/" + name)
		}
		seat.Name = name
		return nil
	}); err != nil {
		return err
	}
	return onPanes(ctx, c, func(panes []tmux.Pane) []tmux.Command {
		if pane, ok := app.PaneOf(panes, seat.ID); ok {
			return []tmux.Command{tmux.RenameWindow(pane.ID, name)}
		}
		return nil
	})
}

func taken(name string) error {
	return api.Errorf(api.CodeExists, "%s exists already", name).Then("choose another name")
}
