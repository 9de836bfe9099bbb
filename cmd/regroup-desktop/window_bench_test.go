//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

// programs are those that this run needs built. Only benchmarks need the empty window.
func programs() []harnesstest.Program {
	all := []harnesstest.Program{harnesstest.Desktop}
	if slices.ContainsFunc(os.Args, func(arg string) bool { return strings.HasPrefix(arg, "-test.bench=") }) {
		all = append(all, harnesstest.Program{Name: "windowfloor", Package: "./cmd/regroup-desktop/windowfloor", Cgo: true})
	}
	return all
}

// display reads and works the screen from this process, since starting a program for it would take longer than what is timed.
type display struct {
	m    *harnesstest.Machine
	conn *xgb.Conn
	root xproto.Window
}

func connect(m *harnesstest.Machine) display {
	name := m.Env[slices.IndexFunc(m.Env, func(v string) bool { return strings.HasPrefix(v, "DISPLAY=") })]
	socket, err := net.Dial("unix", "@/tmp/.X11-unix/X"+strings.TrimPrefix(name, "DISPLAY=:"))
	m.Must(err)
	xgb.Logger.SetOutput(io.Discard)
	conn, err := xgb.NewConnNet(socket)
	m.Must(err)
	m.T.Cleanup(conn.Close)
	m.Must(xtest.Init(conn))
	return display{m, conn, xproto.Setup(conn).DefaultScreen(conn).Root}
}

func (d display) look(x, y int16, w, h uint16) []byte {
	image, err := xproto.GetImage(d.conn, xproto.ImageFormatZPixmap, xproto.Drawable(d.root), x, y, w, h, 0xffffff).Reply()
	d.m.Must(err)
	return image.Data
}

// press presses keys together. A key is its keysym, which for a letter or a digit is itself.
func (d display) press(keys ...rune) func() {
	setup := xproto.Setup(d.conn)
	table, err := xproto.GetKeyboardMapping(d.conn, setup.MinKeycode, byte(setup.MaxKeycode-setup.MinKeycode)).Reply()
	d.m.Must(err)
	return func() {
		for _, event := range []byte{xproto.KeyPress, xproto.KeyRelease} {
			for _, key := range keys {
				code := int(setup.MinKeycode) + slices.Index(table.Keysyms, xproto.Keysym(key))/int(table.KeysymsPerKeycode)
				xtest.FakeInput(d.conn, event, byte(code), 0, d.root, 0, 0, 0)
			}
		}
	}
}

func (d display) click() {
	xtest.FakeInput(d.conn, xproto.ButtonPress, 1, 0, d.root, 0, 0, 0)
	xtest.FakeInput(d.conn, xproto.ButtonRelease, 1, 0, d.root, 0, 0, 0)
}

// settles times an action until the last change of the page before a pause that long. It looks past the blinking cursors.
func (d display) settles(b *testing.B, pause time.Duration, action func()) (took time.Duration) {
	page := func() []byte {
		return slices.Concat(d.look(340, 120, 40, 520), d.look(480, 120, 50, 520), d.look(860, 120, 12, 520))
	}
	last, began := page(), time.Now()
	action()
	soon(b, func() bool {
		if now := page(); !bytes.Equal(now, last) {
			last, took = now, time.Since(began)
		}
		return took > 0 && time.Since(began) > took+pause
	})
	return took
}

// BenchmarkWindow runs the real window under an X server, which draws with no graphics card. The large set needs 5 GB of disk.
func BenchmarkWindow(b *testing.B) {
	for _, set := range dataSets {
		b.Run(set.name, func(b *testing.B) {
			m := set.build(b)
			screen := m.BareDesktop()
			w := benched{m, screen, connect(m), m.Bridge()}
			w.open(b, "windowfloor")
			screen.AwaitStill()
			floor := w.megabytes("windowfloor")
			b.Run("open", func(b *testing.B) {
				harnesstest.Compare(b, 11, func() time.Duration { return w.open(b, "regroup-desktop", "window") }, func() time.Duration { return w.open(b, "windowfloor") })
			})
			b.Run("change", w.changes)
			b.Run("view", func(b *testing.B) {
				w.views(b)
				b.Run("memory after all", func(b *testing.B) {
					b.ReportMetric(0, "ns/op")
					b.ReportMetric(floor, "MB-floor")
					b.ReportMetric(w.megabytes(windowProcess)-floor, "MB-more")
					b.ReportMetric(w.megabytes("regroup bridge$"), "MB-its-bridge")
				})
			})
		})
	}
}

type benched struct {
	*harnesstest.Machine
	screen  *harnesstest.Screen
	display display
	bridge  *api.Client
}

