// Package messages draws a team's log, and the composer below it.
package messages

import (
	"slices"

	"regroup/app/api"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
	"regroup/ui/window/teams"
)

const width = 860

type page struct {
	d    *desk.Desk
	team desk.Team

	search kit.Input
	role   string
	// shown stays on screen until wanted, which has the newest filter, is loaded.
	shown, wanted *log
	unfolded      map[int64]bool
	// reasons say why the messages that were sent from here wait.
	reasons map[int64]string

	draft   kit.Input
	to      *string // nil until the user chooses
	note    bool
	sending bool
	sent    int64
}

// New is the messages of a team. A visit that names a role addresses the composer to it.
func New(d *desk.Desk) desk.Page {
	p := &page{d: d, shown: &log{}, unfolded: map[int64]bool{}, reasons: map[int64]string{}}
	p.wanted = p.shown
	return desk.Page{
		Draw: p.draw, OnNew: func() { d.Focus(&p.draft) }, OnFind: func() { d.Focus(&p.search) },
		Unsaved: func() bool { return p.draft.Trimmed() != "" && !p.sending },
		OnShow: func() {
			if d.Focus(&p.draft); d.At.Role != "" {
				p.to = new(d.At.Role)
			}
		},
	}
}

func (p *page) draw() kit.Node {
	p.team, _ = p.d.Team(p.d.At)
	filter := api.MessageQuery{Team: p.team.Name, Role: p.role, Words: p.search.Trimmed()}
	if filter != p.wanted.filter && !p.wanted.newest.Asking() {
		p.wanted = &log{filter: filter}
	}
	if p.wanted.update(p.d, p.team.On); p.wanted.newest.Loaded || p.wanted.newest.Err != nil {
		p.shown = p.wanted
	}
	options := slices.Insert(p.team.Options(text.T("board.everyone")), 1, kit.Option{Value: api.User, Label: text.T("who.you")})
	held := teams.Held(p.d, p.team)
	body := kit.Column(0, kit.If(held != nil, kit.Box{Fill: look.WarnWash, Kid: held}), kit.Grow(p.list()), kit.Rule(), p.composer())
	return teams.Frame(p.d, p.team, body,
		kit.Width(140, kit.Field{Input: &p.search, Placeholder: text.T("messages.search")}),
		kit.Width(110, kit.Choice(text.T("board.filter"), p.role, options, func(role string) { p.role = role })))
}

func (p *page) list() kit.Node {
	l := p.shown
	switch {
	case !l.newest.Loaded:
		return desk.Waiting(l.newest.Err)
	case len(l.messages) == 0 && l.filter.Role+l.filter.Words != "":
		return desk.Empty(look.Search, text.T("nav.no_match"), text.T("messages.no_match.hint"))
	case len(l.messages) == 0:
		return desk.Empty(look.Message, text.T("messages.none"), text.T("messages.none.hint"))
	}
	if slices.ContainsFunc(l.messages, func(m api.Message) bool { return m.ID == p.sent }) {
		p.d.Reveal(desk.Number(p.sent))
		p.sent = 0
	}
	earlier := kit.Button{Label: text.T("messages.earlier"), Compact: true, Disabled: l.paging, OnTap: func() { l.earlier(p.d, p.team.On) }}
	rows := kit.Sized(func(width float32) kit.Node {
		return kit.Column(0, kit.Each(l.messages, func(m api.Message) kit.Node { return p.message(m, width) })...)
	})
	return kit.Scroll{Key: l.filter.Role + " " + l.filter.Words, Tail: true,
		Kid: kit.Pad(12, desk.Margin, kit.Narrow(width, kit.Column(8, kit.If(l.more, kit.Center(earlier)), rows)))}
}

