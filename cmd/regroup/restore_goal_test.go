//go:build linux

package main

import (
	"testing"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

func TestAPausedRestoreHoldsCodexsGoalToo(t *testing.T) {
	s := emptyShop(t)
	const lead = "shop/lead"
	s.Add(lead, "codex", s.dir)
	s.Talk(lead, "first words")
	hold := func(harnesstest.Request) *harnesstest.Reply { return &harnesstest.Reply{Hold: true} }
	s.Model.Script(hold)
	s.Pane(lead).Submit("/goal mend the till")
	s.Heard("mend the till")
	s.Reboot()
	s.Model.Script(nil)
	calls := len(s.Model.Requests())
	s.restores(lead, api.Restored, "--paused")
	s.Talk(lead, "how far are you")
	if more := len(s.Model.Requests()) - calls; more != 1 {
		t.Fatalf("%d model calls, want only the user's", more)
	}
	s.Says(s.Role(lead).Lacks, "its goal rests")

	s.Model.Script(hold)
	s.Regroup("restore")
	s.Regroup("restart", lead)
	s.Pane(lead).Await("Pursuing goal")
}
