package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"regroup/ui/window/look"
)

// selection lies under a selectable Text. The stage remembers which one is in use, and copies from it.
type selection struct {
	widget.BaseWidget
	stage    *Stage
	block    block
	font     font
	from, to int
	dragging bool
}

func placeSelection(s *scene, r rect, b block, f font) {
	type key struct{ scope, text string }
	sel := put(s, key{s.scope, b.text}, r, func() *selection {
		sel := &selection{stage: s.stage}
		sel.ExtendBaseWidget(sel)
		return sel
	})
	sel.block, sel.font = b, f
	if s.stage.selection != sel {
		return
	}
	from, to := min(sel.from, sel.to), max(sel.from, sel.to)
	for i, l := range b.lines {
		first, last := max(from-l.start, 0), min(to-l.start, len(l.text))
		if first >= last {
			continue
		}
		left := f.shaped(l.text[:first])
		right := f.shaped(l.text[:last])
		if at := (rect{r.x + left, r.y + f.height()*float32(i), right - left, f.height()}); s.sees(at) {
			s.box(at, look.Marked, "", 0)
		}
	}
}

func (s *selection) offsetAt(p fyne.Position) int {
	i := int(p.Y / s.font.height())
	switch {
	case p.Y < 0:
		return 0
	case i >= len(s.block.lines):
		return len(s.block.text)
	}
	l := s.block.lines[i]
	return l.start + s.font.fit(l.text, p.X+s.font.size/4)
}

func (s *selection) text() string { return s.block.text[min(s.from, s.to):max(s.from, s.to)] }

func (s *selection) span(from, to int) {
	s.from, s.to, s.stage.selection = from, to, s
	s.stage.canvas.Unfocus()
	s.stage.Redraw()
}

func (s *selection) Dragged(e *fyne.DragEvent) {
	if !s.dragging {
		s.dragging, s.from = true, s.offsetAt(e.Position.Subtract(e.Dragged))
	}
	s.span(s.from, s.offsetAt(e.Position))
}

func (s *selection) DragEnd()                      { s.dragging = false }
func (s *selection) Tapped(*fyne.PointEvent)       { s.span(0, 0) }
func (s *selection) DoubleTapped(*fyne.PointEvent) { s.span(0, len(s.block.text)) }
func (s *selection) Cursor() desktop.Cursor        { return desktop.TextCursor }

func (s *selection) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(&fyne.Container{})
}
