//go:build linux

package main

import (
	"testing"

	ht "regroup/harness/harnesstest"
)

func TestALockedDatabaseDoesNotCostAnAgentItsBriefing(t *testing.T) {
	l := newStandInTask(t)
	l.Add("shop/api", "claude", l.dir, "--", "--allowedTools", "Bash")
	l.writeHandoff("shop/api", handoffWith("Show me before you push."))
	mark := l.mark()
	l.plan(ht.Reply{Tool: "Bash", Input: `{"command":"true"}`, Tokens: ht.Claude.FullContext, Hold: true})
	l.Pane("shop/api").Say("Fill the window.")
	l.lockDatabase()
	l.Model.Release()
	_, next := l.compactionSince(mark)
	l.says("the request after the compaction", next.Text(), "# Briefing from Regroup", "Show me before you push.")
}

func TestALockedDatabaseDoesNotCostAPromptItsBriefing(t *testing.T) {
	l := newStandInTask(t)
	l.Add("shop/api", "claude", l.dir)
	l.turn("shop/api", "Begin.")
	l.Regroup("edit", "shop/api", "--duty", "Own the ledger.")
	pane := l.Pane("shop/api")
	l.lockDatabase()
	l.says("the prompt", pane.Say("Go on.").Text(), "Own the ledger.")
}

func (l *longTask) lockDatabase() {
	l.Start("sqlite3", l.Data("regroup.db"), ".timeout 60000", "BEGIN IMMEDIATE", ".shell touch locked; tail -f /dev/null")
	l.Wait("the lock", func() bool { return ht.Exists(l.Path("locked")) })
}
