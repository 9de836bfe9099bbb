package kit

import (
	"cmp"
	"slices"

	"fyne.io/fyne/v2"
)

// If returns n when cond holds, and else nothing.
func If(cond bool, n Node) Node {
	if !cond {
		return nil
	}
	return n
}

// Each makes a node of each element.
func Each[T any](list []T, draw func(T) Node) []Node {
	nodes := make([]Node, len(list))
	for i, element := range list {
		nodes[i] = draw(element)
	}
	return nodes
}

func present(kids []Node) []Node {
	if !slices.Contains(kids, nil) {
		return kids
	}
	return slices.DeleteFunc(slices.Clone(kids), func(n Node) bool { return n == nil })
}

type (
	grown struct {
		Node
		share float32
	}
	rigid struct{ Node }
	empty struct{}
)

func (empty) measure(float32) fyne.Size { return fyne.Size{} }
func (empty) place(*scene, rect)        {}

// Grow gives n the room that is left in its row or column.
func Grow(n Node) Node { return Share(1, n) }

// Share is Grow, in proportion to the others that grow.
func Share(share float32, n Node) Node { return grown{cmp.Or[Node](n, empty{}), share} }

// Spring pushes its neighbours apart.
func Spring() Node { return Grow(nil) }

// Rigid keeps n at its own width in a row that is too full. Other nodes give way.
func Rigid(n Node) Node { return rigid{n} }

type row struct {
	gap   float32
	align float32 // 0 top, 0.5 middle; below 0, stretch
	kids  []Node
}

// Row puts nodes side by side, centred on each other.
func Row(gap float32, kids ...Node) Node { return row{gap, 0.5, present(kids)} }

// RowTop is a Row whose nodes hang from its top.
func RowTop(gap float32, kids ...Node) Node { return row{gap, 0, present(kids)} }

// Panes is a Row whose nodes each take its whole height.
func Panes(gap float32, kids ...Node) Node { return row{gap, -1, present(kids)} }

func (n row) widths(width float32) []float32 {
	widths := make([]float32, len(n.kids))
	left := width - n.gap*float32(len(n.kids)-1)
	var soft []int
	var shares float32
	for i, kid := range n.kids {
		switch kid := kid.(type) {
		case grown:
			shares += kid.share
		case rigid, Button:
			widths[i] = kid.measure(width).Width
			left -= widths[i]
		default:
			widths[i] = kid.measure(width).Width
			soft = append(soft, i)
		}
	}
	// The narrow ones get all they want, and the wide ones share the rest.
	slices.SortFunc(soft, func(a, b int) int { return cmp.Compare(widths[a], widths[b]) })
	for done, i := range soft {
		widths[i] = max(0, min(widths[i], left/float32(len(soft)-done)))
		left -= widths[i]
	}
	for i, kid := range n.kids {
		if g, ok := kid.(grown); ok {
			widths[i] = max(0, left*g.share/shares)
		}
	}
	return widths
}

func (n row) measure(width float32) fyne.Size {
	var size fyne.Size
	for i, w := range n.widths(width) {
		size.Width += w + n.gap
		size.Height = max(size.Height, n.kids[i].measure(w).Height)
	}
	size.Width = max(0, size.Width-n.gap)
	return size
}

func (n row) place(s *scene, r rect) {
	for i, w := range n.widths(r.w) {
		at := rect{r.x, r.y, w, r.h}
		if n.align >= 0 {
			at.h = n.kids[i].measure(w).Height
			at.y += (r.h - at.h) * n.align
		}
		n.kids[i].place(s, at)
		r.x += w + n.gap
	}
}

type column struct {
	gap  float32
	kids []Node
}

// Column stacks nodes, each at its whole width.
func Column(gap float32, kids ...Node) Node { return column{gap, present(kids)} }

func (n column) measure(width float32) fyne.Size {
	var size fyne.Size
	for _, kid := range n.kids {
		own := kid.measure(width)
		size = fyne.NewSize(max(size.Width, own.Width), size.Height+own.Height+n.gap)
	}
	size.Height = max(0, size.Height-n.gap)
	return size
}

func (n column) place(s *scene, r rect) {
	heights := make([]float32, len(n.kids))
	left := r.h - n.gap*float32(len(n.kids)-1)
	var shares float32
	for i, kid := range n.kids {
		if g, ok := kid.(grown); ok {
			shares += g.share
		} else {
			heights[i] = kid.measure(r.w).Height
			left -= heights[i]
		}
	}
	for i, kid := range n.kids {
		if g, ok := kid.(grown); ok {
			heights[i] = max(0, left*g.share/shares)
		}
		kid.place(s, rect{r.x, r.y, r.w, heights[i]})
		r.y += heights[i] + n.gap
	}
}

