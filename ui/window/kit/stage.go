package kit

import (
	"image"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"

	"regroup/ui/window/look"
)

// Stage shows a view on a canvas, with dialogs and menus above it. It draws
// again after each click and key, so callbacks only change state. Use it on the UI thread.
type Stage struct {
	// OnKey gets the keys that nothing else used, while no layer is open.
	OnKey func(fyne.KeyName)

	canvas    fyne.Canvas
	view      func() Node
	base      *scene
	layers    []*Layer
	shortcuts map[string]func()
	glyphs    map[glyphKey]image.Image
	nudge     canvas.Rectangle

	// changed is set when a draw differs from the one before. Only then is a frame painted.
	drawing, changed bool
	tip              *target
	drag             *drag
	selection        *selection
	// reveal and focus are wishes for the next draw.
	reveal string
	focus  *Input
}

// NewStage makes view the content of c, which cannot then shrink below least.
func NewStage(c fyne.Canvas, least fyne.Size, view func() Node) *Stage {
	s := &Stage{canvas: c, view: view, shortcuts: map[string]func(){}, glyphs: map[glyphKey]image.Image{}}
	s.base = newScene(s)
	s.base.least = least
	c.SetContent(s.base)
	s.base.onLayout = s.Redraw
	c.SetOnTypedKey(s.key)
	s.bind(&fyne.ShortcutCopy{}, func() {
		if s.selection != nil && s.selection.text() != "" {
			fyne.CurrentApp().Clipboard().SetContent(s.selection.text())
		}
	})
	s.bind(&fyne.ShortcutSelectAll{}, func() {
		if s.selection != nil {
			s.selection.DoubleTapped(nil)
		}
	})
	return s
}

// Redraw builds the view and every layer anew.
func (s *Stage) Redraw() {
	size := s.base.Size()
	if s.drawing || size.IsZero() {
		return
	}
	s.drawing = true
	s.base.show(Stack(s.view(), If(len(s.layers) == 0, drawing(s.floating))), size)
	for i, l := range s.layers {
		// One dialog shows at a time. Those beneath keep their state.
		covered := slices.ContainsFunc(s.layers[i+1:], func(above *Layer) bool { return above.dialog })
		s.changed, l.scene.Hidden = s.changed || l.scene.Hidden != covered, covered
		l.scene.Resize(size)
		l.scene.show(Stack(l.node(), If(i == len(s.layers)-1, drawing(s.floating))), size)
	}
	s.drawing, s.reveal = false, ""
	if in := s.focus; in != nil {
		if s.focus = nil; in.entry != nil {
			s.canvas.Focus(in.entry)
		}
	}
	if s.changed {
		s.repaint()
	}
}

// scale is pixels per point. The canvas's own Scale leaves out that of a Retina screen.
func (s *Stage) scale() float32 {
	x, _ := s.canvas.PixelCoordinateForPosition(fyne.NewPos(1000, 0))
	return float32(x) / 1000
}

// repaint asks for a frame. Refreshing a scene would also throw its textures away.
func (s *Stage) repaint() {
	s.changed = false
	s.canvas.Refresh(&s.nudge)
}

// floating draws what follows the pointer: a dragged card, or a tooltip.
func (s *Stage) floating(sc *scene, window rect) {
	switch {
	case s.drag != nil:
		at := s.drag.at.Subtract(s.drag.grip)
		raised(8, s.drag.node.Kid).place(sc, rect{at.X, at.Y, s.drag.size.Width, s.drag.size.Height})
	case s.tip != nil:
		tip := Box{Fill: look.Ink, Radius: 5, Kid: Pad(3, 8, Small(s.tip.Name()).In(look.Page))}
		tip.place(sc, beside(s.tip.frame(), tip.measure(320), window))
	}
}

// beside finds room for size under anchor, or else above it.
func beside(anchor rect, size fyne.Size, window rect) rect {
	const margin = 6
	r := rect{anchor.x, anchor.y + anchor.h + 4, size.Width, min(size.Height, window.h-2*margin)}
	if r.x+r.w > window.w-margin {
		r.x = max(margin, min(anchor.x+anchor.w, window.w-margin)-r.w)
	}
	if r.y+r.h > window.h-margin {
		r.y = max(margin, anchor.y-4-r.h)
	}
	return r
}

