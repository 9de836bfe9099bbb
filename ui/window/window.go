// Package window is Regroup's window. It talks only to the bridge of each machine.
package window

import (
	"context"
	"log/slog"
	"os/exec"
	"time"

	"fyne.io/fyne/v2"

	"regroup/assets"
	"regroup/ui/link"
	"regroup/ui/place"
	"regroup/ui/prefs"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	_ "regroup/ui/window/hush"
	"regroup/ui/window/kit"
	"regroup/ui/window/settings"
)

// Options say how the window is run.
type Options struct {
	// Post runs a function on the UI thread.
	Post func(func())
	// Bridge starts this computer's bridge. Nil means the regroup beside this program.
	Bridge func() *exec.Cmd
}

// Window is the open window.
type Window struct {
	*desk.Desk

	stop  context.CancelFunc
	icon  fyne.Resource
	shown place.Place
	page  desk.Page
	// goneSince is when the place that is shown was first found missing.
	goneSince time.Time
	// welcome is set if the first run was not over when the window opened.
	welcome *settings.Welcome
}

// New makes the window, at a place. The caller shows it.
func New(app fyne.App, first place.Place, o Options) *Window {
	ctx, stop := context.WithCancel(context.Background())
	w := &Window{stop: stop, icon: fyne.NewStaticResource("regroup.png", assets.IconApp.PNG())}
	app.SetIcon(w.icon)
	w.Desk = desk.New(ctx, app.NewWindow("Regroup"), o.Post)
	w.Window.SetPadded(false)
	if o.Bridge != nil {
		w.Machines = []*desk.Machine{desk.NewMachine(link.OpenCommand(link.Machine{}, o.Bridge, w.Changed))}
	}
	p, err := prefs.Load()
	w.UsePrefs(p)
	w.Fail(err)
	if err := prefs.Watch(ctx, w.reloadPrefs); err != nil {
		slog.Warn("follow the settings", "err", err)
	}

	if !p.FirstRunDone {
		w.welcome = settings.NewWelcome(w.Desk, w.icon)
	}

	least := fyne.NewSize(760, 520)
	w.Stage = kit.NewStage(w.Window.Canvas(), least, w.draw)
	w.bindKeys()
	w.Window.SetCloseIntercept(func() {
		w.leave()
		w.Redraw()
	})
	w.Visit(first)
	size := fyne.NewSize(1120, 720)
	if p.WindowWidth > 0 {
		size = fyne.NewSize(float32(p.WindowWidth), float32(p.WindowHeight)).Max(least)
	}
	w.Window.Resize(size)
	return w
}

// reloadPrefs takes over what another process, or the user's editor, has stored.
func (w *Window) reloadPrefs() {
	w.Post(func() {
		saved := w.Saved()
		desk.Work(w.Desk, func(context.Context) (prefs.Prefs, error) {
			<-saved
			return prefs.Load()
		}, func(p prefs.Prefs, err error) {
			if err == nil && saved == w.Saved() {
				w.UsePrefs(p)
			}
		})
	})
}

// Visit leads to a place that was named from outside. With no view it stays where it is.
func (w *Window) Visit(at place.Place) {
	switch {
	case at.View == place.Teams && at.Team != "":
		w.Reveal("banner " + at.Machine)
		fallthrough
	case at.View == place.Teams, at.View == "" && w.At.View == "":
		w.Go(place.Place{View: place.Teams})
	case at.View != "":
		w.Go(at)
	}
}

// leave closes the window, and asks first where that would lose typing.
func (w *Window) leave() {
	for at, page := range w.Pages {
		if page.Unsaved != nil && page.Unsaved() {
			w.Go(at)
			w.Ask(desk.Form{Title: text.T("ask.close"), Detail: text.T("ask.discard.detail"), Confirm: text.T("ask.close.yes"), Danger: true,
				Submit: func(done func(error)) {
					done(nil)
					w.Window.Close()
				}})
			return
		}
	}
	w.Window.Close()
}

// Close remembers the window's size and leaves the bridges, which finish what they were asked.
func (w *Window) Close() {
	size := w.Window.Canvas().Size()
	w.stop()
	for _, m := range w.Machines {
		m.Link.Close()
	}
	<-w.Saved()
	if _, err := prefs.Update(func(p *prefs.Prefs) { p.WindowWidth, p.WindowHeight = int(size.Width), int(size.Height) }); err != nil {
		slog.Warn("remember the window's size", "err", err)
	}
}
