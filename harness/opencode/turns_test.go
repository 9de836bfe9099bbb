//go:build linux

package opencode

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"regroup/harness"
	"regroup/harness/harnesstest"
)

func isNotNow(err error) bool { return errors.Is(err, harness.ErrNotNow) }

// TestTurns plays what only OpenCode does to a turn, on one agent.
func TestTurns(t *testing.T) {
	d := subject().Drive(t)
	a := d.Open(d.Create(d.Setup(d.Rig.Asking...)))
	a.Talk("the first turn")
	for _, step := range []func(*harnesstest.Driver, *harnesstest.Running){
		interruptWithMessageQueued, retryAtLimit, refuseTool, subagentAsks, undo, switchInMidTurn, compactByHand, compactInMidTurn,
		changeAgent, signalInMidTurn, loseDatabase, resumeFork,
	} {
		step(d, a)
	}
}

func interruptWithMessageQueued(d *harnesstest.Driver, a *harnesstest.Running) {
	a.Say("to be interrupted @@hold@@")
	a.Is(harness.Working)
	a.Deliver("key1", "key1 was queued")
	for _, hint := range []string{"esc interrupt", "esc again to interrupt"} {
		a.Await(hint)
		a.Keys("Escape")
	}
	request := d.Heard("key1 was queued")
	d.Check(strings.Count(request.Text(), "key1 was queued") == 1, "the queued message was doubled")
	a.Settle()

	a.Say("interrupted for good @@hold@@")
	a.Is(harness.Working)
	// Each Esc sets a timer that forgets the next first one.
	a.Until("interrupted", func(l harness.Live) bool {
		a.Keys("Escape")
		return l.State == harness.Idle
	})
	a.Settle()
}

// A message must not be handed to a turn that only seems to work again.
func retryAtLimit(d *harnesstest.Driver, a *harnesstest.Running) {
	before := len(d.Model.Requests())
	replies := []harnesstest.Reply{{Limit: true}, {Hold: true, Tool: "team_status"}, {Hold: true}}
	d.Model.Script(func(harnesstest.Request) *harnesstest.Reply { return &replies[len(d.Model.Requests())-before-1] })
	a.Say("at the limit")
	d.Wait("the second try", func() bool { return len(d.Model.Requests()) == before+2 })
	a.Is(harness.Limited)
	d.Model.Release()
	d.Wait("the next step", func() bool { return len(d.Model.Requests()) == before+3 })
	a.Is(harness.Working)
	d.Model.Release()
	a.Settle()
	d.Model.Script(nil)
}

// Settle returns only if the turn does not count as cut off.
func refuseTool(d *harnesstest.Driver, a *harnesstest.Running) {
	a.Say(d.Rig.Ask("touch refused"))
	a.Is(harness.NeedsYou)
	a.Await("Reject")
	a.Keys("Escape")
	a.Settle()
}

func subagentAsks(d *harnesstest.Driver, a *harnesstest.Running) {
	outside := d.Write("outside/notes", "not in the project")
	a.Say("delegate " + d.Rig.Subagent(harnesstest.Tool("read", map[string]string{"filePath": outside})))
	live := a.Is(harness.NeedsYou)
	d.Check(live.Session == a.Setup.Session && strings.Contains(live.Reason, "external_directory"), "at a subagent's dialog it shows %+v", live)
	a.Await("Allow once")
	a.Keys("Enter")
	d.Heard("ok from the subagent")
	a.Settle()
}

func undo(d *harnesstest.Driver, a *harnesstest.Running) {
	vault := d.Path("vault")
	a.Talk("a regretted prompt")
	mark := d.History(a.Setup.Ref, "").Mark
	d.Must(d.Harness.Backup(d.Ctx, a.Setup.Ref, vault))
	a.Keys("C-x", "u")
	a.Await("1 message reverted")
	err := d.Harness.Deliver(d.Ctx, d.Look(), a.Setup, a.Agent(), harness.Message{Key: "key2", Text: "key2"})
	d.Check(isNotNow(err), "a message made the undo final: %v", err)

	// The prompt is back in the box.
	a.Talk(", reworded")
	d.Check(d.History(a.Setup.Ref, mark).Reaches, "an undo counts as a loss")
	did, err := d.Harness.PutBack(d.Ctx, a.Setup, vault)
	d.Check(did == "" && err == nil, "PutBack brings back what was undone: %q, %v", did, err)
}

func switchInMidTurn(d *harnesstest.Driver, a *harnesstest.Running) {
	first := a.Setup.Ref
	a.Say("left at work @@hold@@")
	d.Rig.NewSession(a.Pane)
	d.Check(a.Live().Session == "", "on the home screen it shows %+v", a.Live())
	second := a.Talk("in the second session").Session
	d.Check(d.Holder(first) == a.Agent().PID, "a session that works on off screen is not open")
	summary, err := d.Harness.Describe(a.Setup.Ref)
	d.Check(err == nil && summary.Title == harnesstest.SeatName && summary.Prompt == "in the second session", "the new session is %+v, %v", summary, err)
	d.Model.Release()
	d.Wait("the first session to be let go", func() bool { return d.Holder(first) == 0 })

	// The switch is known no later than the screen shows it, and with no prompt.
	before := len(d.Events())
	d.Rig.SwitchTo(a.Pane, first.Session)
	a.Await("left at work")
	d.Check(a.Live().Session == first.Session, "after the switch from %s it shows %+v", second, a.Live())
	d.Wait("the switch's event", func() bool {
		return slices.ContainsFunc(d.Events()[before:], func(e harness.Event) bool { return e.Kind == harness.Resumed && e.Session == first.Session })
	})
	a.Settle()
}

