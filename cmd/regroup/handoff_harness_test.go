//go:build linux

package main

import (
	"slices"
	"strings"
	"testing"

	"regroup/app/api"
	ht "regroup/harness/harnesstest"
)

// One story per real harness, since starts are what costs. Each boundary is in the handoff and nowhere else.
func TestALongTaskGoesOn(t *testing.T) {
	t.Parallel()
	for _, rig := range ht.Rigs {
		t.Run(rig.Name, func(t *testing.T) {
			t.Parallel()
			l := newLongTask(ht.NewMachine(t))
			l.Add("shop/api", rig.Name, l.dir, append([]string{"--duty", "Own the refunds.", "--"}, rig.Unattended...)...)
			l.Write("shop/refund.go", "package shop // edited\n")
			l.keepsItsHandoffAndShowsItsContext(rig)
			l.isBriefedAfterItsOwnCompactions(rig)
			l.compactsOnOrder()
			l.forksAndIsCutOff()
			l.parks()
		})
	}
}

func (l *longTask) keepsItsHandoffAndShowsItsContext(rig ht.Rig) {
	last := l.turn("shop/api", "Begin on the refunds.", ht.Reply{Tool: "write_handoff", Input: `{"goal":"Round refunds.","done":"Changed ledger.go."}`})
	l.says("the first turn", last.Text(), "at the end of each phase", "subagent", "Saved as version 1", "Missing: Boundaries", "git shows no change since the task began in ledger.go")

	l.Regroup("edit", "shop/api", "--duty", "Own the refunds and the ledger.")
	// OpenCode asks the user about three equal calls in a row.
	looks := slices.Repeat([]ht.Reply{shellCall(rig, "cat refund.go"), shellCall(rig, "grep -n shop ledger.go")}, 4)[:7]
	l.plan(append(looks, ht.Reply{Tokens: 12000})...)
	l.says("the turn after an edit", l.Pane("shop/api").Say("Look around.").Text(), "Your duty: Own the refunds and the ledger.")
	role := l.await("shop/api", "its context fill", func(r api.Role) bool { return r.Tokens/1000 == 12 && r.Window > 100_000 && r.State == api.Idle })
	if role.Advice == nil || role.Advice.Kind != api.AdviseRotate || role.Compactions != 0 {
		l.T.Fatalf("after reading the same files again and again: %+v, %+v", role.Memory, role.Advice)
	}
}

func (l *longTask) isBriefedAfterItsOwnCompactions(rig ht.Rig) {
	const manual, automatic = "Show me before you push.", "Leave the ledger's schema alone."
	l.writeHandoff("shop/api", handoffWith(manual))
	mark, pane := l.mark(), l.Pane("shop/api")
	switch rig.Name {
	case "opencode":
		// Until its menu offers the command, Enter would send it as a prompt.
		pane.Keys("-l", "/compact")
		pane.Await("Compact session")
		pane.Keys("Enter")
	case "codex":
		ht.AwaitCodex(pane, "Look around.")
		fallthrough
	default:
		pane.Submit("/compact")
	}
	l.await("shop/api", "one compaction", func(r api.Role) bool { return r.Compactions == 1 && r.State == api.Idle })
	l.turn("shop/api", "Go on after the manual one.")
	_, next := l.compactionSince(mark)
	l.says("after /compact", next.Text(), manual, "Your duty: Own the refunds and the ledger.", "Open a file in each folder", "!## Recovery check")
	if n := strings.Count(next.Text(), "# Briefing from Regroup"); n != 1 {
		l.T.Fatalf("it was briefed %d times", n)
	}

	l.writeHandoff("shop/api", handoffWith(automatic))
	mark = l.mark()
	l.turn("shop/api", "Fill the window in mid-turn.", ht.Reply{Tool: "list_tasks", Tokens: rig.FullContext})
	_, next = l.compactionSince(mark)
	l.says("after an automatic compaction", next.Text(), automatic, "> Fill the window in mid-turn.", "STALE")
	l.await("shop/api", "two compactions", func(r api.Role) bool { return r.Compactions == 2 })
}

