// Package desk is what every view of the window shares: the machines, the place
// that is shown, calls to a bridge, and the dialogs and notices. Use it on the UI thread only.
package desk

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"fyne.io/fyne/v2"

	"regroup/app/api"
	"regroup/ui/link"
	"regroup/ui/place"
	"regroup/ui/prefs"
	"regroup/ui/text"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
)

// The views that only the window itself leads to.
const (
	TeamView   place.View = "team"
	HealthView place.View = "health"
)

// Page is the view at the desk's place. It keeps what was typed into it while other pages are shown.
type Page struct {
	Draw func() kit.Node
	// These may be nil. OnShow is called on each visit; OnNew and OnFind answer their shortcuts.
	OnShow, OnNew, OnFind func()
	// OnKey gets the plain keys that nothing else used, and OnArrow the arrows with Ctrl.
	OnKey, OnArrow func(fyne.KeyName)
	// Unsaved, which may be nil too, reports whether closing the window would lose typing.
	Unsaved func() bool
}

// Desk is the state of the window.
type Desk struct {
	*kit.Stage
	Window   fyne.Window
	Prefs    prefs.Prefs
	Machines []*Machine
	At       place.Place
	// Pages are those that were shown, by their place.
	Pages map[place.Place]Page
	// Post runs a function on the UI thread. It is safe from any goroutine.
	Post func(func())

	ctx     context.Context
	stale   atomic.Bool // a link has changed, and the UI thread is yet to look
	pending int
	saves   chan struct{} // closed when the newest change of settings is stored
	beats   map[time.Duration]bool
	toasts  []*toast
}

// New makes a desk whose calls end with ctx. The caller sets its Stage.
func New(ctx context.Context, w fyne.Window, post func(func())) *Desk {
	d := &Desk{Window: w, Pages: map[place.Place]Page{}, ctx: ctx, beats: map[time.Duration]bool{}, saves: make(chan struct{})}
	close(d.saves)
	d.Post = func(do func()) {
		if ctx.Err() == nil {
			post(func() {
				do()
				d.Redraw()
			})
		}
	}
	return d
}

// Go shows a place.
func (d *Desk) Go(at place.Place) { d.At = at }

// Goer returns a callback that shows a place.
func (d *Desk) Goer(at place.Place) func() { return func() { d.Go(at) } }

// Busy reports whether an answer is awaited.
func (d *Desk) Busy() bool { return d.pending > 0 }

// Changed is the links' callback. A burst of changes costs one draw.
func (d *Desk) Changed() {
	if !d.stale.Swap(true) {
		d.Post(d.CatchUp)
	}
}

// CatchUp takes in what the links have heard. Called before a draw, it puts the teams into the window's very first frame.
func (d *Desk) CatchUp() {
	if d.stale.Swap(false) {
		for _, m := range d.Machines {
			before := m.roles
			m.update()
			d.followRenames(m, before)
		}
	}
}

// followRenames finds the roles that are gone while a new one has their session.
func (d *Desk) followRenames(m *Machine, before []Role) {
	for _, old := range before {
		if _, stays := d.Role(old.Place()); stays || old.Session == "" {
			continue
		}
		for _, r := range m.Roles(func(r Role) bool { return r.Session == old.Session }) {
			if team, stays := d.Team(old.Place()); !stays && r.Name == old.Name && old.Team != api.Unseated {
				d.Moved(place.Place{Machine: m.ID(), Team: old.Team}, r.Place())
			} else if team.Name == r.Team {
				d.Moved(old.Place(), r.Place())
			}
		}
	}
}

// Moved takes the window, and what was typed into the pages of a team or a role, to its new name.
func (d *Desk) Moved(from, to place.Place) {
	moved := func(at place.Place) place.Place {
		if at.Machine == from.Machine && at.Team == from.Team && (from.Role == "" || at.Role == from.Role) {
			if at.Team = to.Team; from.Role != "" {
				at.Role = to.Role
			}
		}
		return at
	}
	d.At = moved(d.At)
	for at, page := range maps.Clone(d.Pages) {
		if now := moved(at); now != at {
			delete(d.Pages, at)
			d.Pages[now] = page
		}
	}
}

// UsePrefs applies the settings: language, theme and machines.
func (d *Desk) UsePrefs(p prefs.Prefs) {
	text.Use(p.Language)
	if settings, theme := fyne.CurrentApp().Settings(), (look.Theme{Mode: p.Theme}); settings.Theme() != theme {
		settings.SetTheme(theme)
	}
	d.Prefs = p
	var links []*link.Link
	for _, m := range d.Machines {
		links = append(links, m.Link)
	}
	var machines []*Machine
	for _, l := range link.Sync(links, link.Machines(p), d.Changed) {
		if i := slices.Index(links, l); i >= 0 {
			machines = append(machines, d.Machines[i])
		} else {
			machines = append(machines, NewMachine(l))
		}
	}
	d.Machines = machines
}

// SetPrefs changes the settings at once, and stores the change after those before it.
func (d *Desk) SetPrefs(change func(*prefs.Prefs)) {
	p := d.Prefs
	p.Hosts, p.Distributions = slices.Clone(p.Hosts), slices.Clone(p.Distributions)
	change(&p)
	d.UsePrefs(p)
	before, stored := d.saves, make(chan struct{})
	d.saves = stored
	Work(d, func(context.Context) (prefs.Prefs, error) {
		defer close(stored)
		<-before
		return prefs.Update(change)
	}, func(_ prefs.Prefs, err error) { d.Fail(err) })
}

// Saved is closed once every change of the settings so far is stored.
func (d *Desk) Saved() <-chan struct{} { return d.saves }

// Beat returns a number that rises once in that time, and has the window drawn again when it does.
// Nothing ticks while nothing on screen asks.
func (d *Desk) Beat(every time.Duration) int64 {
	now := time.Now()
	if !d.beats[every] {
		d.beats[every] = true
		time.AfterFunc(now.Truncate(every).Add(every).Sub(now), func() { d.Post(func() { delete(d.beats, every) }) })
	}
	return now.Truncate(every).UnixNano()
}

// Copy puts a text on the clipboard.
func (d *Desk) Copy(s string) {
	fyne.CurrentApp().Clipboard().SetContent(s)
	d.Say(text.T("do.copied"))
}
