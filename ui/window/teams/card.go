// Package teams draws the overview, a team's own page and the first run.
package teams

import (
	"cmp"
	"slices"
	"strconv"

	"regroup/app/api"
	"regroup/ui/place"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
	"regroup/ui/window/roles"
)

const rowHeight = 52

// card is a team with its reporting tree.
func card(d *desk.Desk, t desk.Team) kit.Node {
	name := kit.Press{Name: t.Title(), Radius: 6, OnTap: d.Goer(t.Place(desk.TeamView)),
		Kid: kit.Pad(4, 6, kit.Row(10, desk.Avatar(t.Title(), 24), kit.Heading(t.Title())))}
	where := kit.If(len(d.Machines) > 1, kit.Chip(look.Machine, t.On.Name(), look.Muted))
	head := kit.Row(8, kit.Grow(kit.Row(8, name, where, kit.Small(summary(t)))), restoreButton(d, t), desk.More(t.Title(), Menu(d, t)))
	return kit.Keyed(t.Key(), kit.Card(kit.Column(0, kit.Height(48, kit.Inset(0, 12, 0, 8, head)), kit.Rule(), tree(d, t))))
}

func summary(t desk.Team) string {
	if !t.On.Known() {
		return text.N("count.roles", len(t.Roles))
	}
	running := len(desk.Where(t.Members(), desk.Role.Running))
	return text.T("team.running", strconv.Itoa(running), strconv.Itoa(len(t.Roles)))
}

func restoreButton(d *desk.Desk, t desk.Team) kit.Node {
	lost := desk.Where(t.Members(), func(r desk.Role) bool { return r.Down() && r.Lost() })
	label := text.T("restore.offline")
	if working := len(desk.Where(lost, roles.WillWork)); working > 0 {
		label = text.N("tray.restore_working", working, label)
	}
	return kit.If(len(lost) > 0, kit.Button{Label: label, Icon: look.Restore, Compact: true, OnTap: func() { roles.Restore(d, lost, false) }})
}

// Menu is all that can be done to a team.
func Menu(d *desk.Desk, t desk.Team) func() []kit.MenuItem {
	return func() []kit.MenuItem {
		members, own := t.Members(), !t.Unseated()
		running := slices.ContainsFunc(members, desk.Role.Running)
		stopped := desk.Where(members, func(r desk.Role) bool { return r.State == api.Stopped })
		item := func(key string, do func()) kit.MenuItem { return kit.MenuItem{Label: text.T(key), OnTap: do} }
		return []kit.MenuItem{
			item("do.terminal", func() { d.OpenTerminal(t.On, t.Name) }).When(running),
			item("do.add_role", func() { roles.Add(d, t.On, t.Name) }).When(own),
			item("nav.board", d.Goer(t.Place(place.Board))).When(own),
			item("nav.messages", d.Goer(t.Place(place.Messages))).When(own),
			item("recap.title", func() { showRecap(d, t) }).When(own),
			{Apart: true},
			item("do.restore_stopped", func() { roles.Restore(d, stopped, false) }).When(len(stopped) > 0),
			item("do.rename", func() { roles.Rename(d, t.Place(desk.TeamView)) }).When(own),
			item("do.park", func() { roles.Park(d, t) }).When(own && running),
			item("do.restart", func() { roles.Restart(d, t.On, t.Name) }).When(running),
			item("do.stop", func() { roles.Stop(d, t.On, t.Name) }).When(running),
			item("do.dismiss_offline", func() { roles.Dismiss(d, t.On) }).When(!own).Red(),
			item("do.remove", func() { roles.Remove(d, t.On, t.Name) }).When(own).Red(),
		}
	}
}

// tree is a team's roles, each under the one that it reports to.
func tree(d *desk.Desk, t desk.Team) kit.Node {
	members := t.Members()
	if len(members) == 0 {
		return desk.Line(nil, text.T("team.empty"), "", kit.Button{Label: text.T("do.add_role"), Compact: true, OnTap: func() { roles.Add(d, t.On, t.Name) }})
	}
	rows := make([]kit.Node, len(members))
	for i, r := range members {
		rows[i] = kit.Item{Key: r.Name, Height: rowHeight, Draw: func() kit.Node { return row(d, r, branches(t.Roles, i)) }}
	}
	return kit.Pad(4, 4, kit.Column(0, rows...))
}

