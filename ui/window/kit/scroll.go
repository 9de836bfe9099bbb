package kit

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
)

// Scroll shows as much of Kid as fits. It keeps its position for as long as its Key stays on screen.
type Scroll struct {
	Key string
	Kid Node
	// Tail starts at the end, and follows it for as long as the user stays there.
	Tail bool
	// OnEnd is called when the user scrolls near the end, to fetch another page.
	OnEnd func()
}

type scroller struct {
	container.Scroll
	parent, scene *scene
	node          Scroll
	drawing       bool
	// seen is the height that was on screen at the last draw.
	seen float32
}

func (n Scroll) measure(width float32) fyne.Size { return n.Kid.measure(width) }

func (n Scroll) place(s *scene, r rect) {
	type key struct{ scope, name string }
	sc := put(s, key{s.scope, n.Key}, r, func() *scroller {
		sc := &scroller{parent: s, scene: newScene(s.stage), drawing: true}
		sc.scene.scroller = sc
		sc.Direction, sc.Content, sc.OnScrolled = container.ScrollVerticalOnly, sc.scene, sc.scrolled
		sc.ExtendBaseWidget(sc)
		return sc
	})
	sc.node = n
	sc.draw()
}

func (sc *scroller) draw() {
	sc.drawing = true
	defer func() { sc.drawing = false }()
	s, view, offset := sc.scene, sc.Size(), sc.Offset.Y
	atEnd := offset >= s.least.Height-sc.seen-2
	size := fyne.NewSize(view.Width, max(view.Height, sc.node.Kid.measure(view.Width).Height))
	before := slices.DeleteFunc(slices.Clone(s.marks), func(m mark) bool { return m.y < offset || m.y > offset+view.Height })

	want := min(offset, size.Height-view.Height)
	if sc.node.Tail && atEnd {
		want = size.Height - view.Height
	}
	sc.showAt(want, size)
	if sc.node.Tail && !atEnd || !sc.node.Tail && offset > 0 {
		want = offset + shift(before, s.marks)
	}
	if key := s.stage.reveal; key != "" {
		if i := slices.IndexFunc(s.marks, func(m mark) bool { return strings.HasSuffix(m.key, "/"+key) }); i >= 0 {
			want = revealing(want, view.Height, s.marks[i].y, s.marks[i].h)
		}
	}
	if want = max(0, min(want, size.Height-view.Height)); want != s.top {
		sc.showAt(want, size)
	}
	if s.least.Height != size.Height || s.Size() != size || want != offset {
		s.least.Height, sc.Offset.Y = size.Height, want
		s.Resize(size)
		sc.Refresh()
	}
	sc.seen = view.Height
}

func (sc *scroller) showAt(offset float32, size fyne.Size) {
	sc.scene.top, sc.scene.bottom = offset, offset+sc.Size().Height
	sc.scene.show(sc.node.Kid, size)
}

// shift is how far the items that were in sight have moved: the least that any did, since one may have been reordered.
func shift(before, after []mark) (least float32) {
	found := false
	for _, old := range before {
		if i := slices.IndexFunc(after, func(m mark) bool { return m.key == old.key }); i >= 0 {
			if d := after[i].y - old.y; !found || d*d < least*least {
				least, found = d, true
			}
		}
	}
	return least
}

// revealing is the offset nearest to this one at which y to y+h is in sight.
func revealing(offset, view, y, h float32) float32 { return min(y-4, max(offset, y+h+4-view)) }

func (sc *scroller) scrolled(at fyne.Position) {
	if sc.drawing || sc.scene.stage.drawing {
		return
	}
	sc.showAt(at.Y, sc.scene.Size())
	sc.scene.stage.repaint()
	if sc.node.OnEnd != nil && at.Y > sc.scene.least.Height-2*sc.Size().Height {
		sc.node.OnEnd()
	}
}

// bringIntoSight scrolls to an object that got the focus.
func (s *scene) bringIntoSight(o fyne.CanvasObject) {
	sc := s.scroller
	if sc == nil || o.Size().Height > sc.Size().Height {
		return
	}
	want := max(0, min(revealing(sc.Offset.Y, sc.Size().Height, o.Position().Y, o.Size().Height), s.least.Height-sc.Size().Height))
	if want != sc.Offset.Y {
		sc.ScrollToOffset(fyne.NewPos(0, want))
		sc.scrolled(sc.Offset)
	}
}