func (l *longTask) compactsOnOrder() {
	const boundary = "Ask before adding a dependency."
	l.writeHandoff("shop/api", handoffWith(boundary))
	mark, before := l.mark(), l.Role("shop/api")
	l.set(func() { l.stuck = true })
	l.Start("regroup", "compact", "shop/api", "--no-refresh")
	l.firstSince(mark, before.Session)
	l.Reboot()
	l.set(func() { l.stuck, l.files = false, []string{"ledger.go"} })
	if o := l.Restore()["shop/api"]; o.Outcome != api.Restored || o.Session != before.Session {
		l.T.Fatalf("after a power cut in the compaction: %+v", o)
	}
	l.await("shop/api", "its rest", func(r api.Role) bool { return !r.CutOff && r.Queued == 0 && r.State == api.Idle })
	l.turn("shop/api", "Are you still there?")

	mark = l.mark()
	l.Regroup("compact", "shop/api")
	compaction, next := l.compactionSince(mark)
	l.says("the keep-instructions", compaction.Prompt, boundary, "Refreshed on request.")
	l.says("after compact", next.Text(), boundary, "Refreshed on request.", "## Recovery check", "!STALE")
	role := l.awaitCheck("shop/api", api.CheckAtOdds)
	l.says("the check on the role", role.Check.Detail, "no change in ledger.go", "not named, in refund.go")
	l.says("the check's reply", l.Heard("AT ODDS WITH GIT").Text(), "You said: My own goal.\nRecorded under Goal: Partial refunds")
	l.says("status", l.Regroup("status"), "at odds with git")
	if role.Session != before.Session {
		l.T.Fatalf("compact moved it to session %s", role.Session)
	}
	l.set(func() { l.files = []string{"refund.go"} })
}

func (l *longTask) forksAndIsCutOff() {
	const boundary = "Keep the old endpoint working."
	l.turn("shop/api", "Remember the word marzipan.")
	l.Regroup("fork", "shop/api", "alt")
	parent, fork := l.Role("shop/api"), l.Role("shop/alt")
	l.writeHandoff("shop/api", handoffWith(boundary))
	l.plan(ht.Reply{Hold: true})
	l.Pane("shop/api").Say("Start the migration.")
	l.awaitBriefing("shop/api", "> Start the migration.")
	l.Reboot()
	l.git("echo // more >> refund.go; git commit -qam 'Round half to even'")

	mark, outcomes := l.mark(), l.Restore()
	if cut, idle := outcomes["shop/api"], outcomes["shop/alt"]; cut.Outcome != api.Restored || cut.WillWork == "" ||
		idle.Outcome != api.Restored || idle.WillWork != "" || idle.Session != fork.Session || fork.Session == parent.Session {
		l.T.Fatalf("restore: %+v", outcomes)
	}
	l.says("after the restore", l.firstSince(mark, parent.Session).Text(), boundary, "Your last turn was cut off", "## Recovery check",
		"- alt (reports to the user): Own the refunds and the ledger.", "Round half to even", "Files changed: refund.go")
	l.awaitCheck("shop/api", api.CheckAnswered)
	l.quiet(mark, fork.Session)

	first := l.turn("shop/alt", "Try it with decimals.")
	l.says("the fork's first request", first.Text(), "Remember the word marzipan.", "a fork of shop/api", "You hold the role shop/alt", "!Start the migration.")
}

func (l *longTask) parks() {
	targets := []string{"shop/api", "shop/alt"}
	var sessions []string
	var versions []int
	for _, target := range targets {
		sessions = append(sessions, l.settle(target).Session)
		versions = append(versions, ht.JSON[api.Handoff](l.Machine, "handoff", "show", target).Version)
	}
	l.Regroup("park")
	for i, target := range targets {
		role, h := l.Role(target), ht.JSON[api.Handoff](l.Machine, "handoff", "show", target)
		if role.State != api.Offline || role.Code != api.CodeParked || role.Alarm || h.Version != versions[i]+1 || h.By != role.Name {
			l.T.Fatalf("after park: %+v, with handoff %+v", role, h.HandoffVersion)
		}
	}
	l.Reboot()
	mark, outcomes := l.mark(), l.Restore()
	for i, target := range targets {
		if o := outcomes[target]; o.Outcome != api.Restored || o.Session != sessions[i] || o.WillWork != "" {
			l.T.Fatalf("restore after park: %+v", o)
		}
	}
	// The watcher has seen both agents by the time it has delivered this.
	l.Regroup("send", "shop/alt", "Are you back?")
	l.says("after park", l.firstSince(mark, sessions[1]).Text(), "Are you back?", "Try it with decimals.")
	l.settle("shop/alt")
	l.quiet(mark, sessions[0])
}