func (p *page) message(m api.Message, width float32) kit.Node {
	const avatar, gap, head, pad, link = 28, 12, 26, 7, 30
	shown := m.Text
	if !p.unfolded[m.ID] {
		shown = desk.Brief(m.Text, 900)
	}
	body := kit.Body(shown).Selectable()
	height := head + kit.Tall(body, width-avatar-gap) + 2*pad
	if shown != m.Text {
		height += link
	}
	return kit.Item{Key: desk.Number(m.ID), Height: height, Draw: func() kit.Node {
		face := desk.Avatar(m.From, avatar)
		if m.From == api.User {
			face = kit.Size(avatar, avatar, kit.Box{Fill: look.Chosen, Radius: avatar / 4, Kid: kit.Center(kit.Icon(look.Person, 16, look.Muted))})
		}
		who := kit.Row(6, kit.Body(desk.Who(m.From)).Bold(), kit.Small(desk.To(m.To)), kit.Rigid(kit.Small(desk.Clock(m.At)).In(look.Faint)),
			kit.If(m.Note, kit.Rigid(kit.Chip(look.Note, text.T("messages.note"), look.Muted))),
			kit.If(m.Task != 0, kit.Rigid(kit.Chip(look.Board, desk.Number(m.Task), look.Muted))))
		who = kit.Row(6, who, kit.If(waits(m), kit.Small(text.Core(p.reasons[m.ID])).In(look.Faint).OrNothing()))
		cancel := kit.Button{Label: text.T("messages.cancel"), Compact: true, Style: kit.Quiet,
			OnTap: func() { desk.Order(p.d, p.team.On, api.OpCancel, api.ID{ID: m.ID}, p.d.Fail) }}
		all := kit.Button{Label: text.T("messages.all"), Compact: true, OnTap: func() { p.unfolded[m.ID] = true }}
		return kit.Pad(pad, 0, kit.RowTop(gap, kit.Inset(4, 0, 0, 0, face), kit.Grow(kit.Column(0,
			kit.Height(head, kit.Row(8, kit.Grow(who), kit.If(waits(m), cancel), kit.Rigid(delivery(m.State)))),
			body, kit.If(shown != m.Text, kit.Height(link, kit.Align(0, 1, all)))))))
	}}
}

func delivery(state api.MessageState) kit.Node {
	word := text.T("message." + string(state))
	switch state {
	case api.MessageQueued:
		return kit.Chip(look.History, word, look.Accent)
	case api.MessageHeld:
		return kit.Chip(look.Pause, word, look.Warn)
	case api.MessageCancelled:
		return kit.Chip(look.Close, word, look.Muted)
	default:
		return kit.Row(4, kit.Icon(look.Tick, 12, look.Faint), kit.Small(word).In(look.Faint))
	}
}

// recipient is a role, or empty for all. It is the lead until the user chooses or types, and never changes under a draft.
func (p *page) recipient() string {
	if p.to != nil {
		return *p.to
	}
	if len(p.team.Roles) > 0 {
		return p.team.Roles[0].Name
	}
	return ""
}

func (p *page) composer() kit.Node {
	to := kit.Choice(text.T("messages.recipient"), p.recipient(), p.team.Options(text.T("messages.whole_team")), func(role string) { p.to = &role })
	note := kit.Check(text.T("messages.as_note"), p.note, kit.Small(text.T("messages.as_note")), func(on bool) { p.note = on })
	send := kit.Button{Label: text.T("messages.send"), Icon: look.Send, Style: kit.Primary, Disabled: p.draft.Trimmed() == "" || p.sending, OnTap: p.send}
	return kit.Pad(12, desk.Margin, kit.Narrow(width, kit.Column(8,
		kit.Field{Input: &p.draft, Lines: 3, Placeholder: text.T("messages.write", desk.Chord("Enter")), OnSubmit: p.send,
			OnChange: func() { p.to = new(p.recipient()) }},
		kit.Row(8, kit.Rigid(kit.Small(text.T("messages.recipient"))), kit.Width(160, to), note, kit.Spring(), send))))
}

func (p *page) send() {
	message := api.NewMessage{To: p.team.Name, Text: p.draft.Trimmed(), Note: p.note}
	if message.Text == "" || p.sending {
		return
	}
	if role := p.recipient(); role != "" {
		message.To += "/" + role
	}
	p.sending = true
	desk.Call(p.d, p.team.On, api.OpSend, message, func(sent api.Messages, err error) {
		p.sending = false
		if p.d.Fail(err); err == nil && p.draft.Trimmed() == message.Text {
			p.draft.Set("")
		}
		for _, m := range sent.Messages {
			p.sent, p.reasons[m.ID] = m.ID, m.Waits
		}
	})
}
