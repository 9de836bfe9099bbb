//go:build linux

package main

import (
	"slices"
	"strings"
	"testing"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

func TestAnEditOfARunningRoleWinsOverWhatItsAgentShows(t *testing.T) {
	t.Parallel()
	for _, rig := range harnesstest.Rigs {
		t.Run(rig.Name, func(t *testing.T) {
			s := emptyShop(t)
			const lead = "shop/lead"
			s.Add(lead, rig.Name, s.dir, append([]string{"--"}, rig.Unattended...)...)
			s.Talk(lead, "before the edit")
			s.Regroup(slices.Concat([]string{"edit", lead, "--model", rig.OtherModel, "--"}, rig.Asking)...)
			s.Talk(lead, "after the edit")
			s.Regroup("restart", lead)
			// The new agent has taken no turn, so the session's record still ends with the old settings.
			s.AwaitState(lead, api.Idle)
			s.Reboot()
			s.restores(lead, api.Restored)
			if r := s.Pane(lead).Say("try " + rig.Ask("touch ran")); !strings.HasSuffix(rig.OtherModel, r.Model) {
				t.Errorf("its model is %s", r.Model)
			}
			s.Wait("it to ask, or to go ahead", func() bool { return s.Role(lead).State == api.NeedsYou || harnesstest.Exists(s.dir+"/ran") })
			if harnesstest.Exists(s.dir + "/ran") {
				t.Error("it has its old permissions")
			}
		})
	}
}
