//go:build linux

package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

func TestNoCommandStartsASessionOnTheLoginShellsOtherKey(t *testing.T) {
	s := standInShop(t)
	s.Write(".bashrc", "export ANTHROPIC_AUTH_TOKEN=personal\n")
	s.Write("shop/regroup.toml", teamOf(1))
	s.Run("ANTHROPIC_AUTH_TOKEN=work", "regroup", "up", "shop")
	s.Talk("shop/r0", "on the work account")
	s.Reboot()
	s.Says(s.Refused(1, "up", "shop"), "ANTHROPIC_AUTH_TOKEN")
	s.Terminal(s.dir, "ANTHROPIC_AUTH_TOKEN=personal", "regroup", "resume", "shop/r0").Await("--environment")
	s.isState("shop/r0", api.Offline)
	s.Run("ANTHROPIC_AUTH_TOKEN=work", "regroup", "up", "shop")
	s.Says(s.Run("cat", fmt.Sprintf("/proc/%d/environ", s.Role("shop/r0").PID)), "ANTHROPIC_AUTH_TOKEN=work")

	t.Log("a wrapper that does not set it is no excuse")
	s.Regroup("edit", "shop/r0", "--wrapper", "nice claude")
	s.Reboot()
	s.Says(s.Refused(1, "restore"), "ANTHROPIC_AUTH_TOKEN, which its wrapper does not set")
	s.isState("shop/r0", api.Offline)
}

func TestTheLoginEnvironmentOfEachKindOfProfile(t *testing.T) {
	s := standInShop(t, "lead")
	for _, tt := range []struct{ shell, file, text string }{
		{"/bin/bash", ".bashrc", "export FROM_RC=yes\n[ -z \"$TMUX\" ] && exec tmux\n"},
		{"/bin/bash", ".bashrc", "export FROM_RC=yes\nexec zsh\n"},
		{"/usr/bin/zsh", ".zshrc", "export FROM_RC=yes\n"},
		{"/usr/bin/fish", ".config/fish/config.fish", "set -x FROM_RC yes\n"},
	} {
		profile := s.Write(tt.file, tt.text)
		s.Run("SHELL="+tt.shell, "regroup", "restart", "shop")
		s.Says(s.Run("cat", fmt.Sprintf("/proc/%d/environ", s.Role("shop/lead").PID)), "FROM_RC=yes")
		s.Must(os.Remove(profile))
	}
	s.Write(".bashrc", "exit\n")
	s.Says(s.Refused(1, "doctor"), "gave no login environment", "REGROUP_READING_ENV")
}

func TestAFolderBehindALinkInAWorktreeStaysTheFolder(t *testing.T) {
	s := standInShop(t)
	s.Run("sh", "-c", "cd shop && git init -q && git commit -q --allow-empty -m first && git worktree add -q ../side && ln -s side/app ../link")
	s.Project("side/app")
	s.Add("shop/lead", "claude", s.Path("link"))
	s.Talk("shop/lead", "hello")
	if dir := s.Role("shop/lead").Dir; dir != s.Path("link") {
		t.Fatalf("its folder is %s", dir)
	}
}

func TestGoingBackAfterARotationKeepsTheOldSettingsAndWakesNobody(t *testing.T) {
	s := standInShop(t)
	first := s.Add("shop/lead", "claude", s.dir, "--wrapper", "env A=1 claude", "--", "--disallowedTools", "Bash")
	s.Talk("shop/lead", "the first session")
	s.Says(s.Refused(1, "rotate", "shop/lead", "--harness", "codex"), "--disallowedTools, env A=1 claude", "--force")
	if s.Role("shop/lead").PID != first.PID {
		t.Fatal("a refused rotation ended the agent")
	}
	s.Regroup("rotate", "shop/lead", "--harness", "codex", "--no-refresh", "--force")
	s.Regroup("adopt", "shop/lead", "--session", first.Session, "--force")
	s.Restore("shop/lead")
	if role := s.AwaitState("shop/lead", api.Idle); !slices.Equal(role.Args, first.Args) || !slices.Equal(role.Wrapper, first.Wrapper) || role.Queued != 0 {
		t.Fatalf("%+v", role)
	}
}

func TestAKeyThatAConfigNamesCountsAsASecret(t *testing.T) {
	s := emptyShop(t)
	s.Write(".codex/config.toml", strings.Replace(s.Read(".codex/config.toml"), `experimental_bearer_token = "made-up"`, `env_key = "SHOP_KEY"`, 1))
	config := ".config/opencode/opencode.json"
	s.Write(config, strings.Replace(s.Read(config), `"made-up"`, `"{env:SHOP_KEY}"`, 1))
	for _, name := range []string{"codex", "opencode"} {
		s.Says(s.Run("SHOP_KEY=made-up", "regroup", "add", "shop/"+name, "--harness", name, "--dir", s.dir), "a restore would be refused", "SHOP_KEY")
	}
	s.Talk("shop/codex", "with the lent key")
}

