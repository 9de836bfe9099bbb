package tmux

import (
	"context"
	"strconv"
	"strings"
)

// Pane is one pane of the managed server.
type Pane struct {
	ID, WindowID, SessionID string
	Session                 string // its name
	PID                     int
	Dead                    bool
	// Launch is the last word of the command that it was started with, for a pane that Regroup started an agent in.
	Launch string
	// State is what the status line shows for it.
	State string
	Title string
}

// The start command marks an agent's pane from its first instant, which no option set afterwards could.
const launchFormat = "#{?#{m:* exec [0-9]*.[0-9]*,#{pane_start_command}},#{s/.* //:pane_start_command},}"

// paneFields are those that paneOf reads.
const paneFields = "#{pane_id}\t#{window_id}\t#{session_id}\t#{session_name}\t#{pane_pid}\t#{pane_dead}\t" + launchFormat

// A window's name and a pane's folder are not here, since they may hold anything. The title comes last for that reason.
const paneFormat = paneFields + "\t#{@state}\t#{pane_title}"

// Panes lists every pane, in the order of sessions, windows and panes.
func (s Server) Panes(ctx context.Context) ([]Pane, error) {
	out, err := s.list(ctx, paneFormat)
	return parsePanes(out), err
}

func (s Server) list(ctx context.Context, format string) (string, error) {
	out, err := s.run(ctx, Command{"list-panes", "-a", "-F", format})
	if err != nil && strings.Contains(err.Error(), "no current") {
		return "", nil // a server with no session
	}
	return out, err
}

func parsePanes(out string) []Pane {
	var panes []Pane
	for line := range strings.Lines(out) {
		f := strings.SplitN(strings.TrimSuffix(line, "\n"), "\t", 9)
		if len(f) < 9 || !strings.HasPrefix(f[0], "%") {
			continue
		}
		pane := paneOf(f)
		pane.State, pane.Title = f[7], f[8]
		panes = append(panes, pane)
	}
	return panes
}

func paneOf(f []string) Pane {
	pid, _ := strconv.Atoi(f[4])
	return Pane{ID: f[0], WindowID: f[1], SessionID: f[2], Session: f[3], PID: pid, Dead: f[5] == "1", Launch: f[6]}
}

// Screen returns the text that a pane shows.
func (s Server) Screen(ctx context.Context, pane string) (string, error) {
	return s.run(ctx, Command{"capture-pane", "-p", "-J", "-t", pane})
}

// LastScreen returns a pane's text with the lines just above it, which tmux's note about a dead pane pushes up.
func (s Server) LastScreen(ctx context.Context, pane string) (string, error) {
	return s.run(ctx, Command{"capture-pane", "-p", "-J", "-S", "-5", "-t", pane})
}

// Painted is Screen, or for a dead pane LastScreen, with the escapes that give its colours.
func (s Server) Painted(ctx context.Context, pane string, dead bool) (string, error) {
	first := "0"
	if dead {
		first = "-5"
	}
	return s.run(ctx, Command{"capture-pane", "-p", "-e", "-J", "-S", first, "-t", pane})
}

// The names below are validated ones, with nothing in them that tmux would expand.

// NewSession starts a session with one window, and prints the pane's id.
func NewSession(session, window string, argv []string) Command {
	return append(append(newSession(session), "-n", window), argv...)
}

// baseIndex is that of a session's first window, as server.conf sets it.
const baseIndex = 1

func newSession(name string) Command {
	return Command{"new-session", "-d", "-P", "-F", "#{pane_id}", "-x", "160", "-y", "48", "-s", name}
}

// NewWindow adds a window to a session, given as its id or as =name, and prints the pane's id.
func NewWindow(session, window string, argv []string) Command {
	return append(Command{"new-window", "-d", "-P", "-F", "#{pane_id}", "-t", session + ":", "-n", window}, argv...)
}

// Respawn runs a program in a pane, in place of what it held.
func Respawn(pane string, argv []string) Command {
	return append(Command{"respawn-pane", "-k", "-t", pane}, argv...)
}

// KillPane closes a pane.
func KillPane(pane string) Command { return Command{"kill-pane", "-t", pane} }

// RenameSession renames the session that holds a pane.
func RenameSession(pane, name string) Command { return Command{"rename-session", "-t", pane, name} }

// RenameWindow renames the window that holds a pane.
func RenameWindow(pane, name string) Command { return Command{"rename-window", "-t", pane, name} }

// ShowState sets what the status line shows for a pane.
func ShowState(pane, state string) Command {
	return Command{"set-option", "-p", "-t", pane, "@state", state}
}
