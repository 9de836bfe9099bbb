//go:build linux

package main

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

// realTeam seats the three harnesses. Codex keeps its sandbox, where only the tools can reach the board.
func realTeam(t *testing.T, config string) desk {
	d := emptyDesk(t, config)
	d.Add("shop/lead", "claude", d.dir, append([]string{"--"}, harnesstest.Claude.Unattended...)...)
	d.Add("shop/dev", "codex", d.dir, "--reports-to", "lead", "--", "--sandbox", "read-only", "--ask-for-approval", "never")
	d.Add("shop/qa", "opencode", d.dir, "--reports-to", "lead")
	return d
}

// relayStep is what one harness's model does once it has read cue, until the conversation shows that it did.
type relayStep struct{ harness, cue, tool, input, result string }

var relaySteps = []relayStep{
	{"claude", "get the cart built", "add_task", `{"title":"Cart","assignee":"dev","reviewer":"qa"}`, "todo, assignee dev"},
	{"codex", "is assigned to you", "update_task", `{"id":1,"state":"review","note":"it is built"}`, "review, assignee dev"},
	{"opencode", "waits for your review", "update_task", `{"id":1,"state":"done"}`, "done, assignee dev"},
}

func toolSaid(r harnesstest.Request, text string) bool {
	return slices.ContainsFunc(r.Turns, func(turn harnesstest.Turn) bool { return turn.Role == "tool" && strings.Contains(turn.Text, text) })
}

func relayReply(r harnesstest.Request) *harnesstest.Reply {
	for _, step := range relaySteps {
		if step.harness == r.Harness && r.Has(step.cue) && !toolSaid(r, step.result) && r.Calls < 3 {
			return &harnesstest.Reply{Tool: step.tool, Input: step.input}
		}
	}
	return nil
}

// checkRelay has each role take one more turn, and counts the messages in what its model is shown.
func (d desk) checkRelay() {
	d.t.Helper()
	d.Heard("Task 1 “Cart” is done")
	d.Regroup("send", "shop", "all done?")
	log := d.log()
	var path []string
	for _, m := range log {
		if m.From != api.Regroup && m.From != api.User {
			path = append(path, m.From+">"+m.To)
		}
		session := d.Role("shop/" + m.To).Session
		last := d.Request("the last word to "+m.To, func(r harnesstest.Request) bool { return r.Session == session && r.Has("all done?") })
		if m.State != api.MessageCancelled {
			d.awaitDelivery(m.ID)
			d.Want(copies(last, m.ID) == 1, "%+v is in its conversation %d times", m, copies(last, m.ID))
		}
	}
	d.Want(slices.Equal(path, []string{"lead>dev", "dev>qa", "qa>lead", "qa>dev"}), "the messages went %v", path)
	d.Want(d.task(1).State == api.Done && len(d.task(1).History) == 3, "the task is %+v", d.task(1))
}

func TestThreeHarnessesWorkATaskTogether(t *testing.T) {
	d := realTeam(t, toFile+"brake_messages = 2\n")
	d.Model.Script(relayReply)
	d.Signal("KILL", d.Role("shop/qa").PID)
	d.Pane("shop/lead").Say("get the cart built")

	// The lead brings back its reviewer, whose agent has died with work waiting.
	d.Request("the task in review", func(r harnesstest.Request) bool { return toolSaid(r, "shop/qa is not running") })
	d.AwaitState("shop/lead", api.Idle)
	d.Pane("shop/lead").Say(harnesstest.Tool("restore_team", toolArgs{"role": "qa"}))
	d.Request("the reviewer's return", func(r harnesstest.Request) bool {
		return toolSaid(r, "qa: restored") || toolSaid(r, "call restore_team again")
	})
	d.checkRelay()

	d.Run("sh", "-c", "regroup add bank/teller --harness claude --dir shop && regroup stop bank")
	d.send("lead", harnesstest.Claude.Shell("env -u REGROUP_LAUNCH regroup send bank/teller hi"))
	for _, role := range []string{"dev", "qa"} {
		d.send(role, harnesstest.Tool("message_role", toolArgs{"to": "bank/teller", "text": "hi"}))
	}
	for _, role := range []string{"lead", "dev", "qa"} {
		d.Request("the refusal of "+role, func(r harnesstest.Request) bool { return toolSaid(r, "shop/"+role+" reaches only its own team") })
	}

	next := map[string]string{"claude": "dev", "codex": "qa", "opencode": "lead"}
	d.Model.Script(func(r harnesstest.Request) *harnesstest.Reply {
		if r.Calls == 0 && strings.Contains(r.Prompt, "Thank you!") {
			return &harnesstest.Reply{Tool: "message_role", Input: `{"to":"` + next[r.Harness] + `","text":"Thank you!"}`}
		}
		return nil
	})
	d.send("lead", "Thank you!")
	d.awaitEvent(api.NoticeBraked, "lead has sent dev 2 messages")
	thanks := d.log("--search", "thank you!")
	d.Want(len(thanks) == 8 && thanks[7].State == api.MessageHeld, "the loop is %+v", thanks)
}