func TestAnInterruptedRestoreLeavesNoHoldBehind(t *testing.T) {
	s := standInShop(t, "lead")
	s.Regroup("edit", "shop/lead", "--wrapper", s.Write("gate", "#!/bin/sh\ntouch ~/begun; until [ -e ~/go ]; do sleep 0.05; done\nexec claude \"$@\"\n"))
	s.Reboot()
	s.Start("regroup", "restore")
	s.Wait("the start to begin", func() bool { return harnesstest.Exists(s.Path("begun")) })
	s.Signal("KILL", s.PIDs("^regroup restore")...)
	s.Write("go", "")
	s.AwaitState("shop/lead", api.Idle)
	s.Reboot()
	s.Says(s.Role("shop/lead").Reason, "the machine restarted")
}

func TestACommandThatCannotSeeTheAgentsChangesNothing(t *testing.T) {
	s := standInShop(t, "lead")
	blind := []string{"unshare", "--user", "--map-current-user", "--pid", "--fork", "--mount-proc", "regroup", "status"}
	s.Wait("the watcher", func() bool { return s.Status().Watcher })
	s.Says(s.Try("", blind...).Stderr, "cannot be seen")
	s.killWatcher()
	s.Says(s.Try("", append([]string{"REGROUP_LAUNCH=1.1"}, blind...)...).Stderr, "cannot be seen")
	s.isState("shop/lead", api.Idle)
}

func TestABareRestorePausesOnlyTheTeamsThatItStarts(t *testing.T) {
	s := standInShop(t, "lead")
	s.Add("other/lead", "claude", s.dir)
	paused := func(other, shop bool) {
		t.Helper()
		if teams := s.Status().Teams; teams[0].Paused != other || teams[1].Paused != shop {
			t.Fatalf("paused: other %v, shop %v", teams[0].Paused, teams[1].Paused)
		}
	}
	crash := func(target string) {
		s.Signal("KILL", s.Role(target).PID)
		s.AwaitState(target, api.Offline)
	}
	crash("shop/lead")
	s.Regroup("restore", "--paused")
	paused(false, true)
	crash("other/lead")
	s.Regroup("restore")
	paused(false, true)
	s.Regroup("restore")
	paused(false, false)
}

func TestAHomeBehindALinkIsOneHome(t *testing.T) {
	s := standInShop(t)
	s.Must(os.Rename(s.Path(".claude"), s.Path("dotfiles")))
	s.Must(os.Symlink(s.Path("dotfiles"), s.Path(".claude")))
	s.Write("dotfiles/.claude.json", s.Read(".claude.json"))
	s.Add("shop/lead", "claude", s.dir, "--home", s.Path("dotfiles"))
	s.Talk("shop/lead", "through the link")
	s.Wait("the watcher", func() bool { return s.Status().Watcher })
	// A watcher that keeps finding the folder new never rests.
	reads, same := "", 0
	s.Wait("the watcher to rest", func() bool {
		now := s.Run("grep", "syscr", fmt.Sprintf("/proc/%d/io", s.PIDs("regroup serve")[0]))
		if same++; now != reads {
			reads, same = now, 0
		}
		return same >= 4
	})
}

func TestAnAgentsMessageBringsTheWatcherBack(t *testing.T) {
	s := standInShop(t, "lead", "api")
	s.killWatcher()
	s.Pane("shop/lead").Say(harnesstest.Tool("message_role", map[string]string{"to": "api", "text": "with no watcher"}))
	session := s.Role("shop/api").Session
	s.Request("the message", func(r harnesstest.Request) bool { return r.Session == session && r.Has("with no watcher") })
}

// A harness's record of its session can lag behind its hook.
func TestALookThatWaitedForTheDatabaseDoesNotMoveASeatBack(t *testing.T) {
	s := standInShop(t, "lead")
	first := s.Role("shop/lead")
	harnesstest.Claude.NewSession(s.Pane("shop/lead"))
	second := s.Talk("shop/lead", "in the second session").Session
	s.killWatcher()
	entry := fmt.Sprintf(".claude/sessions/%d.json", first.PID)
	now := s.Read(entry)
	s.Write(entry, strings.ReplaceAll(now, second, first.Session))
	s.Start("sqlite3", s.Data("regroup.db"), ".timeout 60000", "BEGIN IMMEDIATE", ".shell touch locked; until [ -e free ]; do sleep 0.02; done")
	s.Wait("the lock", func() bool { return harnesstest.Exists(s.Path("locked")) })
	s.Start("sh", "-c", "regroup status; touch looked")
	s.Wait("the look to wait for it", func() bool { return s.Try("", "flock", "--nonblock", s.Data(""), "true").Code != 0 })
	s.Write(entry, now)
	s.Write("free", "")
	s.Wait("the look to end", func() bool { return harnesstest.Exists(s.Path("looked")) })
	s.Reboot()
	s.Want(s.restores("shop/lead", api.Restored).Session == second, "it came back on the session that it had left")
}