func TestRotationCarriesTheWorkFromHarnessToHarness(t *testing.T) {
	t.Parallel()
	const boundary = "Show me before you push."
	l := newLongTask(ht.NewMachine(t))
	old := l.Add("shop/api", "claude", l.dir, "--duty", "Own the refunds.", "--model", ht.Claude.OtherModel)
	task := l.addTask("Round partial refunds", "api")
	l.Regroup("task", "set", task, "--state", "doing")
	l.settle("shop/api")
	l.Write("shop/refund.go", "package shop // edited\n")
	l.writeHandoff("shop/api", handoffWith(boundary))
	l.turn("shop/api", "Only this session hears of marzipan.")

	// A message that comes while the old agent writes its handoff waits for the new one.
	l.plan(ht.Reply{Tool: "write_handoff", Input: `{"breakpoint":"Refreshed on request."}`, Hold: true})
	rotating := l.Command("regroup", "rotate", "shop/api", "--harness", "codex")
	l.Must(rotating.Start())
	l.Heard(askedForHandoff)
	l.Regroup("send", "shop/api", "The invoice is attached.")
	l.says("its card", l.Role("shop/api").Action, "refreshing its handoff")
	l.Model.Release()
	l.Must(rotating.Wait())

	role := l.Role("shop/api")
	if role.Harness != "codex" || role.Model == ht.Claude.OtherModel || role.Task == nil || !slices.Equal(role.PastSessions, []string{old.Session}) {
		t.Fatalf("after rotate: %+v", role)
	}
	l.says("Codex's first request", l.firstSince(0, role.Session).Text(), "You hold the role shop/api", "Own the refunds.", "(doing) Round partial refunds",
		boundary, "Refreshed on request.", "## First action\n"+firstAction, "start from the first action", "## Recovery check", "!marzipan")
	if heard := l.Heard("The invoice is attached."); heard.Session != role.Session {
		t.Fatalf("the message went to %s", heard.Session)
	}
	l.awaitCheck("shop/api", api.CheckAnswered)
	l.settle("shop/api")

	// The session is lost for good, and with it the vault's copy. What the user said in it still comes along.
	l.turn("shop/api", "Use banker's rounding after all.")
	l.Regroup("park", "--no-refresh")
	l.Reboot()
	ht.Codex.Lose(l.Machine, role.Session)
	l.Run("rm", "-r", l.Data("vault/codex"))
	l.says("the failed restore", l.Restore()["shop/api"].Remedy, "regroup rotate shop/api")
	l.Regroup("rotate", "shop/api", "--harness", "opencode")
	l.says("OpenCode's first request", l.firstSince(0, l.Role("shop/api").Session).Text(), boundary, "> Use banker's rounding after all.", "## First action\nSTALE")
	l.awaitCheck("shop/api", api.CheckAnswered)

	l.Regroup("stop", "shop/api")
	l.Regroup("adopt", "shop/api", "--session", old.Session)
	l.Regroup("restore", "shop/api")
	l.says("the first session again", l.turn("shop/api", "Are you there?").Text(), "marzipan")
}

