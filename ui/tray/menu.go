package tray

import (
	"slices"

	"regroup/app/api"
	"regroup/assets"
	"regroup/ui/link"
	"regroup/ui/place"
	"regroup/ui/text"
)

// item is an entry of the menu. With no label it is a separator; with no click or items it is greyed.
type item struct {
	label  string
	depth  int
	hidden bool
	click  func()
	items  []item
}

// look is all that the tray shows.
type look struct {
	icon    assets.Icon
	summary string
	items   []item
}

func (t *tray) look(machines []machine) look {
	var all []role
	var teams []item
	for _, m := range machines {
		all = append(all, m.roles()...)
		teams = append(teams, t.machineItems(m, len(machines) > 1 || m.Machine.Kind != link.Local)...)
	}
	l := look{icon: assets.IconWell, summary: summary(all)}
	broken := slices.IndexFunc(machines, machine.broken)
	switch {
	case slices.ContainsFunc(all, role.alarming):
		l.icon = assets.IconOffline
	case slices.ContainsFunc(all, role.needsYou):
		l.icon = assets.IconNeedsYou
	case broken >= 0:
		l.icon, l.summary = assets.IconNeedsYou, machines[broken].title()
	case len(machines) == 0:
		l.icon, l.summary = assets.IconNeedsYou, text.T("tray.no_machine")
	case len(all) == 0 && machines[0].Phase != link.Connected:
		l.summary = machines[0].title()
	}
	waiting := where(all, role.needsYou)
	l.items = slices.Concat(
		[]item{
			{label: l.summary},
			t.restoreItem(all),
			{label: text.T("tray.open_next"), hidden: len(waiting) == 0, click: func() { t.openFirst(waiting) }},
		},
		teams,
		[]item{
			{},
			{label: text.T("tray.open_window"), click: t.opener(place.Place{})},
			{label: text.T("tray.settings"), click: t.opener(place.Place{View: place.Settings})},
			{label: text.T("tray.quit"), click: t.quit},
		},
	)
	return l
}

// summary says what matters most about some roles.
func summary(roles []role) string {
	count := func(keep func(role) bool) int { return len(where(roles, keep)) }
	switch {
	case count(role.lost) > 0:
		return text.N("tray.offline", count(role.lost))
	case count(role.needsYou) > 0:
		return text.N("tray.need_you", count(role.needsYou))
	case count(role.running) > 0:
		return text.N("tray.running", count(role.running))
	}
	return text.T("tray.none_running")
}

// broken reports a fault that the user must mend. A host that is merely away is none.
func (m machine) broken() bool {
	return m.Phase == link.Unreachable && m.Err.Code != link.CodeUnreachable
}

func (m machine) title() string {
	name := m.Machine.Name
	if m.Machine.Kind == link.Local {
		name = text.T("tray.this_computer")
	}
	if m.Phase == link.Connected {
		return name
	}
	return text.T("tray.phase."+string(m.Phase), name)
}

func (t *tray) machineItems(m machine, titled bool) []item {
	items := []item{{}}
	if m.Phase == link.Unreachable {
		return append(items, item{label: m.title(), items: []item{
			{label: text.Core(m.Err.Cause)},
			{label: "→ " + text.Core(m.Err.Next), hidden: m.Err.Next == ""},
			{label: text.T("tray.try_again"), click: m.Retry},
		}})
	}
	if titled {
		items = append(items, item{label: m.title()})
	}
	for _, team := range m.Status.Teams {
		if roles := rolesOf(m.Link, team); len(roles) > 0 {
			items = append(items, t.teamItem(roles))
		}
	}
	if len(items) == 1 {
		return nil
	}
	return items
}

func (t *tray) teamItem(roles []role) item {
	first := roles[0]
	items := []item{
		t.restoreItem(roles),
		{
			label: text.T("tray.open_terminal"), hidden: !slices.ContainsFunc(roles, func(r role) bool { return r.Tmux != nil }),
			click: func() { t.attach(first.link, first.team) },
		},
		{label: text.T("tray.show_window"), click: t.opener(place.Place{View: place.Teams, Machine: first.link.Machine.ID(), Team: first.team})},
		{},
	}
	for _, r := range roles {
		items = append(items, item{label: roleLabel(r), depth: r.Depth, click: func() { t.openRole(r) }})
	}
	return item{label: first.team + " — " + summary(roles), items: items}
}

func roleLabel(r role) string {
	label := r.Name + " — " + text.T("state."+string(r.State))
	if r.willWork() {
		label = text.T("tray.will_work_role", label)
	}
	return shape(r.State) + " " + label
}

func shape(state api.State) string {
	switch state {
	case api.Working, api.Idle:
		return "●"
	case api.Starting:
		return "◐"
	case api.NeedsYou, api.Limited:
		return "▲"
	case api.Offline:
		return "✕"
	default:
		return "○"
	}
}

func (t *tray) restoreItem(roles []role) item {
	lost := where(roles, role.lost)
	label := text.T("tray.restore_offline")
	if working := where(lost, role.willWork); len(working) > 0 {
		label = text.N("tray.restore_working", len(working), label)
	}
	return item{label: label, hidden: len(lost) == 0, click: func() { t.restore(lost) }}
}
