//go:build linux

package main

import (
	"slices"
	"strings"
	"testing"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

// Each harness keeps a session's permissions unless a flag overrules them.
func TestAFlagThatIsTakenAwayTakesItsPermissionsAlong(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{"claude": {"--permission-mode", "acceptEdits"}, "codex": {"--yolo"}, "opencode": {"--agent", "plan", "--auto"}} {
		t.Run(name, func(t *testing.T) {
			s := emptyShop(t)
			s.Add("shop/plain", name, s.dir)
			s.Talk("shop/plain", "with no flags")
			s.Add("shop/lead", name, s.dir, append([]string{"--"}, flags...)...)
			s.Talk("shop/lead", "before the edit")
			s.Want(s.mode("lead") != s.mode("plain"), "the flags did nothing")
			s.Regroup("edit", "shop/lead", "--")
			s.Regroup("restart", "shop/lead")
			s.Talk("shop/lead", "after the edit")
			s.Want(s.mode("lead") == s.mode("plain"), "it has %s, want %s", s.mode("lead"), s.mode("plain"))
			if name == "codex" {
				s.Regroup("edit", "shop/lead", "--", "-c", `sandbox_mode="read-only"`, "-a", "never")
				s.Regroup("restart", "shop/lead")
				s.Talk("shop/lead", "after another edit")
				s.Says(s.mode("lead"), "read-only", "approval_policy=never")
			}
		})
	}
}

func (s shop) mode(role string) string {
	return s.sql("SELECT last_mode FROM roles WHERE name = '" + role + "'")
}

func TestAnEditOfOtherArgumentsLeavesTheModeAlone(t *testing.T) {
	s := emptyShop(t)
	s.Write("shop/.claude/settings.local.json", `{"permissions":{"defaultMode":"acceptEdits"}}`)
	s.Add("shop/lead", "claude", s.dir)
	s.Talk("shop/lead", "before the edit")
	s.Regroup("edit", "shop/lead", "--", "--append-system-prompt", "Be brief.")
	s.Regroup("restart", "shop/lead")
	s.Pane("shop/lead").Await("accept edits on")
}

func TestAnEditThatGivesTheSamePermissionsKeepsANarrowerMode(t *testing.T) {
	s := emptyShop(t)
	s.Add("shop/lead", "claude", s.dir, "--", "--permission-mode", "acceptEdits")
	s.Talk("shop/lead", "at first")
	s.Pane("shop/lead").Keys("BTab")
	s.Pane("shop/lead").Await("plan mode on")
	s.Talk("shop/lead", "in plan mode")
	s.Regroup("edit", "shop/lead", "--", "--permission-mode=acceptEdits", "--settings", `{"env":{"A":"b"}}`)
	s.Regroup("restart", "shop/lead")
	s.Pane("shop/lead").Await("plan mode on")
}

func TestAnEditOfCodexsEffortKeepsANarrowerMode(t *testing.T) {
	s := emptyShop(t)
	s.Add("shop/lead", "codex", s.dir, "--", "-c", "model_reasoning_effort=low")
	s.Talk("shop/lead", "at first")
	pane := s.Pane("shop/lead")
	harnesstest.AwaitCodex(pane, "at first")
	pane.Submit("/permissions")
	pane.Await("4. Read Only")
	pane.Keys("4")
	s.Wait("the mode to be stored", func() bool { return strings.Contains(s.mode("lead"), "read-only") })
	s.Regroup("edit", "shop/lead", "--", "-c", "model_reasoning_effort=high")
	s.Regroup("restart", "shop/lead")
	s.Talk("shop/lead", "after the edit")
	s.Pane("shop/lead").Await("mock-model high")
	s.Wait("the new effort to be stored", func() bool { return strings.Contains(s.mode("lead"), "effort=high") })
	s.Says(s.mode("lead"), "read-only")
}

func TestAModeThatIsNarrowedAfterAnEditIsKept(t *testing.T) {
	s := emptyShop(t)
	s.Add("shop/lead", "claude", s.dir, "--", "--permission-mode", "acceptEdits")
	s.Talk("shop/lead", "before the edit")
	s.Regroup("edit", "shop/lead", "--", "--permission-mode", "manual")
	s.Pane("shop/lead").Keys("BTab")
	s.Pane("shop/lead").Await("plan mode on")
	s.Talk("shop/lead", "in plan mode")
	s.Reboot()
	s.restores("shop/lead", api.Restored)
	s.Pane("shop/lead").Await("plan mode on")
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