// branches tells, for each level above a role, whether that level's line goes on below it.
func branches(all []api.Role, i int) []bool {
	const deepest = 5
	goesOn := make([]bool, all[i].Depth)
	open := all[i].Depth
	for _, later := range all[i+1:] {
		if later.Depth == 0 {
			break
		}
		if later.Depth <= open {
			goesOn[later.Depth-1], open = true, later.Depth-1
		}
	}
	return goesOn[max(0, len(goesOn)-deepest):]
}

func row(d *desk.Desk, r desk.Role, goesOn []bool) kit.Node {
	sign, first := r.Sign(), roles.Main(d, r)
	first.IconOnly, first.Compact, first.Style = true, true, kit.Quiet
	who := kit.Column(1, kit.Height(20, kit.Sized(func(width float32) kit.Node {
		name, harness, marks := kit.Body(r.Name).Bold(), kit.Small(desk.HarnessTitle(r.Harness)).In(look.Faint), chips(d, r, true)
		if kit.Wants(kit.Row(8, name, harness, marks)) > width {
			marks = chips(d, r, false)
		}
		return kit.Row(8, name, harness, kit.Rigid(marks))
	})), doing(r))
	return kit.Press{Name: r.Target(), Radius: 6, OnTap: d.Goer(r.Place()), Menu: roles.Menu(d, r),
		Kid: kit.Inset(0, 8, 0, 14, kit.Sized(func(width float32) kit.Node {
			seat := kit.Column(1, kit.Small(r.On.Short(r.Dir)).Tail(), kit.Code(desk.ShortSession(r.Session)).Sized(11).In(look.Faint))
			return kit.Panes(0, kit.Branch(goesOn, 20), kit.Grow(kit.Row(14,
				kit.Grow(kit.Row(10, sign.Icon(16), kit.Grow(who))),
				kit.Width(min(220, max(104, width*0.17)), seat),
				kit.Width(44, gauge(r)),
				kit.Width(88, kit.Small(sign.Word).In(sign.Color)),
				kit.Rigid(kit.Row(2, kit.Width(26, kit.If(first.Label != "", first)), desk.More(r.Target(), roles.Menu(d, r)))))))
		}))}
}

// doing is the most telling line about a role.
func doing(r desk.Role) kit.Node {
	switch {
	case r.Known() && r.Action != "":
		return kit.Small(desk.Sentence(r.Action) + "…").In(look.Accent)
	case r.Known() && r.Reason != "" && (r.Task == nil || r.State != api.Offline || r.Failed()):
		return kit.Small(r.Why())
	case r.Task != nil:
		return kit.Row(5, desk.TaskSign(r.Task.State).Icon(12), kit.Small(r.Task.Title))
	}
	return kit.Small(cmp.Or(desk.Sentence(r.Lacks), r.Title, r.Duty)).OrNothing()
}

// chips are a role's waiting messages and its most pressing remark, which is worded where there is room.
func chips(d *desk.Desk, r desk.Role, worded bool) kit.Node {
	var remark desk.Sign
	switch {
	case r.Check != nil && r.Check.State != api.CheckAnswered:
		remark = roles.CheckSign(r.Check.State)
	case r.CutOff && r.State == api.Offline:
		remark = desk.Sign{Glyph: look.Pause, Color: look.Warn, Word: text.T("role.cut_off")}
	case r.Advice != nil:
		name, _ := roles.Advice(d, r)
		remark = desk.Sign{Glyph: look.Advice, Color: look.Accent, Word: name}
	}
	if !worded {
		remark.Word = ""
	}
	color := look.Muted
	if r.Held > 0 {
		color = look.Warn
	}
	return kit.Row(4, kit.If(r.Queued+r.Held > 0, kit.Chip(look.Message, strconv.Itoa(r.Queued+r.Held), color)), kit.If(remark.Glyph != "", remark.Chip()))
}

// gauge is how full a role's context is: a part where the window's size is known, and else a count.
func gauge(r desk.Role) kit.Node {
	switch part, color := r.Fill(); {
	case r.Tokens == 0:
		return nil
	case r.Window == 0:
		return kit.Small(desk.Thousands(r.Tokens))
	default:
		return kit.Column(3, kit.Small(desk.Percent(part)).Sized(11), kit.Meter(part, color))
	}
}
