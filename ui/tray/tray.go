// Package tray is the icon, its menu and the notifications, for every machine at once.
package tray

import (
	"context"
	"log/slog"
	"slices"
	"sync"

	"regroup/assets"
	"regroup/ui/link"
	"regroup/ui/notify"
	"regroup/ui/place"
	"regroup/ui/prefs"
	"regroup/ui/text"
)

// Options say how the tray was started.
type Options struct {
	// Login is set at a login, which leaves the window closed.
	Login bool
	// Window opens the window at a place, and returns when that process ends.
	Window func(place.Place) error
}

type tray struct {
	Options
	ctx      context.Context
	quit     context.CancelFunc
	notifier notify.Notifier
	// The icon and the alerts wake apart, so that neither waits for the other's server.
	redraw, retell chan struct{}

	mu    sync.Mutex // guards what follows
	prefs prefs.Prefs
	links []*link.Link
	// restoring counts the tray's restores under way, by machine and role.
	restoring map[roleID]int
	// explained are the deaths that the outcome of such a restore has told of.
	explained map[death]bool
	// reports are answers to the user's clicks that have not been shown yet.
	reports []notify.Note
}

// machine is a link and its state at one moment.
type machine struct {
	*link.Link
	link.State
}

// Run runs the tray until the user quits it or ctx ends. It needs the main goroutine.
func Run(ctx context.Context, o Options) error {
	ctx, quit := context.WithCancel(ctx)
	defer quit()
	t := &tray{
		Options: o, ctx: ctx, quit: quit, notifier: notify.New(iconFile()),
		redraw: make(chan struct{}, 1), retell: make(chan struct{}, 1),
		restoring: map[roleID]int{}, explained: map[death]bool{},
	}
	if err := prefs.Watch(ctx, t.loadPrefs); err != nil {
		slog.Warn("follow the settings", "err", err)
	}
	t.loadPrefs()
	if o.Login {
		for _, m := range t.machines() {
			m.WakeForAutoRestore()
		}
	} else {
		go t.window(place.Place{})
	}
	go t.alert()
	return t.showIcon()
}

// iconFile puts the app's icon where a notification server can read it.
func iconFile() string {
	const name = "icon.png"
	if old, _ := prefs.Read(name); !slices.Equal(old, assets.IconApp.PNG()) {
		if err := prefs.Write(name, assets.IconApp.PNG()); err != nil {
			return ""
		}
	}
	path, _ := prefs.Path(name)
	return path
}

func (t *tray) loadPrefs() {
	p, err := prefs.Load()
	if err != nil {
		t.report(notify.Note{Title: text.T("tray.bad_settings"), Body: text.Error(err)})
	}
	t.change(func() {
		// A file that is being edited must not cost the connections.
		if err == nil || t.links == nil {
			text.Use(p.Language)
			t.prefs, t.links = p, link.Sync(t.links, link.Machines(p), t.changed)
		}
	})
}

func (t *tray) change(do func()) {
	t.mu.Lock()
	do()
	t.mu.Unlock()
	t.changed()
}

func (t *tray) changed() {
	for _, wake := range []chan struct{}{t.redraw, t.retell} {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
}

func (t *tray) settings() prefs.Prefs {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.prefs
}

func (t *tray) machines() []machine {
	t.mu.Lock()
	defer t.mu.Unlock()
	machines := make([]machine, len(t.links))
	for i, l := range t.links {
		machines[i] = machine{l, l.State()}
	}
	return machines
}
