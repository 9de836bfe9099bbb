//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

const (
	ourWindow     = "^Regroup"
	trayProcess   = `^\S*regroup-desktop( --login)?$`
	windowProcess = `^\S*regroup-desktop window`
	prefsFile     = ".config/regroup/desktop.toml"
)

// withStandIns is a machine with a stand-in agent for each role, each in a folder of its name.
func withStandIns(t testing.TB, targets ...string) *harnesstest.Machine {
	t.Helper()
	m := harnesstest.NewMachine(t)
	m.UseStandIn()
	for _, target := range targets {
		m.Project(target)
	}
	for _, target := range targets {
		m.Add(target, "claude", m.Path(target))
	}
	return m
}

// withFleet is a machine with the 27 stand-ins fleet/w00 to fleet/w26.
func withFleet(t testing.TB) *harnesstest.Machine {
	t.Helper()
	m := withStandIns(t)
	m.Project("fleet")
	file := "team = 'fleet'\n"
	for i := range 27 {
		file += fmt.Sprintf("[[role]]\nname = 'w%02d'\nharness = 'claude'\n", i)
	}
	m.Regroup("up", m.Write("fleet/regroup.toml", file))
	return m
}

func awaitFleet(m *harnesstest.Machine) {
	m.Wait("every role to be idle", func() bool {
		return !slices.ContainsFunc(m.Status().Teams[0].Roles, func(r api.Role) bool { return r.State != api.Idle })
	})
}

func allClosed(s *harnesstest.Screen) bool {
	return !slices.ContainsFunc(s.Notifications(), func(n harnesstest.Notification) bool { return !n.Closed })
}

func loggedIn(m *harnesstest.Machine) *harnesstest.Screen {
	s := m.Desktop()
	m.Start("regroup-desktop", "--login")
	return s
}

func wantTitles(t *testing.T, s *harnesstest.Screen, want ...string) {
	t.Helper()
	var got []string
	for _, n := range s.Notifications() {
		got = append(got, n.Title)
	}
	if !slices.Equal(got, want) {
		t.Errorf("notifications: %q, want %q", got, want)
	}
}

func TestManyDeathsAreOneNotificationAndTheNextDeathIsAnother(t *testing.T) {
	t.Parallel()
	m := withFleet(t)
	s := loggedIn(m)
	s.AwaitMenu("fleet — 27 roles are running")
	well := s.IconPixels()

	var pids []int
	for _, role := range m.Status().Teams[0].Roles {
		pids = append(pids, role.PID)
	}
	m.Signal("KILL", pids...)
	note := s.AwaitNotification("27 roles are offline")
	s.AwaitMenu("fleet — 27 roles are offline")
	if bytes.Equal(s.IconPixels(), well) {
		t.Error("the icon still says that all is well")
	}
	s.Press(note, "Restore")
	awaitFleet(m)
	m.Wait("the icon to say that all is well", func() bool { return bytes.Equal(s.IconPixels(), well) })

	m.Regroup("stop", "fleet/w01")
	m.Signal("KILL", m.Role("fleet/w02").PID)
	s.AwaitNotification("fleet: w02")
	m.Regroup("restore", "fleet/w02")
	m.Wait("the notification to go once it is untrue", func() bool { return allClosed(s) })
	wantTitles(t, s, "27 roles are offline", "1 role is offline")
}

func TestRestoreNeedsNoTrayHostAndWaitsForALateBusAndNotifier(t *testing.T) {
	t.Parallel()
	m := withStandIns(t, "shop/lead")
	m.Reboot()
	s := m.BareDesktop()
	m.Start("regroup-desktop")
	s.AwaitWindow(ourWindow)

	s.StartBus()
	s.StartNotifier()
	s.Press(s.AwaitNotification("1 role is offline"), "Restore")
	m.AwaitState("shop/lead", api.Idle)

	s.StartPanel()
	s.AwaitMenu("shop — 1 role is running")
	wantTitles(t, s, "1 role is offline")
}

