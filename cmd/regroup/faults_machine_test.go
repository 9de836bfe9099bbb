//go:build linux

package main

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

func TestAFrozenTmuxIsNamedAndGetsNoTwin(t *testing.T) {
	s := standInShop(t, "lead", "api")
	s.killAgent(s.Role("shop/api").PID)
	server := s.PIDs("^[^ ]*tmux .*start-server")
	s.Signal("STOP", server...)
	// A failed test's report would wait for it.
	t.Cleanup(func() { s.Try("", "kill", "-CONT", fmt.Sprint(server[0])) })
	// Each waits out tmux's time limit, so they wait together.
	var all sync.WaitGroup
	for _, args := range [][]string{{"restore"}, {"doctor"}, {"screen", "shop/lead"}} {
		all.Go(func() { s.Says(s.Refused(1, args...), "does not answer", "SIGCONT") })
	}
	s.Regroup("send", "shop/lead", "past a frozen tmux")
	s.Heard("past a frozen tmux")
	s.Status()
	all.Wait()
	s.isState("shop/api", api.Offline)
	if now := s.PIDs("^[^ ]*tmux .*start-server"); len(now) != 1 {
		t.Fatalf("the servers are %v", now)
	}
	s.Signal("CONT", server...)
	s.restores("shop/api", api.Restored)
	s.recalls("shop/api", "thawed", "I am api")
	s.hearsOnce("shop/lead", "past a frozen tmux")
}

func TestAFrozenAgentHoldsUpNoOther(t *testing.T) {
	s := standInShop(t, "lead")
	// Behind a wrapper, since tmux sends SIGCONT to a pane's own process when that stops.
	s.Add("shop/api", "claude", s.dir, "--wrapper", s.Write("wrap", "#!/bin/sh\nclaude \"$@\"\n"))
	s.Talk("shop/api", "I am api")
	frozen := s.PIDs("^claude .*shop/api")
	s.Signal("STOP", frozen...)
	s.Regroup("send", "shop/api", "to the frozen one")
	s.Regroup("send", "shop/lead", "to the other")
	s.hearsOnce("shop/lead", "to the other")
	s.Says(s.Regroup("messages", "shop/api"), "queued")
	s.restores("shop/api", api.AlreadyRunning)
	s.Signal("CONT", frozen...)
	s.hearsOnce("shop/api", "to the frozen one")

	s.Signal("STOP", frozen...)
	s.Regroup("send", "shop/api", "frozen again")
	s.Regroup("restart", "shop/api")
	s.hearsOnce("shop/api", "frozen again")
	s.recalls("shop/api", "thawed", "I am api")
}

// jump has the clock seem to have moved. No sandbox can set it, so each stored moment and file time moves the other way.
func (s shop) jump(by time.Duration) {
	s.t.Helper()
	var script strings.Builder
	for table, columns := range map[string]string{"launches": "created quit ended", "sessions": "since", "messages": "at", "tasks": "created started updated", "notices": "at"} {
		for column := range strings.FieldsSeq(columns) {
			fmt.Fprintf(&script, "UPDATE %s SET %s = %[2]s - (%d) WHERE %[2]s != 0;", table, column, by.Milliseconds())
		}
	}
	s.sql(script.String())
	s.Must(filepath.WalkDir(s.Home, func(path string, _ fs.DirEntry, _ error) error {
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			_ = os.Chtimes(path, time.Time{}, info.ModTime().Add(-by))
		}
		return nil
	}))
}

