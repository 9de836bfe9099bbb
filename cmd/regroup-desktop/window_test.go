//go:build linux

// The window's tests run one at a time, since Fyne has one app in a process.

package main

import (
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"fyne.io/fyne/v2"

	"regroup/app/api"
	"regroup/harness/harnesstest"
	"regroup/ui/place"
	"regroup/ui/prefs"
	"regroup/ui/window/desk"
	"regroup/ui/window/drive"
)

// seat is a user at the window of a machine's real core.
type seat struct {
	*drive.User
	m *harnesstest.Machine
	// down keeps a new bridge from starting.
	down *atomic.Bool
}

// firstRun opens the window with the machine's own desktop settings.
func firstRun(t testing.TB, m *harnesstest.Machine, at place.Place) seat {
	t.Helper()
	t.Setenv("HOME", m.Home)
	s := seat{m: m, down: &atomic.Bool{}}
	s.User = drive.Open(t, at, func() *exec.Cmd {
		if s.down.Load() {
			return exec.Command("false")
		}
		// Behind a shell, since nsenter stops with its own child, and a test stops the bridge.
		return m.Command("sh", "-c", "regroup bridge; exit")
	})
	t.Cleanup(s.Close)
	return s
}

// sitDown opens the window of one who is past the first run, with a terminal that only notes its command.
func sitDown(t testing.TB, m *harnesstest.Machine, at place.Place) seat {
	t.Helper()
	if !harnesstest.Exists(m.Path(prefsFile)) {
		terminal := m.Write("terminal", "#!/bin/sh\necho \"$@\" >"+m.Path("opened")+"\n")
		m.Write(prefsFile, "first_run_done = true\nterminal = '"+terminal+"'\n")
	}
	return firstRun(t, m, at)
}

func (s seat) awaitRole(target string, what string, holds func(api.Role) bool) (role api.Role) {
	s.m.T.Helper()
	s.Wait(target+" "+what, func() bool {
		team, name, _ := strings.Cut(target, "/")
		r, ok := s.Role(place.Place{Team: team, Role: name})
		if ok {
			role = *r.Role
		}
		return ok && holds(role)
	})
	return role
}

func (s seat) awaitState(target string, state api.State) api.Role {
	s.m.T.Helper()
	return s.awaitRole(target, "to be "+string(state), func(r api.Role) bool { return r.State == state && r.Action == "" })
}

func (s seat) awaitTerminal(target string) {
	s.m.T.Helper()
	pane := s.m.Role(target).Tmux.Pane
	s.Wait("a terminal on "+target, func() bool {
		command, _ := os.ReadFile(s.m.Path("opened"))
		return strings.Contains(string(command), pane)
	})
}

func TestWindowRestoresAfterARebootAndMendsWhatFailed(t *testing.T) {
	m := withStandIns(t, "shop/lead", "shop/api", "shop/web", "shop/docs")
	m.Regroup("edit", "shop/api", "--reports-to", "lead")
	m.Regroup("task", "add", "shop", "Refund twice no more")
	m.Regroup("task", "set", "1", "--state", "doing")
	m.Talk("shop/web", "the colour is teal")
	m.Pane("shop/api").Say("a long job @@hold@@")
	before := m.AwaitState("shop/api", api.Working)
	m.Reboot()
	m.Must(os.Rename(m.Path("shop/web"), m.Path("moved")))
	m.Project("moved")

	s := sitDown(t, m, place.Place{})
	s.See("4 roles went down with the machine", "Cut off mid-turn shop: api", "Will start working shop: api", "Cannot start shop: web",
		"Claude Code", "~/shop/api", desk.ShortSession(before.Session), "Restore offline roles (1 will start working)")
	if lead, under := s.Line("lead"), s.Line("api"); under.At.X <= lead.At.X || under.At.Y <= lead.At.Y {
		t.Errorf("api at %v must hang under its lead at %v", under.At, lead.At)
	}

	s.Tap("Choose…", "shop/docs", "Restore paused", "Restore these")
	s.See("Its folder is gone", "shop is paused", "1 role went down")
	if now := s.awaitState("shop/api", api.Idle); now.Session != before.Session || m.Role("shop/docs").State != api.Offline {
		t.Errorf("api must be back in %s, and the unticked docs left alone: %+v", before.Session, m.Status())
	}
	s.Tap("Close", "Go on")
	s.Gone("shop is paused")

	s.Tap("Choose the moved folder…")
	s.Type("~/nowhere\n")
	s.See("/nowhere", "Restore it there")
	s.Fill("~/project", "~/moved\n")
	s.awaitState("shop/web", api.Idle)
	if !m.Talk("shop/web", "which colour").Has("teal") {
		t.Error("the conversation did not move along")
	}

	s.Tap("Restore")
	s.See("Here is where the work stood", "Refund twice no more", "4 of 4 running")
	s.Gone("Restore offline roles")
	s.Tap("Close")
	s.Gone("Here is where")
}