func TestOneTrayOneWindowAndNoPort(t *testing.T) {
	t.Parallel()
	m := withStandIns(t, "shop/lead")
	s := loggedIn(m)
	s.AwaitMenu("shop")
	tray := m.PIDs(trayProcess)

	m.Run("regroup-desktop", "--login")
	if len(m.PIDs(windowProcess)) > 0 {
		t.Error("a login must leave the window closed")
	}
	m.Run("regroup-desktop")
	window := s.AwaitWindow(ourWindow)
	m.Start("xterm", "-title", "on top")
	other := s.AwaitWindow("on top")
	s.Xdotool("windowactivate", "--sync", other)
	m.Run("regroup-desktop")
	m.Wait("the window to be raised", func() bool {
		return strings.TrimSpace(m.Try("", "xdotool", "getactivewindow").Stdout) == window && len(m.PIDs(windowProcess)) == 1
	})
	if now := m.PIDs(trayProcess); !slices.Equal(now, tray) || len(s.Icons()) != 1 {
		t.Errorf("trays %v with the icons %q, want only %v", now, s.Icons(), tray)
	}
	if sockets := m.Run("ss", "--listening", "--processes", "--numeric", "--tcp", "--udp", "--unix"); strings.Contains(sockets, `(("regroup`) {
		t.Errorf("Regroup listens:\n%s", sockets)
	}

	// A tray that outlived its login gives way to the next login's.
	m.Start("XDG_SESSION_ID=next", "regroup-desktop", "--login")
	m.Wait("the new login's tray", func() bool {
		now := m.PIDs(trayProcess)
		return len(now) == 1 && now[0] != tray[0] && len(s.Icons()) == 1
	})
}

func TestAgentsOutliveTheTrayTheBridgeAndTheWatcher(t *testing.T) {
	t.Parallel()
	m := withStandIns(t, "shop/lead")
	m.Reboot()
	s := loggedIn(m)
	s.Choose("Restore offline roles")
	agent := m.AwaitState("shop/lead", api.Idle).PID

	m.Signal("KILL", m.PIDs(`regroup (bridge$|serve)`)...)
	m.Wait("the tray to bring the watcher back", func() bool { return len(m.PIDs(`regroup (bridge$|serve)`)) == 2 })
	s.AwaitMenu("shop — 1 role is running")
	s.Choose("Quit")
	m.Wait("the tray and its bridge to end", func() bool { return len(m.PIDs(trayProcess+`|regroup bridge$`)) == 0 })

	m.Start("regroup-desktop", "--login")
	s.AwaitMenu("shop — 1 role is running")
	m.Signal("KILL", m.PIDs(trayProcess+`|regroup (bridge$|serve)`)...)
	m.Talk("shop/lead", "are you still there")
	if now := m.Role("shop/lead").PID; now != agent {
		t.Errorf("the agent was %d, and is %d", agent, now)
	}
}

func TestRestoreGoesOnWhenTheTrayIsKilled(t *testing.T) {
	t.Parallel()
	m := withStandIns(t, "shop/lead", "shop/api")
	m.Regroup("edit", "shop/api", "--reports-to", "lead")
	m.Reboot()
	m.Write("gate", "")
	m.Write(m.Bin+"/claude", "#!/bin/sh\ncase $1 in -v|--version) ;; *) while [ -e ~/gate ]; do sleep 0.1; done;; esac\nexec "+harnesstest.Built(harnesstest.StandIn)+` "$@"`+"\n")
	s := loggedIn(m)
	s.Choose("Restore offline roles")
	m.AwaitState("shop/lead", api.Starting)
	m.Signal("KILL", m.PIDs(trayProcess)...)
	m.Must(os.Remove(m.Path("gate")))
	m.AwaitState("shop/lead", api.Idle)
	m.AwaitState("shop/api", api.Idle)
}

