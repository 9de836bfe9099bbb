package teams

import (
	"context"
	"errors"
	"slices"

	"regroup/app"
	"regroup/app/api"
	"regroup/store"
	"regroup/tmux"
)

// Attach returns the command that shows a role or team in a terminal. With no
// target it is the first role that needs the user, or else the first team that runs.
func Attach(ctx context.Context, c *app.Core, request api.Target) (api.Argv, error) {
	if err := c.UserOnly("attach to a pane"); err != nil {
		return api.Argv{}, err
	}
	v, err := c.Observe(ctx, request.Target)
	if err != nil {
		return api.Argv{}, err
	}
	server, panes, err := c.Panes(ctx)
	if err != nil && !errors.Is(err, tmux.ErrNoServer) {
		return api.Argv{}, err
	}
	id, err := destination(v.Seats, panes, request.Target)
	return api.Argv{Args: server.Attach(id, server.Holds(c.Shell.Get("TMUX")))}, err
}

func destination(seats []*app.Seen, panes []tmux.Pane, target string) (string, error) {
	if _, role := app.Split(target); role != "" {
		return paneOf(seats[0], panes)
	}
	managed := slices.DeleteFunc(slices.Clone(seats), func(s *app.Seen) bool {
		_, err := paneOf(s, panes)
		return err != nil
	})
	if i := slices.IndexFunc(managed, func(s *app.Seen) bool { return s.State == api.NeedsYou }); i >= 0 && target == "" {
		return paneOf(managed[i], panes)
	}
	if len(managed) == 0 {
		return "", api.Errorf(api.CodeNotFound, "no agent runs in Regroup's tmux server").Then("run: regroup restore %s", target)
	}
	pane, _ := app.PaneOf(panes, managed[0].ID)
	return pane.SessionID, nil
}

func paneOf(s *app.Seen, panes []tmux.Pane) (string, error) {
	if s.Alive && s.Launch.Kind != store.Managed {
		return "", api.Errorf(api.CodeSessionOpen, "%s runs in a terminal of your own (pid %d)", s.Target(), s.Launch.PID).Then("go there, or move it with: regroup restart %s", s.Target())
	}
	pane, ok := app.PaneOf(panes, s.ID)
	if !ok {
		none := api.Errorf(api.CodeNotFound, "%s is %s, and has no pane", s.Target(), s.State)
		if s.State == api.Vacant {
			return "", none.Then("run: regroup add %s --harness %s", s.Target(), s.Harness)
		}
		return "", none.Then("run: regroup restore %s", s.Target())
	}
	return pane.ID, nil
}

// Screen returns the text of a role's pane, also after its agent has died.
func Screen(ctx context.Context, c *app.Core, request api.ScreenQuery) (api.Text, error) {
	seat, err := c.Seat(request.Target)
	if err != nil {
		return api.Text{}, err
	}
	s, err := c.ObserveRole(ctx, seat.ID)
	if err != nil {
		return api.Text{}, err
	}
	server, panes, err := c.Panes(ctx)
	if err != nil && !errors.Is(err, tmux.ErrNoServer) {
		return api.Text{}, err
	}
	pane, err := paneOf(s, panes)
	if err != nil {
		return api.Text{}, err
	}
	if request.Colors {
		text, err := server.Painted(ctx, pane, !s.Alive)
		return api.Text{Text: text}, err
	}
	read := server.LastScreen
	if s.Alive {
		read = server.Screen
	}
	text, err := read(ctx, pane)
	return api.Text{Text: text}, err
}