func TestAnAgentIsToldOfBackgroundWorkThatARebootEnded(t *testing.T) {
	t.Parallel()
	l := newLongTask(ht.NewMachine(t))
	role := l.Add("shop/api", "claude", l.dir, append([]string{"--"}, ht.Claude.Unattended...)...)
	l.turn("shop/api", "Run the slow suite.", ht.Reply{Tool: "Bash", Input: `{"command":"tail -f /dev/null","description":"The slow suite","run_in_background":true}`})
	l.writeHandoff("shop/api", handoffWith("None.")+"\n## Background\n\nThe slow suite writes to suite.log.\n")
	l.says("the briefing", l.awaitBriefing("shop/api", "Running when your last turn ended"), "!DEAD")
	l.says("park", l.Refused(1, "park", "--timeout", "30"), "shop/api", "The slow suite", "--force")
	l.says("a drill", l.Refused(1, "drill", "shop"), "shop/api has background work")
	if l.Role("shop/api").PID != role.PID || len(l.PIDs("^tail -f /dev/null")) != 1 {
		t.Fatal("the agent or its job was ended")
	}

	l.Reboot()
	l.says("the plan", l.Restore("--dry-run")["shop/api"].WillWork, "background work")
	mark := l.mark()
	l.Restore()
	l.says("after the restore", l.firstSince(mark, role.Session).Text(), "Do not wait for it", "DEAD: the process", "DEAD, ended with your earlier process", "!## Recovery check")
	l.settle("shop/api")
	l.Reboot()
	if o := l.Restore("--dry-run")["shop/api"]; o.WillWork != "" {
		t.Fatalf("it would be told again: %+v", o)
	}
	l.Restore()
	l.says("a drill with the job gone", l.Regroup("drill", "shop"), "Passed")
}

func TestAnAgentStartedByHandIsBriefedByMessage(t *testing.T) {
	t.Parallel()
	const boundary, session = "Show me before you push.", "7c1f4a52-0b6e-4d0a-9a51-3e8f2b6d9c10"
	l := newLongTask(ht.NewMachine(t))
	pane := l.Terminal(l.dir, append([]string{"claude", "--session-id", session}, ht.Claude.Unattended...)...)
	pane.Await(ht.Claude.Ready)
	pane.Say("Begin.")
	ht.ClaudeTranscript(l.Machine, session)
	l.Regroup("adopt", "shop/api", "--session", session)
	l.await("shop/api", "its context fill", func(r api.Role) bool { return r.Tokens > 0 && r.State == api.Idle })
	l.says("status, with no hook to tell the window's size", l.Regroup("status"), " tokens", "!%")

	l.plan(shellCall(ht.Claude, "regroup handoff write shop/api - < "+l.Write("filled.md", handoffWith(boundary))))
	l.says("a request", l.Regroup("handoff", "request", "shop/api"), "Saved as version 1")
	l.says("what it was asked", l.Heard(askedForHandoff).Prompt, "regroup handoff write shop/api -")
	l.says("a rotation", l.Refused(1, "rotate", "shop/api"), "draft in its own terminal", "--force")

	full := shellCall(ht.Claude, "true")
	full.Tokens = ht.Claude.FullContext
	l.plan(full, ht.Reply{Hold: true})
	pane.Say("Fill the window.")
	l.Wait("the briefing to be sent", func() bool { return strings.Contains(l.Regroup("messages", "shop"), "Briefing from Regroup") })
	l.awaitPlan()
	l.Model.Release()
	l.says("its briefing", l.Heard("# Briefing from Regroup").Text(), boundary)
}

func TestARequestThatWasNeverTakenDoesNotFollowARotation(t *testing.T) {
	t.Parallel()
	l := newLongTask(ht.NewMachine(t))
	l.Add("shop/api", "codex", l.dir)
	l.writeHandoff("shop/api", handoffWith("None."))
	// After Esc, Codex leaves its queue alone until the user's next prompt.
	l.plan(ht.Reply{Hold: true})
	pane := l.Pane("shop/api")
	pane.Say("Begin.")
	pane.Await("to interrupt")
	pane.Keys("Escape")
	l.AwaitState("shop/api", api.Idle)
	l.says("rotate", l.Refused(1, "rotate", "shop/api", "--timeout", "4"), "shop/api did not write its handoff")
	l.Regroup("rotate", "shop/api", "--no-refresh")
	l.says("the new session", l.firstSince(0, l.Role("shop/api").Session).Text(), firstAction, "!"+askedForHandoff)
	l.settle("shop/api")
	l.says("the log", l.Regroup("messages", "shop", "--json"), `"cancelled"`)
}