func TestAClockThatJumpsChangesNoSeat(t *testing.T) {
	t.Parallel()
	const year = 365 * 24 * time.Hour
	for name, by := range map[string]time.Duration{"forward": year, "back": -year} {
		t.Run(name, func(t *testing.T) {
			s := standInShop(t, "lead")
			first := s.Role("shop/lead").Session
			s.Regroup("send", "shop/lead", "before the jump")
			s.hearsOnce("shop/lead", "before the jump")
			// As after a rewind, which Codex reports as a quit.
			s.sql(fmt.Sprint("UPDATE launches SET quit = ", time.Now().UnixMilli()))
			s.jump(by)
			s.killAgent(s.isState("shop/lead", api.Idle).PID)
			s.restores("shop/lead", api.Restored)

			harnesstest.Claude.NewSession(s.Pane("shop/lead"))
			second := s.Talk("shop/lead", "after the jump").Session
			s.Regroup("send", "shop/lead", "in the new year")
			s.hearsOnce("shop/lead", "in the new year")
			s.awaitVault("shop/lead")
			s.Wait("a backup with the second session", func() bool {
				return s.Try("", "sqlite3", "-readonly", s.Data("regroup.db.backup"), "SELECT count(*) FROM sessions").Stdout == "2\n"
			})
			s.Cut()
			s.Boot()
			s.jump(by)
			s.restores("shop/lead", api.Restored)
			s.recalls("shop/lead", "two years on", "after the jump")
			if role := s.Role("shop/lead"); role.Session != second || role.PastSessions[0] != first {
				t.Fatalf("%+v", role)
			}
		})
	}
}

func TestAMassRestoreIsPacedByFreeMemory(t *testing.T) {
	s := standInShop(t)
	// It notes whether others are starting. While memory is plenty it waits for one, and later it leaves one time to come.
	gate := s.Write("gate", "#!/bin/sh\nmkdir ~/starting 2>/dev/null || touch ~/crowded\nuntil [ -e ~/crowded -o -e ~/meminfo ]; do sleep 0.05; done\nsleep 0.3\nrmdir ~/starting\nexec claude \"$@\"\n")
	s.Write("shop/regroup.toml", strings.ReplaceAll(teamOf(4), "harness =", "wrapper = \""+gate+"\"\nharness ="))
	s.Regroup("up", s.dir)
	s.Must(os.Remove(s.Path("crowded")))
	s.Reboot()
	free := func(mb int) string {
		return s.Write("meminfo", fmt.Sprintf("MemTotal: 8000000 kB\nMemAvailable: %d kB\nSwapFree: 0 kB\n", mb<<10))
	}
	s.Mount(free(0), "/proc/meminfo", "", syscall.MS_BIND, "")
	for _, mb := range []int{0, 300} {
		free(mb)
		s.Says(s.Refused(1, "restore"), fmt.Sprintf("only %d MB of memory are free", mb), "regroup restore shop/r3")
		if n := s.agents(); n != 0 {
			t.Fatalf("%d agents started in %d MB", n, mb)
		}
	}
	s.restores("shop/r3", api.Restored, "shop/r3")
	free(500)
	s.Regroup("restore")
	if harnesstest.Exists(s.Path("crowded")) || s.agents() != 4 {
		t.Fatal("with room for one, the agents did not start one by one")
	}
}

func TestAProfileThatWaitsForTheNetworkDelaysARestoreOnly(t *testing.T) {
	s := standInShop(t, "lead")
	s.Write(".bashrc", "sleep 1000\n")
	s.Reboot()
	s.restores("shop/lead", api.Restored)
	s.recalls("shop/lead", "without the profile", "I am lead")
}

