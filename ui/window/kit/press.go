package kit

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"regroup/ui/window/look"
)

// Press makes Kid something to click, or to reach with Tab and press with Enter or Space.
type Press struct {
	// Name says what it does. With Tip, it shows while the pointer is over it.
	Name   string
	Tip    bool
	Radius float32
	Kid    Node

	OnTap   func()
	OnFocus func()
	// Menu opens on a click where there is no OnTap, and on a right click.
	Menu func() []MenuItem
	// Drag, if not 0, lets it be dragged to a Drop, which is given this number.
	Drag int64
}

func (n Press) measure(width float32) fyne.Size { return n.Kid.measure(width) }

func (n Press) place(s *scene, r rect) {
	type key struct {
		scope, name string
		drag        bool
	}
	var t *target
	if k := (key{s.scope, n.Name, n.Drag != 0}); k.drag {
		t = &put(s, k, r, func() *dragTarget { d := &dragTarget{}; d.init(d, s); return d }).target
	} else {
		t = put(s, k, r, func() *target { t := &target{}; t.init(t, s); return t })
	}
	t.node = n
	t.paint()
	n.Kid.place(s, r)
}

// target takes the pointer and the keys for a Press, and draws its hover and focus.
type target struct {
	widget.BaseWidget
	self             fyne.Focusable
	scene            *scene
	node             Press
	back             canvas.Rectangle
	hovered, focused bool
}

func (t *target) init(self interface {
	fyne.Widget
	fyne.Focusable
}, s *scene,
) {
	t.self, t.scene = self, s
	t.ExtendBaseWidget(self)
}

// Name is the Press's name.
func (t *target) Name() string { return t.node.Name }

func (t *target) CreateRenderer() fyne.WidgetRenderer { return widget.NewSimpleRenderer(&t.back) }

func (t *target) paint() {
	t.back.FillColor, t.back.StrokeWidth, t.back.CornerRadius = color.Transparent, 0, t.node.Radius
	if t.hovered {
		t.back.FillColor = shade(look.Hover)
	}
	if t.focused {
		t.back.StrokeColor, t.back.StrokeWidth = shade(look.Accent), 2
	}
}

func (t *target) frame() rect {
	at := t.scene.origin().Add(t.Position())
	return rect{at.X, at.Y, t.Size().Width, t.Size().Height}
}

func (t *target) Tapped(*fyne.PointEvent) {
	stage := t.scene.stage
	stage.tip = nil
	switch {
	case t.node.OnTap != nil:
		t.node.OnTap()
	case t.node.Menu != nil:
		stage.openMenu(t.frame, t.node.Menu())
	}
	stage.Redraw()
}

func (t *target) TappedSecondary(e *fyne.PointEvent) {
	if t.node.Menu != nil {
		t.scene.stage.openMenu(func() rect { return rect{x: e.AbsolutePosition.X, y: e.AbsolutePosition.Y} }, t.node.Menu())
	}
}

func (t *target) hover(on bool) {
	stage := t.scene.stage
	t.hovered = on
	t.paint()
	stage.repaint()
	if t.node.Tip {
		if stage.tip = nil; on {
			stage.tip = t
		}
		stage.Redraw()
	}
}

func (t *target) MouseIn(*desktop.MouseEvent)    { t.hover(true) }
func (t *target) MouseOut()                      { t.hover(false) }
func (t *target) MouseMoved(*desktop.MouseEvent) {}
func (t *target) Cursor() desktop.Cursor         { return desktop.PointerCursor }

func (t *target) FocusGained() {
	t.focused, t.scene.stage.changed = true, true
	t.scene.bringIntoSight(t)
	if t.node.OnFocus != nil {
		t.node.OnFocus()
	}
	t.scene.stage.Redraw()
}

func (t *target) FocusLost() {
	t.focused = false
	t.paint()
	t.scene.stage.repaint()
}

func (t *target) TypedRune(rune)                {}
func (t *target) TypedShortcut(s fyne.Shortcut) { t.scene.stage.shortcut(s) }

func (t *target) TypedKey(e *fyne.KeyEvent) {
	if IsEnter(e.Name) || e.Name == fyne.KeySpace {
		t.Tapped(nil)
		return
	}
	t.scene.stage.key(e)
}

// IsEnter reports whether key is either of the Enter keys.
func IsEnter(key fyne.KeyName) bool { return key == fyne.KeyReturn || key == fyne.KeyEnter }

// dragTarget is a type of its own, since Fyne gives no tap to a draggable that moved a little.
type dragTarget struct{ target }

// drag is a drag under way.
type drag struct {
	node     Press
	size     fyne.Size
	at, grip fyne.Position
	over     zone
}

func (t *dragTarget) Dragged(e *fyne.DragEvent) {
	stage := t.scene.stage
	if stage.drag == nil {
		stage.drag = &drag{node: t.node, size: t.Size(), grip: e.Position.Subtract(e.Dragged)}
	}
	stage.drag.at = e.AbsolutePosition
	stage.drag.over = stage.base.zoneAt(e.AbsolutePosition)
	stage.Redraw()
}

func (t *dragTarget) DragEnd() {
	stage := t.scene.stage
	d := stage.drag
	stage.drag = nil
	if d != nil && d.over.onDrop != nil {
		d.over.onDrop(d.node.Drag)
	}
	stage.Redraw()
}

// Drop takes what is dragged onto Kid. The innermost one wins.
type Drop struct {
	Key    string
	Kid    Node
	OnDrop func(dragged int64)
	// Before marks the place with a line above Kid, not a frame around it.
	Before bool
}

type zone struct {
	key    string
	at     rect
	onDrop func(int64)
}

func (n Drop) measure(width float32) fyne.Size { return n.Kid.measure(width) }

func (n Drop) place(s *scene, r rect) {
	s.zones = append(s.zones, zone{n.Key, r, n.OnDrop})
	if d := s.stage.drag; d != nil && d.over.key == n.Key {
		if n.Before {
			s.box(rect{r.x, r.y, r.w, 2}, look.Accent, "", 1)
		} else {
			s.box(r, look.AccentWash, look.Accent, 8)
		}
	}
	n.Kid.place(s, r)
}

func (s *scene) zoneAt(p fyne.Position) (found zone) {
	p = p.Subtract(s.origin())
	for _, z := range s.zones {
		if z.at.has(p) {
			found = z
		}
	}
	for _, o := range s.objects {
		if sc, ok := o.(*scroller); ok && (rect{sc.Position().X, sc.Position().Y, sc.Size().Width, sc.Size().Height}).has(p) {
			if z := sc.scene.zoneAt(p.Add(s.origin())); z.onDrop != nil {
				found = z
			}
		}
	}
	return found
}
