//go:build linux

package harnesstest

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"regroup/harness"
)

// offer tries once to hand over a message.
func (a *Running) offer(key, text string) bool {
	a.d.t.Helper()
	err := a.d.Harness.Deliver(a.d.Ctx, a.d.Look(), a.Setup, a.Agent(), harness.Message{Key: key, Text: "[regroup " + key + " from lead] " + text})
	if !errors.Is(err, harness.ErrNotNow) {
		a.d.Must(err)
	}
	return err == nil
}

// Receipt tells where a message is.
func (a *Running) Receipt(since, key string) harness.Receipt {
	a.d.t.Helper()
	receipts, err := a.d.Harness.Receipts(a.d.Ctx, a.Setup.Ref, since, []string{key})
	a.d.Must(err)
	return receipts[0]
}

// arrives waits until the model has been shown a message and the turn is over.
func (a *Running) arrives(since, key string) Request {
	a.d.t.Helper()
	request := a.d.Heard(key)
	a.d.Wait("the receipt of "+key, func() bool { return a.Receipt(since, key) == harness.Arrived })
	a.Settle()
	return request
}

// messages reaches an agent that has a draft, is busy and shows a dialog, and then fails its turns.
func (d *Driver) messages() {
	a := d.Open(d.Create(d.Setup(d.Rig.Asking...)))
	d.Check(!d.Harness.HasDraft(a.Screen()), "a new agent has a draft:\n%s", a.Screen())
	a.Talk("the user quotes key9")
	since := d.History(a.Setup.Ref, "").Mark
	d.Check(a.Receipt("", "key9") == harness.Absent, "a key in the user's prompt counts as a receipt")
	d.Check(!d.Harness.HasDraft(a.Screen()), "an empty prompt box is a draft:\n%s", a.Screen())

	a.Type("half a thought")
	d.Check(d.Harness.HasDraft(a.Screen()), "the draft is not seen:\n%s", a.Screen())
	const text = "/exit \"quoted\" $(date) #{x}\nвторая строка"
	a.Deliver("key1", text)
	request := a.arrives(since, "key1")
	d.Check(request.Has(text) && !request.Has("half a thought"), "the model got: %s", request.Prompt)
	d.Check(d.Harness.HasDraft(a.Screen()) && strings.Contains(a.Screen(), "half a thought"), "the message cost the draft:\n%s", a.Screen())
	entries, _ := d.Entries(a.Setup.Ref, "")
	d.Check(holds(entries, harness.Entry{Kind: harness.Delivery, Text: text}), "Read does not tell the message from a prompt: %+v", entries)

	a.Submit(" and the rest @@hold@@")
	d.Heard("half a thought and the rest")
	a.Is(harness.Working)
	calls := len(d.Model.Requests())
	a.Deliver("key2", "while you work")
	a.Deliver("key3", "and one more")
	d.Check(a.Live().State == harness.Working && len(d.Model.Requests()) == calls, "a message broke off the turn")
	d.Model.Release()
	a.arrives(since, "key2")
	shown := a.arrives(since, "key3").Text()
	d.Check(strings.Index(shown, "key2") < strings.Index(shown, "key3"), "the messages changed places")

	a.Say(d.Rig.Ask("touch approved"))
	live := a.Is(harness.NeedsYou)
	d.Check(live.Reason != "" && !live.LoginError && live.Session == a.Setup.Session, "at a permission dialog it shows %+v", live)
	taken := a.offer("key4", "during the dialog")
	approved := filepath.Join(d.Dir, "approved")
	d.Check(a.Live().State == harness.NeedsYou && !Exists(approved), "the message answered the dialog")
	d.Wait("the approved command to run", func() bool {
		// A dialog ignores the keys of its first moment.
		if a.Live().State == harness.NeedsYou {
			a.Keys("Enter")
		}
		return Exists(approved)
	})
	if !taken {
		a.Deliver("key4", "during the dialog")
	}
	a.arrives(since, "key4")

	d.Answer(harness.Prompted, "[regroup key5 from lead] with the prompt")
	shown = a.Talk("carry this").Text()
	d.Check(a.Receipt(since, "key5") == harness.Arrived, "a message in a hook's text has no receipt")
	for _, key := range []string{"key1", "key2", "key3", "key4", "key5"} {
		d.Check(strings.Count(shown, key) == 1, "the model was shown %s %d times", key, strings.Count(shown, key))
	}
	withdrawn, err := d.Harness.Withdraw(d.Ctx, a.Setup, "key1")
	d.Check(!withdrawn && err == nil, "a message that has arrived was withdrawn: %v", err)

	a.Say("refuse me @@login@@")
	a.Until("asking for a login", func(l harness.Live) bool { return l.State == harness.NeedsYou && l.LoginError })
	a.Say("exhaust me @@limit@@")
	d.Check(a.Is(harness.Limited).Reason != "", "a limit has no reason")

	d.Reboot()
	d.Check(a.Receipt(since, "key4") == harness.Arrived && a.Receipt(since, "key8") == harness.Absent, "receipts do not outlive the agent")
}

// compaction shortens a session on request, and then lets the harness do so by itself.
func (d *Driver) compaction() {
	d.Model.Script(func(r Request) *Reply {
		if r.Compaction {
			return &Reply{Text: "the gist of it"}
		}
		return nil
	})
	s := d.Create(d.Setup())
	a := d.Open(s)
	a.Talk("an early detail")
	a.Talk("a later detail")
	mark := d.History(s.Ref, "").Mark
	if d.Harness.Info().CompactsLive {
		d.Must(d.Harness.Compact(d.Ctx, s, a.Agent(), "keep the ledger"))
		a.Is(harness.Idle)
	} else {
		a.Stop()
		d.Must(d.Harness.Compact(d.Ctx, s, harness.Agent{}, "keep the ledger"))
		a = d.Open(s)
	}
	requests := d.Model.Requests()
	last := requests[len(requests)-1]
	d.Check(len(requests) == 3 && last.Compaction && last.Has("keep the ledger"), "Compact made %d calls, the last with: %.200s", len(requests)-2, last.Prompt)
	history := d.History(s.Ref, mark)
	d.Check(history.Reaches && !history.CutOff, "after Compact the history is %+v", history)
	entries, _ := d.Entries(s.Ref, "")
	d.Check(holds(entries, harness.Entry{Kind: harness.Compaction}), "Read gives no compaction in %+v", entries)

	after := a.Say(fmt.Sprintf("fill it up @@hold@@ @@tokens:%d@@", d.Rig.FullContext))
	d.Check(after.Session == s.Session && after.Has("the gist of it") && after.Has(SeatDuty), "the compacted session lacks its summary or its role")
	d.Answer(harness.Compacted, "the briefing")
	d.Model.Release()
	a.Settle()
	a.Submit("go on")
	briefed := d.Heard("the briefing")
	d.Check(briefed.Session == s.Session && briefed.Has(SeatDuty), "an automatic compaction lost the session or the role")
}
