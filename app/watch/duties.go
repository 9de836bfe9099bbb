package watch

import (
	"context"
	"slices"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/app/layout"
	"regroup/app/restore"
	"regroup/app/vault"
	"regroup/tmux"
)

func ownDuties(c *app.Core, ring func()) []Duty {
	return []Duty{
		{"fill the vault", (&vault.Keeper{Core: c}).Keep},
		{"keep layouts", (&layout.Keeper{Core: c, Ring: ring}).Keep},
		{"restore unasked", (&restore.Auto{Core: c}).Restore},
		{"back the database up", (&backup{c: c}).keep},
		{"show states", (&statusLine{c: c}).show},
		{"keep the machine awake", (&awake{c: c}).keep},
	}
}

// awake holds off sleep while an agent works, if the user has asked for that.
type awake struct {
	c       *app.Core
	release func()
}

func (a *awake) keep(_ context.Context, v *app.View) (_ time.Duration, err error) {
	var config api.Config
	if slices.ContainsFunc(v.Seats, func(s *app.Seen) bool { return s.State == api.Working }) {
		config, err = a.c.Config()
	}
	if config.KeepAwake && a.release == nil {
		a.release, err = host.KeepAwake()
	} else if !config.KeepAwake && a.release != nil {
		a.release()
		a.release = nil
	}
	return 0, err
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
