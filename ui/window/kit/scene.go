// Package kit draws the window. A view is a function from state to a tree of
// Nodes, which are plain values with callbacks. The kit lays the tree out and
// keeps the Fyne objects that are still the same from the draw before, so an
// update disturbs no focus, scroll position or typed text.
//
// Fyne's layouts cannot give a height for a width, which cards of wrapped text need.
package kit

import (
	"image"
	"image/color"
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"regroup/ui/window/look"
)

// Node is a part of a view. Rows and columns leave nil ones out.
type Node interface {
	// measure returns the size that the node wants, given at most that width.
	measure(width float32) fyne.Size
	place(s *scene, r rect)
}

type rect struct{ x, y, w, h float32 }

func (r rect) has(p fyne.Position) bool {
	return p.X >= r.x && p.X < r.x+r.w && p.Y >= r.y && p.Y < r.y+r.h
}

// overscan is how far past a scroller's edges things are drawn, so that Tab can reach them.
const overscan = 120

// scene is a flat list of Fyne objects: the window, a dialog, or the inside of a scroller.
type scene struct {
	widget.BaseWidget
	stage    *Stage
	scroller *scroller // nil at the top
	onLayout func()
	least    fyne.Size

	objects     []fyne.CanvasObject
	kept, spare map[any][]fyne.CanvasObject
	top, bottom float32 // what can be seen
	scope       string  // the keys of the Items being placed
	marks       []mark
	zones       []zone
}

// mark is where an Item lies.
type mark struct {
	key  string
	y, h float32
}

func newScene(stage *Stage) *scene {
	s := &scene{stage: stage, bottom: math.MaxFloat32}
	s.ExtendBaseWidget(s)
	return s
}

func (s *scene) show(n Node, size fyne.Size) {
	s.spare, s.kept = s.kept, make(map[any][]fyne.CanvasObject, len(s.kept))
	s.objects, s.marks, s.zones = make([]fyne.CanvasObject, 0, len(s.objects)), nil, nil
	n.place(s, rect{0, 0, size.Width, size.Height})
	s.drop(s.spare)
	s.spare = nil
}

// drop lets go of objects that left the screen. Keys must not reach them any more.
func (s *scene) drop(gone map[any][]fyne.CanvasObject) {
	for _, objects := range gone {
		for _, o := range objects {
			s.stage.changed = true
			if inner, ok := o.(*scroller); ok {
				inner.scene.drop(inner.scene.kept)
			}
			if f, ok := o.(fyne.Focusable); ok {
				s.stage.forget(f)
			}
		}
	}
}

func (s *scene) sees(r rect) bool { return r.y+r.h >= s.top-overscan && r.y <= s.bottom+overscan }

// origin is where the scene's corner lies in the window.
func (s *scene) origin() fyne.Position {
	if s.scroller == nil {
		return fyne.Position{}
	}
	return s.scroller.parent.origin().Add(s.scroller.Position()).Subtract(s.scroller.Offset)
}

// put adds the object that had this key in the last draw, or a new one.
func put[T fyne.CanvasObject](s *scene, key any, r rect, create func() T) T {
	var o T
	if spare := s.spare[key]; len(spare) > 0 {
		o, s.spare[key] = spare[0].(T), spare[1:]
	} else {
		o, s.stage.changed = create(), true
	}
	s.kept[key] = append(s.kept[key], o)
	s.objects = append(s.objects, o)
	x, y := round(r.x), round(r.y)
	if at := fyne.NewPos(x, y); o.Position() != at {
		o.Move(at)
		s.stage.changed = true
	}
	if size := fyne.NewSize(round(r.x+r.w)-x, round(r.y+r.h)-y); o.Size() != size {
		o.Resize(size)
		s.stage.changed = true
	}
	return o
}

func round(v float32) float32 { return float32(math.Round(float64(v))) }

func shade(name look.Color) color.NRGBA {
	return color.NRGBAModel.Convert(theme.Color(name)).(color.NRGBA)
}

func (s *scene) box(r rect, fill, line look.Color, radius float32) {
	type key struct {
		fill, line color.NRGBA
		radius     float32
	}
	if fill == "" && line == "" {
		return
	}
	k := key{shade(fill), shade(line), radius}
	put(s, k, r, func() *canvas.Rectangle {
		b := &canvas.Rectangle{FillColor: k.fill, CornerRadius: radius}
		if line != "" {
			b.StrokeColor, b.StrokeWidth = k.line, 1
		}
		return b
	})
}

type glyphKey struct {
	glyph  look.Glyph
	color  color.NRGBA
	pixels int
}

func (s *scene) glyph(r rect, g look.Glyph, c look.Color) {
	k := glyphKey{glyph: g, color: shade(c)}
	put(s, k, r, func() *canvas.Raster {
		return canvas.NewRaster(func(w, _ int) image.Image {
			sized := glyphKey{g, k.color, w}
			if s.stage.glyphs[sized] == nil {
				s.stage.glyphs[sized] = g.Draw(w, k.color)
			}
			return s.stage.glyphs[sized]
		})
	})
}

func (s *scene) CreateRenderer() fyne.WidgetRenderer { return sceneRenderer{s} }

type sceneRenderer struct{ s *scene }

func (r sceneRenderer) Destroy()                     {}
func (r sceneRenderer) Layout(fyne.Size)             { r.Refresh() }
func (r sceneRenderer) MinSize() fyne.Size           { return r.s.least }
func (r sceneRenderer) Objects() []fyne.CanvasObject { return r.s.objects }

func (r sceneRenderer) Refresh() {
	if r.s.onLayout != nil {
		r.s.onLayout()
	}
}
