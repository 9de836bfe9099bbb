//go:build linux

// Package scene plays Regroup's main job on the real harnesses: a team goes down
// with its machine, and one click brings it back. The test and the demo share it.
package scene

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

// member is a role of the team shop, and what must be true of it after a restore.
type member struct {
	name, reportsTo, folder string
	rig                     harnesstest.Rig
	args                    []string

	// said are the prompts of its current session, and left those of the one before.
	said, left []string
	model      string
	before     api.Role
}

func (r *member) target() string { return "shop/" + r.name }

// Scene is the team and its machine.
type Scene struct {
	M *harnesstest.Machine
	// Screen is the desktop of the latest login.
	Screen *harnesstest.Screen

	narrate func(format string, args ...any)
	team    []*member
	prompts int
}

// Gather starts the team and has every role talk. All but the lead then move to a new session, and talk again.
func Gather(m *harnesstest.Machine, narrate func(format string, args ...any)) *Scene {
	m.T.Helper()
	own := func(rig harnesstest.Rig, flags ...string) []string {
		return append([]string{"--model", rig.OtherModel}, flags...)
	}
	s := &Scene{M: m, narrate: narrate, team: []*member{
		{name: "lead", folder: "shop", rig: harnesstest.Claude, args: own(harnesstest.Claude, "--allowedTools", "Bash")},
		{name: "api", reportsTo: "lead", folder: "shop api", rig: harnesstest.Codex, args: own(harnesstest.Codex, "--sandbox", "read-only")},
		{name: "web", reportsTo: "lead", folder: "shop/web", rig: harnesstest.OpenCode, args: own(harnesstest.OpenCode, "--log-level", "INFO")},
		{name: "reviewer", reportsTo: "lead", folder: "shop", rig: harnesstest.Claude},
	}}
	for _, r := range s.team {
		r.folder = m.Project(r.folder)
	}
	m.Regroup("autostart", "on")
	for _, r := range s.team {
		narrate("Starting %s on %s.", r.target(), r.rig.Name)
		var flags []string
		if r.reportsTo != "" {
			flags = []string{"--reports-to", r.reportsTo}
		}
		m.Add(r.target(), r.rig.Name, r.folder, slices.Concat(flags, []string{"--"}, r.args)...)
		r.model = s.talk(r).Model
		if r.args != nil && !strings.HasSuffix(r.rig.OtherModel, r.model) {
			m.T.Fatalf("%s calls the model %s, not %s", r.target(), r.model, r.rig.OtherModel)
		}
	}
	for _, r := range s.team[1:] {
		narrate("%s moves to a new session, and talks there.", r.target())
		old := m.Role(r.target()).Session
		r.rig.NewSession(m.Pane(r.target()))
		r.said, r.left = nil, r.said
		s.talk(r)
		if now := m.Role(r.target()); now.Session == old || !slices.Contains(now.PastSessions, old) {
			m.T.Fatalf("%s left %s, and has the session %s after %q", r.target(), old, now.Session, now.PastSessions)
		}
	}
	return s
}

func (s *Scene) talk(r *member) harnesstest.Request {
	s.prompts++
	prompt := fmt.Sprintf("%s, remember the number %d", r.name, 1000+s.prompts)
	r.said = append(r.said, prompt)
	return s.M.Talk(r.target(), prompt)
}

func (s *Scene) remember() {
	for _, r := range s.team {
		r.before = s.M.Role(r.target())
	}
}

// PowerCut kills every process at once, and boots the machine.
func (s *Scene) PowerCut() {
	s.remember()
	s.narrate("The power goes: every process is killed at once.")
	s.M.Reboot()
}

// ShutDown ends the agents with SIGTERM while Regroup watches, then everything else, and boots the machine.
func (s *Scene) ShutDown() {
	s.remember()
	s.narrate("An orderly shutdown: SIGTERM for the agents, then for the rest.")
	for _, r := range s.team {
		s.M.Signal("TERM", r.before.PID)
	}
	for _, r := range s.team {
		s.M.AwaitState(r.target(), api.Offline)
	}
	s.M.Try("", "sh", "-c", "kill -TERM -1")
	s.M.Wait("Regroup and tmux to end", func() bool { return len(s.M.PIDs(`^(\S*/)?(regroup|tmux)`)) == 0 })
	s.M.Reboot()
}

// LogIn starts a desktop and its autostart entry, and returns the notification that follows.
func (s *Scene) LogIn() harnesstest.Notification {
	s.narrate("The user logs in, and the desktop runs Regroup's autostart entry.")
	s.Screen = s.M.Desktop()
	s.Screen.Login()
	s.Screen.AwaitMenu("shop — 4 roles are offline")
	note := s.Screen.AwaitNotification("4 roles are offline")
	s.narrate("The tray icon is there, and a notification: %q (%s), with the buttons %q.", note.Title, note.Body, note.Buttons)
	return note
}

// Restore presses the notification's button, and proves each conversation by what the model is sent next.
func (s *Scene) Restore(note harnesstest.Notification) {
	m := s.M
	m.T.Helper()
	calls := len(m.Model.Requests())
	s.narrate("One click on Restore.")
	s.Screen.Press(note, "Restore")
	for _, r := range s.team {
		s.checkSeat(r, m.AwaitState(r.target(), api.Idle))
	}
	s.Screen.AwaitMenu("shop — 4 roles are running")
	if shown := s.Screen.Notifications(); len(shown) != 1 {
		m.T.Fatalf("want one notification, got %+v", shown)
	}
	if more := len(m.Model.Requests()) - calls; more > 0 {
		m.T.Fatalf("restoring idle agents made %d model calls", more)
	}
	for _, r := range s.team {
		s.checkConversation(r, s.talk(r))
		s.narrate("%s is back in session %s: with its next prompt the model got %q.", r.target(), r.before.Session, r.said[0])
	}
}

func (s *Scene) checkSeat(r *member, now api.Role) {
	m := s.M
	m.T.Helper()
	if now.Session != r.before.Session || !slices.Equal(now.PastSessions, r.before.PastSessions) || now.ReportsTo != r.reportsTo {
		m.T.Fatalf("%s was\n%+v\nand is\n%+v", r.target(), r.before, now)
	}
	process := "/proc/" + strconv.Itoa(now.PID)
	if folder := strings.TrimSpace(m.Run("readlink", process+"/cwd")); folder != r.folder {
		m.T.Fatalf("%s runs in %s, not in %s", r.target(), folder, r.folder)
	}
	// The model shows in the request, however it is passed.
	for _, arg := range r.args[min(len(r.args), 2):] {
		if line := m.Run("cat", process+"/cmdline"); !strings.Contains(line, arg) {
			m.T.Fatalf("%s lost the flag %s: %q", r.target(), arg, line)
		}
	}
}

func (s *Scene) checkConversation(r *member, request harnesstest.Request) {
	m := s.M
	m.T.Helper()
	if request.Harness != r.rig.Name || request.Model != r.model {
		m.T.Fatalf("%s calls %s by %s, not %s by %s", r.target(), request.Model, request.Harness, r.model, r.rig.Name)
	}
	for _, other := range s.team {
		for _, prompt := range slices.Concat(other.said, other.left) {
			if want := slices.Contains(r.said, prompt); request.Has(prompt) != want {
				m.T.Fatalf("%q in the conversation of %s: %t, want %t", prompt, r.target(), !want, want)
			}
		}
	}
}
