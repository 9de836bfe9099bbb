//go:build linux

package main

import (
	"fmt"
	"strings"
	"testing"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

func TestAStartUpDialogNeedsTheUserAndIsLeftAlone(t *testing.T) {
	s := emptyShop(t)
	s.Run("git", "init", "-q", "strange")
	for _, name := range []string{"claude", "codex"} {
		target := "shop/" + name
		s.Says(s.Refused(1, "add", target, "--harness", name, "--dir", "strange"), "needs_you", "trust", "regroup attach "+target)
		before := s.isState(target, api.NeedsYou)
		s.restores(target, api.Held, target)
		if after := s.isState(target, api.NeedsYou); after.PID != before.PID {
			t.Fatal("the agent was replaced")
		}
	}

	t.Log("a bare attach leads to each in turn")
	next := func(target string) {
		t.Helper()
		terminal := s.Terminal(s.Home, "regroup", "attach")
		terminal.Await(strings.TrimPrefix(target, "shop/") + " needs_you")
		terminal.Await("trust")
		s.Says(s.tmux("list-clients", "-F", "[#{pane_id}]"), "["+s.Pane(target).ID+"]")
		terminal.Tmux("kill-pane", "-t", terminal.ID)
	}
	next("shop/claude")
	s.Regroup("stop", "shop/claude")
	next("shop/codex")
	if len(s.Model.Requests()) != 0 {
		t.Fatal("the model was called")
	}
}

func TestAttachInsideTheUsersTmuxPassesKeysClipboardColourAndNotifications(t *testing.T) {
	s := emptyShop(t)
	s.Add("shop/lead", "claude", s.dir)
	outer := s.Terminal(s.Home, "bash", "--norc")
	outer.Tmux("set", "-s", "set-clipboard", "on", ";", "set", "-s", "extended-keys", "on", ";",
		"pipe-pane", "-t", outer.ID, "cat >> "+s.Write("received", ""))
	outer.Submit("TMUX=" + outer.Socket + ",1,0 regroup attach shop")
	outer.Await("leave: C-b C-b d")
	outer.Await(harnesstest.Claude.Ready)

	outer.Type("the first line")
	outer.Keys("S-Enter")
	if request := outer.Say("the second line"); !request.Has("the first line\nthe second line") {
		t.Fatalf("Shift+Enter did not break the line: %q", request.Prompt)
	}

	// As the agent would write them.
	const copied, orange, notification = "\x1b]52;c;Y29waWVk\a", "\x1b[38;2;251;123;7m", "\x1b]9;It is done\a"
	written := s.Write("written", copied+orange+"coloured\x1b[m\x1bPtmux;\x1b"+notification+"\x1b\\")
	s.AwaitState("shop/lead", api.Idle)
	s.Run("sh", "-c", fmt.Sprintf("cat %s > /proc/%d/fd/1", written, s.Role("shop/lead").PID))
	s.Wait("the clipboard", func() bool { return s.Try("", "tmux", "-S", outer.Socket, "show-buffer").Stdout == "copied" })
	s.Wait("the colour and the notification", func() bool {
		received := s.Read("received")
		return strings.Contains(received, orange) && strings.Contains(received, notification)
	})

	outer.Keys("C-b", "d")
	outer.Await("detached")
	s.isState("shop/lead", api.Idle)
}

func TestASeatFollowsAForkMadeInItsAgent(t *testing.T) {
	t.Parallel()
	for name, fork := range map[string]func(harnesstest.Pane){
		"claude": func(p harnesstest.Pane) { p.Submit("/branch") },
		"codex":  func(p harnesstest.Pane) { p.Submit("/fork") },
		"opencode": func(p harnesstest.Pane) {
			p.Keys("-l", "/fork")
			p.Await("Fork session")
			p.Keys("Enter")
			p.Await("Full session")
			p.Keys("Enter")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := emptyShop(t)
			s.Add("shop/lead", name, s.dir)
			parent, pane := s.Talk("shop/lead", "said before the fork").Session, s.Pane("shop/lead")
			if name == "codex" {
				harnesstest.AwaitCodex(pane, "said before the fork")
			}
			fork(pane)
			s.Wait("the seat to follow", func() bool { return s.Role("shop/lead").Session != parent })
			child := s.Role("shop/lead").Session
			s.Wait("the fork's record", func() bool {
				return name != "codex" || s.Run("find", ".codex/sessions", "-name", "*"+child+"*.jsonl", "-size", "+0") != ""
			})
			s.Reboot()
			s.restores("shop/lead", api.Restored)
			if request := s.recalls("shop/lead", "after the cut", "said before the fork"); request.Session != child {
				t.Fatalf("it went on in %s, and the fork is %s", request.Session, child)
			}
		})
	}
}

// It takes the two minutes, and next to no CPU.
func TestARestoreEndsThoughAnAgentNeverShowsThatItIsReady(t *testing.T) {
	s := standInShop(t, "lead", "silent", "unready")
	s.Regroup("edit", "shop/silent", "--wrapper", s.Write("silent", "#!/bin/sh\nuntil [ -e ~/go ]; do sleep 1; done\nexec claude \"$@\"\n"))
	// This one's hook names the session, and the entry that tells its state lies where Regroup does not look.
	s.Regroup("edit", "shop/unready", "--wrapper", "env CLAUDE_CONFIG_DIR="+s.Path("elsewhere")+" claude")
	s.Reboot()
	s.Run("sh", "-c", "cp -r .claude elsewhere && cp .claude.json elsewhere")
	outcomes := s.Restore()
	for target, want := range map[string]api.Outcome{
		"shop/lead":    {Outcome: api.Restored},
		"shop/silent":  {Outcome: api.Held, Reason: "has not opened its session after two minutes"},
		"shop/unready": {Outcome: api.Held, Reason: "has not finished starting"},
	} {
		if got := outcomes[target]; got.Outcome != want.Outcome || !strings.Contains(got.Reason, want.Reason) {
			t.Errorf("%s: %+v, want %+v", target, got, want)
		}
	}
	s.Write("go", "")
	s.AwaitState("shop/silent", api.Idle)
	s.recalls("shop/silent", "late, and whole", "I am silent")
}