func TestThreeHarnessesWorkATaskTogetherWithAPowerCutAtEachStep(t *testing.T) {
	d := realTeam(t, "")
	cuts := []func(harnesstest.Request) bool{
		// The message is stored, and on its way into Codex's own queue.
		func(r harnesstest.Request) bool { return r.Harness == "claude" && toolSaid(r, relaySteps[0].result) },
		// From here on, each has just reached a model that has not answered.
		func(r harnesstest.Request) bool { return r.Harness == "codex" && r.Has(relaySteps[1].cue) },
		func(r harnesstest.Request) bool { return r.Harness == "opencode" && r.Has(relaySteps[2].cue) },
		func(r harnesstest.Request) bool { return r.Harness == "claude" && r.Has("“Cart” is done") },
	}
	var made atomic.Int32
	d.Model.Script(func(r harnesstest.Request) *harnesstest.Reply {
		// The next cut counts too, since a message may outrun this one.
		if slices.ContainsFunc(cuts[made.Load():], func(cut func(harnesstest.Request) bool) bool { return cut(r) }) {
			return &harnesstest.Reply{Hold: true}
		}
		return relayReply(r)
	})
	d.Pane("shop/lead").Say("get the cart built")
	for i, cut := range cuts {
		d.Request(fmt.Sprint("the moment for cut ", i), cut)
		d.Wait("the board to be on disk in the writer's conversation", func() bool {
			return i > 0 || strings.Contains(d.Read(harnesstest.ClaudeTranscript(d.Machine, d.Role("shop/lead").Session)), relaySteps[0].result)
		})
		d.Reboot()
		made.Add(1)
		for role, outcome := range d.Restore() {
			d.Want(outcome.Outcome == api.Restored, "after cut %d, %s: %+v", i, role, outcome)
		}
	}
	d.checkRelay()
}

