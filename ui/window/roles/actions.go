package roles

import (
	"regroup/app/api"
	"regroup/ui/place"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
)

// Main is the one thing that the user most likely wants of a role now. Its Label is empty where there is none.
func Main(d *desk.Desk, r desk.Role) kit.Button {
	switch {
	case r.Running() && r.Tmux != nil:
		return kit.Button{Label: text.T("do.terminal"), Icon: look.Terminal, OnTap: func() { d.OpenTerminal(r.On, r.Target()) }}
	case r.Down() || r.Known() && r.State == api.Stopped:
		return kit.Button{Label: text.T("do.restore_role"), Icon: look.Restore, OnTap: func() { Restore(d, []desk.Role{r}, false) }}
	case r.Known() && r.State == api.Vacant:
		return kit.Button{Label: text.T("do.fill"), Icon: look.Plus, OnTap: func() { Rotate(d, r, false) }}
	}
	return kit.Button{}
}

// Menu is all that can be done to a role.
func Menu(d *desk.Desk, r desk.Role) func() []kit.MenuItem {
	return func() []kit.MenuItem {
		first, seated, held := Main(d, r), r.Team != api.Unseated, r.State != api.Vacant
		write := place.Place{View: place.Messages, Machine: r.On.ID(), Team: r.Team, Role: r.Name}
		item := func(key string, do func()) kit.MenuItem { return kit.MenuItem{Label: text.T(key), OnTap: do} }
		return []kit.MenuItem{
			{Label: first.Label, OnTap: first.OnTap},
			item("do.write", d.Goer(write)).When(seated),
			item("do.seat", func() { Seat(d, r.On, api.SessionRef{Session: r.Session}, desk.Dots(r.Title, r.On.Short(r.Dir))) }).When(!seated && r.Session != ""),
			item("do.copy_session", func() { d.Copy(r.Session) }).When(r.Session != ""),
			{Apart: true},
			item("do.compact", func() { Compact(d, r) }).When(seated && r.Running()),
			item("do.rotate", func() { Rotate(d, r, false) }).When(seated && held),
			item("do.fork", func() { Fork(d, r) }).When(seated && r.Session != ""),
			{Apart: true},
			item("do.rename", func() { Rename(d, r.Place()) }).When(seated),
			item("do.restart", func() { Restart(d, r.On, r.Target()) }).When(r.Running()),
			item("do.stop", func() { Stop(d, r.On, r.Target()) }).When(r.Running() || r.Down()),
			item("do.release", func() { confirm(d, r.On, "release", api.OpRelease, r.Target()) }).When(seated && held),
			item("do.dismiss", func() { confirm(d, r.On, "dismiss", api.OpDismiss, r.Target()) }).When(!seated).Red(),
			item("do.remove", func() { Remove(d, r.On, r.Target()) }).When(seated).Red(),
		}
	}
}

// confirm asks before an order that ends or loses something. Its texts are under ask.KIND.
func confirm(d *desk.Desk, m *desk.Machine, kind string, op api.Op[api.Target, api.None], target string) {
	d.Ask(danger(kind, d.NameOn(m, target), func(done func(error)) { desk.Order(d, m, op, api.Target{Target: target}, done) }))
}

func danger(kind, target string, submit func(done func(error))) desk.Form {
	key := "ask." + kind
	return desk.Form{Title: text.T(key, target), Detail: text.T(key + ".detail"), Confirm: text.T(key + ".yes"), Danger: true, Submit: submit}
}

// Stop asks, and ends the agents of a team or a role.
func Stop(d *desk.Desk, m *desk.Machine, target string) { confirm(d, m, "stop", api.OpStop, target) }

// Remove asks, and removes a team or a role.
func Remove(d *desk.Desk, m *desk.Machine, target string) {
	confirm(d, m, "remove", api.OpRemove, target)
}

// Dismiss asks, and forgets the offline roles that were started by hand.
func Dismiss(d *desk.Desk, m *desk.Machine) {
	confirm(d, m, "dismiss_all", api.OpDismiss, api.Unseated)
}

// Restart asks, and starts the agents of a team or a role again in their sessions.
func Restart(d *desk.Desk, m *desk.Machine, target string) {
	d.Ask(danger("restart", d.NameOn(m, target), func(done func(error)) {
		desk.Call(d, m, api.OpRestart, api.Target{Target: target}, func(out api.Outcomes, err error) { Report(d, out, err) })
		done(nil)
	}))
}

// Rename asks for a new name for the team or the role of a place. The window follows it.
func Rename(d *desk.Desk, at place.Place) {
	var name kit.Input
	m, old, prefix := d.Machine(at.Machine), at.Team, ""
	if at.Role != "" {
		old, prefix = at.Role, at.Team+"/"
	}
	name.Set(old)
	d.Ask(desk.Form{
		Title: text.T("ask.rename", prefix+old), Confirm: text.T("ask.rename.yes"), Focus: &name,
		Body:  func() kit.Node { return kit.Field{Input: &name, Placeholder: text.T("field.name")} },
		Ready: func() bool { return name.Trimmed() != "" && name.Trimmed() != old },
		Submit: func(done func(error)) {
			to := name.Trimmed()
			desk.Order(d, m, api.OpRename, api.Rename{From: prefix + old, To: prefix + to}, func(err error) {
				if now := at; err == nil {
					if now.Role = to; at.Role == "" {
						now.Team = to
					}
					d.Moved(at, now)
				}
				done(err)
			})
		},
	})
}
