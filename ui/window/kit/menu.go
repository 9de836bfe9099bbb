package kit

import (
	"slices"
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"regroup/ui/window/look"
)

// MenuItem is a line of a menu. One with no Label is left out, and hands its Apart on to the next.
type MenuItem struct {
	Label          string
	Ticked, Danger bool
	// Apart draws a hairline above it.
	Apart bool
	OnTap func()
}

// When leaves the item out unless cond holds.
func (m MenuItem) When(cond bool) MenuItem {
	if !cond {
		return MenuItem{}
	}
	return m
}

// Red marks an item that ends or loses something.
func (m MenuItem) Red() MenuItem {
	m.Danger = true
	return m
}

// Step moves a cursor over n things by the Up and Down keys, and wraps around. -1 is before the first.
func Step(key fyne.KeyName, at, n int) int {
	switch {
	case n == 0:
		return at
	case key == fyne.KeyDown:
		return (at + 1) % n
	case key == fyne.KeyUp:
		return (max(at, 0) + n - 1) % n
	}
	return at
}

func (s *Stage) openMenu(anchor func() rect, items []MenuItem) {
	for i := 1; i < len(items); i++ {
		items[i].Apart = items[i].Apart || items[i-1].Apart && items[i-1].Label == ""
	}
	items = slices.DeleteFunc(items, func(m MenuItem) bool { return m.Label == "" })
	cursor, l := -1, &Layer{}
	pick := func(i int) {
		l.Close()
		items[i].OnTap()
	}
	l.OnKey = func(key fyne.KeyName) {
		if IsEnter(key) && cursor >= 0 {
			pick(cursor)
		}
		cursor = Step(key, cursor, len(items))
		s.Reveal("item" + strconv.Itoa(cursor))
	}
	l.node = func() Node {
		var lines []Node
		for i, m := range items {
			label, back := Body(m.Label), Box{Radius: 5}
			if m.Danger {
				label = label.In(look.Bad)
			}
			if i == cursor {
				back.Fill = look.Chosen
			}
			back.Kid = Press{Name: m.Label, Radius: 5, OnTap: func() { pick(i) },
				Kid: Pad(5, 10, Row(12, label, If(m.Ticked, Icon(look.Tick, 14, look.Accent))))}
			lines = append(lines, If(m.Apart && i > 0, Pad(4, 0, Rule())), Keyed("item"+strconv.Itoa(i), back))
		}
		menu := raised(8, Pad(4, 4, Scroll{Kid: Column(0, lines...)}))
		return drawing(func(sc *scene, window rect) {
			put(sc, l, window, func() *catcher {
				return newCatcher(func() {
					l.Close()
					s.Redraw()
				})
			})
			size := menu.measure(360).Max(fyne.NewSize(max(anchor().w, 160), 0))
			size.Height = min(size.Height, 420)
			menu.place(sc, beside(anchor(), size, window))
		})
	}
	s.open(l)
	s.Redraw()
}

// catcher takes the clicks on an area that has nothing to press.
type catcher struct {
	widget.BaseWidget
	onTap func()
}

func newCatcher(onTap func()) *catcher {
	c := &catcher{onTap: onTap}
	c.ExtendBaseWidget(c)
	return c
}

func (c *catcher) Tapped(*fyne.PointEvent)          { c.onTap() }
func (c *catcher) TappedSecondary(*fyne.PointEvent) { c.onTap() }

func (c *catcher) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(&fyne.Container{})
}
