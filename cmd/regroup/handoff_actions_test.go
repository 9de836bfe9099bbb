//go:build linux

package main

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
	"testing"

	"regroup/app/api"
	ht "regroup/harness/harnesstest"
)

func TestAnAgentThatNeverAnswersTimesOutAndLosesNothing(t *testing.T) {
	l := newStandInTask(t)
	before := l.Add("shop/api", "claude", l.dir)
	l.Add("shop/web", "claude", l.dir)
	l.says("a fork of nothing", l.Refused(1, "fork", "shop/api", "alt"), "no conversation")
	l.turn("shop/api", "Begin.")
	l.writeHandoff("shop/api", handoffWith("None."))
	l.says("a taken name", l.Refused(1, "fork", "shop/api", "shop/web"), "exists already")
	l.says("an unknown harness", l.Refused(1, "rotate", "shop/api", "--harness", "codx"), "codex")

	l.set(func() { l.deaf = true })
	l.says("an answer with no handoff", l.Refused(1, "rotate", "shop/api"), "shop/api ended its turn without writing its handoff", "--no-refresh")
	l.says("the same to a request", l.Refused(1, "handoff", "request", "shop/api"), "without writing its handoff", "!--no-refresh")
	l.plan(ht.Reply{Hold: true})
	l.says("no answer", l.Refused(1, "park", "--timeout", "2"), "shop/api did not write its handoff within 2s", "shop/web: parked")
	// A request that was not handed over in that time is dropped.
	if strings.Contains(l.Regroup("messages", "shop/api", "--json"), `"cancelled"`) {
		l.Pane("shop/api").Say("A turn with no end.")
	}
	l.awaitPlan()
	l.says("a turn with no end", l.Refused(1, "rotate", "shop/api", "--timeout", "1s"), "shop/api did not end its turn within 1s")
	if now := l.Role("shop/api"); now.PID != before.PID || now.Session != before.Session || now.Action != "" || l.show("shop/api").Version != 1 {
		t.Fatalf("it lost something: %+v", now)
	}
	l.Model.Release()
	l.settle("shop/api")

	// A compaction that never ends, or is interrupted, leaves the agent running on its session.
	l.set(func() { l.stuck = true })
	l.says("no summary", l.Refused(1, "compact", "shop/api", "--no-refresh", "--timeout", "2"), "shop/api was not compacted within 2s")
	mark, compacting := l.mark(), l.Command("regroup", "compact", "shop/api", "--no-refresh")
	l.Must(compacting.Start())
	l.firstSince(mark, before.Session)
	l.Signal("INT", l.PIDs("^regroup compact")...)
	if err, now := compacting.Wait(), l.Role("shop/api"); err == nil || now.State != api.Idle || now.Session != before.Session || now.Check != nil {
		t.Fatalf("after Ctrl-C: %v, %+v", err, now)
	}

	// With the quota spent there is nobody to ask.
	l.plan(ht.Reply{Limit: true})
	l.Pane("shop/api").Say("One turn too many.")
	l.AwaitState("shop/api", api.Limited)
	l.says("a rotation at the limit", l.Refused(0, "rotate", "shop/api"), "goes on in session", "!refreshing")
	l.says("the new session", l.firstSince(0, l.Role("shop/api").Session).Text(), "> One turn too many.", firstAction)
}

func TestEachActionSurvivesAPowerCutAtEachStep(t *testing.T) {
	t.Parallel()
	for _, action := range []string{"compact", "rotate", "fork", "park"} {
		t.Run(action, func(t *testing.T) {
			l := newStandInTask(t)
			l.Add("shop/api", "claude", l.dir)
			l.writeHandoff("shop/api", handoffWith("Show me before you push."))
			for step, more := 1, true; more; step++ {
				word := fmt.Sprint("marzipan-", step)
				l.turn("shop/api", "Remember "+word)
				old, args := l.Role("shop/api").Session, []string{"regroup", action, "shop/api"}
				if action == "fork" {
					args = append(args, fmt.Sprint("alt", step))
				}
				cmd := l.Command(args...)
				steps, err := cmd.StderrPipe()
				l.Must(err)
				l.Must(cmd.Start())
				lines := bufio.NewScanner(steps)
				for range step {
					more = lines.Scan()
				}
				l.Reboot()
				_ = cmd.Wait()

				for target, o := range l.Restore() {
					if o.Outcome != api.Restored {
						t.Fatalf("cut at %q, %s: %+v", lines.Text(), target, o)
					}
				}
				if l.Role("shop/api").CutOff {
					l.await("shop/api", "its briefing", func(r api.Role) bool { return !r.CutOff })
				}
				role := l.settle("shop/api")
				next := l.turn("shop/api", "Where were we, "+fmt.Sprint(step)+"?")
				// It has the conversation, or else the briefing that stands for it.
				if !next.Has("Remember "+word) && !next.Has("Show me before you push.") || role.Session != old && (action != "rotate" || !slices.Contains(role.PastSessions, old)) {
					t.Fatalf("cut at %q, it is on session %s and was given:\n%s", lines.Text(), role.Session, next.Text())
				}
			}
		})
	}
}