func TestClosingTheWindowDoesNotEndARestore(t *testing.T) {
	m := withStandIns(t, "shop/lead", "shop/api")
	m.Regroup("edit", "shop/api", "--reports-to", "lead")
	m.Reboot()
	m.Write("gate", "")
	m.Write(m.Bin+"/claude", "#!/bin/sh\ncase $1 in -v|--version) ;; *) while [ -e ~/gate ]; do sleep 0.1; done;; esac\nexec "+harnesstest.Built(harnesstest.StandIn)+` "$@"`+"\n")
	s := sitDown(t, m, place.Place{})
	s.See("restoring costs nothing")
	s.Tap("Restore")
	s.See("Restoring: 0 of 2 are back", "Starting")
	s.Desk.Window.Resize(fyne.NewSize(900, 640))
	s.Close()
	m.Must(os.Remove(m.Path("gate")))
	m.AwaitState("shop/lead", api.Idle)
	m.AwaitState("shop/api", api.Idle)

	m.Reboot()
	m.Regroup("restore")
	s = sitDown(t, m, place.Place{})
	if size := s.Canvas().Size(); size != fyne.NewSize(900, 640) {
		t.Errorf("the window came back at %v", size)
	}
	s.See("Here is where the work stood")
	s.Settle()
	s.Close()
	s = sitDown(t, m, place.Place{})
	if s.Settle(); s.Sees("Here is where") {
		t.Error("the recap is for the first opening after a reboot")
	}
}

func TestWindowBuildsATeamAndAsksBeforeItEndsAnything(t *testing.T) {
	m := withStandIns(t)
	m.Project("my shop")
	s := sitDown(t, m, place.Place{})
	s.See("No team yet")
	s.Ctrl(fyne.KeyN)
	s.Type("магазин")
	s.Tap("Browse…", "my shop")
	s.See("Nothing to choose")
	s.Tap("Choose this folder")
	s.See("Team магазин Role lead Folder ~/my shop")
	s.Fill("Extra arguments", `--permission-mode "manual`)
	s.Tap("Create and start")
	s.See("a quote is not closed", "магазин")
	s.Fill("Extra arguments", `--permission-mode "manual"`+"\n")
	s.See("1 of 1 running")

	s.Tap("Actions for магазин", "Add a role")
	s.Type("lead\n")
	s.See("exists")
	s.Fill("Role", "接口\n")
	if added := s.awaitState("магазин/接口", api.Idle); added.ReportsTo != "lead" || added.Dir != m.Path("my shop") {
		t.Errorf("a new role reports to the lead, in its folder: %+v", added)
	}

	m.Pane("магазин/lead").Submit(harnesstest.Claude.Ask("true"))
	s.See("Needs you магазин/lead")
	s.Ctrl(fyne.KeyJ)
	s.awaitTerminal("магазин/lead")

	s.Ctrl(fyne.KeyK)
	s.Type("маг 接\n")
	s.Tap("Actions for магазин/接口", "Rename…")
	s.Fill("Name", "api\n")
	s.Tap("Actions for магазин/api", "Stop…")
	s.Key(fyne.KeyReturn, fyne.KeyEscape)
	s.Settle()
	if state := m.Role("магазин/api").State; state != api.Idle {
		t.Errorf("neither Enter nor Escape may stop it, and it is %s", state)
	}
	s.Tap("Actions for магазин/api", "Stop…", "Stop")
	s.awaitState("магазин/api", api.Stopped)
	s.Tap("Restore this role")
	s.awaitState("магазин/api", api.Idle)
	s.Tap("Actions for магазин/api", "Release…", "Release")
	s.awaitState("магазин/api", api.Vacant)
	s.Tap("Start a new session", "Start the session")
	s.awaitState("магазин/api", api.Idle)
	s.Tap("Actions for магазин/api", "Remove…", "Remove")
	s.See("магазин/api is not here any more")

	m.Write("blog/regroup.toml", "team = 'blog'\n[[role]]\nname = 'editor'\nharness = 'claude'\n")
	m.Project("blog")
	s.Tap("Show all teams", "Import", "Open a team file…")
	s.Tap("Browse…", "blog", "regroup.toml", "Create and start")
	s.awaitState("blog/editor", api.Idle)
}

func TestFirstRunMakesATeamOfTheAgentsThatItFinds(t *testing.T) {
	m := withStandIns(t)
	m.Must(os.Remove(m.Bin + "/opencode"))
	dirs := []string{m.Project("site"), m.Project("tools"), m.Project("other")}
	for _, dir := range dirs {
		byHand(m, dir, "hello from "+dir)
	}
	s := firstRun(t, m, place.Place{})
	s.See("Welcome to Regroup", "Claude Code", "OpenCode Not installed", "Make a team of 3 agents")
	pid := s.awaitState("unseated/site-claude", api.Idle).PID
	s.Tap("other-claude", "Start at login")
	s.Fill("Name their team", "web")
	s.Tap("Make a team of 2 agents")
	s.See("2 of 2 running", "Started by hand")
	s.Settle()
	site, tools := m.Role("web/site-claude"), m.Role("web/tools-claude")
	if site.PID != pid || (site.ReportsTo == "") == (tools.ReportsTo == "") {
		t.Errorf("one must lead the other, with no restart: %+v, %+v", site, tools)
	}
	if p, _ := prefs.Load(); !p.FirstRunDone || harnesstest.Exists(m.Path(".config/autostart")) || harnesstest.Exists(m.Path(".config/systemd")) {
		t.Error("the first run must be over, and start at login off, as it was unticked")
	}
}

