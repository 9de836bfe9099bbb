//go:build linux

package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

func TestBadInputIsNamedAndNothingIsHalfMade(t *testing.T) {
	s := standInShop(t, "lead", "api")
	add := func(target string, more ...string) []string {
		return append([]string{"add", target, "--harness", "claude"}, more...)
	}
	for _, tt := range []struct {
		code int
		args []string
		want string
	}{
		{1, []string{"add", "new/a", "--harness", "claud"}, "did you mean claude?"},
		{2, []string{"add", "new/a"}, `"harness" not set`},
		{2, add("new"), "TEAM/ROLE"},
		{2, add("new/a", "stray"), "after --"},
		{1, add("new/a b"), "cannot name a role"},
		{1, add("new/user"), "reserved"},
		{1, add("unseated/a"), "reserved"},
		{1, add("new/a", "--dir", "nowhere"), "nowhere does not exist"},
		{1, add("new/a", "--home", "nowhere"), "nowhere does not exist"},
		{1, add("new/a", "--reports-to", "nobody"), `no role named "nobody"`},
		{1, add("new/a", "--wrapper", "no-such-program claude"), "no-such-program"},
		{1, add("new/a", "--worktree"), "not in a git repository"},
		{1, add("new/a", "--", "--continue"), "--continue"},
		{1, add("new/a", "--duty", strings.Repeat("x", 9000)), "8 KiB"},
		{1, add("shop/api"), "exists already"},
		{1, []string{"edit", "shop/lead", "--reports-to", "api"}, "lead → api → lead"},
		{1, []string{"edit", "shop/lead", "--duty", "changed", "--dir", "nowhere"}, "does not exist"},
		{1, []string{"edit", "shop/lead", "--handoff", "../x.md"}, "not inside"},
		{2, []string{"edit", "shop/lead"}, "nothing to change"},
		{1, []string{"restore", "shpo"}, "did you mean shop?"},
		{1, []string{"stop", "shop/lede"}, "did you mean shop/lead?"},
		{2, []string{"stop", ""}, "no team or role"},
		{1, []string{"rename", "shop/api", "lead"}, "exists already"},
		{1, []string{"attach", "shop"}, "needs a terminal"},
		{2, []string{"statsu"}, "status"},
		{2, []string{"task", "frobnicate"}, "frobnicate"},
	} {
		s.Says(s.Refused(tt.code, tt.args...), tt.want)
	}
	s.Write("old/tmux", "#!/bin/sh\necho tmux 2.9a\n")
	s.Reboot()
	old := s.Try("", slices.Concat([]string{"PATH=" + s.Path("old") + ":" + s.Bin + ":/usr/bin:/bin", "regroup"}, add("new/a"))...)
	s.Says(old.Stderr, "tmux 2.9a is too old")
	if teams := s.Status().Teams; len(teams) != 1 || len(teams[0].Roles) != 2 || teams[0].Roles[0].Duty != "" {
		t.Fatalf("%+v", teams)
	}
}

