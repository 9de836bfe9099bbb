package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"regroup/ui/window/look"
)

// Box draws a background and a border behind Kid, which may be nil.
type Box struct {
	Fill, Line look.Color
	Radius     float32
	Kid        Node
}

func (n Box) measure(width float32) fyne.Size {
	if n.Kid == nil {
		return fyne.Size{}
	}
	return n.Kid.measure(width)
}

func (n Box) place(s *scene, r rect) {
	s.box(r, n.Fill, n.Line, n.Radius)
	if n.Kid != nil {
		n.Kid.place(s, r)
	}
}

// Card is the raised surface that content sits on.
func Card(n Node) Node { return Box{Fill: look.Card, Line: look.Line, Radius: 10, Kid: n} }

// Rule is a horizontal hairline.
func Rule() Node { return Height(1, Box{Fill: look.Line}) }

// Bar is a vertical hairline, for Panes.
func Bar() Node { return Width(1, Box{Fill: look.Line}) }

// Ruled stacks nodes with a hairline between each two.
func Ruled(kids ...Node) Node {
	var all []Node
	for i, kid := range present(kids) {
		all = append(all, If(i > 0, Rule()), kid)
	}
	return Column(0, all...)
}

// drawing is a node with no size of its own.
type drawing func(s *scene, r rect)

func (drawing) measure(float32) fyne.Size { return fyne.Size{} }
func (n drawing) place(s *scene, r rect)  { n(s, r) }

// Icon is a glyph at that size, or nothing for an empty one.
func Icon(g look.Glyph, size float32, c look.Color) Node {
	return If(g != "", Size(size, size, drawing(func(s *scene, r rect) {
		s.glyph(rect{round(r.x), round(r.y), size, size}, g, c)
	})))
}

// Picture is an image at that size.
func Picture(image fyne.Resource, size float32) Node {
	return Size(size, size, drawing(func(s *scene, r rect) {
		put(s, image, r, func() *canvas.Image { return canvas.NewImageFromResource(image) })
	}))
}

// Meter is a bar that is filled to part, from 0 to 1.
func Meter(part float32, c look.Color) Node {
	return Height(4, drawing(func(s *scene, r rect) {
		s.box(r, look.Chosen, "", 2)
		if part > 0 {
			r.w = max(4, r.w*min(part, 1))
			s.box(r, c, "", 2)
		}
	}))
}

// Chip is a short fact on a wash of its colour.
func Chip(g look.Glyph, label string, c look.Color) Node {
	return Height(20, Box{Fill: look.Wash(c), Radius: 5, Kid: Pad(0, 6, Row(4, Icon(g, 12, c), Small(label).In(c).OrNothing()))})
}

// Branch draws a row's part of a tree. Each entry of goesOn is a level: whether its line continues below this row.
func Branch(goesOn []bool, step float32) Node {
	return If(len(goesOn) > 0, Width(step*float32(len(goesOn)), drawing(func(s *scene, r rect) {
		for level, on := range goesOn {
			x, last := r.x+step*float32(level)+8, level == len(goesOn)-1
			switch {
			case on:
				s.box(rect{x, r.y, 1, r.h}, look.Edge, "", 0)
			case last:
				s.box(rect{x, r.y, 1, r.h / 2}, look.Edge, "", 0)
			}
			if last {
				s.box(rect{x, r.y + r.h/2, step - 11, 1}, look.Edge, "", 0)
			}
		}
	})))
}
