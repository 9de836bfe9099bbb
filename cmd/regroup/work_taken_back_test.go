//go:build linux

package main

import (
	"fmt"
	"strings"
	"testing"

	"regroup/app/api"
	"regroup/assets"
	"regroup/harness/harnesstest"
)

// takeBack submits a prompt and presses Esc before its reply, so that Claude Code takes it out of the conversation. It clears the box.
func (d desk) takeBack(prompt string) harnesstest.Request {
	d.t.Helper()
	pane := d.Pane("shop/dev")
	request := pane.Say(prompt + " @@hold@@")
	record := harnesstest.ClaudeTranscript(d.Machine, request.Session)
	d.Wait("the hook's text to be recorded", func() bool {
		_, after, _ := strings.Cut(d.Read(record), `"content":"`+prompt)
		return strings.Contains(after, "hook_additional_context")
	})
	pane.Keys("Escape")
	pane.Await(harnesstest.Claude.Ready + prompt)
	d.AwaitState("shop/dev", api.Idle)
	pane.Keys("C-u")
	d.Wait("an empty prompt box", func() bool { return !strings.Contains(pane.Screen(), prompt) })
	return request
}

func TestWhatGoesWithAPromptThatIsTakenBackComesAgain(t *testing.T) {
	d := emptyDesk(t, "")
	d.Add("shop/dev", "claude", d.dir)
	d.Talk("shop/dev", "the first turn")
	once := func(ids ...int64) {
		t.Helper()
		for _, id := range ids {
			d.awaitDelivery(id)
		}
		d.AwaitState("shop/dev", api.Idle)
		request := d.Talk("shop/dev", fmt.Sprint("count ", ids))
		for _, id := range ids {
			d.Want(copies(request, id) == 1, "message %d is in the conversation %d times", id, copies(request, id))
		}
	}

	d.Regroup("edit", "shop/dev", "--duty", "Own the ledger.")
	note := d.send("dev", "a note to keep", "--note")
	d.Says(d.takeBack("a typo").Text(), "a note to keep", "Own the ledger.")
	d.Want(d.state(note) == api.MessageQueued, "a note that was taken back is %s", d.state(note))
	d.Says(d.Talk("shop/dev", "reworded").Text(), "Own the ledger.")
	once(note, d.send("dev", "a message after it"))

	// With no further prompt, it must not hold up the next message for good.
	note = d.send("dev", "another note", "--note")
	d.takeBack("never mind")
	once(note, d.send("dev", "a message behind it"))

	// A new start reads the prompt and the note from the transcript.
	note = d.send("dev", "a third note", "--note")
	d.takeBack("before the cut")
	d.Reboot()
	d.Restore()
	once(note)

	note = d.send("dev", "a note before the release", "--note")
	session := d.takeBack("before the release").Session
	d.Regroup("release", "shop/dev")
	d.Regroup("adopt", "shop/dev", "--session", session)
	d.Restore("shop/dev")
	once(note, d.send("dev", "a message after the return"))

	for i, leave := range []func(){
		func() { harnesstest.Claude.NewSession(d.Pane("shop/dev")) },
		func() { d.Regroup("rotate", "shop/dev", "--fresh") },
	} {
		note = d.send("dev", "a note for the next session", "--note")
		d.takeBack(fmt.Sprint("in the wrong session ", i))
		leave()
		once(note, d.send("dev", "a message in the new session"))
	}

	cut := d.Pane("shop/dev").Say("a turn to cut off @@hold@@")
	d.Wait("the prompt to be recorded", func() bool {
		return strings.Contains(d.Read(harnesstest.ClaudeTranscript(d.Machine, cut.Session)), `"content":"a turn to cut off`)
	})
	d.Reboot()
	d.Restore("--paused")
	const briefing = assets.BriefCutOff
	d.Says(d.takeBack("where were we").Text(), briefing)
	n := strings.Count(d.Talk("shop/dev", "reworded again").Text(), briefing)
	d.Want(n == 1, "its conversation has %d briefings", n)
}
