//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

func TestAgentsInOneFolderEachGetTheirOwnSessionOnce(t *testing.T) {
	roles := []string{"lead", "a", "b", "c", "d"}
	s := standInShop(t, roles...)
	s.Reboot()
	s.Says(s.Refused(1, "status", "--check"), "the machine restarted", "Offline roles: 5", "├ a", "└ d")
	s.Says(s.Regroup("restore", "--dry-run"), "would restore")
	s.isState("shop/lead", api.Offline)
	s.fiveRestores("shop/lead", "shop/a", "shop/b", "shop/c", "shop/d")
	for _, role := range roles {
		if request := s.recalls("shop/"+role, "again "+role, "I am "+role); strings.Count(request.Text(), "I am ") != 1 {
			t.Fatalf("%s has another's conversation", role)
		}
	}
	s.Regroup("status", "--check")
}

func TestOneFailureStaysOneFailure(t *testing.T) {
	s := standInShop(t, "lead", "elsewhere", "shortened")
	s.Add("shop/homeless", "claude", s.Project("gone"))
	before := s.Status().Teams[0].Roles
	early := s.Read(harnesstest.ClaudeTranscript(s.Machine, s.Role("shop/shortened").Session))
	s.Talk("shop/shortened", "a turn that gets lost")
	s.Reboot()
	// The one record lies in another account's home, and the other ends early.
	record := harnesstest.ClaudeTranscript(s.Machine, s.Role("shop/elsewhere").Session)
	s.Write(".claude-work/projects/x/"+filepath.Base(record), s.Read(record))
	s.Write(harnesstest.ClaudeTranscript(s.Machine, s.Role("shop/shortened").Session), early)
	s.Run("rm", "-r", record, s.Path("gone"), s.Data("vault"))

	s.Says(s.Refused(1, "restore"), "regroup: shop/homeless: its folder", "regroup rotate shop/elsewhere")
	for target, code := range map[string]api.Code{"shop/homeless": api.CodeFolderGone, "shop/elsewhere": api.CodeSessionGone, "shop/shortened": api.CodeSessionShort} {
		if role := s.isState(target, api.Offline); role.Code != code || role.Remedy == "" {
			t.Errorf("%s: %+v, want %s", target, role, code)
		}
	}
	s.recalls("shop/lead", "still here", "I am lead")
	if agents := s.PIDs("claude .*--settings"); len(agents) != 1 {
		t.Errorf("%d agents run", len(agents))
	}
	for i, role := range s.Status().Teams[0].Roles {
		if role.Session != before[i].Session {
			t.Errorf("%s lost its session", role.Name)
		}
	}
}

func TestAFailedLaunchChangesNoSeat(t *testing.T) {
	s := standInShop(t, "lead")
	session := s.Role("shop/lead").Session
	s.Regroup("edit", "shop/lead", "--wrapper", s.Write("wrap", "#!/bin/sh\n[ -e ~/offline ] && echo no network && exit 0\n[ -e ~/blank ] && exec claude\nclaude \"$@\"\n"))
	s.Reboot()
	s.Write("offline", "")
	s.Says(s.restores("shop/lead", api.Failed).Reason, "no network")
	s.Says(s.Regroup("screen", "shop/lead"), "no network")

	s.Must(os.Rename(s.Path("offline"), s.Path("blank")))
	if o := s.restores("shop/lead", api.Failed); o.Code != api.CodeWrongSession {
		t.Fatalf("%+v", o)
	}
	if role := s.isState("shop/lead", api.Offline); role.Session != session || len(role.PastSessions) > 0 {
		t.Fatalf("%+v", role)
	}
	s.Must(os.Remove(s.Path("blank")))
	s.restores("shop/lead", api.Restored)
	s.recalls("shop/lead", "back", "I am lead")
}