func TestOpenAttachesATerminalToTheRole(t *testing.T) {
	t.Parallel()
	m := withStandIns(t, "my_team/lead", "my_team/接口", "my_team/web")
	s := m.Desktop()
	m.Start("TMUX=/of/the/user,1,0", "regroup-desktop", "--login")
	s.Choose("my_team", "接口")
	awaitAttached(m, "my_team/接口")

	m.Write(prefsFile, "\ufeffterminal = 'no-such-terminal -e'\r\nlanguage = 'ru'\r\n")
	s.Choose("my_team", "Открыть в терминале")
	s.AwaitNotification("no-such-terminal")
}

// awaitAttached waits for a terminal that shows a role's pane.
func awaitAttached(m *harnesstest.Machine, target string) {
	m.T.Helper()
	pane := m.Pane(target)
	m.Wait("a terminal attached to "+target, func() bool {
		return slices.Contains(strings.Fields(pane.Tmux("list-clients", "-F", "#{?client_control_mode,,#{pane_id}}")), pane.ID)
	})
}

func TestFailedRestoreIsToldOnceWithItsCauseAsText(t *testing.T) {
	t.Parallel()
	m := harnesstest.NewMachine(t)
	m.UseStandIn()
	folder := m.Project("<b>R&D</b>")
	m.Add("shop/lead", "claude", m.Project("shop"))
	m.Add("shop/api", "claude", folder, "--reports-to", "lead")
	m.Reboot()
	m.Must(os.Remove(folder))
	s := loggedIn(m)
	note := s.AwaitNotification("2 roles are offline")
	s.AwaitMenu("shop — 2 roles are offline")
	s.Click(16, 16)
	s.AwaitStill()
	s.Xdotool("key", "Down", "Down", "Right")
	s.AwaitStill()
	s.Screenshot("tray-menu")
	s.Xdotool("key", "Escape", "Escape")

	s.Press(note, "Restore")
	failure := s.AwaitNotification("1 role was not restored")
	if !strings.Contains(failure.Body, "&lt;b&gt;R&amp;D&lt;/b&gt;") {
		t.Errorf("the body must name the folder, as text: %q", failure.Body)
	}
	m.AwaitState("shop/lead", api.Idle)
	s.AwaitStill()
	s.Screenshot("tray-failure")
	s.Press(failure, "Show")
	s.AwaitWindow(ourWindow)
	if len(m.PIDs(windowProcess+` role\?role=api&team=shop`)) != 1 {
		t.Error("the window must open on the role that failed")
	}
	wantTitles(t, s, "2 roles are offline", "1 role was not restored")
}

func TestAStatusThatCannotBeReadIsNotShownAsTheLastOne(t *testing.T) {
	t.Parallel()
	m := withStandIns(t, "shop/lead")
	s := loggedIn(m)
	s.AwaitMenu("shop — 1 role is running")
	rename := func(from, to string) {
		m.Run("sqlite3", "-cmd", ".timeout 30000", m.Data("regroup.db"), "ALTER TABLE "+from+" RENAME TO "+to)
		m.Write(m.Data("bell/changed"), "1")
	}
	rename("origins", "astray")
	s.AwaitMenu("no such table")
	rename("astray", "origins")
	s.AwaitMenu("shop — 1 role is running")
}

func TestWindowThatCannotOpenPointsToTheCLI(t *testing.T) {
	t.Parallel()
	m := withStandIns(t, "shop/lead")
	s := m.Desktop()
	m.Start("DISPLAY=", "regroup-desktop")
	s.AwaitNotification("the regroup command still work")
	s.AwaitMenu("shop — 1 role is running")
}

func TestWrongUsageOfTheDesktop(t *testing.T) {
	t.Parallel()
	m := harnesstest.NewMachine(t)
	for _, args := range [][]string{{"windows"}, {"window", "attic"}, {"--nope"}} {
		if r := m.Try("", append([]string{"regroup-desktop"}, args...)...); r.Code != 2 || !strings.Contains(r.Stderr, "Usage:") {
			t.Errorf("%q: %+v", args, r)
		}
	}
}
