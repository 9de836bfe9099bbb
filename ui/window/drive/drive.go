// Package drive uses the window as a person would, through Fyne's test driver: it reads
// what is on screen, and clicks, types and drags there. The tests and the gallery share it.
package drive

import (
	"os/exec"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"

	"regroup/ui/place"
	"regroup/ui/window"
)

const patience = 120 * time.Second

// T is the part of testing.TB that a User needs.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// User sits at a window. The goroutine that calls it is the UI thread, and must not be the main one.
type User struct {
	*window.Window
	t     T
	queue chan func()
}

// Open opens a window on a bridge, and waits for its first status. With nil it has the machines of the settings.
func Open(t T, at place.Place, bridge func() *exec.Cmd) *User {
	t.Helper()
	u := &User{t: t, queue: make(chan func(), 4096)}
	u.Window = window.New(test.NewApp(), at, window.Options{Bridge: bridge, Post: func(do func()) { u.queue <- do }})
	u.Wait("the bridge", func() bool { return bridge == nil || u.Machines[0].Client != nil })
	return u
}

// Canvas is the window's.
func (u *User) Canvas() fyne.Canvas { return u.Desk.Window.Canvas() }

// Wait lets the window run until done holds.
func (u *User) Wait(what string, done func() bool) {
	u.t.Helper()
	for deadline := time.Now().Add(patience); ; {
		for len(u.queue) > 0 {
			(<-u.queue)()
		}
		if done() {
			return
		}
		if time.Now().After(deadline) {
			u.t.Fatalf("timed out waiting for %s; on screen:\n%s", what, u.Text())
		}
		select {
		case do := <-u.queue:
			do()
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// Settle waits until no answer is awaited.
func (u *User) Settle() {
	u.t.Helper()
	u.Wait("the answers", func() bool { return !u.Busy() })
}

// Sees reports whether those words are drawn, on one line or wrapped.
func (u *User) Sees(words string) bool {
	return strings.Contains(strings.ReplaceAll(u.Text(), "\n", " "), words)
}

// See waits for each of the words.
func (u *User) See(words ...string) {
	u.t.Helper()
	for _, w := range words {
		u.Wait(w, func() bool { return u.Sees(w) })
	}
}

// Gone waits for the words to go.
func (u *User) Gone(words string) {
	u.t.Helper()
	u.Wait(words+" to go", func() bool { return !u.Sees(words) })
}

// Spot waits for the last thing to press with that name, scrolls to it, and returns its middle.
func (u *User) Spot(name string) fyne.Position {
	u.t.Helper()
	return u.reach("something to press named "+name, func(all []Thing) int {
		return lastIndex(all, func(t Thing) bool { return t.Name == name })
	})
}

// FieldSpot is Spot for the field with that placeholder, or else the first one after that label.
func (u *User) FieldSpot(label string) fyne.Position {
	u.t.Helper()
	return u.reach("the field "+label, func(all []Thing) int {
		if i := slices.IndexFunc(all, func(t Thing) bool { return t.Field && t.Placeholder == label }); i >= 0 {
			return i
		}
		at := lastIndex(all, func(t Thing) bool { return t.Text == label })
		if i := slices.IndexFunc(all[at+1:], func(t Thing) bool { return t.Field }); at >= 0 && i >= 0 {
			return at + 1 + i
		}
		return -1
	})
}

func (u *User) reach(what string, find func([]Thing) int) (middle fyne.Position) {
	u.t.Helper()
	u.Wait(what, func() bool {
		all := u.Things()
		i := find(all)
		if i < 0 {
			return false
		}
		middle = all[i].Middle()
		clip := all[i].Clip
		if !clip.Has(middle) {
			test.Scroll(u.Canvas(), clip.At.AddXY(2, 2), 0, clip.Middle().Y-middle.Y)
		}
		return clip.Has(middle)
	})
	return middle
}

func lastIndex(all []Thing, match func(Thing) bool) int {
	for i, t := range slices.Backward(all) {
		if match(t) {
			return i
		}
	}
	return -1
}

// Tap clicks each of the named things in turn.
func (u *User) Tap(names ...string) {
	u.t.Helper()
	for _, name := range names {
		test.TapCanvas(u.Canvas(), u.Spot(name))
	}
}

// Fill replaces the text of a field.
func (u *User) Fill(label, words string) {
	u.t.Helper()
	at := u.FieldSpot(label)
	all := u.Things()
	u.Canvas().Focus(all[lastIndex(all, func(t Thing) bool { return t.Field && t.Has(at) })].Object.(fyne.Focusable))
	u.Shortcut(&fyne.ShortcutSelectAll{})
	u.Key(fyne.KeyDelete)
	u.Type(words)
}

// Type types into whatever has the focus.
func (u *User) Type(words string) {
	u.t.Helper()
	for _, r := range words {
		switch focused := u.Canvas().Focused(); {
		case focused == nil:
			u.t.Fatalf("nothing has the focus to take %q", words)
		case r == '\n':
			u.Key(fyne.KeyReturn)
		default:
			focused.TypedRune(r)
		}
	}
}

// Key presses keys.
func (u *User) Key(names ...fyne.KeyName) {
	for _, name := range names {
		if focused := u.Canvas().Focused(); focused != nil {
			focused.TypedKey(&fyne.KeyEvent{Name: name})
		} else {
			u.Canvas().OnTypedKey()(&fyne.KeyEvent{Name: name})
		}
	}
}

// Ctrl presses a key with Ctrl.
func (u *User) Ctrl(name fyne.KeyName) {
	u.Shortcut(&desktop.CustomShortcut{KeyName: name, Modifier: fyne.KeyModifierShortcutDefault})
}

// Shortcut gives a shortcut to what has the focus, or else to the window.
func (u *User) Shortcut(s fyne.Shortcut) {
	if focused, ok := u.Canvas().Focused().(fyne.Shortcutable); ok {
		focused.TypedShortcut(s)
	} else {
		u.Canvas().(fyne.Shortcutable).TypedShortcut(s)
	}
}

// Drag drags what lies at one point to another.
func (u *User) Drag(from, to fyne.Position) {
	u.t.Helper()
	all := u.Things()
	i := lastIndex(all, func(t Thing) bool {
		_, ok := t.Object.(fyne.Draggable)
		return ok && t.Has(from)
	})
	if i < 0 {
		u.t.Fatalf("nothing to drag at %v", from)
	}
	held := all[i].Object.(fyne.Draggable)
	held.Dragged(&fyne.DragEvent{
		PointEvent: fyne.PointEvent{AbsolutePosition: to, Position: to.Subtract(all[i].At)},
		Dragged:    fyne.NewDelta(to.X-from.X, to.Y-from.Y),
	})
	held.DragEnd()
}
