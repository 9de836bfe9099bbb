// Package roles holds a role's page, and all that can be done to a role from any view.
package roles

import (
	"slices"

	"regroup/app/api"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
)

// Restore brings back roles of one machine. Their cards show the progress.
func Restore(d *desk.Desk, roles []desk.Role, paused bool) {
	if len(roles) == 0 {
		return
	}
	m, targets := roles[0].On, desk.Targets(roles)
	for _, target := range targets {
		m.Restoring[target] = true
	}
	desk.Call(d, m, api.OpRestore, api.Restore{Targets: targets, Paused: paused}, func(out api.Outcomes, err error) {
		for _, target := range targets {
			delete(m.Restoring, target)
		}
		Report(d, out, err)
	})
}

// Report tells what went wrong with an order that starts agents.
func Report(d *desk.Desk, out api.Outcomes, err error) {
	d.Fail(err)
	var failed []string
	for _, o := range out.Roles {
		switch target := o.Team + "/" + o.Role; {
		case o.Outcome == api.Failed:
			failed = append(failed, target+": "+text.Core(o.Reason))
		case o.Outcome == api.AlreadyRunning && o.Code != "":
			d.Warn(text.T("restore.left", target), desk.Dots(desk.Sentence(o.Reason), text.Core(o.Remedy)))
		}
	}
	if len(failed) > 0 {
		d.Warn(text.N("restore.failed", len(failed)), failed[0])
	}
}

// WillWork reports whether restoring the role starts a turn, as far as its status tells.
func WillWork(r desk.Role) bool { return r.Team != api.Unseated && (r.CutOff || r.Queued > 0) }

// Checklist lets the user choose among offline roles, beside what the plan says of each.
func Checklist(d *desk.Desk, offline []desk.Role) {
	var (
		plan   desk.Query[api.Restore, api.Outcomes]
		paused bool
	)
	ticked := map[string]bool{}
	for _, r := range offline {
		ticked[r.Target()] = !r.Unticked
	}
	chosen := func() []desk.Role { return desk.Where(offline, func(r desk.Role) bool { return ticked[r.Target()] }) }
	d.Ask(desk.Form{
		Title: text.T("restore.choose_title"), Confirm: text.T("restore.chosen"), Width: 560,
		Ready: func() bool { return len(chosen()) > 0 },
		Body: func() kit.Node {
			steps := plan.Get(d, offline[0].On, api.OpRestore, api.Restore{Targets: desk.Targets(offline), DryRun: true}, 0).Roles
			rows := kit.Each(offline, func(r desk.Role) kit.Node {
				var step api.Outcome
				if i := slices.IndexFunc(steps, func(o api.Outcome) bool { return o.Team == r.Team && o.Role == r.Name }); i >= 0 {
					step = steps[i]
				}
				return kit.Keyed(r.Target(), kit.Check(r.Target(), ticked[r.Target()], kit.Grow(planned(r, step, paused)), func(on bool) { ticked[r.Target()] = on }))
			})
			hold := kit.Grow(kit.Column(0, kit.Body(text.T("restore.paused")).Wrap(), kit.Small(text.T("restore.paused_hint")).Wrap()))
			return kit.Column(8, kit.Check(text.T("restore.paused"), paused, hold, func(on bool) { paused = on }),
				kit.Rule(), desk.Problem(plan.Err), kit.Column(0, rows...))
		},
		Submit: func(done func(error)) {
			Restore(d, chosen(), paused)
			done(nil)
		},
	})
}

func planned(r desk.Role, step api.Outcome, paused bool) kit.Node {
	var chip kit.Node
	switch {
	case step.Outcome == api.Failed:
		chip = kit.Chip(look.Alert, text.T("restore.one_fails"), look.Bad)
	case !paused && (step.WillWork != "" || step.Outcome == "" && WillWork(r)):
		chip = kit.Chip(look.Working, text.T("restore.one_works"), look.Accent)
	}
	detail := desk.Dots(desk.HarnessTitle(r.Harness), r.On.Short(r.Dir), r.Title)
	if step.Reason != "" {
		detail = desk.Sentence(step.Reason)
	}
	return kit.Row(8, kit.Grow(kit.Column(0, kit.Body(r.Target()), kit.Small(detail).Lines(2))), kit.Rigid(kit.Row(0, chip)))
}
