package window

import (
	"strconv"

	"regroup/ui/link"
	"regroup/ui/place"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
)

// narrowWindow is the width below which the sidebar shows only its icons.
const narrowWindow = 1000

func (w *Window) sidebar() kit.Node {
	wide := w.Window.Canvas().Size().Width >= narrowWindow
	entry := func(icon kit.Node, label string, chosen bool, badge kit.Node, onTap func()) kit.Node {
		words, back := kit.Body(label).In(look.Muted), kit.Box{Radius: 6}
		if chosen {
			words, back.Fill = words.In(look.Ink), look.Chosen
		}
		content := kit.Pad(0, 8, kit.Row(8, kit.Width(20, kit.Center(icon)), kit.Grow(words), badge))
		if !wide {
			content = kit.Stack(kit.Center(icon), kit.If(badge != nil, kit.Align(1, 0, badge)))
		}
		back.Kid = kit.Press{Name: label, Tip: !wide, Radius: 6, OnTap: onTap, Kid: kit.Height(32, content)}
		return back
	}
	view := func(g look.Glyph, v place.View) kit.Node {
		return entry(kit.Icon(g, 16, look.Muted), text.T("nav."+string(v)), w.At.View == v, nil, w.Goer(place.Place{View: v}))
	}

	var teams []kit.Node
	for _, m := range w.Machines {
		head := kit.Rule()
		if wide {
			head = kit.Pad(0, 8, w.machineHead(m))
		}
		teams = append(teams, kit.If(len(m.Status.Teams) > 0 || wide && len(w.Machines) > 1, kit.Inset(12, 0, 4, 0, head)))
		for _, t := range m.Teams() {
			teams = append(teams, kit.Item{Key: t.Key(), Height: 32, Draw: func() kit.Node {
				chosen := w.At.Machine == m.ID() && w.At.Team == t.Name
				return entry(desk.Avatar(t.Title(), 20), t.Title(), chosen, attention(t, wide), w.Goer(t.Place(desk.TeamView)))
			}})
		}
	}

	width, brand := float32(52), kit.Center(kit.Picture(w.icon, 24))
	if wide {
		width, brand = 216, kit.Pad(0, 6, kit.Row(8, kit.Picture(w.icon, 24), kit.Heading("Regroup")))
	}
	return kit.Width(width, kit.Box{Fill: look.Side, Kid: kit.Inset(0, 8, 8, 8, kit.Column(2,
		kit.Height(52, brand),
		entry(kit.Icon(look.Search, 16, look.Muted), text.T("nav.switch"), false, kit.If(wide, kit.Small(desk.Chord("K")).In(look.Faint)), w.switcher),
		view(look.Team, place.Teams), view(look.History, place.Sessions),
		kit.Grow(kit.Scroll{Key: "sidebar", Kid: kit.Column(2, teams...)}),
		view(look.Health, desk.HealthView), view(look.Settings, place.Settings)))})
}

func (w *Window) machineHead(m *desk.Machine) kit.Node {
	name := text.T("nav.your_teams")
	if len(w.Machines) > 1 {
		name = m.Name()
	}
	return kit.Row(6, kit.Grow(kit.Small(name).In(look.Faint)),
		kit.If(m.Phase == link.Connecting, kit.Icon(look.Starting, 12, look.Faint)),
		kit.If(m.Phase == link.Asleep, kit.Icon(look.Stopped, 12, look.Faint)),
		kit.If(m.Phase == link.Unreachable, kit.Icon(look.Alert, 12, look.Warn)))
}

// attention counts a team's roles that need the user, or else those that are offline.
func attention(t desk.Team, wide bool) kit.Node {
	glyph, color, n := look.Alert, look.Warn, len(desk.Where(t.Members(), desk.Role.NeedsUser))
	if n == 0 {
		glyph, color, n = look.Offline, look.Bad, len(desk.Where(t.Members(), desk.Role.Lost))
	}
	if !wide {
		return kit.If(n > 0, kit.Box{Fill: look.Side, Radius: 6, Kid: kit.Icon(glyph, 12, color)})
	}
	return kit.If(n > 0, kit.Rigid(kit.Chip(glyph, strconv.Itoa(n), color)))
}