// The sandbox never has a network, so what is taken away here is the model.
func TestNoNetworkAndThenAChangedFormat(t *testing.T) {
	t.Parallel()
	reformat := map[string]string{
		"claude":   `sed -i 's/"type":/"kind":/g; s/"message":/"body":/g; s/"uuid":/"key":/g' .claude/projects/*/*.jsonl`,
		"codex":    `sed -i 's/"type":/"kind":/g; s/"payload":/"body":/g' .codex/sessions/*/*/*/*.jsonl`,
		"opencode": `sqlite3 .local/share/opencode/opencode.db 'ALTER TABLE message RENAME TO message_v9'`,
	}
	for _, rig := range harnesstest.Rigs {
		t.Run(rig.Name, func(t *testing.T) {
			s := emptyShop(t)
			var offline atomic.Bool
			s.Model.Script(func(harnesstest.Request) *harnesstest.Reply {
				if offline.Load() {
					panic(http.ErrAbortHandler)
				}
				return nil
			})
			s.Add("shop/lead", rig.Name, s.dir)
			session := s.Talk("shop/lead", "said while online").Session
			s.Reboot()
			offline.Store(true)
			s.Regroup("send", "shop/lead", "sent while offline")
			s.restores("shop/lead", api.Restored)
			s.Heard("sent while offline")
			offline.Store(false)
			s.hearsOnce("shop/lead", "sent while offline")
			s.recalls("shop/lead", "online again", "said while online")
			s.awaitVault("shop/lead")

			s.Reboot()
			s.Run("sh", "-c", reformat[rig.Name])
			s.Try("", "regroup", "doctor")
			s.Regroup("sessions")
			switch o := s.Restore()["shop/lead"]; {
			case o.Outcome == api.Restored:
				s.recalls("shop/lead", "in another format", "said while online", "online again")
			case o.Outcome != api.Failed || o.Reason == "" || o.Remedy == "":
				t.Fatalf("%+v", o)
			default:
				t.Log(o.Reason)
			}
			if role := s.Role("shop/lead"); role.Session != session || strings.Contains(s.Try("", "cat", s.Data("regroup.log")).Stdout, "panic") {
				t.Fatalf("%+v", role)
			}
		})
	}
}

func TestARegistryInAnUnknownFormatOpensNothingTwice(t *testing.T) {
	s := standInShop(t, "lead")
	s.killWatcher()
	lead := s.Role("shop/lead")
	s.killAgent(lead.PID)
	// Nothing but its entry tells which session this agent has.
	terminal := s.Terminal(s.dir, "claude")
	terminal.Await(harnesstest.Claude.Ready)
	harnesstest.Claude.SwitchTo(terminal, lead.Session)
	terminal.Say("taken up by hand")
	terminal.Await("● ok")
	entry := fmt.Sprintf(".claude/sessions/%d.json", s.PIDs("^claude$")[0])
	s.Wait("its turn to end", func() bool { return strings.Contains(s.Read(entry), `"idle"`) })
	s.Write(entry, `{"version": 9, "conversation": {"id": "`+lead.Session+`"}}`)
	s.Says(s.restores("shop/lead", api.Failed).Reason, "format", entry)
}

func TestACodexThatHasNotTakenItsLockYetIsNotJoined(t *testing.T) {
	s := emptyShop(t)
	s.Add("shop/api", "codex", s.dir)
	session := s.Talk("shop/api", "hello").Session
	s.Reboot()
	// The trust dialog holds it where a slow start would.
	s.Run("git", "init", "--quiet", "untrusted")
	s.Terminal(s.Path("untrusted"), append(harnesstest.Codex.Resume(session), "--cd", s.Path("untrusted"))...)
	begun := func() bool { return len(s.PIDs("^(node )?[^ ]*codex resume")) > 0 }
	s.Wait("Codex to begin", begun)
	s.restores("shop/api", api.AlreadyRunning)

	t.Log("one that has yet to choose its session may be on its way to any")
	s.Reboot()
	s.Terminal(s.Path("untrusted"), "codex", "resume", "--last", "--all", "--no-daemon", "--cd", s.Path("untrusted"))
	s.Wait("Codex to begin", begun)
	if o := s.restores("shop/api", api.Failed); o.Code != api.CodeSessionUnsure {
		t.Fatalf("%+v", o)
	}

	t.Log("once it has chosen, the others come back")
	s.Reboot()
	s.Add("shop/web", "codex", s.dir)
	s.Talk("shop/web", "the latest")
	s.Reboot()
	s.Terminal(s.dir, "codex", "resume", "--last", "--no-daemon").Await("the latest")
	s.restores("shop/web", api.AlreadyRunning, "shop/web")
	s.restores("shop/api", api.Restored)
}
