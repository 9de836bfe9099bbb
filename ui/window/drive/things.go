package drive

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
)

// Area is a part of the window.
type Area struct {
	At   fyne.Position
	Size fyne.Size
}

// Middle is its centre.
func (a Area) Middle() fyne.Position { return a.At.AddXY(a.Size.Width/2, a.Size.Height/2) }

// Has reports whether p lies in it.
func (a Area) Has(p fyne.Position) bool {
	p = p.Subtract(a.At)
	return p.X >= 0 && p.Y >= 0 && p.X < a.Size.Width && p.Y < a.Size.Height
}

// Thing is something that is drawn: a line of text, something to press, or a field.
type Thing struct {
	Object fyne.CanvasObject
	Area
	// Clip is the scroller that it lies in, or the window.
	Clip Area

	Text        string
	Name        string
	Field       bool
	Placeholder string
}

// Things returns what is drawn in the top dialog or menu, or else in the window, in the order of reading.
func (u *User) Things() []Thing {
	root := u.Canvas().Overlays().Top()
	if root == nil {
		root = u.Canvas().Content()
	}
	return collect(nil, root, "", fyne.Position{}, Area{Size: u.Canvas().Size()})
}

func collect(all []Thing, o fyne.CanvasObject, words string, origin fyne.Position, clip Area) []Thing {
	if !o.Visible() {
		return all
	}
	t := Thing{Object: o, Area: Area{origin.Add(o.Position()), o.Size()}, Clip: clip, Text: words}
	var lines map[fyne.CanvasObject]string
	switch o := o.(type) {
	case interface {
		Lines() map[fyne.CanvasObject]string
	}:
		lines = o.Lines()
	case interface{ Name() string }:
		t.Name = o.Name()
	case interface {
		Typed() (text, placeholder string)
	}:
		t.Text, t.Placeholder = o.Typed()
		t.Field = true
		return append(all, t)
	case fyne.Scrollable:
		clip = t.Area
	}
	all = append(all, t)
	var kids []fyne.CanvasObject
	switch o := o.(type) {
	case fyne.Widget:
		kids = test.WidgetRenderer(o).Objects()
	case *fyne.Container:
		kids = o.Objects
	}
	for _, kid := range kids {
		all = collect(all, kid, lines[kid], t.At, clip)
	}
	return all
}

// Text is every line of Things.
func (u *User) Text() string {
	var lines strings.Builder
	for _, t := range u.Things() {
		if t.Text != "" {
			lines.WriteString(t.Text + "\n")
		}
	}
	return lines.String()
}

// Line waits for the last line that is exactly these words.
func (u *User) Line(words string) (line Thing) {
	u.t.Helper()
	u.Wait("the line "+words, func() bool {
		all := u.Things()
		i := lastIndex(all, func(t Thing) bool { return t.Text == words })
		if i >= 0 {
			line = all[i]
		}
		return i >= 0
	})
	return line
}
