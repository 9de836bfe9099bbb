//go:build linux

package main

import (
	"os"
	"strings"
	"testing"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

// hearsOnce waits for a message to be delivered, and has its role show that it is in the conversation once.
func (s shop) hearsOnce(target, text string) {
	s.t.Helper()
	s.Heard(text)
	s.Wait("every message to be delivered", func() bool { return !strings.Contains(s.Regroup("messages", target, "--json"), `"queued"`) })
	if n := strings.Count(s.Talk(target, "count "+strings.ToUpper(text)).Text(), text); n != 1 {
		s.t.Fatalf("%q is in the conversation %d times", text, n)
	}
}

// killAgent ends a role's agent without a word from Regroup.
func (s shop) killAgent(pid int) {
	s.t.Helper()
	s.Signal("KILL", pid)
	s.Wait("the agent to end", func() bool { _, alive := s.Process(pid); return !alive })
}

func (s shop) agents() int { return len(s.PIDs("claude .*--settings")) }

func TestAFullDiskLosesNothingThatWasAcknowledged(t *testing.T) {
	s := standInShop(t)
	s.Must(os.MkdirAll(s.Data(""), 0o700))
	s.Mount("tmpfs", s.Data(""), "tmpfs", 0, "size=8m,mode=700")
	lead := s.Add("shop/lead", "claude", s.dir)
	s.Talk("shop/lead", "before the disk filled")
	pane := s.Pane("shop/lead")
	// The log may have room to spare from before its last checkpoint.
	s.Wait("a command to find the disk full", func() bool {
		s.Try("", "sh", "-c", `cat /dev/zero >> "$0"`, s.Data("filler"))
		return s.Try("", "regroup", "task", "add", "shop", "ballast").Code != 0
	})
	s.Says(s.Refused(1, "send", "shop/lead", "never stored"), "disk", "free some")
	s.Says(s.Refused(1, "doctor"), "free some")
	s.isState("shop/lead", api.Idle)

	t.Log("the agent goes on, changes its session, and dies while the disk is still full")
	harnesstest.Claude.NewSession(pane)
	second := pane.Say("while the disk was full").Session
	s.killAgent(lead.PID)
	s.killWatcher()
	s.Says(s.Refused(1, "restore"), "free some")
	if n := s.agents(); n != 0 {
		t.Fatalf("%d agents started with no record of it", n)
	}

	s.Run("rm", s.Data("filler"))
	if o := s.restores("shop/lead", api.Restored); o.Session != second {
		t.Fatal("the abandoned session came back")
	}
	s.Regroup("send", "shop/lead", "room again")
	s.hearsOnce("shop/lead", "room again")
	if s.recalls("shop/lead", "after", "while the disk was full").Has("never stored") {
		t.Fatal("a refused message was delivered")
	}
	s.awaitVault("shop/lead")
	s.Says(s.sql("PRAGMA integrity_check"), "ok")
}

func TestAReadOnlyDatabaseIsNamedAndLeftAlone(t *testing.T) {
	s := standInShop(t, "lead", "api")
	s.killAgent(s.Role("shop/api").PID)
	s.killWatcher()
	pane := s.Pane("shop/lead")
	s.Run("sh", "-c", `chmod a-w "$0" "$0"-*`, s.Data("regroup.db"))

	s.isState("shop/api", api.Offline)
	s.Says(s.Refused(1, "send", "shop/lead", "never stored"), "cannot be written", s.Data(""))
	s.Says(s.Refused(1, "restore"), "cannot be written")
	s.Wait("a watcher that has opened it read-only", func() bool { return s.Status().Watcher })
	harnesstest.Claude.NewSession(pane)
	second := pane.Say("while it was read-only").Session
	if n := s.agents(); n != 1 {
		t.Fatalf("%d agents run", n)
	}

	t.Log("all goes on once it can be written, with no restart of anything")
	s.Run("chmod", "-R", "u+w", s.Data(""))
	s.Regroup("send", "shop/lead", "writable again")
	s.hearsOnce("shop/lead", "writable again")
	s.restores("shop/api", api.Restored)
	s.recalls("shop/api", "back", "I am api")
	if s.Role("shop/lead").Session != second || harnesstest.Exists(s.Data("recovered.txt")) {
		t.Fatal("the session change was lost, or the database was taken for damaged")
	}
}

func TestAFolderThatMountsLateIsWaitedFor(t *testing.T) {
	s := standInShop(t)
	disk, account := s.Project("disk"), s.Project("account")
	mount := func() {
		s.Mount("tmpfs", disk, "tmpfs", 0, "")
		s.Mount("tmpfs", account, "tmpfs", 0, "")
		s.Must(os.Mkdir(s.Inside("disk/project"), 0o700))
		harnesstest.Claude.Configure(s.Machine, s.Inside("account/claude"), []string{disk, s.dir})
	}
	mount()
	// A mount point is there before its disk is, and a home would be made anew by a put-back from the vault.
	s.Add("shop/at", "claude", disk)
	s.Add("shop/below", "claude", disk+"/project")
	s.Run("CLAUDE_CONFIG_DIR="+account+"/claude", "regroup", "add", "shop/home", "--harness", "claude", "--dir", s.dir)
	roles := []string{"shop/at", "shop/below", "shop/home"}
	for _, target := range roles {
		s.Talk(target, "I am "+target)
		s.awaitVault(target)
	}
	s.Regroup("edit", "shop", "--restore", "auto")
	s.Reboot()
	for _, target := range roles {
		s.Says(s.restores(target, api.Failed).Remedy, "mount it")
	}
	if left := s.Run("find", disk, account, "-mindepth", "1"); left != "" || s.agents() > 0 {
		t.Fatalf("something was started, or made under the mount points:\n%s", left)
	}
	mount()
	for _, target := range roles {
		s.AwaitState(target, api.Idle)
		s.recalls(target, "mounted for "+target, "I am "+target)
	}
}