func TestWhatWasChosenMidSessionSurvivesEveryReboot(t *testing.T) {
	s := emptyShop(t)
	s.Add("shop/lead", "claude", s.dir, "--", "--permission-mode", "acceptEdits")
	s.Talk("shop/lead", "hello")
	pane := s.Pane("shop/lead")
	pane.Keys("BTab")
	pane.Await("plan mode on")
	s.Talk("shop/lead", "in plan mode")
	for round := range 2 {
		s.Reboot()
		s.restores("shop/lead", api.Restored)
		s.Pane("shop/lead").Await("plan mode on")
		// Only Regroup's hook, still in place, can tell of this with no watcher.
		s.killWatcher()
		before := s.sql("SELECT mark FROM sessions")
		prompt := fmt.Sprint("round ", round, " @@hold@@")
		record := harnesstest.ClaudeTranscript(s.Machine, s.Pane("shop/lead").Say(prompt).Session)
		s.Wait("the prompt to be recorded", func() bool { return strings.Contains(s.Read(record), `"content":"`+prompt) })
		s.Model.Release()
		s.Wait("the hook to store the turn", func() bool { return s.sql("SELECT mark FROM sessions") != before })
	}
}

func TestAnAgentGetsTheSameEnvironmentFromABareStart(t *testing.T) {
	s := standInShop(t)
	// As nvm does it: only an interactive shell finds the program.
	s.Must(os.MkdirAll(s.Path("nvm"), 0o700))
	s.Must(os.Rename(filepath.Join(s.Bin, "claude"), s.Path("nvm/claude")))
	s.Write(".bashrc", "case $- in *i*) ;; *) return;; esac\necho noise\nexport PATH=~/nvm:$PATH FROM_RC='a b'\n")
	home := s.Path(".claude-work")
	harnesstest.Claude.Configure(s.Machine, home, []string{s.dir})
	odd := []string{"--append-system-prompt", `it's "quoted"; $HOME #{pane_id} #(touch pwned);`}
	s.Run(append([]string{"CLAUDE_CONFIG_DIR=" + home, "CLAUDECODE=1", "regroup", "add", "магазин/主管", "--harness", "claude", "--dir", s.dir, "--"}, odd...)...)
	s.Talk("магазин/主管", "привет")
	s.Reboot()
	s.Run("PATH=/usr/bin:/bin", "CLAUDECODE=1", filepath.Join(s.Bin, "regroup"), "restore")
	s.Says(s.recalls("магазин/主管", "снова", "привет").System, odd[1], "магазин/主管")
	env := strings.Split(s.Run("cat", fmt.Sprintf("/proc/%d/environ", s.Role("магазин/主管").PID)), "\x00")
	if !slices.Contains(env, "FROM_RC=a b") || !slices.Contains(env, "CLAUDE_CONFIG_DIR="+home) || slices.Contains(env, "CLAUDECODE=1") ||
		slices.ContainsFunc(env, func(entry string) bool { return strings.HasPrefix(entry, "TMUX=") }) {
		t.Fatalf("%q", env)
	}

	s.Reboot()
	s.Must(os.Remove(s.Path("nvm/claude")))
	s.Says(s.Refused(1, "restore"), "Claude Code (claude) is not on the PATH", "npm install")
}

func TestAKeyThatALoginWouldLackRefusesTheRole(t *testing.T) {
	s := standInShop(t)
	s.Says(s.Run("ANTHROPIC_AUTH_TOKEN=made-up-token", "regroup", "add", "shop/lead", "--harness", "claude", "--dir", s.dir), "a restore would be refused", "ANTHROPIC_AUTH_TOKEN")
	s.Talk("shop/lead", "on the other provider")
	s.Says(s.Refused(1, "restart", "shop"), "ANTHROPIC_AUTH_TOKEN")
	s.isState("shop/lead", api.Idle)
	s.Reboot()
	s.Write(".bashrc", "export ANTHROPIC_AUTH_TOKEN=another-account\n")
	s.Says(s.Refused(1, "restore"), "ANTHROPIC_AUTH_TOKEN", "--wrapper")
	s.Write("with key", "#!/bin/sh\nANTHROPIC_AUTH_TOKEN=made-up-token exec claude \"$@\"\n")
	s.Regroup("edit", "shop/lead", "--wrapper", `~/with\ key`)
	s.restores("shop/lead", api.Restored)
	if found := s.Try("", "grep", "-rla", "made-up-token", s.Data("")).Stdout; found != "" {
		t.Fatalf("the key is in %s", found)
	}
}

