package teams

import (
	"slices"

	"regroup/ui/link"
	"regroup/ui/place"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
	"regroup/ui/window/roles"
)

const sheetWidth = 1080

// Overview shows what needs the user, and then every team of every machine.
func Overview(d *desk.Desk) desk.Page {
	banners := map[*desk.Machine]*banner{}
	newTeam := func() {
		if len(d.Machines) > 0 {
			roles.Add(d, d.Machines[0], "")
		}
	}
	return desk.Page{OnNew: newTeam, Draw: func() kit.Node {
		var parts []kit.Node
		teams := d.Teams()
		for _, m := range d.Machines {
			if banners[m] == nil {
				banners[m] = &banner{d: d, m: m}
			}
			parts = append(parts, banners[m].draw())
		}
		parts = append(parts, queue(d, teams))
		for _, t := range teams {
			parts = append(parts, card(d, t))
		}
		body := desk.Sheet("teams", sheetWidth, parts...)
		add := kit.Button{Label: text.T("add.team"), Icon: look.Plus, OnTap: newTeam}
		switch {
		case len(d.Machines) == 0:
			return desk.Frame(kit.Heading(text.T("nav.teams")), nil, d.NoMachine())
		case len(teams) > 0:
		case slices.ContainsFunc(d.Machines, func(m *desk.Machine) bool { return m.Phase == link.Connected }):
			first := add
			first.Style = kit.Primary
			body = desk.Empty(look.Team, text.T("teams.none"), text.T("teams.none.hint"), first,
				kit.Button{Label: text.T("teams.find"), OnTap: d.Goer(place.Place{View: place.Sessions})})
		case slices.ContainsFunc(d.Machines, func(m *desk.Machine) bool { return m.Phase == link.Connecting }):
			body = desk.Waiting(nil)
		}
		file := kit.Button{Label: text.T("add.import"), Style: kit.Quiet, Menu: func() []kit.MenuItem {
			return []kit.MenuItem{
				{Label: text.T("add.file") + "…", OnTap: func() { roles.Up(d, d.Machines[0]) }},
				{Label: text.T("add.native") + "…", OnTap: func() { roles.Import(d, d.Machines[0]) }},
			}
		}}
		return desk.Frame(kit.Heading(text.T("nav.teams")), []kit.Node{file, add}, body)
	}}
}

// Frame is a page of a team: its name, its tabs and its menu.
func Frame(d *desk.Desk, t desk.Team, body kit.Node, actions ...kit.Node) kit.Node {
	tabs := kit.Segments(string(d.At.View), []kit.Option{
		{Value: string(desk.TeamView), Label: text.T("nav.roles")},
		{Value: string(place.Board), Label: text.T("nav.board")},
		{Value: string(place.Messages), Label: text.T("nav.messages")},
	}, func(view string) { d.Go(t.Place(place.View(view))) })
	title := kit.Row(16, kit.Row(10, desk.Avatar(t.Title(), 24), kit.Heading(t.Title())), kit.If(!t.Unseated(), tabs))
	return desk.Frame(title, append(actions, desk.More(t.Title(), Menu(d, t))), body)
}
