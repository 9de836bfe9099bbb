package desk

import (
	"cmp"
	"slices"
	"time"

	"fyne.io/fyne/v2"

	"regroup/app/api"
	"regroup/ui/text"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
)

// Form is a dialog that ends in an order. It stays open, with all that was typed, until the order succeeds.
type Form struct {
	Title, Detail string
	// Confirm labels the button. Danger marks an order that ends or loses something; Enter does not give it.
	Confirm string
	Danger  bool
	Width   float32
	Body    func() kit.Node
	Focus   *kit.Input
	// Ready may be nil.
	Ready  func() bool
	Submit func(done func(error))
}

// Ask opens a form.
func (d *Desk) Ask(f Form) {
	var (
		layer   *kit.Layer
		busy    bool
		problem *api.Error
	)
	ready := func() bool { return !busy && (f.Ready == nil || f.Ready()) }
	submit := func() {
		busy, problem = true, nil
		f.Submit(func(err error) {
			busy, problem = false, api.AsError(err)
			if !layer.Open() {
				d.Fail(err)
			} else if err == nil {
				layer.Close()
			}
		})
	}
	layer = d.Dialog(cmp.Or(f.Width, 460), func() kit.Node {
		var body kit.Node
		if f.Body != nil {
			body = f.Body() // first, since it may fill in a default that Ready looks for
		}
		confirm := kit.Button{Label: f.Confirm, Style: kit.Primary, Disabled: !ready(), OnTap: submit}
		cancel := kit.Button{Label: text.T("do.cancel"), OnTap: layer.Close}
		if f.Danger {
			confirm.Style = kit.Danger
		}
		if busy {
			confirm.Label, cancel.Label = text.T("do.working"), text.T("do.hide")
		}
		content := kit.Column(14, kit.Column(4, kit.Heading(f.Title).Lines(2), kit.Body(f.Detail).In(look.Muted).Wrap().OrNothing()), body)
		return kit.Column(0,
			kit.Grow(kit.Scroll{Kid: kit.Inset(18, 20, 6, 20, content)}),
			kit.Inset(12, 20, 16, 20, kit.Column(12, Problem(problem), kit.Row(8, kit.Spring(), cancel, confirm))))
	})
	layer.OnKey = func(key fyne.KeyName) {
		if kit.IsEnter(key) && ready() && !f.Danger {
			submit()
		}
	}
	d.Focus(f.Focus)
}

// Show opens a dialog that only shows something. Its view is given the function that closes it.
func (d *Desk) Show(width float32, title string, view func(closeIt func()) kit.Node) {
	var layer *kit.Layer
	layer = d.Dialog(width, func() kit.Node {
		head := kit.Row(8, kit.Grow(kit.Heading(title).Lines(2)), Dismiss(layer.Close))
		return kit.Column(0, kit.Inset(12, 12, 12, 20, head), kit.Rule(), kit.Grow(view(layer.Close)))
	})
}

// Roomy is the body of a dialog that scrolls, at a height that suits the window's.
func (d *Desk) Roomy(n kit.Node) kit.Node {
	return kit.Height(max(470, d.Window.Canvas().Size().Height*0.6), n)
}

// Dismiss is the cross that closes something.
func Dismiss(onTap func()) kit.Node {
	return kit.Button{Label: text.T("do.close"), Icon: look.Close, IconOnly: true, Compact: true, Style: kit.Quiet, OnTap: onTap}
}

type toast struct {
	glyph         look.Glyph
	color         look.Color
	title, detail string
}

// Say tells of something that went well, for a moment.
func (d *Desk) Say(s string) {
	t := &toast{look.Done, look.Good, s, ""}
	d.addToast(t)
	time.AfterFunc(4*time.Second, func() { d.Post(func() { d.dropToast(t) }) })
}

// Warn tells of something until the user closes it.
func (d *Desk) Warn(title, detail string) { d.addToast(&toast{look.Alert, look.Warn, title, detail}) }

// Fail shows an error until the user closes it. It does nothing for nil.
func (d *Desk) Fail(err error) {
	if e := api.AsError(err); e != nil {
		d.addToast(&toast{look.Alert, look.Bad, Sentence(e.Cause), Sentence(e.Next)})
	}
}

// Told returns a callback that shows an order's error, or else says that it was done.
func (d *Desk) Told(done string) func(error) {
	return func(err error) {
		if d.Fail(err); err == nil {
			d.Say(done)
		}
	}
}

func (d *Desk) addToast(t *toast) {
	d.toasts = append(slices.DeleteFunc(d.toasts, func(old *toast) bool { return *old == *t }), t)
	d.toasts = d.toasts[max(0, len(d.toasts)-3):]
}

func (d *Desk) dropToast(t *toast) {
	d.toasts = slices.DeleteFunc(d.toasts, func(other *toast) bool { return other == t })
}

// Toasts draws the passing notices, to be stacked over the page. They lie in the middle of its foot, where no button is.
func (d *Desk) Toasts() kit.Node {
	return kit.Pad(12, 16, kit.Align(0.5, 1, kit.Width(400, kit.Column(8, kit.Each(d.toasts, func(t *toast) kit.Node {
		return kit.Toast(Notice(t.glyph, t.color, t.title, t.detail, Dismiss(func() { d.dropToast(t) })))
	})...))))
}
