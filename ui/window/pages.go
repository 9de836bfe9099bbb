package window

import (
	"time"

	"regroup/ui/link"
	"regroup/ui/place"
	"regroup/ui/text"
	"regroup/ui/window/board"
	"regroup/ui/window/desk"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
	"regroup/ui/window/messages"
	"regroup/ui/window/roles"
	"regroup/ui/window/sessions"
	"regroup/ui/window/settings"
	"regroup/ui/window/teams"
)

func (w *Window) draw() kit.Node {
	w.CatchUp()
	if w.At != w.shown && w.missing() == nil {
		w.turn()
	}
	var offer kit.Node
	if w.welcome != nil && !w.Prefs.FirstRunDone && w.At.View == place.Teams {
		if w.welcome.Due() {
			return kit.Stack(kit.Column(0, w.connections(), kit.Grow(w.welcome.Draw())), w.Toasts())
		}
		offer = w.welcome.Offer()
	}
	body := w.missing()
	if body == nil {
		body = kit.Keyed(w.shown.String(), w.page.Draw())
	}
	return kit.Stack(
		kit.Panes(0, w.sidebar(), kit.Bar(), kit.Grow(kit.Column(0, w.connections(), kit.Grow(body), offer))),
		w.Toasts())
}

// turn makes the page of the current place the one that is shown.
func (w *Window) turn() {
	key := w.At
	if key.View != place.Role {
		key.Role = ""
	}
	page, seen := w.Pages[key]
	if !seen {
		page = w.open(key)
		w.Pages[key] = page
	}
	w.shown, w.page = w.At, page
	if page.OnShow != nil {
		page.OnShow()
	}
}

func (w *Window) open(at place.Place) desk.Page {
	switch at.View {
	case desk.TeamView:
		return teams.Team(w.Desk)
	case place.Role:
		return roles.New(w.Desk)
	case place.Board:
		return board.New(w.Desk)
	case place.Messages:
		return messages.New(w.Desk)
	case place.Sessions:
		return sessions.New(w.Desk, at)
	case desk.HealthView:
		return settings.Health(w.Desk)
	case place.Settings:
		return settings.New(w.Desk)
	default:
		return teams.Overview(w.Desk)
	}
}

// missing stands in for the page of a team or a role that is not there, or not yet. It is nil otherwise.
func (w *Window) missing() kit.Node {
	at, name := w.At, w.At.Team
	if at.View == place.Teams || at.View == place.Sessions || at.View == place.Settings || at.View == desk.HealthView {
		return nil
	}
	_, found := w.Team(at)
	if at.View == place.Role {
		_, found = w.Role(at)
		name += "/" + at.Role
	}
	switch m := w.Machine(at.Machine); {
	case found:
		w.goneSince = time.Time{}
		return nil
	case m != nil && !m.Known():
		return desk.Waiting(nil)
	case w.goneSince.IsZero():
		w.goneSince = time.Now()
	}
	// The answer to a rename, and the status with the new name, come a moment apart.
	if grace := 500 * time.Millisecond; time.Since(w.goneSince) < grace {
		w.Beat(grace)
		return kit.Box{}
	}
	return desk.Empty(look.Search, text.T("nav.gone", name), text.T("nav.gone.hint"),
		kit.Button{Label: text.T("nav.gone.back"), OnTap: w.Goer(place.Place{View: place.Teams})})
}

// connections says which machines cannot be reached: all of them over the overview, and else the page's own.
func (w *Window) connections() kit.Node {
	var strips []kit.Node
	for _, m := range w.Machines {
		if w.At.View != place.Teams && w.At.Machine != m.ID() {
			continue
		}
		again := kit.Button{Label: text.T("do.again"), Compact: true, OnTap: m.Link.Retry}
		switch m.Phase {
		case link.Connecting, link.Connected:
		case link.Unreachable:
			title := text.T("machine.unreachable", m.Name())
			if m.Link.Machine.Kind == link.Local {
				title = text.T("machine.lost")
			}
			strips = append(strips, kit.Box{Fill: look.WarnWash, Kid: desk.Notice(look.Alert, look.Warn, title, desk.Capital(text.Error(m.Err)), again)})
		case link.Asleep:
			again.Label = text.T("machine.wake")
			strips = append(strips, kit.Box{Fill: look.Well, Kid: desk.Notice(look.Machine, look.Muted, text.T("machine.asleep", m.Name()), text.T("machine.asleep.hint"), again)})
		}
	}
	return kit.Ruled(strips...)
}
