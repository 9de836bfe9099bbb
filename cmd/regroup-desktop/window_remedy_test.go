//go:build linux

package main

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"fyne.io/fyne/v2"

	"regroup/app/api"
	"regroup/harness/harnesstest"
	"regroup/packaging/autostart"
	"regroup/ui/place"
)

func TestEachCauseOfAFailedRestoreHasItsButton(t *testing.T) {
	m := withStandIns(t, "shop/short")
	repo := m.Project("repo")
	m.Run("sh", "-c", "cd repo && git init -q && git commit -q --allow-empty -m Begin")
	tree := m.Add("shop/tree", "claude", repo, "--worktree").Dir
	m.Talk("shop/tree", "the branch is mine")
	m.Talk("shop/short", "a turn that stays")
	m.AwaitState("shop/short", api.Idle)
	record := harnesstest.ClaudeTranscript(m, m.Role("shop/short").Session)
	early := m.Read(record)
	m.Talk("shop/short", "a turn that gets lost")
	byHand(m, m.Project("flagged"), "started by hand", "--settings", `{"env":{"X":"1"}}`)
	byHand(m, m.Project("one"), "one to forget")
	byHand(m, m.Project("two"), "another to forget")
	s := sitDown(t, m, place.Place{})
	for _, name := range []string{"flagged", "one", "two"} {
		s.awaitRole("unseated/"+name+"-claude", "to be found", func(r api.Role) bool { return r.State == api.Idle && r.Title != "" })
	}
	s.awaitState("shop/short", api.Idle)
	s.Close()
	m.Reboot()
	m.Write(record, early)
	m.Run("rm", "-r", tree, m.Data("vault"))

	s = sitDown(t, m, place.Place{})
	s.Desk.Window.Resize(fyne.NewSize(1120, 1100))
	s.Tap("Restore without them")
	s.awaitState("unseated/flagged-claude", api.Idle)
	s.Tap("Actions for unseated/one-claude", "Dismiss…", "Dismiss")
	s.Gone("one-claude")
	s.Tap("Actions for Started by hand", "Dismiss offline roles…")
	s.See("that you started by hand?")
	s.Tap("Dismiss")
	s.Gone("two-claude")

	s.See("2 roles went down with the machine")
	s.Tap("Restore")
	s.See("2 roles did not start", "Its worktree is gone", "Its session lacks its last turns")
	s.Tap("Close", "Make the worktree again")
	if now := s.awaitState("shop/tree", api.Idle); now.Dir != tree || !m.Talk("shop/tree", "whose branch").Has("the branch is mine") {
		t.Errorf("it must be back in %s, in its conversation: %+v", tree, now)
	}
	s.Tap("Go on with what is left")
	s.awaitState("shop/short", api.Idle)
	if request := m.Talk("shop/short", "go on"); !request.Has("a turn that stays") || request.Has("gets lost") {
		t.Errorf("not what was left: %s", request.Text())
	}
	if m.Role("unseated/flagged-claude").State != api.Idle {
		t.Error("dismissing the offline ones must leave one that runs")
	}
}

func TestShortMemoryStartsOnlyTheRoleThatTheUserInsistsOn(t *testing.T) {
	m := withStandIns(t, "shop/lead", "shop/api")
	m.Reboot()
	m.Mount(m.Write("meminfo", "MemTotal: 8000000 kB\nMemAvailable: 0 kB\nSwapFree: 0 kB\n"), "/proc/meminfo", "", syscall.MS_BIND, "")
	s := sitDown(t, m, place.Place{})
	s.Ctrl(fyne.KeyR)
	s.Key(fyne.KeyReturn)
	s.See("shop/lead · Too little memory", "shop/api · Too little memory", "Only 0 MB of memory are free")
	s.Ctrl(fyne.KeyJ)
	first := s.At.Team + "/" + s.At.Role
	s.Tap("Start it anyway")
	s.awaitState(first, api.Idle)
	s.Ctrl(fyne.Key1)
	s.See("1 of 2 running", "Too little memory")
}

func TestRestartAndParkAskFirstAndAgainOverADraft(t *testing.T) {
	m := withStandIns(t, "shop/api")
	m.Model.Script(func(r harnesstest.Request) *harnesstest.Reply {
		if r.Calls == 0 && strings.Contains(r.Prompt, "write_handoff") {
			return &harnesstest.Reply{Tool: "write_handoff", Input: `{"goal":"Written on request."}`}
		}
		return nil
	})
	m.Talk("shop/api", "the port is 8443")
	s := sitDown(t, m, place.Place{View: place.Role, Team: "shop", Role: "api"})
	s.Tap("Handoff", "Ask for an update")
	s.See("shop/api has updated its handoff", "Written on request.")

	old := s.awaitState("shop/api", api.Idle)
	s.Tap("Actions for shop/api", "Restart…")
	s.Key(fyne.KeyReturn)
	s.Tap("Restart")
	now := s.awaitRole("shop/api", "to restart", func(r api.Role) bool { return r.State == api.Idle && r.PID != old.PID && r.Action == "" })
	if now.Session != old.Session {
		t.Errorf("the session was %s, and is %s", old.Session, now.Session)
	}

	m.Pane("shop/api").Type("half a thought")
	s.Tap("Actions for shop/api", "Rotate…", "Start the session")
	s.See("the draft in its prompt box")
	s.Key(fyne.KeyReturn)
	s.Tap("Cancel")
	s.Settle()
	if m.Role("shop/api").PID != now.PID || !strings.Contains(m.Pane("shop/api").Screen(), "half a thought") {
		t.Fatal("neither Enter nor Cancel may cost the draft")
	}

	s.Ctrl(fyne.Key1)
	s.Tap("Actions for shop", "Park…", "Park")
	s.See("the draft in its prompt box")
	s.Tap("Go ahead")
	s.See("shop is parked")
	if parked := s.awaitState("shop/api", api.Offline); parked.Code != api.CodeParked {
		t.Errorf("not parked: %+v", parked)
	}
	s.Tap("Restore")
	s.awaitState("shop/api", api.Idle)
	if !m.Talk("shop/api", "which port").Has("8443") {
		t.Error("the parked conversation did not come back")
	}
}

func TestFirstRunSeesAHarnessThatIsInstalledMeanwhile(t *testing.T) {
	m := withStandIns(t)
	for _, name := range []string{"claude", "codex", "opencode"} {
		m.Must(os.Remove(m.Bin + "/" + name))
	}
	s := firstRun(t, m, place.Place{})
	s.See("Claude Code Not installed", "the PATH of your login shell")
	m.Must(os.Symlink(harnesstest.Built(harnesstest.StandIn), m.Bin+"/claude"))
	s.Gone("Claude Code Not installed")
	s.Tap("Later")
	s.See("No team yet")

	on := func() bool {
		state, err := autostart.Status()
		return err == nil && state.On
	}
	s.Wait("start at login, which was ticked", on)
	s.Tap("Settings")
	s.Settle()
	s.Tap("Start at login")
	s.Wait("start at login to be off", func() bool { return !on() })
}
