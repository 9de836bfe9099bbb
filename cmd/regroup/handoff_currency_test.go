//go:build linux

package main

import (
	"testing"

	"regroup/app/api"
	ht "regroup/harness/harnesstest"
)

func TestABoundaryWrittenDuringTheNextTaskOutlivesTheLast(t *testing.T) {
	l := newStandInTask(t)
	l.Add("shop/api", "claude", l.dir)
	first, second := l.addTask("Refunds", "api"), l.addTask("Receipts", "api")
	l.Regroup("task", "set", first, "--state", "doing")
	l.settle("shop/api")
	l.writeHandoff("shop/api", handoffWith("None."))
	l.Regroup("task", "set", first, "--state", "review")
	l.Regroup("task", "set", second, "--state", "doing")
	l.settle("shop/api")
	l.turn("shop/api", "Show me first.", ht.Reply{Tool: "write_handoff", Input: `{"boundaries":"Show me before you push."}`})
	l.Regroup("task", "set", first, "--state", "done")
	l.Says(l.Regroup("brief", "shop/api"), "Show me before you push.")
}

func TestAnOldHandoffFileThatGitPutsBackIsNoEdit(t *testing.T) {
	l := newStandInTask(t)
	l.Add("shop/api", "claude", l.dir)
	l.Regroup("edit", "shop/api", "--handoff", "PLAN.md")
	l.writeHandoff("shop/api", "## Goal\nThe first day's plan.")
	l.git("git add PLAN.md && git commit -qm Plan")
	l.writeHandoff("shop/api", "## Goal\nThe second day's plan.")
	second := l.Read("shop/PLAN.md")
	l.writeHandoff("shop/api", "## Goal\nThe third day's plan.")
	l.git("git stash -q")
	l.turn("shop/api", "Note where you are.", ht.Reply{Tool: "write_handoff", Input: `{"breakpoint":"TestSplit."}`})
	l.Says(l.Read("shop/PLAN.md"), "The third day's plan.", "TestSplit.")

	l.Write("shop/PLAN.md", second)
	l.turn("shop/api", "Note it again.", ht.Reply{Tool: "write_handoff", Input: `{"breakpoint":"TestRound."}`})
	l.Says(l.show("shop/api").Markdown, "The second day's plan.")

	l.Regroup("rotate", "shop/api", "--fresh")
	l.git("git checkout -q PLAN.md")
	l.turn("shop/api", "Begin anew.", ht.Reply{Tool: "write_handoff", Input: `{"breakpoint":"TestFresh."}`})
	l.says("the next task's handoff", l.show("shop/api").Markdown, "TestFresh.", "!day's plan")
}

func TestAStopEndsAnActionThatIsUnderWay(t *testing.T) {
	for _, action := range []string{"rotate", "compact"} {
		for order, want := range map[string]api.State{"stop": api.Stopped, "release": api.Vacant} {
			t.Run(action+" "+order, func(t *testing.T) {
				l := newStandInTask(t)
				l.Add("shop/api", "claude", l.dir)
				l.turn("shop/api", "Begin the work.")
				l.plan(ht.Reply{Hold: true})
				l.Pane("shop/api").Say("A long turn.")
				l.AwaitState("shop/api", api.Working)
				acting := l.Command("regroup", action, "shop/api")
				l.Must(acting.Start())
				l.await("shop/api", "the action to wait", func(r api.Role) bool { return r.Action != "" && r.Action != "checking" })
				l.Regroup(order, "shop/api")
				err := acting.Wait()
				l.Want(err != nil && l.Role("shop/api").State == want, "%v, %+v", err, l.Role("shop/api"))
			})
		}
	}
}