func TestARoleThroughItsLife(t *testing.T) {
	s := standInShop(t, "lead", "api", "web")
	session := s.Role("shop/api").Session
	s.Says(s.Regroup("__complete", "stop", ""), "shop\n", "shop/api\n")
	s.Says(s.Regroup("completion", "zsh"), "compdef")
	s.Says(s.Regroup("version"), api.Version)

	s.Regroup("rename", "shop/api", "backend")
	s.Regroup("rename", "shop", "store")
	s.Regroup("edit", "store/web", "--reports-to", "backend", "--duty", "Paint it.", "--model", "other-model")
	s.Says(s.tmux("list-windows", "-a", "-F", "#S:#W"), "store:lead\nstore:backend\nstore:web\n")
	s.Regroup("restart", "store/web")
	if request := s.recalls("store/web", "again", "I am web", "Paint it.", "You report to backend"); request.Model != "other-model" {
		t.Fatalf("model %s", request.Model)
	}

	s.Regroup("stop", "store/backend")
	if role := s.isState("store/backend", api.Stopped); role.Alarm || role.Session != session || role.PID != 0 {
		t.Fatalf("%+v", role)
	}
	s.Says(s.Regroup("screen", "store/backend"), "I am api")
	s.Regroup("status", "--check")
	s.restores("store/backend", api.Restored, "store")

	s.Regroup("release", "store/backend")
	s.Says(s.Refused(1, "screen", "store/backend"), "regroup add store/backend --harness claude")
	s.restores("store/backend", api.LeftVacant, "store/backend")
	if role := s.Add("store/backend", "claude", s.dir); role.ReportsTo != "lead" || !slices.Equal(role.PastSessions, []string{session}) {
		t.Fatalf("%+v", role)
	}

	s.Regroup("remove", "store/backend")
	if web := s.Role("store/web"); web.ReportsTo != "lead" {
		t.Fatalf("web reports to %q", web.ReportsTo)
	}
	terminal := s.Terminal(s.Home, "regroup", "remove", "store")
	terminal.Await("[y/N]")
	terminal.Keys("y", "Enter")
	s.Wait("the team to go", func() bool { return len(s.Status().Teams) == 0 })
	if agents := s.PIDs("claude .*--settings"); len(agents) > 0 {
		t.Fatalf("agents %v run on", agents)
	}
}

func TestATerminalShowsEachRolesProgress(t *testing.T) {
	s := standInShop(t, "lead", "api")
	s.Regroup("edit", "shop/api", "--wrapper", s.Write("gate", "#!/bin/sh\nuntil [ -e ~/go ]; do sleep 0.05; done\nexec claude \"$@\"\n"))
	s.Reboot()
	terminal := s.Terminal(s.Home, "sh", "-c", "regroup restore; echo code $?; cat")
	terminal.Await("1 of 2")
	s.Says(terminal.Screen(), "shop/lead  restored", "shop/api   starting…")
	s.Write("go", "")
	terminal.Await("code 0")
	if screen := terminal.Screen(); strings.Count(screen, "shop/api") != 1 || !strings.Contains(terminal.Tmux("capture-pane", "-ep", "-t", terminal.ID), "\x1b[32mrestored") {
		t.Fatal(screen)
	}
}

func TestATeamFile(t *testing.T) {
	s := standInShop(t)
	s.Run("sh", "-c", "cd shop && git init -q && mkdir web && touch web/x && git add . && git commit -qm first && regroup init")
	s.Says(s.Refused(1, "init", "shop/regroup.toml"), "exists already")
	s.Regroup("up", "shop")
	lead := s.isState("shop/lead", api.Idle)

	worktree := s.dir + ".worktrees/shop/web/web"
	harnesstest.Claude.Configure(s.Machine, "", []string{s.dir, worktree})
	file := "team = \"shop\"\nrestore = \"ask\"\n\n[[role]]\nname = \"web\"\nharness = \"claude\"\nreports_to = \"lead\"\ndir = \"web\"\nworktree = true\n" +
		"wrapper = \"env 'A B=1' claude\"\nduty = \"\"\"\nДелай сайт.\n做网站。\"\"\"\n\n[[role]]\nname = \"lead\"\nharness = \"claude\"\n"
	for _, tt := range []struct{ from, to, want string }{
		{"reports_to", "report_to", `:7: unknown key "report_to"; did you mean reports_to?`},
		{"true", `"yes"`, ":9: a value of the wrong kind"},
		{`"lead"`, `"leed"`, `:7: no role named "leed"`},
		{`name = "lead"`, `name = "web"`, `:16: the role "web" is on line 5 too`},
		{`name = "lead"`, "name = \"lead\"\nreports_to = \"web\"", ":17: the reporting line would be a cycle"},
		{`dir = "web"`, `dir = "nowhere"`, ":8: the folder"},
		{`"claude"`, `"cloud"`, `:6: no harness named "cloud"`},
		{`"ask"`, `"ask`, ":2:"},
		{`"ask"`, "“ask”", ":2: U+201C '“' is not allowed"},
		{`team = "shop"`, "", "the team has no name"},
	} {
		s.Write("shop/regroup.toml", strings.Replace(file, tt.from, tt.to, 1))
		s.Says(s.Refused(1, "up", "shop"), tt.want)
		if len(s.Status().Teams[0].Roles) != 1 || harnesstest.Exists(s.dir+".worktrees") || s.Run("git", "-C", "shop", "branch", "--list", "regroup/*") != "" {
			t.Fatalf("%q left something half made", tt.to)
		}
	}

	t.Log("as Windows saves it")
	s.Write("shop/regroup.toml", "\ufeff"+strings.ReplaceAll(file, "\n", "\r\n"))
	s.Regroup("up", "shop/regroup.toml")
	web := s.isState("shop/web", api.Idle)
	if web.Dir != worktree || web.Duty != "Делай сайт.\n做网站。" || web.ReportsTo != "lead" || s.Role("shop/lead").PID != lead.PID {
		t.Fatalf("%+v", web)
	}
	s.Talk("shop/web", "in my worktree")
	s.Says(s.Regroup("up", "shop"), "shop/web   running", "shop/lead  running")

	t.Log("a restore needs no file, and a deleted worktree is offered again")
	s.Run("sh", "-c", `cd "$0" && touch mine && git add mine && git commit -qm mine`, worktree)
	s.Reboot()
	s.Must(os.Remove(s.Path("shop/regroup.toml")))
	s.Must(os.RemoveAll(filepath.Dir(worktree)))
	s.Says(s.restores("shop/web", api.Failed).Remedy, "regroup worktree shop/web")
	s.Regroup("worktree", "shop/web")
	s.restores("shop/web", api.Restored)
	s.recalls("shop/web", "back", "in my worktree")
	s.Read(filepath.Join(worktree, "mine"))
}

