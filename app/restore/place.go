package restore

import (
	"context"
	"maps"
	"slices"

	"regroup/app"
	"regroup/app/layout"
	"regroup/store"
	"regroup/tmux"
)

// rebuild gives the teams that have no tmux session their last layout. It returns the panes, and the seats that have not been started by that.
func rebuild(ctx context.Context, c *app.Core, server tmux.Server, panes []tmux.Pane, seats []store.Seat) ([]tmux.Pane, []store.Seat, error) {
	starting := map[int64][]string{}
	for _, seat := range seats {
		starting[seat.ID] = execArgs(c, app.TicketOf(seat))
	}
	seen := map[int64]bool{}
	for _, seat := range seats {
		if seen[seat.TeamID] || starting[seat.ID] == nil {
			continue
		}
		seen[seat.TeamID] = true
		team, err := c.Store.TeamSeats(seat.TeamID)
		if err != nil {
			return nil, nil, err
		}
		if app.SessionOf(panes, team) != "" {
			continue
		}
		// The agents matter more than their places: one that got none gets a window of its own.
		started, err := layout.Rebuild(ctx, c, server, panes, seat.Team.Name, starting)
		if err != nil {
			c.Log.Warn("build a layout again", "team", seat.Team.Name, "err", err)
		}
		for _, id := range started {
			delete(starting, id)
		}
		if len(starting) > 0 {
			if panes, err = server.Panes(ctx); err != nil {
				return nil, nil, err
			}
			// A slow tmux may have made panes that it did not confirm.
			maps.DeleteFunc(starting, func(id int64, argv []string) bool {
				pane, _ := app.PaneOf(panes, id)
				return pane.Launch == argv[len(argv)-1]
			})
		}
	}
	return panes, slices.DeleteFunc(slices.Clone(seats), func(seat store.Seat) bool { return starting[seat.ID] == nil }), nil
}

// execArgs is the command of a launch's pane.
func execArgs(c *app.Core, ticket app.Ticket) []string {
	return []string{c.Self, "exec", ticket.String()}
}

// placements returns a command per seat: its old pane again, or a new window in its team's session.
// An agent that the store knows nothing of, as after a recovery, keeps its pane.
func placements(c *app.Core, panes []tmux.Pane, seats []store.Seat) ([]tmux.Command, error) {
	sessions := map[int64]string{}
	var commands []tmux.Command
	for _, seat := range seats {
		argv := execArgs(c, app.TicketOf(seat))
		if pane, ok := app.PaneOf(panes, seat.ID); ok && (pane.Dead || !c.HoldsAgent(pane.PID)) {
			commands = append(commands, tmux.Respawn(pane.ID, argv))
			continue
		}
		if _, known := sessions[seat.TeamID]; !known {
			team, err := c.Store.TeamSeats(seat.TeamID)
			if err != nil {
				return nil, err
			}
			sessions[seat.TeamID] = app.SessionOf(panes, team)
		}
		if session := sessions[seat.TeamID]; session != "" {
			commands = append(commands, tmux.NewWindow(session, seat.Name, argv))
		} else {
			commands = append(commands, tmux.NewSession(seat.Team.Name, seat.Name, argv))
			sessions[seat.TeamID] = "=" + seat.Team.Name
		}
	}
	return commands, nil
}
