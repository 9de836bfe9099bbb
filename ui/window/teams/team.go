package teams

import (
	"regroup/app/api"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
	"regroup/ui/window/roles"
)

// Team is one team's roles and settings.
func Team(d *desk.Desk) desk.Page {
	add := func() {
		if t, ok := d.Team(d.At); ok && !t.Unseated() {
			roles.Add(d, t.On, t.Name)
		}
	}
	return desk.Page{OnNew: add, Draw: func() kit.Node {
		t, _ := d.Team(d.At)
		rest := desk.Section(text.T("nav.settings"), desk.List(AutoRestore(d, t, text.T("team.auto"), text.T("team.auto.hint")),
			toggle(d, t, text.T("team.after_limit"), text.T("team.after_limit.hint"), t.ResumeAfterLimit,
				func(on bool) api.Edit { return api.Edit{ResumeAfterLimit: &on} })))
		if t.Unseated() {
			rest = desk.Callout(look.Info, look.Muted, text.T("team.unseated"), text.T("team.unseated.hint"))
		}
		body := desk.Sheet("team", sheetWidth, queue(d, []desk.Team{t}), desk.Section(summary(t), kit.Card(tree(d, t)), restoreButton(d, t)), rest)
		return Frame(d, t, body, kit.If(!t.Unseated(), kit.Button{Label: text.T("do.add_role"), Icon: look.Plus, OnTap: add}))
	}}
}

// AutoRestore is the row that has a team restored at each login.
func AutoRestore(d *desk.Desk, t desk.Team, label, hint string) kit.Node {
	return toggle(d, t, label, hint, t.AutoRestore, func(on bool) api.Edit { return api.Edit{AutoRestore: &on} })
}

func toggle(d *desk.Desk, t desk.Team, label, hint string, on bool, change func(bool) api.Edit) kit.Node {
	return desk.Line(nil, label, hint, kit.Switch(label, on, func(on bool) {
		edit := change(on)
		edit.Target = t.Name
		desk.Order(d, t.On, api.OpEdit, edit, d.Fail)
	}))
}