func TestWindowImportsATeamOfClaudeCodesOwn(t *testing.T) {
	m := harnesstest.NewMachine(t)
	dir := m.Project("shop")
	s := sitDown(t, m, place.Place{})
	s.Tap("Import", "Import a Claude Code team…")
	s.See("No such team")
	s.Tap("Cancel")

	pane := m.Terminal(dir, "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS=1", "claude", "--teammate-mode", "tmux")
	pane.Await(harnesstest.Claude.Ready)
	lead := pane.Say(harnesstest.Tool("Agent", map[string]string{"name": "dev", "description": "Develop", "prompt": "Write the API.", "subagent_type": "general-purpose"}))
	m.Request("the teammate's prompt", func(r harnesstest.Request) bool { return r.Session != lead.Session && r.Has("Write the API.") })
	m.Wait("the kept copy", func() bool {
		kept := harnesstest.JSON[api.NativeTeams](m, "import").Teams
		return len(kept) == 1 && len(kept[0].Members) == 2
	})
	s.Tap("Import", "Import a Claude Code team…")
	s.See("team-lead, dev")
	s.Fill("Team", "shop\n")
	s.awaitRole("shop/dev", "under its lead", func(r api.Role) bool { return r.ReportsTo == "lead" })
}

func TestSettingsAndHealth(t *testing.T) {
	m := withStandIns(t, "shop/lead")
	m.Talk("shop/lead", "hello")
	m.Write(".config/regroup/config.toml", "brake_messages = 40\n")
	s := sitDown(t, m, place.Place{View: place.Settings})
	s.Tap("Notifications", "Theme", "Dark", "Keep the machine awake")
	s.Settle()
	s.Tap("Vault size", "5 GB")
	s.Settle()
	s.Fill("~/bin/notify", "cat >>events\n")
	s.Tap("Restore shop at login, without asking")
	s.Settle()
	config, err := api.OpConfig.Call(t.Context(), m.Bridge(), api.None{})
	if want := (api.Config{KeepAwake: true, VaultMB: 5120, NotifyCommand: "cat >>events", BrakeMessages: 40}); err != nil || config != want {
		t.Errorf("got %+v, %v; want %+v", config, err, want)
	}
	if p, _ := prefs.Load(); !p.Quiet || p.Theme != "dark" || !m.Status().Teams[0].AutoRestore {
		t.Errorf("not stored: %+v", p)
	}

	s.Fill("user@host", "-oProxyCommand=x\n")
	s.See("not the name of a host")
	s.Tap("Close")
	t.Setenv("PATH", m.Path("ssh")+":"+os.Getenv("PATH"))
	m.Write("ssh/ssh", "#!/bin/sh\necho 'no route to build' >&2; exit 255\n")
	s.Fill("user@host", "build\n")
	s.See("Unreachable · no route to build")
	s.Ctrl(fyne.Key1)
	s.See("build is unreachable", "1 of 1 running")
	s.Tap("Actions for shop", "Remove…")
	s.See("Remove shop (This computer)?")
	s.Tap("Cancel")
	s.Ctrl(fyne.KeyComma)
	s.Tap("Disconnect")

	s.Tap("Health")
	s.See("checks passed", "No drill yet")
	s.Tap("Show")
	s.See("Watcher · Running", "Database · Sound")
	s.Desk.Window.Resize(fyne.NewSize(1120, 1200))
	s.Tap("Run a drill…", "Stop and restore")
	s.See("Passed in")
	s.Tap("Details")
	s.See("After · Idle · " + desk.ShortSession(m.Role("shop/lead").Session))
	s.Key(fyne.KeyEscape)
	m.Must(os.Rename(m.Path("shop/lead"), m.Path("elsewhere")))
	s.Tap("Check again")
	s.See("not everything would come back")

	s.Tap("Settings", "Language", "Русский")
	s.See("Настройки")
	s.Settle()
	m.Write(prefsFile, "language = 'zh-Hans'\n")
	s.See("登录时启动")
}

// byHand starts Claude Code, or its stand-in, in a terminal of the user's, and gives it a prompt.
func byHand(m *harnesstest.Machine, dir, prompt string, args ...string) harnesstest.Pane {
	pane := m.Terminal(dir, append([]string{"claude"}, args...)...)
	pane.Await(harnesstest.Claude.Ready)
	pane.Say(prompt)
	return pane
}
