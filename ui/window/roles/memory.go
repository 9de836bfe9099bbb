package roles

import (
	"regroup/app/api"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	"regroup/ui/window/kit"
)

// act starts a long action, whose progress shows on the role. If it would lose a draft, the user is asked again.
func act(d *desk.Desk, m *desk.Machine, op api.Op[api.Action, api.None], action api.Action, done string) {
	desk.Order(d, m, op, action, func(err error) {
		e := api.AsError(err)
		if e == nil || e.Code != api.CodeConfirm || action.Force {
			d.Told(done)(err)
			return
		}
		d.Ask(desk.Form{Title: text.T("ask.force"), Detail: desk.Sentence(e.Cause), Confirm: text.T("ask.force.yes"), Danger: true,
			Submit: func(closeIt func(error)) {
				action.Force = true
				act(d, m, op, action, done)
				closeIt(nil)
			}})
	})
}

// askAction asks before a compact, rotate or park. Its texts are under ask.KIND.
func askAction(d *desk.Desk, m *desk.Machine, op api.Op[api.Action, api.None], action *api.Action, running bool, more func() kit.Node) {
	key := "ask." + op.Name
	d.Ask(desk.Form{
		Title: text.T(key, d.NameOn(m, action.Target)), Detail: text.T(key + ".detail"), Confirm: text.T(key + ".yes"),
		Body: func() kit.Node {
			refresh := Tick(text.T("ask.refresh"), !action.NoRefresh, func(on bool) { action.NoRefresh = !on })
			return kit.Column(4, more(), kit.If(running, refresh))
		},
		Submit: func(done func(error)) {
			act(d, m, op, *action, text.T(key+".done", action.Target))
			done(nil)
		},
	})
}

func nothing() kit.Node { return nil }

// Tick is a tick box with a label.
func Tick(label string, on bool, onChange func(bool)) kit.Node {
	return kit.Check(label, on, kit.Grow(kit.Body(label).Wrap()), onChange)
}

// Compact asks, and compacts a role's context.
func Compact(d *desk.Desk, r desk.Role) {
	askAction(d, r.On, api.OpCompact, &api.Action{Target: r.Target()}, r.Running(), nothing)
}

// Park asks, and collects a team's handoffs before it ends its agents.
func Park(d *desk.Desk, t desk.Team) {
	askAction(d, t.On, api.OpPark, &api.Action{Target: t.Name}, true, nothing)
}

// Rotate asks, and starts a new session in a role's seat.
func Rotate(d *desk.Desk, r desk.Role, fresh bool) {
	action, harness := &api.Action{Target: r.Target(), Fresh: fresh}, r.Harness
	askAction(d, r.On, api.OpRotate, action, r.Running(), func() kit.Node {
		if action.Harness = ""; harness != r.Harness {
			action.Harness = harness
		}
		return kit.Column(8, HarnessChoice(d, r.On, &harness),
			Tick(text.T("ask.rotate.keep"), !action.Fresh, func(on bool) { action.Fresh = !on }))
	})
}

// Fork asks for a name, and branches a role's conversation into a new role.
func Fork(d *desk.Desk, r desk.Role) {
	var name kit.Input
	d.Ask(desk.Form{
		Title: text.T("ask.fork", r.Target()), Detail: text.T("ask.fork.detail"), Confirm: text.T("ask.fork.yes"), Focus: &name,
		Body:  func() kit.Node { return kit.Field{Input: &name, Placeholder: text.T("field.new_role")} },
		Ready: func() bool { return name.Trimmed() != "" },
		Submit: func(done func(error)) {
			desk.Order(d, r.On, api.OpFork, api.Action{Target: r.Target(), NewRole: name.Trimmed()}, done)
		},
	})
}

// HarnessChoice offers a machine's installed harnesses, and picks the first where none is picked.
func HarnessChoice(d *desk.Desk, m *desk.Machine, name *string) kit.Node {
	var options []kit.Option
	for _, h := range m.Harnesses.Get(d, m, api.OpHarnesses, api.None{}, 0).Harnesses {
		if h.Path != "" || h.Name == *name {
			options = append(options, kit.Option{Value: h.Name, Label: h.Title})
		}
	}
	hint := ""
	if len(options) == 0 && m.Harnesses.Loaded {
		hint = text.T("field.no_harness")
	} else if len(options) > 0 && *name == "" {
		*name = options[0].Value
	}
	label := text.T("field.harness")
	return desk.Labelled(label, kit.Choice(label, *name, options, func(picked string) { *name = picked }), hint)
}