func TestAnOrderlyShutdownLeavesEveryRoleOffline(t *testing.T) {
	s := standInShop(t)
	s.Write("shop/regroup.toml", teamOf(34))
	s.Regroup("up", s.dir)
	for _, role := range s.Status().Teams[0].Roles {
		s.Signal("TERM", role.PID)
	}
	s.Wait("the watcher to store each exit", func() bool { return s.sql("SELECT count(*) FROM launches WHERE ended") == "34" })
	s.Says(s.tmux("display-message", "-p", "-t", "shop:1", "#{E:window-status-format}"), "offline")
	s.Reboot()
	for _, role := range s.Status().Teams[0].Roles {
		if role.State != api.Offline || !role.Alarm {
			t.Fatalf("%+v", role)
		}
	}
	if outcomes := s.Restore(); len(outcomes) != 34 {
		t.Fatalf("%d outcomes", len(outcomes))
	}
	s.Regroup("status", "--check")
}

// teamOf returns a team file of shop with that many Claude Code roles, r0 and those that report to it.
func teamOf(roles int) string {
	file := "team = \"shop\"\n[[role]]\nname = \"r0\"\nharness = \"claude\"\n"
	for i := 1; i < roles; i++ {
		file += fmt.Sprintf("[[role]]\nname = \"r%d\"\nharness = \"claude\"\nreports_to = \"r0\"\n", i)
	}
	return file
}

func TestAReusedPidIsNeitherTrustedNorSignalled(t *testing.T) {
	s := standInShop(t, "lead")
	s.killWatcher()
	s.Signal("KILL", s.Role("shop/lead").PID)
	s.Start("sleep", "1000")
	s.Wait("the bystander", func() bool { return len(s.PIDs("^sleep 1000")) == 1 })
	pid := strconv.Itoa(s.PIDs("^sleep 1000")[0])
	s.sql("UPDATE launches SET ended = 0, pid = " + pid + ", agent_pid = " + pid)
	s.isState("shop/lead", api.Offline)
	s.Regroup("stop", "shop")
	s.restores("shop/lead", api.Restored, "shop")
	if len(s.PIDs("^sleep 1000")) != 1 {
		t.Fatal("the bystander was ended")
	}
}

func TestALoginErrorHoldsTheAccountsOtherAgents(t *testing.T) {
	s := standInShop(t, "lead", "a", "b")
	s.Write(".config/regroup/config.toml", toFile)
	s.Pane("shop/lead").Say("@@login@@")
	s.AwaitState("shop/lead", api.NeedsYou)
	s.Signal("KILL", s.Role("shop/a").PID, s.Role("shop/b").PID)
	s.AwaitState("shop/a", api.Offline)
	s.AwaitState("shop/b", api.Offline)
	for target, o := range s.Restore() {
		if o.Outcome != api.Held || o.Code != api.CodeLogin {
			t.Errorf("%s: %+v", target, o)
		}
	}
	s.isState("shop/a", api.Offline)
	d := desk{s.Machine, t, s.dir}
	d.awaitEvent(api.NoticeNeedsYou, "lead")
	d.awaitEvent(api.NoticeOffline, "b is offline")
	d.Want(len(d.events(api.NoticeNeedsYou)) == 1, "the user was asked more than once: %+v", d.events(api.NoticeNeedsYou))
}

func TestOneAgentGoesFirstWhereALoginMayNeedARefresh(t *testing.T) {
	s := standInShop(t, "lead", "a", "b")
	gate := s.Write("gate", "#!/bin/sh\necho >> ~/begun\nuntil [ -e ~/go ]; do sleep 0.05; done\nexec claude \"$@\"\n")
	for _, role := range []string{"lead", "a", "b"} {
		s.Regroup("edit", "shop/"+role, "--wrapper", gate)
	}
	s.Reboot()
	s.Run("touch", "-d", "2 days ago", s.Write(".claude/.credentials.json", "{}"))
	s.Start("regroup", "restore")
	s.Wait("the lead to begin", func() bool { return harnesstest.Exists(s.Path("begun")) })
	if a, b := s.Role("shop/a"), s.Role("shop/b"); s.Read("begun") != "\n" || a.Action != "waiting to start" || b.Action != "waiting to start" {
		t.Fatalf("the others did not wait: %+v %+v", a, b)
	}
	s.Write("go", "")
	s.AwaitState("shop/b", api.Idle)
}

