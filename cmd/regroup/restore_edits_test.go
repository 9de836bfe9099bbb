//go:build linux

package main

import (
	"slices"
	"strings"
	"testing"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

// Codex keeps a thread's permissions unless a flag overrules them.
func TestAFlagThatIsTakenAwayTakesItsPermissionsAlong(t *testing.T) {
	s := emptyShop(t)
	mode := func(role string) string { return s.sql("SELECT last_mode FROM roles WHERE name = '" + role + "'") }
	s.Add("shop/plain", "codex", s.dir)
	s.Talk("shop/plain", "with no flags")
	s.Add("shop/lead", "codex", s.dir, "--", "--yolo")
	s.Talk("shop/lead", "before the edit")
	s.Says(mode("lead"), "danger-full-access")
	s.Regroup("edit", "shop/lead", "--")
	s.Regroup("restart", "shop/lead")
	s.Talk("shop/lead", "after the edit")
	s.Want(mode("lead") == mode("plain"), "it has %s, want %s", mode("lead"), mode("plain"))

	s.Regroup("edit", "shop/lead", "--", "-c", `sandbox_mode="read-only"`, "-a", "never")
	s.Regroup("restart", "shop/lead")
	s.Talk("shop/lead", "after another edit")
	s.Says(mode("lead"), "read-only", "approval_policy=never")
}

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
