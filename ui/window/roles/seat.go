package roles

import (
	"slices"

	"regroup/app/api"
	"regroup/ui/place"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
)

// Seat asks for a role, new or not, to take a session.
func Seat(d *desk.Desk, m *desk.Machine, session api.SessionRef, title string) {
	var (
		teamName, name, duty kit.Input
		reportsTo            string
	)
	teams := desk.Where(m.Teams(), func(t desk.Team) bool { return !t.Unseated() })
	focus := &teamName
	if len(teams) == 1 {
		teamName.Set(teams[0].Name)
		focus = &name
	}
	pick := kit.Button{Label: text.T("seat.teams"), Icon: look.Down, IconOnly: true, Menu: func() (items []kit.MenuItem) {
		for _, t := range teams {
			items = append(items, kit.MenuItem{Label: t.Name, OnTap: func() { teamName.Set(t.Name) }})
		}
		return items
	}}
	d.Ask(desk.Form{
		Title: text.T("seat.title"), Detail: title, Confirm: text.T("seat.yes"), Width: 520, Focus: focus,
		Ready: func() bool { return teamName.Trimmed() != "" && name.Trimmed() != "" },
		Body: func() kit.Node {
			at := place.Place{Machine: m.ID(), Team: teamName.Trimmed(), Role: name.Trimmed()}
			t, _ := d.Team(at)
			_, taken := d.Role(at)
			if taken || !slices.ContainsFunc(t.Roles, func(r api.Role) bool { return r.Name == reportsTo }) {
				reportsTo = ""
			}
			rest := desk.Callout(look.Info, look.Warn, text.T("seat.taken", at.Role), text.T("seat.taken.detail"))
			if !taken {
				rest = desk.Pair(superior(t, "", reportsTo, func(role string) { reportsTo = role }), desk.Labelled(text.T("field.duty"), kit.Field{Input: &duty}, ""))
			}
			team := kit.Row(6, kit.Grow(kit.Field{Input: &teamName, Placeholder: "shop"}), kit.If(len(teams) > 0, pick))
			return kit.Column(12, desk.Pair(desk.Labelled(text.T("field.team"), team, ""),
				desk.Labelled(text.T("field.role"), kit.Field{Input: &name, Placeholder: "reviewer"}, "")), rest)
		},
		Submit: func(done func(error)) {
			at := place.Place{View: place.Role, Machine: m.ID(), Team: teamName.Trimmed(), Role: name.Trimmed()}
			if r, ok := d.Role(at); ok && r.Running() {
				done(nil)
				d.Ask(danger("again", d.NameOn(m, r.Target()), func(done func(error)) { takeUp(d, r, session, done) }))
				return
			}
			desk.Order(d, m, api.OpAdopt, api.Adopt{
				Target: at.Team + "/" + at.Role, Session: session.Session, Home: session.Home, ReportsTo: reportsTo, Duty: duty.Trimmed(),
			}, func(err error) {
				if done(err); err == nil {
					d.Go(at)
				}
			})
		},
	})
}

// takeUp seats a role on a session, and brings its agent up there.
func takeUp(d *desk.Desk, r desk.Role, session api.SessionRef, done func(error)) {
	desk.Order(d, r.On, api.OpAdopt, api.Adopt{Target: r.Target(), Session: session.Session, Home: session.Home, Force: true}, thenRestore(d, r, done))
}

// Import asks for one of Claude Code's own agent teams, and makes a team of it.
func Import(d *desk.Desk, m *desk.Machine) {
	var (
		kept   desk.Query[api.None, api.NativeTeams]
		picked string
		name   desk.Setting
	)
	d.Ask(desk.Form{
		Title: text.T("add.native"), Detail: text.T("add.native.detail"), Confirm: text.T("add.native.yes"), Width: 520,
		Ready: func() bool { return picked != "" && name.Trimmed() != "" },
		Body: func() kit.Node {
			teams := kept.Get(d, m, api.OpNativeTeams, api.None{}, 0).Teams
			if len(teams) == 0 {
				picked = ""
				return kit.Column(12, d.MachineChoice(&m), desk.Problem(kept.Err), kit.If(kept.Loaded, desk.Callout(look.Info, look.Muted, text.T("add.native.none"), "")))
			}
			if !slices.ContainsFunc(teams, func(t api.NativeTeam) bool { return t.Name == picked }) {
				picked = teams[0].Name
			}
			name.Follow(picked)
			return kit.Column(12, d.MachineChoice(&m), kit.Column(0, kit.Each(teams, func(t api.NativeTeam) kit.Node {
				words := kit.Column(0, kit.Body(t.Name), kit.Small(desk.Dots(desk.Names(t.Members), m.Short(t.Dir), d.Ago(t.Saved))))
				return kit.Check(t.Name, t.Name == picked, kit.Grow(words), func(bool) { picked = t.Name })
			})...), desk.Labelled(text.T("field.team"), kit.Field{Input: &name.Input}, ""))
		},
		Submit: func(done func(error)) {
			desk.Order(d, m, api.OpImport, api.Import{Name: picked, Team: name.Trimmed()}, done)
		},
	})
}