func TestAnAgentChangesNoLaunchSettingAndReachesNoOtherTeam(t *testing.T) {
	s := standInShop(t)
	s.Add("other/lead", "claude", s.dir)
	s.Add("shop/lead", "claude", s.dir, "--", "--allowedTools", "Bash")
	s.Write("shop/try", `for c in "edit shop/lead --model x" "add shop/x --harness claude" "stop shop" "remove shop" "status other" "restore other" "screen other/lead"; do
regroup $c 2>&1; done > said; regroup status --json > seen; tmux kill-server; touch done`)
	s.Talk("shop/lead", harnesstest.Claude.Shell("sh try"))
	s.Wait("its commands", func() bool { return harnesstest.Exists(s.Path("shop/done")) })
	if said := s.Read("shop/said"); strings.Count(said, "ask the user") != 7 || strings.Contains(s.Read("shop/seen"), `"other"`) {
		t.Fatal(said, s.Read("shop/seen"))
	}
	s.isState("other/lead", api.Idle)
}

func TestANewerDatabaseIsRefusedUntouched(t *testing.T) {
	s := standInShop(t, "lead")
	s.Reboot()
	s.sql("PRAGMA user_version = 9999")
	before := s.Read(s.Data("regroup.db"))
	s.Says(s.Refused(1, "restore"), "newer Regroup", "upgrade")
	if s.Read(s.Data("regroup.db")) != before {
		t.Fatal("the database was changed")
	}
}

func TestTheUsersTmuxKeysApplyAndTheRestDoesNot(t *testing.T) {
	s := standInShop(t)
	s.Write(".tmux.conf", "set -g prefix C-a\nset -g mouse on\nbind | split-window -h\nset -g destroy-unattached on\nrun 'touch ~/plugin'\n")
	s.Write(".config/regroup/tmux.conf", "set -g history-limit 123\n")
	s.Add("shop/lead", "claude", s.dir)
	s.Says(s.tmux("show-options", "-g"), "prefix C-a", "mouse on", "destroy-unattached off", "history-limit 123")
	s.Says(s.tmux("list-keys", "-T", "prefix", "|"), "split-window -h")
	if harnesstest.Exists(s.Path("plugin")) {
		t.Fatal("a plugin ran")
	}
}
