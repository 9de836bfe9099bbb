//go:build linux

package main

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"regroup/app/api"
	ht "regroup/harness/harnesstest"
)

func (l *longTask) show(target string, more ...string) api.Handoff {
	l.T.Helper()
	return ht.JSON[api.Handoff](l.Machine, append([]string{"handoff", "show", target}, more...)...)
}

func TestAHandoffIsVersionedAndComparedWithGit(t *testing.T) {
	l := newStandInTask(t)
	l.Add("shop/api", "claude", l.dir)
	l.says("with none", l.Refused(1, "handoff", "show", "shop/api"), "no current handoff", "handoff request")
	task := l.addTask("Round partial refunds", "api")
	l.Regroup("task", "set", task, "--state", "doing")
	l.settle("shop/api")
	l.turn("shop/api", "Start with the three-way split.")
	l.says("a briefing with none", l.awaitBriefing("shop/api", "> Start with the three-way split."), "There is no handoff", "(doing) Round partial refunds", "On main at ")

	text := handoffWith("Show me before you push.")
	l.says("a false claim", strings.Join(l.writeHandoff("shop/api", text).Weak, "\n"), "no change since the task began in refund.go")
	l.git("echo // one >> refund.go; git commit -qam 'Round down'; echo // two >> ledger.go; echo x > 'notes é.txt'")
	if h := l.writeHandoff("shop/api", text); h.Version != 2 || len(h.Weak) > 0 || h.By != "user" {
		t.Fatalf("a good handoff: %+v", h)
	}
	if shown := l.Regroup("handoff", "show", "shop/api"); shown != text || len(l.show("shop/api").Drift) > 0 {
		t.Fatalf("it prints as:\n%s\nwith drift %q", shown, l.show("shop/api").Drift)
	}
	briefing := l.Regroup("brief", "shop/api")
	l.says("a fresh briefing", briefing, "Nothing has changed since the handoff", "!STALE", "!three-way split")
	if !strings.HasPrefix(briefing, "# Briefing from Regroup\n\n## Boundaries\nShow me before you push.\n\n## Goal\n") {
		t.Fatalf("the briefing begins:\n%s", briefing)
	}

	// Committing what was already recorded is no edit.
	l.git("git checkout -q ledger.go; git checkout -qb trial; git add .; git commit -qm 'Keep the notes'; echo // three >> refund.go")
	drift := l.show("shop/api").Drift
	if len(drift) != 4 || drift[0] != "Branch: was main, is now trial" || !strings.HasSuffix(drift[1], " Keep the notes") ||
		drift[2] != "Files changed: refund.go" || drift[3] != "Changes undone or stashed: ledger.go" {
		t.Fatalf("drift: %q", drift)
	}
	l.git("git reset -q --hard HEAD~2")
	l.says("after a reset", l.Regroup("brief", "shop/api"), "Commit no longer on the branch", "Round down", "## Breakpoint\nSTALE", "## First action\nSTALE")

	// The plan of the first day must not pass for the truth on the third.
	l.writeHandoff("shop/api", text)
	for _, prompt := range []string{"The rounding is finished.", "Leave refund.go alone now.", "Write the release note."} {
		if l.Role("shop/api").HandoffStale {
			t.Fatalf("it is stale before %q", prompt)
		}
		l.turn("shop/api", prompt)
	}
	l.turn("shop/api", "Note that decision.", ht.Reply{Tool: "write_handoff", Input: `{"decisions":"A note for users only.","boundaries":""}`})
	l.says("the briefing", l.Regroup("brief", "shop/api"), "override it.\n> The rounding is finished.\n\n> Leave refund.go alone now.",
		"## First action\nSTALE", "A note for users only.", "Show me before you push.")
	l.await("shop/api", "a stale handoff", func(r api.Role) bool { return r.HandoffStale })
	l.says("status", l.Regroup("status"), "handoff is stale")
	l.says("doctor", l.Try("", "regroup", "doctor").Stdout, "handoff")
	l.says("a request", l.Regroup("handoff", "request", "shop/api"), "Saved as version 5")
	if l.Role("shop/api").HandoffStale || l.show("shop/api", "--version", "2").Markdown != text {
		t.Fatal("it is still stale, or version 2 has changed")
	}

	l.Regroup("task", "set", task, "--state", "done")
	versions := ht.JSON[api.HandoffVersions](l.Machine, "handoff", "history", "shop/api").Versions
	if len(versions) != 5 || !versions[0].Archived || versions[0].By != "api" || l.show("shop/api").Version != 0 {
		t.Fatalf("after the task: %+v", versions)
	}
	l.says("the briefing after the task", l.Regroup("brief", "shop/api"), "There is no handoff", "!Show me before you push.")
	l.Regroup("task", "set", task, "--state", "doing")
	if l.show("shop/api").Version != 5 {
		t.Fatal("a reopened task has no handoff")
	}
}

