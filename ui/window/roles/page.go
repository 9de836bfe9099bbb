package roles

import (
	"cmp"
	"time"

	"regroup/app/api"
	"regroup/ui/place"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
)

const sheetWidth = 820

type page struct {
	d   *desk.Desk
	tab string

	screen   desk.Query[api.ScreenQuery, api.Text]
	sessions desk.Query[api.Target, api.Sessions]
	session  string // the role's, when sessions was asked
	handoff  handoff
	settings settings
}

// New is the page of a role.
func New(d *desk.Desk) desk.Page {
	p := &page{d: d, tab: "now"}
	unsaved := func() bool { return p.handoff.unsaved() || p.settings.unsaved() }
	return desk.Page{Draw: p.draw, Unsaved: unsaved, OnShow: func() {
		p.sessions.Expire()
		if r, ok := d.Role(d.At); ok && r.Failed() && len(r.Candidates) > 0 {
			p.tab = "history"
		}
	}}
}

func (p *page) draw() kit.Node {
	d := p.d
	r, _ := d.Role(d.At)
	t, _ := d.Team(d.At)
	var tabs []kit.Option
	for _, tab := range []string{"now", "handoff", "history", "launch"} {
		if tab != "handoff" || !t.Unseated() {
			tabs = append(tabs, kit.Option{Value: tab, Label: text.T("role.tab." + tab)})
		}
	}
	var body kit.Node
	switch p.tab {
	case "handoff":
		body = p.handoff.draw(d, r)
	case "history":
		body = p.history(r)
	case "launch":
		body = p.settings.draw(d, t, r)
	default:
		body = p.now(t, r)
	}
	up := kit.Press{Name: t.Title(), Radius: 6, OnTap: d.Goer(t.Place(desk.TeamView)), Kid: kit.Pad(2, 4, kit.Body(t.Title()).Sized(15).In(look.Muted))}
	title := kit.Row(4, up, kit.Icon(look.Right, 14, look.Faint), kit.Pad(0, 4, kit.Heading(r.Name)), kit.Rigid(r.Sign().Chip()))
	if len(d.Machines) > 1 {
		title = kit.Row(8, title, kit.Chip(look.Machine, r.On.Name(), look.Muted))
	}
	first := Main(d, r)
	first.Style = kit.Primary
	if r.Known() && r.Action != "" {
		title = kit.Row(8, title, kit.Small(desk.Sentence(r.Action)+"…").In(look.Accent))
	}
	return desk.Frame(title, []kit.Node{kit.If(first.Label != "", first), desk.More(r.Target(), Menu(d, r))},
		kit.Column(0, kit.Inset(6, 10, 0, 10, kit.Tabs(p.tab, tabs, p.choose)), kit.Rule(), kit.Grow(body)))
}

// now is the role's pane, beside its facts.
func (p *page) now(t desk.Team, r desk.Role) kit.Node {
	var trouble kit.Node
	switch sign := r.Sign(); {
	case r.NeedsUser():
		trouble = kit.Box{Fill: look.Wash(sign.Color), Radius: 8, Kid: Trouble(p.d, r, cmp.Or(r.Why(), sign.Word))}
	case r.Known() && !r.Running() && r.State != api.Vacant && WillWork(r):
		trouble = desk.Callout(sign.Glyph, sign.Color, cmp.Or(r.Why(), sign.Word), text.T("role.will_work"))
	case r.Known() && r.Reason != "":
		trouble = desk.Callout(sign.Glyph, sign.Color, r.Why(), desk.Sentence(r.Remedy))
	}
	return kit.Panes(0,
		kit.Grow(kit.Pad(16, 16, kit.Column(12, trouble, kit.Grow(p.pane(r))))),
		kit.Bar(), kit.Width(min(320, max(250, p.d.Window.Canvas().Size().Width/4)), kit.Scroll{Key: "facts", Kid: kit.Pad(16, 16, p.facts(t, r))}))
}

