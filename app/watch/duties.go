package watch

import (
	"context"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/tmux"
)

func ownDuties(c *app.Core, _ func()) []Duty {
	return []Duty{
		{"show states", (&statusLine{c: c}).show},
	}
}

// statusLine keeps each role's state in tmux's status line.
type statusLine struct {
	c     *app.Core
	shown map[app.Ticket]api.State
}

func (l *statusLine) show(ctx context.Context, v *app.View) (time.Duration, error) {
	now := map[app.Ticket]api.State{}
	var commands []tmux.Command
	for _, s := range v.Seats {
		ticket := app.TicketOf(s.Seat)
		if s.Launch.Pane == "" {
			continue
		}
		if now[ticket] = s.State; l.shown[ticket] == s.State {
			continue
		}
		panes, err := v.Panes()
		if err != nil {
			return 0, err
		}
		if pane, ok := app.PaneOf(panes, s.ID); ok && pane.State != string(s.State) {
			commands = append(commands, tmux.ShowState(pane.ID, string(s.State)))
		}
	}
	if l.shown = now; len(commands) == 0 {
		return 0, nil
	}
	server, err := l.c.Tmux()
	if err != nil {
		return 0, err
	}
	return 0, server.Do(ctx, commands...)
}