func TestBadHandoffsAreRefusedAndThePreviousOneStays(t *testing.T) {
	l := newStandInTask(t)
	l.Add("shop/api", "claude", l.Project("plain"), "--", "--allowedTools", "Bash")
	l.Add("shop/web", "claude", l.dir)
	text := handoffWith("Не менять схему. 不要推送。")
	wide := []byte{0xFF, 0xFE}
	for _, unit := range utf16.Encode([]rune("# A title\r\n" + strings.ReplaceAll(text, "\n", "\r\n"))) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	if h := l.writeHandoff("shop/api", string(wide)); h.Markdown != text || len(h.Weak) > 0 {
		t.Fatalf("as Notepad saves it, in a folder with no git: %+v", h)
	}
	l.says("with no git", l.Regroup("brief", "shop/api"), "not in a git repository", "不要推送", "!STALE")

	for input, want := range map[string]string{
		text + strings.Repeat("x", 64<<10): "64 KiB",
		"## Goal\n\xcd\xe5 \xec\xe5\xed":   "not UTF-8",
		"## Goal\nA\x00":                   "NUL",
		" \n":                              "no text",
		l.Regroup("handoff", "template"):   "no text",
	} {
		if r := l.Try(input, "regroup", "handoff", "write", "shop/api", "-"); r.Code != 1 || !strings.Contains(r.Stderr, want) {
			t.Errorf("want %q: %+v", want, r)
		}
	}
	l.says("an endless file", l.Refused(1, "handoff", "write", "shop/api", "/dev/zero"), "64 KiB")
	l.says("no file", l.Refused(1, "handoff", "write", "shop/api", "absent.md"), "absent.md")
	l.says("no role", l.Refused(1, "brief", "shop/apo"), "shop/api")
	l.says("no version", l.Refused(1, "handoff", "show", "shop/api", "--version", "9"), "no version 9")
	l.says("a bad timeout", l.Refused(2, "park", "--timeout", "soon"), "90s")
	l.says("an agent's mistakes", l.turn("shop/api", "Try your limits.",
		ht.Reply{Tool: "write_handoff", Input: `{"facts":"` + strings.Repeat("x", 64<<10-10) + `"}`},
		ht.Reply{Tool: "write_handoff", Input: `{}`},
		shellCall(ht.Claude, "echo Goal: mine | regroup handoff write shop/web - 2>&1; regroup rotate shop/web 2>&1; true"),
	).Text(), "over the limit of 64 KiB", "nothing to write", "cannot write another role's handoff", "cannot rotate")
	if h := l.show("shop/api"); h.Version != 1 || h.Markdown != text {
		t.Fatalf("after the refusals: %+v", h)
	}
	l.says("escape codes", l.writeHandoff("shop/api", "## Goal\n\x1b[1;31mgo\u00a0test\x1b[0m\x1b[2Jclear").Markdown, "\ngo test\uFFFD[2Jclear", "!\x1b")
}

func TestAHandoffFileIsKeptInStepBothWays(t *testing.T) {
	l := newStandInTask(t)
	l.Add("shop/api", "claude", l.dir)
	l.Write("shop/PLAN.md", "# The plan\r\n\r\n**GOAL**\r\nShip refunds.\r\n")
	l.Regroup("edit", "shop/api", "--handoff", "PLAN.md")
	l.await("shop/api", "the watcher to take the file in", func(r api.Role) bool { return !r.HandoffAt.IsZero() })
	if h := l.show("shop/api"); h.Markdown != "## Goal\n\nShip refunds.\n" || h.By != "PLAN.md" || !strings.Contains(l.Read("shop/PLAN.md"), "**GOAL**") {
		t.Fatalf("from the file: %+v", h)
	}

	// An edit that nobody has read yet is not written over.
	l.Write("shop/PLAN.md", l.Read("shop/PLAN.md")+"**Boundaries**\nNo pushing.\n")
	l.turn("shop/api", "Note where you are.", ht.Reply{Tool: "write_handoff", Input: `{"breakpoint":"TestSplit."}`})
	want := "# The plan\n\n## Goal\n\nShip refunds.\n\n## Boundaries\n\nNo pushing.\n\n## Breakpoint\n\nTestSplit.\n"
	info, err := os.Stat(l.Path("shop/PLAN.md"))
	if h := l.show("shop/api"); err != nil || info.Mode() != 0o700 || l.Read("shop/PLAN.md") != want || h.Version != 3 || len(h.Drift) > 0 {
		t.Fatalf("the file holds:\n%s\nand the handoff is %+v", l.Read("shop/PLAN.md"), h)
	}

	huge := strings.Repeat("x", 70<<10)
	l.Write("shop/PLAN.md", huge)
	l.says("a file over the limit", strings.Join(l.writeHandoff("shop/api", "## Goal\nAnother.").Weak, "\n"), "not in step", "64 KiB")
	if l.Read("shop/PLAN.md") != huge {
		t.Fatal("a file that could not be read was written over")
	}
	// In one step, since the watcher would make a missing file anew.
	l.git("ln -s ../.profile link; mv link PLAN.md")
	profile := l.Read(".profile")
	l.says("a link out of the project", strings.Join(l.writeHandoff("shop/api", "## Goal\nA third.").Weak, "\n"), "not a file of the project")
	if l.Read(".profile") != profile || l.show("shop/api").Version != 5 {
		t.Fatal("a file outside the project was read or written")
	}
}

