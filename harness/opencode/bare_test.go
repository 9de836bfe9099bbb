//go:build linux

package opencode

import (
	"slices"
	"testing"

	"regroup/harness"
	"regroup/harness/harnesstest"
)

// TestTwoByHandInOneFolder has both write to one log and one database.
func TestTwoByHandInOneFolder(t *testing.T) {
	d := subject().Drive(t)
	s := d.Setup()
	opened := func(a *harnesstest.Running) (session string, candidates []string) {
		all, err := d.Harness.Open(d.Look(), s.Home)
		d.Must(err)
		for _, o := range all {
			if o.PID == a.Agent().PID {
				session, candidates = session+o.Session, append(candidates, o.Candidates...)
			}
		}
		return session, candidates
	}

	one := d.ByHand(s, harness.Command{Args: []string{"opencode", "--auto"}})
	one.Await(d.Rig.Ready)
	d.Check(one.Live().Session == "", "on the home screen it shows %+v", one.Live())
	first := one.Say("the first one " + d.Rig.Subagent("count the sheep")).Session
	one.Settle()
	d.Check(one.Setup.Session == first, "it shows %s, not %s", one.Setup.Session, first)
	d.Check(one.Live().Choices == harness.Choices{Model: "mock/main", Mode: "build+auto"}, "its choices are %+v", one.Live().Choices)

	// Which session --continue took is nowhere on record.
	two := d.ByHand(s, harness.Command{Args: []string{"opencode", "--continue"}})
	two.Await("the first one")
	session, candidates := opened(two)
	d.Check(two.Live().Session == "" && session == "" && slices.Equal(candidates, []string{first}), "Open gives %q or %v", session, candidates)

	d.Rig.NewSession(two.Pane)
	second := two.Say("the second one @@hold@@").Session
	two.Until("at work", func(l harness.Live) bool { return l.Session == second && l.State == harness.Working })
	d.Check(one.Live().Session == first && one.Live().State == harness.Idle, "beside a newer one, the first shows %+v", one.Live())
	session, candidates = opened(one)
	d.Check(session == first && slices.Equal(candidates, []string{second}), "Open gives the first %q or %v", session, candidates)

	// Another process knows as much, with nothing in its cache.
	live, err := New().Observe(d.Look(), one.Agent())
	d.Check(err == nil && live.Session == first, "a fresh look gives %+v, %v", live, err)
	role := d.Create(s)
	d.Check(d.Holder(role.Ref) == 0, "they keep a new role from starting in their folder")
}
