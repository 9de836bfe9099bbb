//go:build linux

package harnesstest

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Pane is a terminal that a test reads and types into, as its user would.
type Pane struct {
	M          *Machine
	Socket, ID string
}

// Terminal runs a command in a terminal of the user's own, outside the managed server.
func (m *Machine) Terminal(dir string, args ...string) Pane {
	m.T.Helper()
	p := Pane{M: m, Socket: filepath.Join(m.Runtime, "terminal")}
	p.ID = strings.TrimSpace(p.Tmux(append([]string{
		"-f", "/dev/null", "start-server", ";", "set", "-g", "remain-on-exit", "on", ";",
		"new-session", "-d", "-x", "160", "-y", "50", "-P", "-F", "#{pane_id}",
		"env", "-u", "TMUX", "-u", "TMUX_PANE", "--chdir", dir,
	}, args...)...))
	return p
}

// Tmux runs a command on the pane's server.
func (p Pane) Tmux(args ...string) string {
	p.M.T.Helper()
	return p.M.Run(append([]string{"tmux", "-u", "-S", p.Socket}, args...)...)
}

// Screen returns what the pane shows.
func (p Pane) Screen() string {
	p.M.T.Helper()
	return p.Tmux("capture-pane", "-p", "-J", "-t", p.ID)
}

// Await waits until the pane shows text.
func (p Pane) Await(text string) {
	p.M.T.Helper()
	began := time.Now()
	p.M.Wait(strconv.Quote(text)+" on the screen", func() bool {
		p.revive(&began)
		return strings.Contains(p.Screen(), text)
	})
}

// revive starts the command of a user's own terminal again once it has been blank for a minute, as they would.
// On a loaded machine OpenCode can hang so, with or without Regroup.
func (p Pane) revive(since *time.Time) bool {
	if time.Since(*since) < time.Minute || filepath.Base(p.Socket) != "terminal" || strings.TrimSpace(p.Screen()) != "" {
		return false
	}
	p.M.T.Logf("the program in %s hangs, and is started again", p.ID)
	p.M.Try("", "kill", "-KILL", strings.TrimSpace(p.Tmux("display-message", "-p", "-t", p.ID, "#{pane_pid}")))
	p.Tmux("respawn-pane", "-k", "-t", p.ID)
	*since = time.Now().Add(Patience)
	return true
}

// Keys presses keys, by tmux's names for them.
func (p Pane) Keys(keys ...string) {
	p.M.T.Helper()
	p.Tmux(append([]string{"send-keys", "-t", p.ID}, keys...)...)
}

// Type pastes one line, and waits until the screen shows that it was taken.
func (p Pane) Type(text string) {
	p.M.T.Helper()
	squeezed := func(s string) string {
		return strings.Map(func(r rune) rune {
			if strings.ContainsRune(" \n\u00a0│┃", r) {
				return -1
			}
			return r
		}, s)
	}
	tail := []rune(squeezed(text))
	end := string(tail[max(0, len(tail)-12):])
	seen := func() int {
		screen := p.Screen()
		return strings.Count(squeezed(screen), end) + strings.Count(screen, "[Pasted")
	}
	before := seen()
	// A paste, since harnesses guess that fast keys are one, and then take Enter for a line break.
	p.M.Try(text, "tmux", "-S", p.Socket, "load-buffer", "-b", p.ID, "-", ";", "paste-buffer", "-dp", "-b", p.ID, "-t", p.ID)
	p.M.Wait(strconv.Quote(text)+" in the prompt box", func() bool { return seen() > before })
}

// Submit types a line and presses Enter.
func (p Pane) Submit(text string) {
	p.M.T.Helper()
	p.Type(text)
	p.Keys("Enter")
}

// Say submits a prompt, and returns the request that it causes.
func (p Pane) Say(text string) Request {
	p.M.T.Helper()
	began := time.Now()
	p.Submit(text)
	// A short prompt is also in earlier requests, and in the harness's own instructions.
	return p.M.Request(strconv.Quote(text), func(r Request) bool {
		return r.At.After(began) && !r.Compaction && slices.ContainsFunc(r.Turns, func(t Turn) bool { return t.Role == "user" && strings.Contains(t.Text, text) })
	})
}
