//go:build linux

package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"regroup/app/api"
	"regroup/harness/harnesstest"
	"regroup/ui/place"
)

func TestRolePageShowsItsPaneHistoryAndSettings(t *testing.T) {
	m := withStandIns(t, "shop/lead", "shop/api")
	s := sitDown(t, m, place.Place{View: place.Role, Team: "shop", Role: "api"})
	m.Talk("shop/api", "the first topic @@tokens:50000@@")
	s.See("live and read-only", "the first topic", "50k")
	s.Tap("Open in terminal")
	s.awaitTerminal("shop/api")

	first := m.Role("shop/api").Session
	s.Tap("History")
	s.See(first)
	harnesstest.Claude.NewSession(m.Pane("shop/api"))
	m.Talk("shop/api", "the second topic")
	s.Tap("Last turns")
	s.See("the first topic")
	s.Tap("Close", "Take up again", "Take it up")
	s.awaitRole("shop/api", "in its first session", func(r api.Role) bool { return r.Session == first && r.State == api.Idle })
	if request := m.Talk("shop/api", "go on"); !request.Has("the first topic") || request.Has("the second topic") {
		t.Error("the first conversation is not the one that is open")
	}

	s.Tap("Launch settings")
	s.Fill("Extra arguments", `--allowedTools 'Bash(git log:*)'`)
	s.Tap("Reports to", "lead")
	m.Regroup("edit", "shop/api", "--duty", "set from the command line")
	s.See("set from the command line", "Bash(git log:*)")
	s.Tap("Save")
	s.See("Saved")
	if r := m.Role("shop/api"); !slices.Equal(r.Args, []string{"--allowedTools", "Bash(git log:*)"}) || r.ReportsTo != "lead" || r.Duty != "set from the command line" {
		t.Errorf("only what was changed in the window is to be saved: %+v", r)
	}
	s.Fill("Extra arguments", "\n")
	s.awaitRole("shop/api", "to have no arguments", func(r api.Role) bool { return len(r.Args) == 0 })
}

func TestHandoffIsWrittenInTheWindowAndCarriesTheWorkOn(t *testing.T) {
	m := withStandIns(t, "shop/api")
	git := func(args ...string) { m.Run(append([]string{"git", "-C", "shop/api"}, args...)...) }
	git("init", "-q")
	git("commit", "-q", "--allow-empty", "-m", "Begin")
	m.Talk("shop/api", "hello")
	s := sitDown(t, m, place.Place{View: place.Role, Team: "shop", Role: "api"})
	s.Tap("Handoff", "Write one")
	s.Fill("Handoff", "## Goal\nShip **refunds**")
	m.Regroup("handoff", "write", "shop/api", m.Write("theirs.md", "## Goal\nThe older goal\n"))
	s.See("A newer version was written meanwhile", "Ship **refunds**")
	s.Ctrl(fyne.KeyReturn)
	s.See("Weak spots", "v2 · You", "Ship **refunds**")

	m.Write("shop/api/refund.go", "package api\n")
	s.Tap("Briefing")
	s.See("Ship **refunds**", "refund.go")
	s.Tap("Close", "Now", "Handoff")
	s.See("Changed in git since", "refund.go")
	s.Tap("Version")
	s.Key(fyne.KeyUp, fyne.KeyReturn)
	s.See("The older goal")

	const refresh = "Have the handoff brought up to date first (costs a turn)"
	s.Tap("Now", "Actions for shop/api", "Compact…", refresh, "Compact")
	s.See("shop/api was compacted", "Compacted once")
	old := s.awaitState("shop/api", api.Idle).Session
	s.Tap("Actions for shop/api", "Rotate…", refresh, "Start the session")
	s.See("shop/api has a new session", "Check pending")
	rotated := s.awaitState("shop/api", api.Idle).Session
	if request := m.Talk("shop/api", "on with the refunds"); rotated == old || !request.Has("Ship **refunds**") {
		t.Errorf("the session after %s is %s, and must hold the handoff", old, rotated)
	}
	s.Tap("Actions for shop/api", "Fork…")
	s.Type("other\n")
	s.awaitState("shop/other", api.Idle)

	m.Cut()
	s.Close()
	harnesstest.Claude.Lose(m, rotated)
	m.Must(os.RemoveAll(m.Data("vault")))
	m.Boot()
	s = sitDown(t, m, place.Place{})
	s.Tap("Restore", "Close", "Start from the handoff…", "Start the session")
	s.awaitRole("shop/api", "in a new session", func(r api.Role) bool { return r.State == api.Idle && r.Session != rotated })
}

func TestSessionsAreFoundReadAndSeated(t *testing.T) {
	m := withStandIns(t)
	dirs := map[string]string{"export": m.Project("reports"), "theme": m.Project("blog")}
	s := sitDown(t, m, place.Place{View: place.Sessions})
	s.See("No session yet")
	for topic, dir := range dirs {
		pane := byHand(m, dir, "look into the "+topic)
		pane.Await("ok")
		harnesstest.Claude.Quit(pane)
	}
	m.Wait("the agents to end", func() bool { return len(m.PIDs("^claude")) == 0 })
	s.Ctrl(fyne.Key1)
	s.Ctrl(fyne.Key4)
	s.See("~/reports", "~/blog")
	s.Type("export")
	s.Gone("~/blog")
	s.See("Prompt", "look into the export")
	s.Tap("Resume command")
	if line := fyne.CurrentApp().Clipboard().Content(); !strings.Contains(line, "claude --resume") || !strings.Contains(line, dirs["export"]) {
		t.Errorf("copied %q", line)
	}

	s.Tap("Seat in a role…")
	s.Type("data")
	s.Fill("Role", "analyst\n")
	s.Tap("Restore this role")
	s.awaitState("data/analyst", api.Idle)
	if !m.Talk("data/analyst", "and then").Has("look into the export") {
		t.Error("the role is not in the session that was seated")
	}
	s.Ctrl(fyne.Key4)
	s.See("data/analyst")
	s.Type(" nonsense")
	s.See("Nothing matches")

	s.Fill("Search titles, prompts, folders", "theme")
	s.Tap("Seat in a role…")
	s.Type("analyst\n")
	s.Key(fyne.KeyReturn)
	s.See("A turn under way is cut off")
	s.Canvas().FocusNext() // Cancel
	s.Canvas().FocusNext()
	s.Key(fyne.KeySpace)
	s.Gone("A turn under way is cut off")
	if !m.Talk("data/analyst", "and now").Has("look into the theme") {
		t.Error("the running role did not take the other session")
	}
}