func TestAPausedTeamHoldsTheBriefingOfAnAgentThatWasCutOff(t *testing.T) {
	l := newStandInTask(t)
	roles := map[string]api.Role{}
	for _, name := range []string{"shop/api", "shop/web"} {
		roles[name] = l.Add(name, "claude", l.dir)
		l.plan(ht.Reply{Hold: true})
		l.Pane(name).Say("Migrate " + name)
		l.awaitBriefing(name, "> Migrate "+name)
	}
	l.Reboot()
	mark := l.mark()
	l.Restore("--paused")
	// The user's own prompt takes the briefing along, and then no message is needed.
	l.says("the user's prompt", l.turn("shop/web", "What happened?").Text(), "Your last turn was cut off", "There is no handoff", "## Recovery check")
	l.quiet(mark, roles["shop/api"].Session)
	if check := l.Role("shop/api").Check; check == nil || check.State != api.CheckPending {
		t.Fatalf("its check: %+v", check)
	}

	l.Regroup("send", "shop/api", "News from the user.")
	l.set(func() { l.files = nil })
	mark = l.mark()
	l.Restore()
	l.says("after the pause", l.firstSince(mark, roles["shop/api"].Session).Text(), "Your last turn was cut off", "> Migrate shop/api")
	l.Heard("News from the user.")
	l.awaitCheck("shop/api", api.CheckAnswered)
	l.quiet(mark, roles["shop/web"].Session)
}

func TestARecoveryCheckIsComparedWithGit(t *testing.T) {
	l := newStandInTask(t)
	l.git("mkdir pay; echo old > stray.txt; touch -d 2020-01-01 stray.txt; echo out/ > .git/info/exclude; mkdir out; echo x > out/build.js")
	l.Add("shop/api", "claude", l.dir)
	l.git("echo // one >> refund.go; git commit -qam One; echo x > pay/card.go; echo x > pay/cash.go")
	for i, c := range []struct {
		files  []string
		state  api.CheckState
		detail string
	}{
		{[]string{"refund.go", "pay/card.go", "pay/cash.go"}, api.CheckAnswered, ""},
		{[]string{l.dir + "/refund.go:12", "`card.go` (new)", "./pay/cash.go", "out/build.js"}, api.CheckAnswered, ""},
		{[]string{"refund.go, pay/"}, api.CheckAnswered, ""},
		{[]string{"pay"}, api.CheckAnswered, "git shows changes that were not named, in refund.go"},
		{[]string{"none"}, api.CheckAtOdds, "git shows changes that were not named, in pay/card.go, pay/cash.go, refund.go"},
		{[]string{"refund.go", "pay", "ledger.go"}, api.CheckAtOdds, "git shows no change in ledger.go"},
	} {
		l.turn("shop/api", fmt.Sprint("Check number ", i), ht.Reply{Tool: "recovery_check", Input: `{"goal":"g","next":"n","files":` + asJSON(c.files) + `}`})
		if check := l.Role("shop/api").Check; check == nil || check.State != c.state || check.Detail != c.detail {
			t.Errorf("%q: %+v", c.files, check)
		}
	}
}

