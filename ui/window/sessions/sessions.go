// Package sessions draws the search over every session of every harness.
package sessions

import (
	"cmp"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"regroup/app/api"
	"regroup/ui/place"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
	"regroup/ui/window/roles"
)

const pageSize = 40

type page struct {
	d       *desk.Desk
	m       *desk.Machine
	search  kit.Input
	harness string
	limit   int
	visits  int64
	found   map[*desk.Machine]*desk.Query[api.SessionQuery, api.Sessions]
	picked  api.SessionRef
	turns   *roles.Turns
}

// New is the search, beside the last turns of the session that is picked.
func New(d *desk.Desk, at place.Place) desk.Page {
	p := &page{d: d, m: d.Machine(at.Machine), limit: pageSize, found: map[*desk.Machine]*desk.Query[api.SessionQuery, api.Sessions]{}}
	find := func() { d.Focus(&p.search) }
	return desk.Page{Draw: p.draw, OnFind: find, OnKey: p.key, OnShow: func() {
		p.visits++
		p.turns = nil
		find()
	}}
}

func (p *page) draw() kit.Node {
	title := kit.Heading(text.T("nav.sessions"))
	if p.m = p.d.OrFirst(p.m); p.m == nil {
		return desk.Frame(title, nil, p.d.NoMachine())
	}
	if p.found[p.m] == nil {
		p.found[p.m] = &desk.Query[api.SessionQuery, api.Sessions]{}
	}
	q := p.found[p.m]
	found := q.Get(p.d, p.m, api.OpSessions, api.SessionQuery{Words: p.search.Trimmed(), Harness: p.harness, Limit: p.limit}, p.visits+p.m.Orders)

	harnesses := []kit.Option{{Label: text.T("sessions.any")}}
	for _, h := range p.m.Harnesses.Get(p.d, p.m, api.OpHarnesses, api.None{}, 0).Harnesses {
		harnesses = append(harnesses, kit.Option{Value: h.Name, Label: h.Title})
	}
	actions := []kit.Node{
		kit.Width(240, kit.Field{Input: &p.search, Placeholder: text.T("sessions.search"), OnChange: func() { p.limit = pageSize }}),
		kit.Width(140, kit.Choice(text.T("field.harness"), p.harness, harnesses, func(name string) { p.harness = name })),
		kit.If(len(p.d.Machines) > 1, kit.Width(140, p.d.MachineChoice(&p.m))),
	}
	switch {
	case !q.Loaded || q.Err != nil:
		return desk.Frame(title, actions, desk.Waiting(q.Err))
	case len(found.Sessions) == 0 && p.search.Trimmed()+p.harness != "":
		return desk.Frame(title, actions, desk.Empty(look.Search, text.T("nav.no_match"), text.T("sessions.no_match.hint")))
	case len(found.Sessions) == 0:
		return desk.Frame(title, actions, desk.Empty(look.History, text.T("sessions.none"), text.T("sessions.none.hint")))
	}
	picked := found.Sessions[p.index()]
	var unread kit.Node
	if len(found.Problems) > 0 {
		unread = desk.Callout(look.Alert, look.Warn, text.N("sessions.unread", len(found.Problems)), desk.Brief(text.Core(strings.Join(found.Problems, "\n")), 300))
	}
	list := kit.Scroll{Key: p.m.ID() + p.harness + " " + p.search.Trimmed(),
		Kid: kit.Pad(8, 8, kit.Column(8, kit.Column(0, kit.Each(found.Sessions, func(s api.Session) kit.Node { return p.row(s, s.SessionRef == picked.SessionRef) })...), unread)),
		OnEnd: func() {
			if found.More && !q.Asking() {
				p.limit += 2 * pageSize
				p.d.Redraw()
			}
		}}
	return desk.Frame(title, actions, kit.Panes(0, kit.Share(4, list), kit.Bar(), kit.Share(5, p.detail(picked))))
}

// index is that of the picked session, or of the first.
func (p *page) index() int {
	return max(0, slices.IndexFunc(p.found[p.m].Value.Sessions, func(s api.Session) bool { return s.SessionRef == p.picked }))
}

func (p *page) key(key fyne.KeyName) {
	if q := p.found[p.m]; q != nil && len(q.Value.Sessions) > 0 {
		p.picked = q.Value.Sessions[kit.Step(key, p.index(), len(q.Value.Sessions))].SessionRef
		p.d.Reveal(p.picked.Session)
	}
}

func (p *page) row(s api.Session, picked bool) kit.Node {
	return kit.Item{Key: s.Session, Height: 56, Draw: func() kit.Node {
		back, title := kit.Box{Radius: 6}, cmp.Or(s.Title, text.T("sessions.untitled"))
		if picked {
			back.Fill = look.Chosen
		}
		var mark kit.Node
		switch {
		case s.Role != "":
			mark = kit.Chip(look.Team, s.Role, look.Accent)
		case s.Open:
			mark = kit.Chip(look.Idle, text.T("sessions.open"), look.Good)
		case s.PastRole != "":
			mark = kit.Chip(look.History, s.PastRole, look.Muted)
		case !s.EndedTogether.IsZero():
			mark = kit.Chip(look.Offline, text.T("sessions.together"), look.Warn)
		}
		back.Kid = kit.Press{Name: title, Radius: 6, OnTap: func() { p.picked = s.SessionRef }, Kid: kit.Pad(7, 12, kit.Column(2,
			kit.Row(8, kit.Grow(kit.Body(title)), kit.Rigid(kit.Small(p.d.Ago(s.LastActivity)).In(look.Faint))),
			kit.Height(20, kit.Row(8, kit.Small(desk.Dots(desk.HarnessTitle(s.Harness), p.m.Short(s.Dir))), kit.Spring(), mark))))}
		return back
	}}
}

func (p *page) detail(s api.Session) kit.Node {
	if p.turns == nil || p.turns.Of != s.SessionRef {
		p.turns = &roles.Turns{Of: s.SessionRef}
	}
	title := cmp.Or(s.Title, text.T("sessions.untitled"))
	action := kit.Button{Label: text.T("do.seat"), Style: kit.Primary, OnTap: func() { roles.Seat(p.d, p.m, s.SessionRef, title) }}
	if team, role, seated := strings.Cut(s.Role, "/"); seated && team != api.Unseated {
		action = kit.Button{Label: text.T("sessions.role"), OnTap: p.d.Goer(place.Place{View: place.Role, Machine: p.m.ID(), Team: team, Role: role})}
	}
	head := kit.Pad(14, desk.Margin, kit.Column(10,
		kit.Column(2, kit.Heading(title).Lines(2), kit.Small(desk.Dots(desk.HarnessTitle(s.Harness), p.m.Short(s.Dir), s.Branch, desk.ShortSession(s.Session))).Lines(2)),
		kit.Flow(8, action, kit.If(s.Resume != "", kit.Button{Label: text.T("sessions.resume"), Icon: look.Copy, Style: kit.Quiet, OnTap: func() { p.d.Copy(s.Resume) }}))))
	return kit.Column(0, head, kit.Rule(), kit.Grow(p.turns.Draw(p.d, p.m)))
}