func TestABriefingFitsItsHarnessAndWaitsForNoGit(t *testing.T) {
	l := newStandInTask(t)
	slow := l.Path("slow")
	l.Write(l.Bin+"/git", "#!/bin/sh\n[ -e "+slow+" ] && exec tail -f /dev/null\nexec /usr/bin/git \"$@\"\n")
	l.Add("shop/lead", "claude", l.dir)
	l.Add("shop/api", "claude", l.dir, "--reports-to", "lead", "--duty", "Own the refunds.")
	l.turn("shop/lead", "Plan the work.")
	l.writeHandoff("shop/lead", handoffWith("Show me before you push.")+"## Facts\n"+strings.Repeat("- 🎯 a fact in refund.go\n", 2000)+"- the last fact in a.go")
	l.Write("slow", "")
	mark := l.mark()
	l.Pane("shop/lead").Submit("/compact")
	l.await("shop/lead", "a compaction", func(r api.Role) bool { return r.Compactions == 1 && r.State == api.Idle })
	l.Must(os.Remove(slow))
	last := l.turn("shop/lead", "Fetch the rest.", ht.Reply{Tool: "read_briefing", Input: `{"part":"facts"}`})
	compaction, next := l.compactionSince(mark)
	l.says("the keep-instructions", compaction.Text(), "Show me before you push.")
	briefing := next.Turns[slices.IndexFunc(next.Turns, func(turn ht.Turn) bool { return strings.Contains(turn.Text, "# Briefing") })].Text
	briefing = briefing[strings.Index(briefing, "# Briefing"):strings.Index(briefing, "by themselves.")]
	if n := len(utf16.Encode([]rune(briefing))); n > 10_000 || n < 6_000 {
		t.Fatalf("the briefing has %d characters", n)
	}
	l.says("the briefing", briefing, "Show me before you push.", "Reporting to you: api", "- api (reports to lead): Own the refunds.", firstAction,
		"lack of room: Facts. Fetch each with read_briefing", "git took longer than", "!the last fact")
	l.says("read_briefing", last.Text(), "the last fact")

	ht.Claude.NewSession(l.Pane("shop/lead"))
	l.says("after /clear", l.turn("shop/lead", "Something else.").Text(), "call read_briefing", "This is a new conversation", "!Show me before you push.")
}

func TestTheBridgeCarriesALongTaskOn(t *testing.T) {
	l := newStandInTask(t)
	old := l.Add("shop/api", "claude", l.dir)
	l.turn("shop/api", "Begin.")
	ctx, bridge, role := context.Background(), l.Bridge(), api.Target{Target: "shop/api"}
	none, err := api.OpHandoff.Call(ctx, bridge, api.HandoffQuery{Target: role.Target})
	if l.Must(err); none.Version != 0 || none.Markdown != l.Regroup("handoff", "template") {
		t.Fatalf("with no handoff: %+v", none)
	}
	written, err := api.OpWriteHandoff.Call(ctx, bridge, api.NewHandoff{Target: role.Target, Markdown: none.Markdown + "## Goal\nShip."})
	l.Must(err)
	l.says("its weak spots", strings.Join(written.Weak, "\n"), "Missing: Boundaries")
	_, err = api.OpRequestHandoff.Call(ctx, bridge, role)
	l.Must(err)
	history, err := api.OpHandoffHistory.Call(ctx, bridge, role)
	if l.Must(err); len(history.Versions) != 2 {
		t.Fatalf("history: %+v", history)
	}
	briefing, err := api.OpBrief.Call(ctx, bridge, role)
	l.Must(err)
	l.says("the briefing", briefing.Text, "Ship.", "Refreshed on request.")

	l.Pane(role.Target).Type("half a thought")
	for _, op := range []api.Op[api.Action, api.None]{api.OpCompact, api.OpRotate, api.OpPark} {
		if _, err := op.Call(ctx, bridge, api.Action{Target: role.Target}); err == nil || api.AsError(err).Code != api.CodeConfirm || !strings.Contains(err.Error(), "draft") {
			t.Fatalf("%s over a draft: %v", op.Name, err)
		}
	}
	if now := l.Role(role.Target); now.PID != old.PID || now.Action != "" || l.show(role.Target).Version != 2 {
		t.Fatalf("a refusal changed something: %+v", now)
	}
	for _, op := range []api.Op[api.Action, api.None]{api.OpFork, api.OpCompact, api.OpRotate, api.OpPark} {
		_, err := op.Call(ctx, bridge, api.Action{Target: role.Target, NewRole: "alt", Force: true})
		l.Must(err)
	}
	if now := l.Role(role.Target); now.Code != api.CodeParked || !slices.Equal(now.PastSessions, []string{old.Session}) || l.Role("shop/alt").State != api.Idle {
		t.Fatalf("after all four: %+v", now)
	}
}
