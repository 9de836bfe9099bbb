package kit

import (
	"image/color"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"regroup/ui/window/look"
)

// Input holds what the user types, on screen or not. Its zero value is empty.
type Input struct {
	text  string
	entry *entry
}

// Text is what was typed.
func (in *Input) Text() string { return in.text }

// Trimmed is Text without the spaces around it.
func (in *Input) Trimmed() string { return strings.TrimSpace(in.text) }

// Set replaces the text, and calls no OnChange.
func (in *Input) Set(text string) {
	in.text = text
	if in.entry != nil {
		in.entry.SetText(text)
	}
}

// Field is a box to type into.
type Field struct {
	Input       *Input
	Placeholder string
	// Lines above 1 make it a wrapping editor that high. Ctrl+Enter submits there.
	Lines    int
	Mono     bool
	OnChange func()
	OnSubmit func()
}

func (n Field) measure(width float32) fyne.Size {
	return fyne.NewSize(width, ControlHeight+18*float32(max(n.Lines-1, 0)))
}

func (n Field) place(s *scene, r rect) {
	if n.Input.entry == nil {
		n.Input.entry = newEntry(n)
	}
	s.box(r, look.Card, look.Edge, 6)
	e := put(s, n.Input, r, func() *entry { return n.Input.entry })
	e.node, e.scene = n, s
	if ink := shade(look.Ink); e.PlaceHolder != n.Placeholder || e.ink != ink {
		e.ink = ink
		e.SetPlaceHolder(n.Placeholder)
		e.Refresh()
	}
}

// entry passes on the keys that Fyne's Entry would swallow.
type entry struct {
	widget.Entry
	node  Field
	scene *scene
	ink   color.NRGBA // tells when the theme has changed
}

func newEntry(n Field) *entry {
	e := &entry{}
	e.Text, e.MultiLine, e.TextStyle.Monospace = n.Input.text, n.Lines > 1, n.Mono
	if e.Wrapping = fyne.TextWrap(fyne.TextTruncateClip); e.MultiLine {
		e.Wrapping = fyne.TextWrapWord
	} else {
		e.CursorColumn = len([]rune(e.Text))
	}
	e.OnChanged = func(text string) {
		if text == n.Input.text {
			return
		}
		n.Input.text = text
		if e.node.OnChange != nil {
			e.node.OnChange()
		}
		e.scene.stage.Redraw()
	}
	e.ExtendBaseWidget(e)
	return e
}

func (e *entry) AcceptsTab() bool { return false }

func (e *entry) FocusGained() {
	e.Entry.FocusGained()
	e.scene.bringIntoSight(e)
}

func (e *entry) submit() {
	if e.node.OnSubmit == nil {
		e.scene.stage.submit()
		return
	}
	e.node.OnSubmit()
	e.scene.stage.Redraw()
}

func (e *entry) TypedKey(key *fyne.KeyEvent) {
	switch {
	case key.Name == fyne.KeyEscape, !e.MultiLine && (key.Name == fyne.KeyUp || key.Name == fyne.KeyDown):
		e.scene.stage.key(key)
	case !e.MultiLine && IsEnter(key.Name):
		e.submit()
	default:
		e.Entry.TypedKey(key)
	}
}

func (e *entry) TypedShortcut(s fyne.Shortcut) {
	custom, ok := s.(*desktop.CustomShortcut)
	switch {
	case !ok || isCursorKey(custom.KeyName):
		e.Entry.TypedShortcut(s)
	case IsEnter(custom.KeyName):
		e.submit()
	default:
		e.scene.stage.shortcut(s)
	}
}

func isCursorKey(key fyne.KeyName) bool {
	switch key {
	case fyne.KeyLeft, fyne.KeyRight, fyne.KeyUp, fyne.KeyDown, fyne.KeyHome, fyne.KeyEnd, fyne.KeyBackspace, fyne.KeyDelete:
		return true
	default:
		return false
	}
}

// Typed tells whoever reads the screen what the field holds.
func (e *entry) Typed() (text, placeholder string) { return e.Text, e.PlaceHolder }
