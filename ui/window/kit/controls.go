package kit

import (
	"slices"

	"fyne.io/fyne/v2"

	"regroup/ui/window/look"
)

// Style is how much a button stands out.
type Style int

// The styles of a button.
const (
	Plain Style = iota
	Primary
	Danger
	Quiet
)

// ControlHeight is the height of buttons, choices and one-line fields.
const ControlHeight = 32

// Button is a labelled button.
type Button struct {
	Label string
	Icon  look.Glyph
	Style Style
	// IconOnly moves the label into a tooltip.
	IconOnly bool
	Compact  bool
	Disabled bool
	OnTap    func()
	Menu     func() []MenuItem
}

func (b Button) node() Node {
	box, ink, height := Box{Radius: 6}, look.Ink, float32(ControlHeight)
	switch {
	case b.Style == Quiet:
		ink = look.Muted
	case b.Disabled:
		box.Fill, ink = look.Well, look.Faint
	case b.Style == Primary:
		box.Fill, ink = look.AccentFill, look.OnFill
	case b.Style == Danger:
		box.Fill, ink = look.BadFill, look.OnFill
	default:
		box.Fill, box.Line = look.Card, look.Edge
	}
	label, side := Body(b.Label).In(ink), float32(12)
	if b.Compact {
		label, side, height = label.Sized(12), 9, 26
	}
	box.Kid = Height(height, Pad(0, side, Center(Row(6, Icon(b.Icon, 14, ink), label))))
	if b.IconOnly {
		box.Kid = Size(height, height, Center(Icon(b.Icon, 16, ink)))
	}
	if !b.Disabled {
		box.Kid = Press{Name: b.Label, Tip: b.IconOnly, Radius: 6, OnTap: b.OnTap, Menu: b.Menu, Kid: box.Kid}
	}
	return box
}

func (b Button) measure(width float32) fyne.Size { return b.node().measure(width) }
func (b Button) place(s *scene, r rect)          { b.node().place(s, r) }

// Option is a value, and what the user sees for it.
type Option struct{ Value, Label string }

// Choice shows the chosen option, and a menu of all.
func Choice(name, value string, options []Option, onPick func(value string)) Node {
	label := value
	if i := slices.IndexFunc(options, func(o Option) bool { return o.Value == value }); i >= 0 {
		label = options[i].Label
	}
	menu := func() (items []MenuItem) {
		for _, o := range options {
			items = append(items, MenuItem{Label: o.Label, Ticked: o.Value == value, OnTap: func() { onPick(o.Value) }})
		}
		return items
	}
	return Box{Fill: look.Card, Line: look.Edge, Radius: 6, Kid: Press{Name: name, Radius: 6, Menu: menu,
		Kid: Height(ControlHeight, Inset(0, 6, 0, 10, Row(4, Grow(Body(label)), Icon(look.Down, 16, look.Muted))))}}
}

// Check is a tick box before content. The whole of it can be clicked.
func Check(name string, on bool, content Node, onChange func(bool)) Node {
	box := Box{Fill: look.Card, Line: look.Faint, Radius: 4}
	if on {
		box = Box{Fill: look.AccentFill, Radius: 4, Kid: Center(Icon(look.Tick, 12, look.OnFill))}
	}
	return Press{Name: name, Radius: 6, OnTap: func() { onChange(!on) }, Kid: Pad(6, 6, Row(10, Size(16, 16, box), content))}
}

// Switch is a setting that is on or off at once.
func Switch(name string, on bool, onChange func(bool)) Node {
	fill, side := look.Edge, float32(0)
	if on {
		fill, side = look.AccentFill, 1
	}
	knob := Pad(2, 2, Align(side, 0.5, Size(14, 14, Box{Fill: look.OnFill, Radius: 7})))
	return Rigid(Press{Name: name, Radius: 12, OnTap: func() { onChange(!on) },
		Kid: Pad(3, 3, Size(32, 18, Box{Fill: fill, Radius: 9, Kid: knob}))})
}

// Tabs is a row of names with a line under the chosen one.
func Tabs(value string, options []Option, onPick func(value string)) Node {
	return Row(4, Each(options, func(o Option) Node {
		label, under := Body(o.Label).In(look.Muted), Box{}
		if o.Value == value {
			label, under.Fill = label.In(look.Ink), look.Accent
		}
		return Column(4,
			Press{Name: o.Label, Radius: 6, OnTap: func() { onPick(o.Value) }, Kid: Pad(4, 10, label)},
			Pad(0, 10, Height(2, under)))
	})...)
}

// Segments is a few options side by side, the chosen one raised.
func Segments(value string, options []Option, onPick func(value string)) Node {
	return Rigid(Box{Fill: look.Well, Radius: 8, Kid: Pad(2, 2, Row(2, Each(options, func(o Option) Node {
		label, back := Body(o.Label).In(look.Muted), Box{Radius: 6}
		if o.Value == value {
			label, back.Fill, back.Line = label.In(look.Ink), look.Knob, look.Line
		}
		back.Kid = Press{Name: o.Label, Radius: 6, OnTap: func() { onPick(o.Value) }, Kid: Pad(4, 11, label)}
		return back
	})...))})
}