func (p *page) pane(r desk.Role) kit.Node {
	stamp := r.On.Revision
	if r.Running() {
		stamp = p.d.Beat(time.Second)
	}
	lines, screen := painted(p.screen.Get(p.d, r.On, api.OpScreen, api.ScreenQuery{Target: r.Target(), Colors: true}, stamp).Text)
	label, content := text.T("role.screen.live"), kit.Node(kit.Sized(func(width float32) kit.Node {
		size := kit.FitCode(screen, width-24, 9)
		rows := kit.Each(lines, func(line []kit.Span) kit.Node {
			return kit.Spans(size, line)
		})
		return kit.Scroll{Key: "screen", Tail: true, Kid: kit.Inset(0, 12, 12, 12, kit.Column(0, rows...))}
	}))
	if !r.Running() {
		label = text.T("role.screen.last")
	}
	if p.screen.Err != nil || p.screen.Loaded && screen == "" {
		label = ""
		content = kit.Pad(0, 24, kit.Center(kit.Body(text.T(noScreen(r))).In(look.ScreenFaint).Wrap().Centered()))
	}
	head := kit.Height(32, kit.Inset(0, 4, 0, 12, kit.Row(8, kit.Grow(kit.Small(label).In(look.ScreenFaint)),
		kit.If(label != "", kit.Press{Name: text.T("do.copy"), Tip: true, Radius: 6, OnTap: func() { p.d.Copy(screen) },
			Kid: kit.Pad(5, 6, kit.Icon(look.Copy, 14, look.ScreenFaint))}))))
	return kit.Box{Fill: look.Screen, Line: look.Line, Radius: 8, Kid: kit.Column(0, head, kit.Grow(content))}
}

func noScreen(r desk.Role) string {
	if r.Running() && r.Tmux == nil {
		return "role.screen.elsewhere"
	}
	return "role.screen.none"
}

func (p *page) facts(t desk.Team, r desk.Role) kit.Node {
	d := p.d
	fact := func(key, value string) kit.Node {
		return kit.If(value != "", desk.Labelled(text.T(key), kit.Body(value).Selectable(), ""))
	}
	link := func(name string, icon kit.Node, to place.Place) kit.Node {
		return kit.Press{Name: name, Radius: 4, OnTap: d.Goer(to), Kid: kit.RowTop(6, kit.Pad(3, 0, icon), kit.Grow(kit.Body(name).In(look.Accent).Lines(3)))}
	}
	var advice, task, context, waiting, check kit.Node
	if r.Advice != nil {
		name, follow := Advice(d, r)
		advice = desk.Callout(look.Advice, look.Accent, name, desk.Sentence(r.Advice.Why), kit.If(follow.Label != "", follow))
	}
	if r.Task != nil {
		task = desk.Labelled(text.T("role.task"), link(r.Task.Title, desk.TaskSign(r.Task.State).Icon(14), t.Place(place.Board)), "")
	}
	if part, color := r.Fill(); r.Tokens > 0 {
		used, compacted := desk.Thousands(r.Tokens), ""
		if r.Window > 0 {
			used = desk.Dots(desk.Percent(part), used+" / "+desk.Thousands(r.Window))
		}
		if r.Compactions > 0 {
			compacted = text.N("role.compacted", r.Compactions)
		}
		context = desk.Labelled(text.T("role.context"), kit.Column(4, kit.Body(used), kit.If(r.Window > 0, kit.Meter(part, color))), compacted)
	}
	if n := r.Queued + r.Held; n > 0 {
		waiting = desk.Labelled(text.T("nav.messages"), link(text.N("role.waiting", n), kit.Icon(look.Message, 14, look.Accent), t.Place(place.Messages)), "")
	}
	if r.Check != nil {
		check = desk.Labelled(text.T("check.title"), kit.Row(0, CheckSign(r.Check.State).Chip()), desk.Dots(desk.Sentence(r.Check.Detail), d.Ago(r.Check.At)))
	}
	return kit.Column(14, advice, task, context, waiting, check,
		fact("role.lacks", desk.Sentence(r.Lacks)),
		fact("role.title", r.Title), fact("field.duty", r.Duty),
		kit.If(!t.Unseated(), fact("field.reports_to", cmp.Or(r.ReportsTo, text.T("field.reports_to.you")))),
		fact("field.harness", desk.Dots(desk.HarnessTitle(r.Harness), r.Model)),
		fact("field.folder", r.On.Short(r.Dir)),
		kit.If(r.Session != "", desk.Labelled(text.T("role.session"), kit.Code(r.Session).Sized(11).Selectable(), "")))
}

// CheckSign is how a recovery check stands.
func CheckSign(state api.CheckState) desk.Sign {
	s := desk.Sign{Glyph: look.History, Color: look.Muted, Word: text.T("check." + string(state))}
	switch state {
	case api.CheckAnswered:
		s.Glyph, s.Color = look.Done, look.Good
	case api.CheckAtOdds:
		s.Glyph, s.Color = look.Alert, look.Bad
	case api.CheckPending:
	}
	return s
}

// choose asks for the handoff anew, since git changes with no word from the core.
func (p *page) choose(tab string) {
	p.tab = tab
	p.handoff.shown.Expire()
}