// Flow is a Row that goes on in a new line when it is full.
func Flow(gap float32, kids ...Node) Node {
	kids = present(kids)
	return Sized(func(width float32) Node {
		var lines []Node
		var used float32
		start := 0
		for i, kid := range kids {
			w := kid.measure(width).Width
			if i > start && used+w > width+slack {
				lines, start, used = append(lines, Row(gap, kids[start:i]...)), i, 0
			}
			used += w + gap
		}
		return Column(min(gap, 8), append(lines, Row(gap, kids[start:]...))...)
	})
}

// slack absorbs rounding, so that what was measured to fit still does.
const slack = 0.01

// Sized chooses its content by the width that it gets.
type Sized func(width float32) Node

func (n Sized) measure(width float32) fyne.Size { return n(width).measure(width) }
func (n Sized) place(s *scene, r rect)          { n(r.w).place(s, r) }

type inset struct {
	top, right, bottom, left float32
	kid                      Node
}

// Pad leaves room above and below n, and beside it.
func Pad(vertical, horizontal float32, n Node) Node {
	return inset{vertical, horizontal, vertical, horizontal, n}
}

// Inset leaves room around n, clockwise from the top.
func Inset(top, right, bottom, left float32, n Node) Node { return inset{top, right, bottom, left, n} }

func (n inset) measure(width float32) fyne.Size {
	return n.kid.measure(max(0, width-n.left-n.right)).AddWidthHeight(n.left+n.right, n.top+n.bottom)
}

func (n inset) place(s *scene, r rect) {
	n.kid.place(s, rect{r.x + n.left, r.y + n.top, max(0, r.w-n.left-n.right), r.h - n.top - n.bottom})
}

type bounded struct {
	w, h float32 // 0 leaves it to kid
	kid  Node
}

// Width fixes the width of n, which may be nil.
func Width(w float32, n Node) Node { return Size(w, 0, n) }

// Height fixes the height of n, which may be nil.
func Height(h float32, n Node) Node { return bounded{0, h, cmp.Or[Node](n, empty{})} }

// Size fixes both.
func Size(w, h float32, n Node) Node { return rigid{bounded{w, h, cmp.Or[Node](n, empty{})}} }

func (n bounded) measure(width float32) fyne.Size {
	if n.w > 0 && n.h > 0 {
		return fyne.NewSize(n.w, n.h)
	}
	own := n.kid.measure(cmp.Or(n.w, width))
	return fyne.NewSize(cmp.Or(n.w, own.Width), cmp.Or(n.h, own.Height))
}

func (n bounded) place(s *scene, r rect) { n.kid.place(s, r) }

type aligned struct {
	x, y float32
	kid  Node
}

// Align puts n at its own size within the room it gets: 0 is left or top, 1 right or bottom.
func Align(x, y float32, n Node) Node { return aligned{x, y, n} }

// Center puts n in the middle of the room it gets.
func Center(n Node) Node { return Align(0.5, 0.5, n) }

func (n aligned) measure(width float32) fyne.Size { return n.kid.measure(width) }

func (n aligned) place(s *scene, r rect) {
	own := n.kid.measure(r.w).Min(fyne.NewSize(r.w, r.h))
	n.kid.place(s, rect{r.x + (r.w-own.Width)*n.x, r.y + (r.h-own.Height)*n.y, own.Width, own.Height})
}

// Narrow centres n at no more than that width.
func Narrow(most float32, n Node) Node {
	return Sized(func(width float32) Node { return Pad(0, max(0, round((width-most)/2)), n) })
}

type stack []Node

// Stack draws nodes over each other. The first one decides its size.
func Stack(kids ...Node) Node { return stack(present(kids)) }

func (n stack) measure(width float32) fyne.Size { return n[0].measure(width) }

func (n stack) place(s *scene, r rect) {
	for _, kid := range n {
		kid.place(s, r)
	}
}

// Item is an element of a list. It is drawn only while in sight, and the
// scroller holds it still when what lies above it changes. With a Height, it is
// not even built until then.
type Item struct {
	Key    string
	Height float32
	Draw   func() Node
}

// Keyed is an Item that is already built.
func Keyed(key string, n Node) Node { return Item{Key: key, Draw: func() Node { return n }} }

func (n Item) measure(width float32) fyne.Size {
	if n.Height > 0 {
		return fyne.NewSize(width, n.Height)
	}
	return n.Draw().measure(width)
}

func (n Item) place(s *scene, r rect) {
	outer := s.scope
	s.scope += "/" + n.Key
	s.marks = append(s.marks, mark{s.scope, r.y, r.h})
	if s.sees(r) {
		n.Draw().place(s, r)
	}
	s.scope = outer
}

// Wants is the width that n takes when it has all the room it needs.
func Wants(n Node) float32 { return n.measure(4096).Width }

// Tall is the height that n takes at that width.
func Tall(n Node, width float32) float32 { return n.measure(width).Height }
