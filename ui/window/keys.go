package window

import (
	"fyne.io/fyne/v2"

	"regroup/ui/place"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
	"regroup/ui/window/roles"
)

type shortcut struct {
	key   fyne.KeyName
	label string // a key of the translations
	do    func()
}

func (w *Window) shortcuts() []shortcut {
	view := func(v place.View) func() { return w.Goer(place.Place{View: v}) }
	ofTeam := func(v place.View) func() {
		return func() {
			if t, ok := w.nearestTeam(); ok {
				w.Go(t.Place(v))
			}
		}
	}
	ofPage := func(do *func()) func() {
		return func() {
			if *do != nil && w.missing() == nil {
				(*do)()
			}
		}
	}
	return []shortcut{
		{fyne.KeyK, "nav.switch", w.switcher},
		{fyne.Key1, "nav.teams", view(place.Teams)},
		{fyne.Key2, "nav.board", ofTeam(place.Board)},
		{fyne.Key3, "nav.messages", ofTeam(place.Messages)},
		{fyne.Key4, "nav.sessions", view(place.Sessions)},
		{fyne.Key5, "nav.health", view(desk.HealthView)},
		{fyne.KeyComma, "nav.settings", view(place.Settings)},
		{fyne.KeyN, "keys.new", ofPage(&w.page.OnNew)},
		{fyne.KeyF, "keys.find", ofPage(&w.page.OnFind)},
		{fyne.KeyR, "restore.offline", w.offerRestore},
		{fyne.KeyJ, "keys.next", w.openNext},
		{fyne.KeySlash, "keys.title", w.showKeys},
		{fyne.KeyW, "keys.close", w.leave},
	}
}

func (w *Window) bindKeys() {
	for _, s := range w.shortcuts() {
		w.Shortcut(s.key, s.do)
	}
	for _, key := range []fyne.KeyName{fyne.KeyLeft, fyne.KeyRight, fyne.KeyUp, fyne.KeyDown} {
		w.Shortcut(key, func() {
			if w.page.OnArrow != nil && w.missing() == nil {
				w.page.OnArrow(key)
			}
		})
	}
	w.OnKey = func(key fyne.KeyName) {
		if key == fyne.KeyEscape {
			w.Unfocus()
		}
		if w.page.OnKey != nil && w.missing() == nil {
			w.page.OnKey(key)
		}
	}
}

// nearestTeam is the team on screen, or else the first that has a board.
func (w *Window) nearestTeam() (desk.Team, bool) {
	if t, ok := w.Team(w.At); ok && !t.Unseated() {
		return t, true
	}
	for _, t := range w.Teams() {
		if !t.Unseated() {
			return t, true
		}
	}
	return desk.Team{}, false
}

func (w *Window) offerRestore() {
	for _, m := range w.Machines {
		if offline := m.Roles(desk.Role.Down); len(offline) > 0 {
			roles.Checklist(w.Desk, offline)
			return
		}
	}
	w.Say(text.T("restore.none"))
}

// openNext leads to the first role that needs the user: its pane, or its page where it has none.
func (w *Window) openNext() {
	for _, m := range w.Machines {
		if waiting := m.Roles(desk.Role.NeedsUser); len(waiting) > 0 {
			if r := waiting[0]; r.Running() && r.Tmux != nil {
				w.OpenTerminal(m, r.Target())
			} else {
				w.Go(r.Place())
			}
			return
		}
	}
	w.Say(text.T("queue.none"))
}

func (w *Window) showKeys() {
	w.Show(440, text.T("keys.title"), func(func()) kit.Node {
		line := func(label, keys string) kit.Node {
			return kit.Row(12, kit.Grow(kit.Body(label).Wrap()), kit.Rigid(kit.Chip("", keys, look.Muted)))
		}
		lines := kit.Each(w.shortcuts(), func(s shortcut) kit.Node { return line(text.T(s.label), desk.Chord(string(s.key))) })
		lines = append(lines, line(text.T("keys.send"), desk.Chord("Enter")), line(text.T("keys.pick"), text.T("keys.arrows")),
			line(text.T("keys.move"), desk.Chord(text.T("keys.arrows"))))
		return kit.Scroll{Kid: kit.Pad(16, 20, kit.Column(8, lines...))}
	})
}