func TestEachAdviceAppearsWhenItShouldAndNotOtherwise(t *testing.T) {
	l := newStandInTask(t)
	l.Add("shop/api", "claude", l.dir, "--", "--allowedTools", "Bash")
	tokens := 1000
	// The token count shows that the watcher has read this very turn.
	expect := func(want api.AdviceKind, prompt string, replies ...ht.Reply) {
		t.Helper()
		l.settle("shop/api")
		tokens += 100
		l.plan(append(replies, ht.Reply{Tokens: tokens})...)
		l.Pane("shop/api").Say(prompt)
		role := l.await("shop/api", "its reading", func(r api.Role) bool { return r.Tokens/100 == tokens/100 && r.State == api.Idle })
		if role.Advice == nil && want != "" || role.Advice != nil && role.Advice.Kind != want {
			t.Fatalf("after %q: advice %+v, want %q", prompt, role.Advice, want)
		}
	}
	shell := func(n int, command string) []ht.Reply {
		return slices.Repeat([]ht.Reply{shellCall(ht.Claude, command)}, n)
	}
	compact := func() {
		t.Helper()
		n := l.Role("shop/api").Compactions
		l.Pane("shop/api").Submit("/compact")
		l.await("shop/api", "a compaction", func(r api.Role) bool { return r.Compactions == n+1 && r.State == api.Idle })
	}
	task := l.addTask("Round partial refunds", "api")
	l.Regroup("task", "set", task, "--state", "doing")
	expect("", "Is there another way to read this?", shell(8, "git status")...)

	tokens = 800_000
	expect("", "A full window alone is no reason.")
	tokens = 70_000
	expect(api.AdviseTrim, "Dump the logs.", shell(12, "seq 5000")...)
	tokens = 800_000
	expect(api.AdviseCompact, "The window fills.")
	compact()
	tokens = 1000
	expect("", "The output is gone.")

	expect("", "Read it twice.", shell(2, "cat refund.go")...)
	expect(api.AdviseRotate, "Read it again and again.", shell(4, "cat refund.go")...)
	expect("", "Now edit.", shell(1, "sed -i s/shop/store/ refund.go")...)
	compact()
	compact()
	expect("", "Two compactions are not yet several.")
	compact()
	expect(api.AdviseRotate, "Three, and no progress.")
	expect("", "Progress at last.", shell(1, "git commit -qam Rename")...)

	expect(api.AdviseFork, "Let's try a different approach, with decimals.")
	l.Regroup("fork", "shop/api", "alt")
	l.await("shop/api", "the advice to go", func(r api.Role) bool { return r.Advice == nil })

	expect("", "Note your progress.", ht.Reply{Tool: "update_task", Input: `{"id":` + task + `,"note":"Half done."}`})
	expect(api.AdviseHandoff, "End the phase.", ht.Reply{Tool: "update_task", Input: `{"id":` + task + `,"note":"Phase one: go test ./... passes."}`})
	l.Regroup("compact", "shop/api")
	l.awaitCheck("shop/api", api.CheckAnswered)
	expect("", "The next phase.")

	l.Regroup("task", "set", task, "--state", "done")
	related := l.addTask("Show each refund on the invoice", "api")
	expect("", "Take the related task.")
	l.Regroup("task", "set", related, "--state", "done")
	l.writeHandoff("shop/api", handoffWith("Show me before you push."))
	l.addTask("Translate the login page", "api")
	expect(api.AdviseRotateFresh, "Take the unrelated task.")
	l.says("status", l.Regroup("status"), "advice: rotate fresh")
	l.Regroup("rotate", "shop/api", "--fresh")
	first := l.firstSince(0, l.Role("shop/api").Session).Text()
	l.says("the fresh session", first, "Translate the login page", "!Show me before you push.", "!Take the unrelated task.", "!"+firstAction)
	expect("", "A fresh start.")
}

func TestALeadHasItsTeamBackAfterACompaction(t *testing.T) {
	l := newStandInTask(t)
	l.Add("shop/lead", "claude", l.dir)
	l.Add("shop/api", "claude", l.dir, "--reports-to", "lead", "--duty", "Own the refunds; touch no schema.")
	l.turn("shop/lead", "Begin.")
	l.writeHandoff("shop/lead", handoffWith("Show me before you push."))
	mark := l.mark()
	l.turn("shop/lead", "Fill the window.", ht.Reply{Tool: "list_tasks", Tokens: ht.Claude.FullContext})
	_, next := l.compactionSince(mark)
	_, briefing, _ := strings.Cut(next.Text(), "# Briefing from Regroup")
	l.says("the briefing", briefing, "Show me before you push.", "Reporting to you: api.", "- api (reports to lead): Own the refunds; touch no schema.")
}
