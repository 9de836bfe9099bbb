package teams

import (
	"strconv"

	"regroup/app/api"
	"regroup/ui/place"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
	"regroup/ui/window/roles"
)

// queue lists what waits for the user in these teams, each with the button that deals with it.
func queue(d *desk.Desk, teams []desk.Team) kit.Node {
	var rows []kit.Node
	for _, t := range teams {
		for _, r := range desk.Where(t.Members(), desk.Role.NeedsUser) {
			rows = append(rows, kit.Keyed(t.Key()+" "+r.Name, roles.Trouble(d, r, desk.Dots(d.NameOn(t.On, named(d, t, "/")+desk.Elide(r.Name)), r.Why()))))
		}
		if t.On.Known() {
			rows = append(rows, desk.Where([]kit.Node{paused(d, t), Held(d, t)}, func(n kit.Node) bool { return n != nil })...)
			rows = append(rows, notices(d, t)...)
		}
	}
	return kit.If(len(rows) > 0, kit.Keyed("queue", desk.Section(text.T("queue.title"), desk.List(rows...))))
}

// named is the team's name and a joint, or nothing on the team's own pages. Agents started by hand go by their own names.
func named(d *desk.Desk, t desk.Team, joint string) string {
	if d.At.Team == t.Name || t.Unseated() {
		return ""
	}
	return desk.Elide(t.Name) + joint
}

func paused(d *desk.Desk, t desk.Team) kit.Node {
	running := desk.Where(t.Members(), desk.Role.Running)
	return kit.If(t.Paused && len(running) > 0, desk.Notice(look.Pause, look.Warn, text.T("queue.paused", t.Title()), text.T("queue.paused.hint"),
		kit.Button{Label: text.T("queue.go_on"), Compact: true, OnTap: func() { roles.Restore(d, running, false) }}))
}

// Held offers to let a team's held messages go. It is nil where there are none.
func Held(d *desk.Desk, t desk.Team) kit.Node {
	held := 0
	for _, r := range t.Roles {
		held += r.Held
	}
	return kit.If(held > 0, desk.Notice(look.Message, look.Warn, named(d, t, " · ")+text.N("queue.held", held), text.T("queue.held.hint"),
		kit.If(d.At.View != place.Messages, kit.Button{Label: text.T("do.show"), Compact: true, OnTap: d.Goer(t.Place(place.Messages))}),
		kit.Button{Label: text.T("queue.let_go"), Compact: true, OnTap: func() { desk.Order(d, t.On, api.OpLetGo, api.Target{Target: t.Name}, d.Fail) }}))
}

// notices are those that no notification has told of, as when there is no tray.
func notices(d *desk.Desk, t desk.Team) []kit.Node {
	const most = 3
	own := desk.Where(t.On.Status.Notices, func(n api.Notice) bool { return n.Team == t.Name && n.Kind != api.NoticeBraked })
	return kit.Each(own[:min(len(own), most)], func(n api.Notice) kit.Node {
		who, at := t.Name, t.Place(place.Messages)
		if n.Role != "" {
			who += "/" + n.Role
		}
		if n.Kind == api.NoticeTeamIdle {
			at.View = place.Board
		}
		title := who
		if key := "tray.notice." + string(n.Kind); text.Has(key) {
			title = text.T(key, who)
		}
		if n.Kind != api.NoticeMessage {
			n.Text = desk.Sentence(n.Text)
		}
		seen := func() { desk.Order(d, t.On, api.OpNoticeSeen, api.ID{ID: n.ID}, d.Fail) }
		show := kit.Button{Label: text.T("do.show"), Compact: true, OnTap: func() {
			seen()
			d.Go(at)
		}}
		return kit.Keyed(t.Key()+strconv.FormatInt(n.ID, 10),
			desk.Notice(look.Message, look.Accent, title, desk.Brief(n.Text, 300), show, desk.Dismiss(seen)))
	})
}