// open times a window until it is white. Cards are, as the empty window is, and the page behind them is not.
func (w benched) open(b *testing.B, args ...string) time.Duration {
	white := func() bool {
		return bytes.Contains(w.display.look(1170, 200, 1, 500), bytes.Repeat([]byte{0xff, 0xff, 0xff, 0}, 20))
	}
	if pids := w.PIDs(windowProcess + `|^\S*windowfloor`); len(pids) > 0 {
		w.Signal("KILL", pids...)
	}
	w.Wait("the window and its bridge to go", func() bool { return !white() && len(w.PIDs("regroup bridge$")) == 1 })
	began := time.Now()
	w.Start(args...)
	soon(b, white)
	return time.Since(began)
}

func (w benched) megabytes(pattern string) (pss float64) {
	_, err := fmt.Sscanf(w.Run("grep", "^Pss:", fmt.Sprintf("/proc/%d/smaps_rollup", slices.Max(w.PIDs(pattern)))), "Pss: %f", &pss)
	w.Must(err)
	return pss / 1024
}

// changes times orders from their start until a part of the screen shows them.
func (w benched) changes(b *testing.B) {
	shows := func(x, y int16, wide, high uint16, order func(round int) error) func(*testing.B) {
		return func(b *testing.B) {
			round := 0
			harnesstest.Compare(b, 7, func() time.Duration {
				w.screen.AwaitStill()
				before, began := w.display.look(x, y, wide, high), time.Now()
				round++
				w.Must(order(round))
				soon(b, func() bool { return !bytes.Equal(w.display.look(x, y, wide, high), before) })
				return time.Since(began)
			}, nil)
		}
	}
	w.open(b, "regroup-desktop", "window")
	// Tall, since a notice may come above the card.
	b.Run("role", shows(330, 170, 150, 330, func(round int) error {
		_, err := api.OpEdit.Call(b.Context(), w.bridge, api.Edit{Target: "t00/w00", Duty: new(fmt.Sprint("duty ", round))})
		return err
	}))
	w.screen.Xdotool("key", "ctrl+2")
	b.Run("task", shows(850, 150, 100, 50, func(round int) error {
		_, err := api.OpSetTask.Call(b.Context(), w.bridge, api.TaskChange{ID: 1, State: &[]api.TaskState{api.Todo, api.Blocked}[round%2]})
		return err
	}))
	w.screen.Xdotool("key", "ctrl+3", "Escape") // a blinking cursor would never stand still
	b.Run("message", shows(380, 500, 400, 110, func(round int) error {
		_, err := api.OpSend.Call(b.Context(), w.bridge, api.NewMessage{To: "t00/lead", Text: fmt.Sprint("news ", round), Note: true})
		return err
	}))
}

// views times the first visit of each view in a new window, from the key or the click until all of it is on the screen.
func (w benched) views(b *testing.B) {
	const ctrl, enter, escape, right = 0xffe3, 0xff0d, 0xff1b, 0xff53
	d := w.display
	xdotool := func(args ...string) func() { return func() { w.screen.Xdotool(args...) } }
	point := func(x, y string) func() {
		return func() { w.screen.Xdotool("mousemove", "--window", w.screen.AwaitWindow(ourWindow), x, y) }
	}
	steps := []struct {
		name          string
		before, timed func()
	}{
		{"team", point("100", "209"), d.click},
		{"board", nil, d.press(ctrl, '2')},
		{"task", d.press(right), d.press(enter)},
		{"messages", d.press(escape), d.press(ctrl, '3')},
		{"message search", xdotool("key", "ctrl+f", "type", "order 7"), d.press('7')},
		{"sessions", nil, d.press(ctrl, '4')},
		{"session search", xdotool("type", "errand-"), d.press('7')},
		{"settings", nil, d.press(ctrl, ',')},
		{"health", nil, d.press(ctrl, '5')},
		{"switcher", nil, d.press(ctrl, 'k')},
		{"role", xdotool("type", "t00/lead"), d.press(enter)},
		{"handoff", point("315", "73"), d.click},
		{"history", point("385", "73"), d.click},
		{"launch settings", point("480", "73"), d.click},
		{"new team", d.press(ctrl, '1'), d.press(ctrl, 'n')},
		{"teams", func() { d.press(escape)(); d.press(ctrl, ',')() }, d.press(ctrl, '1')},
	}
	times := make([][]time.Duration, len(steps))
	for range 3 {
		w.open(b, "regroup-desktop", "window")
		for i, step := range steps {
			pause := 400 * time.Millisecond
			if step.name == "health" { // it waits for other programs
				pause = 2 * time.Second
			}
			if step.before != nil {
				step.before()
				time.Sleep(pause)
			}
			times[i] = append(times[i], d.settles(b, pause, step.timed))
		}
	}
	for i, step := range steps {
		b.Run(step.name, func(b *testing.B) { harnesstest.Report(b, "", times[i], nil) })
	}
}