// Reveal scrolls to the Item with that key at the next draw.
func (s *Stage) Reveal(key string) { s.reveal = key }

// Focus puts the cursor into a field at the next draw.
func (s *Stage) Focus(in *Input) { s.focus = in }

// Unfocus takes the focus from whatever has it.
func (s *Stage) Unfocus() { s.canvas.Unfocus() }

func (s *Stage) forget(gone fyne.Focusable) {
	if s.canvas.Focused() == gone {
		s.canvas.Unfocus()
	}
	if s.tip != nil && s.tip.self == gone {
		s.tip = nil
	}
}

// Shortcut calls do on Ctrl (Cmd on macOS) with key, wherever the focus is, while no layer is open.
func (s *Stage) Shortcut(key fyne.KeyName, do func()) {
	s.bind(&desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierShortcutDefault}, func() {
		if len(s.layers) == 0 {
			do()
		}
	})
}

func (s *Stage) bind(shortcut fyne.Shortcut, do func()) {
	s.shortcuts[shortcut.ShortcutName()] = do
	s.canvas.AddShortcut(shortcut, s.shortcut)
}

func (s *Stage) shortcut(shortcut fyne.Shortcut) {
	if do := s.shortcuts[shortcut.ShortcutName()]; do != nil {
		do()
		s.Redraw()
	}
}

func (s *Stage) key(e *fyne.KeyEvent) {
	onKey := s.OnKey
	if len(s.layers) > 0 {
		top := s.layers[len(s.layers)-1]
		if onKey = top.OnKey; e.Name == fyne.KeyEscape {
			onKey = func(fyne.KeyName) { top.Close() }
		}
	}
	if onKey != nil {
		onKey(e.Name)
		s.Redraw()
	}
}

// submit is Enter in a field that has no use for it.
func (s *Stage) submit() {
	if len(s.layers) > 0 {
		s.key(&fyne.KeyEvent{Name: fyne.KeyReturn})
	}
}

// Layer is a dialog or a menu. It has the pointer and the keys until it closes; Escape closes it.
type Layer struct {
	OnKey func(fyne.KeyName)

	scene  *scene
	node   func() Node
	dialog bool
}

func (s *Stage) open(l *Layer) {
	s.tip, l.scene = nil, newScene(s)
	s.layers = append(s.layers, l)
	s.canvas.Overlays().Add(l.scene)
}

// Open reports whether the layer is still shown.
func (l *Layer) Open() bool { return slices.Contains(l.scene.stage.layers, l) }

// Close removes the layer, and those above it.
func (l *Layer) Close() {
	s := l.scene.stage
	if i := slices.Index(s.layers, l); i >= 0 {
		s.canvas.Unfocus()
		s.layers, s.tip = s.layers[:i], nil
		s.canvas.Overlays().Remove(l.scene)
	}
}

// Dialog opens view in a panel of that width. A click beside it does not close it, so no typing is lost.
func (s *Stage) Dialog(width float32, view func() Node) *Layer {
	l := &Layer{dialog: true, node: func() Node {
		size := s.base.Size()
		panel := Width(min(width, size.Width-48), raised(12, view()))
		return Box{Fill: look.Veil, Kid: Pad(24, 0, Align(0.5, 0.35, panel))}
	}}
	s.open(l)
	return l
}

// raised is a surface that floats above the rest.
func raised(radius float32, n Node) Node {
	shadow := drawing(func(s *scene, r rect) {
		for _, spread := range []float32{1, 3, 5, 8, 12} {
			s.box(rect{r.x - spread, r.y - spread*0.6, r.w + 2*spread, r.h + 2*spread}, look.Shadow, "", radius+spread)
		}
		s.box(r, look.Raised, look.Edge, radius)
	})
	return backed{shadow, n}
}

type backed struct {
	back Node
	Node
}

func (n backed) place(s *scene, r rect) {
	n.back.place(s, r)
	n.Node.place(s, r)
}

// Toast is a passing notice. A click on it does not reach what lies beneath.
func Toast(n Node) Node {
	return raised(8, backed{drawing(func(s *scene, r rect) { put(s, "toast", r, func() *catcher { return newCatcher(func() {}) }) }), n})
}
