package roles

import (
	"cmp"

	"regroup/app/api"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
)

// Turns shows the last prompts and replies of a session.
type Turns struct {
	Of    api.SessionRef
	query desk.Query[api.SessionRef, api.Turns]
}

// Draw asks for them once.
func (t *Turns) Draw(d *desk.Desk, m *desk.Machine) kit.Node {
	turns := t.query.Get(d, m, api.OpTurns, t.Of, 0).Turns
	switch {
	case !t.query.Loaded:
		return desk.Waiting(t.query.Err)
	case len(turns) == 0:
		return kit.Pad(32, desk.Margin, kit.Center(kit.Small(text.T("sessions.no_turns"))))
	}
	return kit.Scroll{Key: t.Of.Session, Tail: true, Kid: kit.Pad(14, desk.Margin, kit.Column(10, kit.Each(turns, func(turn api.Turn) kit.Node {
		who, back := text.T("sessions.prompt"), kit.Box{Fill: look.Well, Radius: 8}
		if turn.Reply {
			who, back.Fill = desk.HarnessTitle(t.Of.Harness), ""
		}
		if !turn.Time.IsZero() {
			who = desk.Dots(who, desk.Clock(turn.Time))
		}
		back.Kid = kit.Pad(8, 12, kit.Column(2, kit.Small(who).In(look.Faint), kit.Body(desk.Brief(turn.Text, 4000)).Selectable()))
		return back
	})...))}
}

// history lists the sessions of the role's seat, or those that it may hold.
func (p *page) history(r desk.Role) kit.Node {
	d := p.d
	if p.session != r.Session {
		p.session = r.Session
		p.sessions.Expire()
	}
	all := p.sessions.Get(d, r.On, api.OpHistory, api.Target{Target: r.Target()}, r.On.Orders).Sessions
	switch {
	case !p.sessions.Loaded:
		return desk.Waiting(p.sessions.Err)
	case len(all) == 0:
		return desk.Empty(look.History, text.T("history.none"), text.T("history.none.hint"))
	}
	return desk.Sheet("history", sheetWidth, desk.List(kit.Each(all, func(s api.Session) kit.Node {
		title := cmp.Or(s.Title, text.T("sessions.untitled"))
		last := kit.Button{Label: text.T("history.turns"), Compact: true, Style: kit.Quiet, OnTap: func() {
			turns := &Turns{Of: s.SessionRef}
			d.Show(640, title, func(func()) kit.Node { return d.Roomy(turns.Draw(d, r.On)) })
		}}
		again := kit.Button{Label: text.T("history.again"), Compact: true, OnTap: func() {
			d.Ask(danger("again", d.NameOn(r.On, r.Target()), func(done func(error)) { takeUp(d, r, s.SessionRef, done) }))
		}}
		var action kit.Node = again
		switch {
		case s.Session == r.Session:
			action = kit.Chip(look.Tick, text.T("history.current"), look.Good)
		case s.Missing:
			action = kit.Chip("", text.T("history.missing"), look.Muted)
		}
		action = kit.Width(max(kit.Wants(again), kit.Wants(action)), kit.Center(action))
		return kit.Keyed(s.Session, desk.Line(nil, desk.Brief(title, 160), desk.Dots(desk.HarnessTitle(s.Harness), s.Session, d.Ago(s.LastActivity)), last, action))
	})...))
}
