//go:build linux

package harnesstest

import (
	"path/filepath"
	"slices"

	"regroup/harness"
)

// powerCut kills an agent in mid-turn, loses its record, and then resumes, forks and moves the session.
func (d *Driver) powerCut() {
	moved := d.Project("moved")
	vault := d.Path("vault")
	s := d.Create(d.Setup())
	d.Open(s)
	d.Reboot()
	// A session that never had a prompt starts again.
	if !d.History(s.Ref, "").Found {
		s = d.Create(s)
	}
	a := d.Open(s)
	a.Talk("the password is swordfish")
	mark := d.History(s.Ref, "").Mark
	d.Must(d.Harness.Backup(d.Ctx, s.Ref, vault))
	a.Say("a long job @@hold@@")
	d.Wait("the open turn to be stored", func() bool { return d.History(s.Ref, "").CutOff })
	d.Reboot()

	history := d.History(s.Ref, mark)
	d.Check(history.Found && history.Reaches && history.CutOff, "after the cut the history is %+v", history)
	d.Check(d.Holder(s.Ref) == 0, "the session is open after the cut")
	mark = history.Mark
	d.Must(d.Harness.Backup(d.Ctx, s.Ref, vault))
	did, err := d.Harness.PutBack(d.Ctx, s, vault)
	d.Check(err == nil && (did == "" || history.Torn), "PutBack touched a sound record: %q, %v", did, err)

	d.Rig.Lose(d.Machine, s.Session)
	history = d.History(s.Ref, mark)
	d.Check(!history.Found && !history.Reaches && history.Path != "", "a lost session has the history %+v", history)
	d.Must(d.Harness.Backup(d.Ctx, s.Ref, vault))
	did, err = d.Harness.PutBack(d.Ctx, s, vault)
	d.Must(err)
	history = d.History(s.Ref, mark)
	d.Check(did != "" && history.Found && history.Reaches && history.CutOff && !history.Torn, "after PutBack (%q) the history is %+v", did, history)

	calls := len(d.Model.Requests())
	s.Instructions, s.Last.Model = "You now sweep the floor.", d.Rig.OtherModel
	a = d.Open(s)
	d.Check(len(d.Model.Requests()) == calls, "a resume called the model")
	d.Check(d.History(s.Ref, mark).Reaches, "a resume lost the last turn")
	// The held prompt may come back in one entry with this one.
	d.Model.Script(func(Request) *Reply { return &Reply{} })
	resumed := a.Talk("after the cut")
	d.Check(len(d.Model.Requests()) == calls+1, "the turn that was cut off went on by itself")
	d.Check(resumed.Session == s.Session && resumed.Has("swordfish") && resumed.Has("a long job"), "the resumed session lacks its old turns")
	d.Check(resumed.Has(s.Instructions) || d.Harness.Info().FrozenInstructions, "changed instructions are ignored")
	d.Check(filepath.Base(s.Last.Model) == resumed.Model, "the model last chosen is %s, but it uses %s", s.Last.Model, resumed.Model)

	d.fork(a)
	a.Stop()
	d.move(s, moved)
}

// fork branches off a session that is open.
func (d *Driver) fork(origin *Running) {
	parent, s := origin.Setup, origin.Setup
	s.Name = "shop/twin"
	var err error
	s.Session, err = d.Harness.Fork(d.Ctx, s)
	d.Must(err)
	if !d.History(s.Ref, "").Found {
		s.ForkOf = parent.Session
	}
	origin.Talk("only in the parent")
	a := d.Open(s)
	request := a.Talk("only in the fork")
	d.Check(!request.Has("only in the parent"), "the fork has a turn that its parent took later")
	d.Check(request.Has("after the cut"), "the fork lacks its parent's last turn")
	d.Check(s.Session != parent.Session && request.Session == s.Session && request.Has("swordfish"), "the fork does not continue its parent")
	entries, _ := d.Entries(parent.Ref, "")
	d.Check(!holds(entries, harness.Entry{Kind: harness.Prompt, Text: "only in the fork"}), "the fork wrote to its parent")
	a.Stop()
}

// move takes a closed session to another home and folder.
func (d *Driver) move(s harness.Setup, dir string) {
	from, mark := s.Home, d.History(s.Ref, "").Mark
	s.Dir, s.Home = dir, d.Harness.Home(s.Env.With(d.Rig.HomeEnv(d.Path(".work/"+d.Rig.Name))))
	d.Rig.Configure(d.Machine, s.Home, []string{dir})
	d.Check(!d.History(s.Ref, mark).Found, "the session is found in a home that lacks it")
	for range 2 {
		d.Must(d.Harness.Move(d.Ctx, from, s))
	}
	history := d.History(s.Ref, mark)
	d.Check(history.Found && history.Reaches, "after Move the history is %+v", history)
	d.Check(slices.Contains(d.listed(s.Home), s.Session), "the new home does not list the session")
	d.Check(len(d.Harness.ResumeCommand(s.Ref, d.Home).Env) == 1, "ResumeCommand does not name the home")

	a := d.Open(s)
	request := a.Talk("in the new place")
	d.Check(request.Session == s.Session && request.Has("swordfish") && !request.Has("only in the fork"), "the moved session is another conversation")
	d.Check(a.Live().Dir == dir, "the moved session works in %s", a.Live().Dir)
	d.Check(d.Holder(s.Ref) == a.Agent().PID, "Open misses the agent of the new home")
}