func compactByHand(d *harnesstest.Driver, a *harnesstest.Running) {
	d.Answer(harness.Compacted, "after the user's compaction")
	before := len(d.Model.Requests())
	a.Keys("C-x", "c")
	d.Event(harness.Compacted, a.Setup.Session)
	a.Settle()
	request := a.Talk("the next prompt")
	d.Check(request.Has("after the user's compaction") && len(d.Model.Requests()) == before+2, "the briefing is missing, or began a turn:\n%v", request.Turns)
}

func compactInMidTurn(d *harnesstest.Driver, a *harnesstest.Running) {
	d.Answer(harness.Compacting, "keep the ledger")
	d.Answer(harness.Compacted, "the briefing")
	before := len(d.Model.Requests())
	a.Say(fmt.Sprintf("fill it up @@tokens:%d@@ %s", d.Rig.FullContext, harnesstest.Tool("team_status", struct{}{})))
	d.Wait("a request after the compaction", func() bool { return len(d.Model.Requests()) >= before+3 })
	requests := d.Model.Requests()[before:]
	d.Check(requests[1].Compaction && requests[1].Has("keep the ledger"), "the compaction lacks the keep-instructions")
	d.Check(!requests[2].Compaction && strings.Count(requests[2].Text(), "the briefing") == 1, "the first request after it is:\n%v", requests[2].Turns)
	a.Settle()
	d.Check(strings.Count(a.Talk("and later").Text(), "the briefing") == 1, "the briefing does not stay in the conversation once")
}

func changeAgent(d *harnesstest.Driver, a *harnesstest.Running) {
	d.Check(a.Live().Choices == harness.Choices{Model: "mock/main", Mode: "careful"}, "the choices are %+v", a.Live().Choices)
	a.Keys("Tab")
	a.Setup.Last = a.Until("on another agent", func(l harness.Live) bool { return l.Choices.Mode != "careful" }).Choices
}

func signalInMidTurn(d *harnesstest.Driver, a *harnesstest.Running) {
	// The user's choice has had no prompt yet, and a message must use it.
	a.Deliver("key3", "at shutdown @@hold@@")
	d.Heard("at shutdown")
	a.Is(harness.Working)
	a.Stop()
	d.Check(d.History(a.Setup.Ref, "").CutOff && !d.Raised(harness.Quit), "a shutdown in mid-turn counts as the user's doing")
}

// loseDatabase has every kind of row that the steps before it left go through the vault.
func loseDatabase(d *harnesstest.Driver, a *harnesstest.Running) {
	rows := func() (all []string) {
		d.Must(inDatabase(d.Ctx, a.Setup.Home, func(db *database) (err error) {
			all, err = db.strings(`SELECT p.id FROM session s JOIN part p ON p.session_id = s.id WHERE ? IN (s.id, s.parent_id) ORDER BY p.id`, a.Setup.Session)
			return err
		}))
		return all
	}
	before := rows()
	entries, _ := d.Entries(a.Setup.Ref, "")
	d.Must(d.Harness.Backup(d.Ctx, a.Setup.Ref, d.Path("vault")))
	d.Must(os.RemoveAll(a.Setup.Home))
	did, err := d.Harness.PutBack(d.Ctx, a.Setup, d.Path("vault"))
	d.Must(err)
	again, _ := d.Entries(a.Setup.Ref, "")
	d.Check(did != "" && slices.Equal(rows(), before) && slices.Equal(again, entries), "PutBack (%q) gives %v for %v", did, again, entries)
	d.Check(d.History(a.Setup.Ref, "").CutOff && a.Receipt("", "key3") == harness.Arrived, "Regroup's marks were lost on the way")
}

func resumeFork(d *harnesstest.Driver, a *harnesstest.Running) {
	s := a.Setup
	var err error
	s.Session, err = d.Harness.Fork(d.Ctx, s)
	d.Must(err)
	fork := d.Open(s)
	d.Check(fork.Live().Choices == s.Last, "the choices %+v came back as %+v", s.Last, fork.Live().Choices)
	request := fork.Talk("in the fork")
	d.Check(request.Has("the briefing") && request.Has("and later") && !request.Has("the first turn"), "the fork is not compacted as its parent is:\n%v", request.Turns)

	// The user switches Regroup's plugin off.
	fork.Keys("C-p")
	fork.Await("Commands")
	fork.Submit("Plugins")
	fork.Await("internal:")
	fork.Type("regroup")
	fork.Keys("Space")
	live := fork.Until("without its plugin", func(l harness.Live) bool { return l.Lost != "" })
	d.Check(live.Session == s.Session && d.Holder(s.Ref) == fork.Agent().PID && !d.Raised(harness.Quit), "without its plugin it shows %+v", live)
}