func TestAgentsOutliveTheWatcherAndItsSocket(t *testing.T) {
	s := standInShop(t, "lead")
	before := s.Role("shop/lead")
	s.killWatcher()
	s.Says(s.Regroup("status"), "watcher is down")

	t.Log("a session change is stored with nothing of Regroup's running")
	harnesstest.Claude.NewSession(s.Pane("shop/lead"))
	s.Wait("the hook to store the session", func() bool { return s.sql("SELECT count(*) FROM sessions") == "2" })

	s.Must(os.Remove(s.Data("tmux")))
	s.Add("shop/api", "claude", s.dir)
	if after := s.isState("shop/lead", api.Idle); after.PID != before.PID || len(s.PIDs("^[^ ]*tmux .*start-server")) != 1 {
		t.Fatalf("the agent or its server was replaced: %+v", after)
	}
	s.Wait("the watcher to be back", func() bool { return s.Status().Watcher })
}

func TestAHookThatCannotCommitLeavesItsEvent(t *testing.T) {
	s := standInShop(t, "lead")
	s.killWatcher()
	pane, first := s.Pane("shop/lead"), s.Role("shop/lead").Session
	s.Start("sqlite3", s.Data("regroup.db"), "BEGIN IMMEDIATE", ".shell touch locked; sleep 1000")
	s.Wait("the lock", func() bool { return harnesstest.Exists(s.Path("locked")) })
	harnesstest.Claude.NewSession(pane)
	pane.Say("while locked")
	s.Wait("the turn's end to be left", func() bool { return s.Try("", "grep", "-rq", "turn_ended", s.Data("events")).Code == 0 })
	s.Reboot()
	if o := s.restores("shop/lead", api.Restored); o.Session == first {
		t.Fatal("the abandoned session came back")
	}
	s.recalls("shop/lead", "after", "while locked")
}

func TestATeamCanRestoreItself(t *testing.T) {
	s := standInShop(t, "lead", "stopped")
	s.Regroup("edit", "shop", "--restore", "auto")
	s.Regroup("stop", "shop/stopped")
	killed := s.Role("shop/lead").PID
	s.Signal("KILL", killed)
	s.Wait("the lead to be back", func() bool { r := s.Role("shop/lead"); return r.State == api.Idle && r.PID != killed })

	t.Log("a start that fails at login is tried again")
	s.Regroup("edit", "shop/lead", "--wrapper", s.Write("wrap", "#!/bin/sh\n[ -e ~/tried ] || { touch ~/tried; exit 1; }\n[ -e ~/hang ] && sleep 1000\nexec claude \"$@\"\n"))
	s.Reboot()
	s.Start("regroup", "serve")
	s.AwaitState("shop/lead", api.Idle)
	s.recalls("shop/lead", "unasked", "I am lead")
	s.isState("shop/stopped", api.Stopped)

	t.Log("a restore that the machine went down under waits for the user")
	s.Add("other/witness", "claude", s.dir)
	s.Regroup("edit", "other", "--restore", "auto")
	s.Reboot()
	s.Write("hang", "")
	s.Start("regroup", "restore", "shop/lead")
	s.Wait("the start to hang", func() bool { return len(s.PIDs("^sleep 1000")) > 0 })
	s.Wait("the other team's restore to end", func() bool { r := s.Role("other/witness"); return r.State == api.Idle && r.Action == "" })
	s.Reboot()
	s.Must(os.Remove(s.Path("hang")))
	s.Start("regroup", "serve")
	s.AwaitState("other/witness", api.Idle)
	s.Says(s.isState("shop/lead", api.Offline).Reason, "during its last restore")
}
