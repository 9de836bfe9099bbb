//go:build linux

package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

func TestEachSizeLimitRefusesWithinACapOnMemoryAndTime(t *testing.T) {
	s := standInShop(t, "lead")
	s.Regroup("task", "add", "shop", "a task")
	s.Write("crowd.toml", teamOf(1001))
	s.Run("truncate", "--size", "8G", "huge")
	long := func(n int) string { return fmt.Sprintf(`"$(head -c %d /dev/zero | tr '\0' x)"`, n) }
	add := "regroup add shop/new --harness claude "
	for _, limit := range []struct {
		script, says string
		code         int
	}{
		{"yes | regroup send shop/lead -", "64 KiB", 1},
		{"regroup send shop/lead " + long(65537), "64 KiB", 1},
		{"yes | regroup task comment 1 -", "64 KiB", 1},
		{"yes | regroup task add shop title --description -", "64 KiB", 1},
		{"regroup task add shop title --criteria " + long(65537), "64 KiB", 1},
		{"regroup task add shop " + long(301), "300", 1},
		{"yes | regroup handoff write shop/lead -", "64 KiB", 1},
		{"regroup handoff write shop/lead huge", "64 KiB", 1},
		{"regroup up huge", "1024 KiB", 1},
		{"regroup up /dev/zero", "1024 KiB", 1},
		{"regroup up crowd.toml", "1000", 1},
		{add + "--duty " + long(8193), "8 KiB", 1},
		{add + "-- --append-system-prompt " + long(65537), "64 KiB", 1},
		{"regroup edit shop/lead --wrapper " + long(65537), "64 KiB", 1},
		{"regroup add shop/" + long(65) + " --harness claude", "64", 1},
		{"regroup edit shop/lead --duty " + long(8193), "8 KiB", 1},
		{"regroup rename shop/lead " + long(65), "64", 1},
		{"regroup task set 1 --comment " + long(65537), "64 KiB", 1},
		{"ln huge shop/PLAN.md; regroup edit shop/lead --handoff PLAN.md; regroup handoff show shop/lead --json; regroup brief shop/lead", "64 KiB", 0},
		{"regroup bridge < huge", "4 MiB", 1},
		{"head -c 300M huge | regroup mcp", "8 MiB", 0},
		{"regroup hook claude < huge", "", 0},
		{"mkdir -p .config/regroup; ln -s ~/huge .config/regroup/config.toml; regroup doctor | grep config", "1024 KiB", 0},
	} {
		r := s.Capped(limit.script)
		if out := r.Stdout + r.Stderr; r.Code != limit.code || !strings.Contains(out, limit.says) || strings.Contains(out, "goroutine") {
			t.Errorf("%s: exit %d, want %d and %q\n%.600s", limit.script, r.Code, limit.code, limit.says, out)
		}
	}
	if stored := s.sql("SELECT (SELECT count(*) FROM roles), (SELECT count(*) FROM tasks), (SELECT count(*) FROM messages), (SELECT count(*) FROM handoffs)"); stored != "1|1|0|0" {
		t.Errorf("roles, tasks, messages and handoffs: %s", stored)
	}
}

// awkward makes texts of what a shell, tmux, a glob, SQL or a format would act on.
var awkward = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
	" ", "\t", "\n", "\r", "'", `"`, `\`, ";", `\;`, "$HOME", "$(touch pwned)", "`touch pwned`", "#(touch pwned)", "#{pane_id}", "#", "%s", "%", "~",
	"*", "?", "[a]", "{a,b}", "&", "|", ">pwned", "!", "-", "--", "=", ":", ",", ".", "\x1b[2J", "é", "e\u0301", "主管", "🙂", "\u202e", "\u00a0", "a",
}), 4, 12), func(parts []string) string { return strings.Join(parts, "") })

func TestFoldersAndArgumentsStayAsTheyWereGiven(t *testing.T) {
	s := standInShop(t)
	s.Write("echo/claude", "#!/bin/sh\nprintf '%s\\0' \"$PWD\" \"$@\"\n")
	type given struct{ target, dir, word, session string }
	var all []given
	for seed := range 12 {
		g := given{target: fmt.Sprint("shop/r", seed), dir: s.dir + "/" + awkward.Example(seed), word: "Be" + awkward.Example(100+seed)}
		s.Must(os.Mkdir(g.dir, 0o700))
		s.Add(g.target, "claude", g.dir, "--", "--append-system-prompt="+g.word, "--add-dir", g.dir)
		g.session = s.Talk(g.target, "I am "+g.target+".").Session
		all = append(all, g)
	}
	s.Reboot()
	s.Regroup("restore")
	sessions := harnesstest.JSON[api.Sessions](s.Machine, "sessions").Sessions
	for _, g := range all {
		role := s.Role(g.target)
		dir, _ := os.Readlink(s.Inside(fmt.Sprintf("/proc/%d/cwd", role.PID)))
		words := strings.Split(s.Read(s.Inside(fmt.Sprintf("/proc/%d/cmdline", role.PID))), "\x00")
		request := s.recalls(g.target, "again "+g.target+".", "I am "+g.target+".")
		if dir != g.dir || role.Dir != g.dir || !slices.Contains(words, g.dir) || !strings.Contains(request.System, g.word) {
			t.Errorf("%q: it runs in %q as %q, with %q", g, dir, words, request.System)
		}
		line := sessions[slices.IndexFunc(sessions, func(l api.Session) bool { return l.Session == g.session })].Resume
		for _, shell := range []string{"sh", "bash"} {
			words := strings.Split(s.Run("PATH="+s.Path("echo")+":/usr/bin:/bin", shell, "-c", line), "\x00")
			if words[0] != g.dir || !slices.Contains(words[1:], g.dir) || !slices.Contains(words, "--append-system-prompt="+g.word) || !slices.Contains(words, g.session) {
				t.Errorf("%q: %s makes %q of %s", g, shell, words, line)
			}
		}
	}
	for _, args := range [][]string{{"status"}, {"sessions"}, {"restore", "--dry-run"}, {"doctor"}} {
		if r := s.Try("", append([]string{"regroup"}, args...)...); strings.ContainsAny(r.Stdout+r.Stderr, "\x1b\r\u202e") {
			t.Errorf("%s prints a control character: %q", args, r.Stdout+r.Stderr)
		}
	}
	if found := s.Run("find", s.Home, "-name", "pwned"); found != "" {
		t.Errorf("a name was run as a command: %s", found)
	}
}

func TestBytesThatAreNotTextAreKeptOrRefused(t *testing.T) {
	s := standInShop(t)
	dir := s.dir + "/caf\xe9"
	s.Must(os.Mkdir(dir, 0o700))
	s.Says(s.Refused(1, "add", "shop/lead", "--harness", "claude", "--", "--append-system-prompt", "caf\xe9"), "UTF-8")
	s.Add("shop/lead", "claude", dir)
	s.Talk("shop/lead", "in a Latin-1 folder")
	s.Reboot()
	s.restores("shop/lead", api.Restored)
	s.recalls("shop/lead", "back", "in a Latin-1 folder")
	if now, _ := os.Readlink(s.Inside(fmt.Sprintf("/proc/%d/cwd", s.Role("shop/lead").PID))); now != dir {
		t.Fatalf("it runs in %q", now)
	}
}
