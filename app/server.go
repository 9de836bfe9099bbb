package app

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"regroup/app/api"
	"regroup/app/host"
	"regroup/store"
	"regroup/tmux"
)

// Tmux returns the managed server, running or not.
func (c *Core) Tmux() (tmux.Server, error) {
	socket, err := c.Paths.Socket("tmux")
	if err != nil {
		return tmux.Server{}, err
	}
	path := host.JoinPaths(os.Getenv("PATH"), host.SystemPath)
	server := tmux.Server{Binary: host.LookPath("tmux", path, ""), Socket: socket, Dir: c.Paths.Home}
	// A running server is spoken to with its own program: versions of tmux do not always understand each other.
	if record := c.serverRecord(); record.Boot == host.Boot() && host.LookPath(record.Binary, "", "") != "" && host.Look().Alive(record.Boot, record.PID, record.Start) {
		server.Binary = record.Binary
	}
	if server.Binary == "" {
		return server, api.Errorf(api.CodeTmux, "tmux is not installed").Then("install tmux 3.1 or newer: sudo apt install tmux, or brew install tmux")
	}
	server.Env = append(append(host.SessionEnv(), "PATH="+path), c.Paths.Env()...)
	return server, nil
}

// serverRecord lets a server be found when its socket is gone.
type serverRecord struct {
	store.Process
	Binary string
}

func (c *Core) serverRecord() (record serverRecord) {
	text, _ := os.ReadFile(c.Paths.In("tmux.json"))
	_ = json.Unmarshal(text, &record)
	return record
}

// Panes lists the managed server's panes. It returns tmux.ErrNoServer only when there is none.
func (c *Core) Panes(ctx context.Context) (tmux.Server, []tmux.Pane, error) {
	server, err := c.Tmux()
	if err != nil {
		return server, nil, err
	}
	panes, err := server.Panes(ctx)
	record := c.serverRecord()
	for range 100 {
		if errors.Is(err, tmux.ErrFrozen) {
			return server, nil, api.Errorf(api.CodeTmux, "%v (pid %d)", err, record.PID).Then("if it is suspended, send it SIGCONT; or end it, and restore")
		}
		if !errors.Is(err, tmux.ErrNoServer) || !host.Look().Alive(record.Boot, record.PID, record.Start) {
			return server, panes, err
		}
		// Its socket was deleted. This has it make a new one.
		if err := errors.Join(host.Signal(record.PID, record.Start, syscall.SIGUSR1), host.Pause(ctx, 30*time.Millisecond)); err != nil {
			return server, nil, err
		}
		panes, err = server.Panes(ctx)
	}
	return server, nil, api.Errorf(api.CodeTmux, "the managed tmux server (pid %d) runs, but has no socket", record.PID).Then("check that %s can be written", c.Paths.Data)
}

// CheckTmux refuses a tmux that is missing or too old.
func (c *Core) CheckTmux(ctx context.Context) error {
	server, err := c.Tmux()
	if err != nil {
		return err
	}
	version, recent, err := server.Version(ctx)
	if err == nil && !recent {
		return api.Errorf(api.CodeTmux, "tmux %s is too old", version).Then("install tmux 3.1 or newer")
	}
	return err
}

// PanesLock is held while a Regroup process adds or removes panes.
func (c *Core) PanesLock() string { return c.Paths.In("panes.lock") }

// Arrange starts the managed server if it is down, and calls change with its
// panes while no other Regroup process adds or removes any.
func (c *Core) Arrange(ctx context.Context, change func(tmux.Server, []tmux.Pane) error) error {
	unlock, err := host.Lock(ctx, c.PanesLock())
	if err != nil {
		return err
	}
	defer unlock()
	server, panes, err := c.Panes(ctx)
	if errors.Is(err, tmux.ErrNoServer) {
		err = c.startServer(ctx, server)
	}
	if err != nil {
		return err
	}
	return change(server, panes)
}

func (c *Core) startServer(ctx context.Context, server tmux.Server) error {
	if err := c.CheckTmux(ctx); err != nil {
		return err
	}
	pid, err := server.Start(ctx, host.OwnScope(), c.Paths.Data)
	if err != nil {
		return err
	}
	record, err := json.Marshal(serverRecord{Identity(host.Look(), pid), server.Binary})
	if err != nil {
		return err
	}
	users := []string{filepath.Join(c.Paths.Home, ".tmux.conf"), filepath.Join(c.Paths.Home, ".config", "tmux", "tmux.conf")}
	if err := server.Personalise(ctx, users, filepath.Join(c.Paths.Config, "tmux.conf"), c.Paths.Data); err != nil {
		c.Log.Warn("read the user's tmux settings", "err", err)
	}
	return os.WriteFile(c.Paths.In("tmux.json"), record, 0o600)
}

// PaneOf returns the pane that a role's agent runs in, or last ran in.
func PaneOf(panes []tmux.Pane, roleID int64) (found tmux.Pane, ok bool) {
	var newest Ticket
	for _, pane := range panes {
		if ticket := ParseTicket(pane.Launch); ticket.Role == roleID && ticket.Launch >= newest.Launch {
			found, newest, ok = pane, ticket, true
		}
	}
	return found, ok
}

// SessionOf returns the id of a team's tmux session, or "". It goes by the
// roles' panes where the user has renamed the session.
func SessionOf(panes []tmux.Pane, team []store.Seat) string {
	for _, pane := range panes {
		if len(team) > 0 && pane.Session == team[0].Team.Name {
			return pane.SessionID
		}
	}
	for _, seat := range team {
		if pane, ok := PaneOf(panes, seat.ID); ok && pane.Session != api.Unseated {
			return pane.SessionID
		}
	}
	return ""
}
