package window

import (
	"strconv"
	"strings"

	"fyne.io/fyne/v2"

	"regroup/ui/place"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
	"regroup/ui/window/roles"
	"regroup/ui/window/teams"
)

// destination is a line of the quick switcher.
type destination struct {
	icon          kit.Node
	label, detail string
	do            func()
}

func (w *Window) destinations() []destination {
	var all []destination
	add := func(g look.Glyph, label, detail string, do func()) {
		all = append(all, destination{kit.Icon(g, 16, look.Muted), label, detail, do})
	}
	for _, t := range w.Teams() {
		where := ""
		if len(w.Machines) > 1 {
			where = t.On.Name()
		}
		add(look.Team, t.Title(), where, w.Goer(t.Place(desk.TeamView)))
		if !t.Unseated() {
			add(look.Board, desk.Dots(t.Name, text.T("nav.board")), where, w.Goer(t.Place(place.Board)))
			add(look.Message, desk.Dots(t.Name, text.T("nav.messages")), where, w.Goer(t.Place(place.Messages)))
		}
		for _, r := range t.Members() {
			all = append(all, destination{r.Sign().Icon(16), r.Target(), desk.Dots(r.Sign().Word, where), w.Goer(r.Place())})
		}
	}
	for _, m := range w.Machines {
		if len(teams.Restorable(m)) > 0 {
			add(look.Restore, text.T("restore.offline"), m.Name(), func() { roles.Checklist(w.Desk, m.Roles(desk.Role.Down)) })
		}
		add(look.Plus, text.T("add.team"), m.Name(), func() { roles.Add(w.Desk, m, "") })
	}
	add(look.History, text.T("nav.sessions"), "", w.Goer(place.Place{View: place.Sessions}))
	add(look.Health, text.T("nav.health"), "", w.Goer(place.Place{View: desk.HealthView}))
	add(look.Settings, text.T("nav.settings"), "", w.Goer(place.Place{View: place.Settings}))
	add(look.Info, text.T("keys.title"), desk.Chord("/"), w.showKeys)
	return all
}

// switcher finds a team, a role or a view by a few letters of each word.
func (w *Window) switcher() {
	var (
		query  kit.Input
		cursor int
		layer  *kit.Layer
	)
	all := w.destinations()
	found := func() []destination {
		words := strings.Fields(strings.ToLower(query.Text()))
		return desk.Where(all, func(d destination) bool {
			line := strings.ToLower(d.label + " " + d.detail)
			return len(desk.Where(words, func(word string) bool { return strings.Contains(line, word) })) == len(words)
		})
	}
	pick := func(d destination) {
		layer.Close()
		d.do()
	}
	layer = w.Dialog(520, func() kit.Node {
		var lines []kit.Node
		for i, d := range found() {
			lines = append(lines, kit.Item{Key: "hit" + strconv.Itoa(i), Height: 34, Draw: func() kit.Node {
				back := kit.Box{Radius: 6}
				if i == cursor {
					back.Fill = look.Chosen
				}
				back.Kid = kit.Press{Name: d.label, Radius: 6, OnTap: func() { pick(d) },
					Kid: kit.Pad(0, 10, kit.Row(10, d.icon, kit.Grow(kit.Body(d.label)), kit.Small(d.detail)))}
				return back
			}})
		}
		var list kit.Node = kit.Scroll{Key: query.Text(), Kid: kit.Column(0, lines...)}
		if len(lines) == 0 {
			list = kit.Center(kit.Small(text.T("nav.no_match")))
		}
		field := kit.Field{Input: &query, Placeholder: text.T("nav.switch.hint"), OnChange: func() { cursor = 0 }}
		return kit.Pad(10, 10, kit.Column(8, kit.Row(6, kit.Grow(field), desk.Dismiss(layer.Close)), kit.Height(9*34, list)))
	})
	layer.OnKey = func(key fyne.KeyName) {
		hits := found()
		if kit.IsEnter(key) && cursor < len(hits) {
			pick(hits[cursor])
		}
		cursor = kit.Step(key, cursor, len(hits))
		w.Reveal("hit" + strconv.Itoa(cursor))
	}
	w.Focus(&query)
}
