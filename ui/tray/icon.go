package tray

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"fyne.io/systray"

	"regroup/assets"
	"regroup/ui/notify"
)

// ErrNoIcon means that Windows refused the icon, which only a new process can offer again.
var ErrNoIcon = errors.New("the system did not take the tray icon")

const (
	iconLimit  = 30 * time.Second
	labelLimit = 90
)

// showIcon waits for as long as there is nowhere to put an icon; notifications and the window need none.
func (t *tray) showIcon() error {
	for pause := 100 * time.Millisecond; !t.joinDesktop(); pause = min(2*pause, 5*time.Second) {
		select {
		case <-t.ctx.Done():
			return nil
		case <-time.After(pause):
		}
	}
	var refused atomic.Bool
	limit := time.AfterFunc(iconLimit, func() {
		refused.Store(true)
		systray.Quit()
	})
	prepareIcon()
	systray.Run(func() {
		limit.Stop()
		var d drawing
		d.draw(t.look(t.machines()))
		go func() {
			defer systray.Quit()
			for {
				select {
				case <-t.redraw:
					d.draw(t.look(t.machines()))
				case <-t.ctx.Done():
					return
				}
			}
		}()
	}, nil)
	if refused.Load() {
		return ErrNoIcon
	}
	return nil
}

// drawing is what systray shows now.
type drawing struct {
	icon    assets.Icon
	summary string
	items   []*drawn
}

// drawn is an item in systray's menu. A separator has no native item.
type drawn struct {
	native *systray.MenuItem
	shown  item
	click  atomic.Pointer[func()]
	items  []*drawn
}

// draw changes items in place where it can, since building the menu anew closes it under the pointer.
func (d *drawing) draw(l look) {
	if l.icon != d.icon {
		systray.SetIcon(iconBytes(l.icon))
	}
	if l.summary != d.summary {
		systray.SetTooltip("Regroup: " + notify.Plain(l.summary, labelLimit))
	}
	d.icon, d.summary = l.icon, l.summary
	if !sameShape(d.items, l.items) {
		if d.items != nil {
			systray.ResetMenu()
		}
		d.items = build(l.items, systray.AddMenuItem, systray.AddSeparator)
	}
	update(d.items, l.items)
}

func sameShape(old []*drawn, items []item) bool {
	return slices.EqualFunc(old, items, func(d *drawn, it item) bool {
		return (d.native == nil) == (it.label == "") && sameShape(d.items, it.items)
	})
}

func build(items []item, add func(title, tooltip string) *systray.MenuItem, separate func()) []*drawn {
	built := make([]*drawn, len(items))
	for i, it := range items {
		d := &drawn{shown: item{label: it.label, depth: it.depth, click: func() {}}}
		built[i] = d
		if it.label == "" {
			separate()
			continue
		}
		// An item can be clicked from the moment that it is added.
		d.click.Store(&it.click)
		d.native = add(it.title(), "")
		go func() {
			for range d.native.ClickedCh {
				if click := d.click.Load(); click != nil && *click != nil {
					go (*click)()
				}
			}
		}()
		d.items = build(it.items, d.native.AddSubMenuItem, d.native.AddSeparator)
	}
	return built
}

func update(old []*drawn, items []item) {
	for i, it := range items {
		d := old[i]
		if d.native == nil {
			continue
		}
		d.click.Store(&it.click)
		// On Windows any change shows a hidden item again, so one is changed only when it is to be seen.
		if it.hidden {
			if !d.shown.hidden {
				d.native.Hide()
			}
			d.shown.hidden = true
			continue
		}
		if it.title() != d.shown.title() {
			d.native.SetTitle(it.title())
		}
		if it.greyed() != d.shown.greyed() {
			if it.greyed() {
				d.native.Disable()
			} else {
				d.native.Enable()
			}
		}
		if d.shown.hidden {
			d.native.Show()
		}
		d.shown = it
		update(d.items, it.items)
	}
}

func (it item) greyed() bool { return it.click == nil && it.items == nil }

// title doubles the character that marks a shortcut, and indents by em spaces, which no menu trims.
func (it item) title() string {
	label := notify.Plain(it.label, labelLimit)
	switch runtime.GOOS {
	case "windows":
		label = strings.ReplaceAll(label, "&", "&&")
	case "linux":
		label = strings.ReplaceAll(label, "_", "__")
	}
	return strings.Repeat("\u2003", min(it.depth, 4)) + label
}