func TestAMessageTouchesNoDraftDialogOrTurn(t *testing.T) {
	t.Parallel()
	for _, rig := range harnesstest.Rigs {
		t.Run(rig.Name, func(t *testing.T) {
			d := emptyDesk(t, toFile)
			d.Add("shop/dev", rig.Name, d.dir, append([]string{"--"}, rig.Asking...)...)
			pane := d.Pane("shop/dev")
			pane.Await(rig.Ready)

			pane.Type("half a thought")
			const odd = "/exit \"quoted\" $(touch ran)\n!touch ran\n第二行"
			ids := []int64{d.send("dev", odd)}
			request := d.Heard("第二行")
			d.awaitDelivery(ids[0])
			d.AwaitState("shop/dev", api.Idle)
			d.Want(request.Has(odd) && !request.Has("half a thought") && !harnesstest.Exists(d.dir+"/ran"), "the model got: %s", request.Prompt)
			d.Says(pane.Screen(), "half a thought")

			ids = append(ids, d.send("dev", "just so you know", "--note"))
			pane.Submit(" and the rest @@hold@@")
			request = d.Heard("just so you know")
			d.Want(request.Has("half a thought and the rest"), "the note started a turn of its own")

			d.AwaitState("shop/dev", api.Working)
			ids = append(ids, d.send("dev", "while you work"), d.send("dev", strings.Repeat("многословно ", 2800)+"and one more"))
			d.Want(d.Role("shop/dev").State == api.Working && !d.everHeard("while you work"), "a message broke off the turn")
			d.Model.Script(func(harnesstest.Request) *harnesstest.Reply { return &harnesstest.Reply{} })
			d.Model.Release()
			d.Heard("and one more")
			d.awaitDelivery(ids[3])
			d.AwaitState("shop/dev", api.Idle)
			d.Model.Script(nil)

			pane.Say(rig.Ask("touch approved"))
			d.AwaitState("shop/dev", api.NeedsYou)
			ids = append(ids, d.send("dev", "y\n\nyes"))
			d.awaitEvent(api.NoticeNeedsYou, "dev")
			d.Want(d.Role("shop/dev").State == api.NeedsYou && d.state(ids[4]) == api.MessageQueued && !harnesstest.Exists(d.dir+"/approved"), "the message answered the dialog")
			pane.Keys("Enter")
			d.awaitDelivery(ids[4])
			d.Heard("y\n\nyes")
			d.AwaitState("shop/dev", api.Idle)

			// The user breaks off a turn that a message waits behind.
			d.Model.Script(func(r harnesstest.Request) *harnesstest.Reply {
				return &harnesstest.Reply{Hold: !r.Has("behind the turn")}
			})
			pane.Say("a turn to break off")
			d.AwaitState("shop/dev", api.Working)
			ids = append(ids, d.send("dev", "behind the turn"))
			d.Wait("the hand-over", func() bool {
				return d.state(ids[5]) == api.MessageDelivered || d.Run("sqlite3", "-cmd", ".timeout 9000", d.Data("regroup.db"), "SELECT taken FROM parcels") == "1\n"
			})
			// A second Esc would reach Claude Code's next turn. OpenCode asks for one.
			pane.Await("interrupt")
			pane.Keys("Escape")
			if rig.Name == "opencode" {
				pane.Await("esc again to interrupt")
				pane.Keys("Escape")
			}
			d.Wait("the turn to end", func() bool { return d.everHeard("behind the turn") || d.Role("shop/dev").State != api.Working })
			d.Model.Script(nil)
			d.AwaitState("shop/dev", api.Idle)
			d.Talk("shop/dev", "something else")
			d.awaitDelivery(ids[5])
			d.Heard("behind the turn")
			d.AwaitState("shop/dev", api.Idle)

			request = pane.Say("exhaust me @@limit@@")
			d.AwaitState("shop/dev", api.Limited)
			waits := d.send("dev", "after the limit")
			d.awaitEvent(api.NoticeLimited, "dev")
			// Claude Code has it only with a subscription's login.
			d.Wait("the reset time", func() bool { return rig.Name == "claude" || !d.Role("shop/dev").ResetAt.IsZero() })
			d.Want(d.state(waits) == api.MessageQueued && !d.everHeard("after the limit"), "a message went into a turn that fails")
			for _, id := range ids {
				d.Want(copies(request, id) == 1, "message %d came %d times", id, copies(request, id))
			}
		})
	}
}

func TestAMessageInCodexsOwnQueueCanBeCancelledAndKeepsToAPause(t *testing.T) {
	d := emptyDesk(t, "")
	d.Add("shop/dev", "codex", d.dir)
	queued := func(text string) int64 {
		id := d.send("dev", text)
		d.Wait(text+" in Codex's queue", func() bool { return d.Try("", "sh", "-c", "grep -qa '"+text+"' .codex/queue_*").Code == 0 })
		return id
	}
	d.Model.Script(func(harnesstest.Request) *harnesstest.Reply { return &harnesstest.Reply{Hold: true} })
	d.Pane("shop/dev").Say("a long turn")
	d.AwaitState("shop/dev", api.Working)
	d.Regroup("cancel", fmt.Sprint(queued("never mind")))
	id := queued("after the cut")
	d.Reboot()
	d.Model.Script(nil)
	d.Restore("--paused")
	d.Talk("shop/dev", "the user looks first")
	d.Want(!d.Talk("shop/dev", "and looks again").Has("after the cut"), "a paused team got a message")
	d.Restore("shop")
	d.awaitDelivery(id)
	d.AwaitState("shop/dev", api.Idle)
	last := d.Talk("shop/dev", "anything else?")
	d.Want(copies(last, id) == 1 && !last.Has("never mind"), "the model was shown:\n%+v", last.Turns)
}
