//go:build linux

package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"slices"
	"strconv"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/godbus/dbus/v5"

	"regroup/app/api"
	"regroup/harness/harnesstest"
	"regroup/ui/place"
)

// hand works the real window with the mouse and the keyboard. It learns where
// things are from a twin that draws the same core's data in this process.
type hand struct {
	screen *harnesstest.Screen
	window string
	twin   seat
}

// find returns where the twin has something, once the real window looks the same around there.
func (h hand) find(name string) fyne.Position {
	at := h.twin.Spot(name)
	h.twin.Wait("the real window to show "+name, func() bool {
		shown, err := png.Decode(strings.NewReader(h.twin.m.Try("", "import", "-silent", "-window", h.window, "png:-").Stdout))
		at = h.twin.Spot(name)
		return err == nil && alike(shown, h.twin.Canvas().Capture(), image.Rect(-70, -24, 70, 24).Add(image.Pt(int(at.X), int(at.Y))))
	})
	return at
}

// alike allows for the edges of letters, which OpenGL draws a little differently.
func alike(a, b image.Image, area image.Rectangle) bool {
	area = area.Intersect(b.Bounds())
	same := 0
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			one, _, _, _ := a.At(x, y).RGBA()
			other, _, _, _ := b.At(x, y).RGBA()
			if max(one, other)-min(one, other) <= 3<<8 {
				same++
			}
		}
	}
	return same*100 >= area.Dx()*area.Dy()*80
}

// at moves the mouse, and then has xdotool go on.
func (h hand) at(p fyne.Position, then ...string) {
	h.screen.Xdotool(append([]string{"mousemove", "--sync", "--window", h.window, strconv.Itoa(int(p.X)), strconv.Itoa(int(p.Y))}, then...)...)
}

func (h hand) click(name string) { h.at(h.find(name), "click", "1") }

func TestClickThroughTheRealWindow(t *testing.T) {
	m := withStandIns(t)
	m.Project("shop")
	m.Write(prefsFile, "theme = 'light'\n")
	m.Env = append(m.Env, "FYNE_SCALE=1", "FYNE_DISABLE_DPI_DETECTION=1")
	logIn := func() hand {
		h := hand{screen: m.BareDesktop()}
		m.Start("regroup-desktop", "window")
		h.twin, h.window = firstRun(t, m, place.Place{}), h.screen.AwaitWindow(ourWindow)
		t.Cleanup(func() {
			if t.Failed() {
				t.Log("see", h.screen.Screenshot("window-failed"))
			}
		})
		return h
	}

	h := logIn()
	h.twin.See("Claude Code")
	h.click("Create a first team")
	m.Wait("start at login", func() bool { return harnesstest.Exists(m.Path(".config/autostart/regroup.desktop")) })
	h.twin.Wait("the first run to be over", func() bool { return h.twin.Prefs.FirstRunDone })
	h.screen.Xdotool("type", "shop\t\t~/shop")
	h.twin.Ctrl(fyne.KeyN)
	h.twin.Type("shop")
	h.twin.Fill("Folder", "~/shop")
	h.click("Create and start")
	m.Wait("the first team", func() bool { return len(m.Status().Teams) == 1 })
	before := m.AwaitState("shop/lead", api.Idle)
	m.Talk("shop/lead", "remember the port 8443")
	m.Regroup("task", "add", "shop", "Open the port")
	h.twin.Close()

	m.Reboot()
	h = logIn()
	h.twin.See("1 role went down with the machine")
	h.twin.Settle()
	h.click("Restore")
	if now := m.AwaitState("shop/lead", api.Idle); now.Session != before.Session {
		t.Errorf("the session was %s, and is %s", before.Session, now.Session)
	}

	h.screen.Xdotool("key", "ctrl+2")
	h.twin.Ctrl(fyne.Key2)
	from, to := h.find("Open the port"), h.twin.Line("Doing").Middle().AddXY(0, 200)
	h.at(from)
	h.screen.AwaitStill()
	h.screen.Xdotool("mousedown", "1")
	for _, p := range []fyne.Position{from.AddXY(20, 20), to} {
		h.at(p)
		h.screen.AwaitStill()
	}
	h.screen.Xdotool("mouseup", "1")
	m.Wait("the task to move", func() bool { return slices.Equal(column(m, api.Doing), []string{"Open the port"}) })

	h.click("Messages")
	h.twin.Tap("Messages")
	h.find("To")
	h.screen.Xdotool("type", "which port was it")
	h.screen.Xdotool("key", "ctrl+Return")
	if !m.Heard("which port was it").Has("8443") {
		t.Error("the message did not reach the restored conversation")
	}

	h.screen.Xdotool("windowsize", "--sync", h.window, "900", "640", "key", "ctrl+w")
	m.Wait("the window to end", func() bool { return len(m.PIDs(windowProcess)) == 0 })
	h.twin.Wait("its size to be stored", func() bool { return fmt.Sprint(h.twin.Prefs.WindowWidth, h.twin.Prefs.WindowHeight) == "900 640" })
}

func TestRealWindowFollowsTheSystemsTheme(t *testing.T) {
	t.Parallel()
	m := withStandIns(t, "shop/lead")
	m.Write(prefsFile, "first_run_done = true\n")
	m.Env = append(m.Env, "FYNE_SCALE=1", "FYNE_DISABLE_DPI_DETECTION=1")
	if said := m.Try("", "LANG=C.UTF-8", "regroup-desktop", "window").Stderr; !strings.Contains(said, "needs a display") || strings.Contains(said, "locale") {
		t.Errorf("with no display, and in the C locale, it says: %s", said)
	}
	m.BareDesktop().StartBus()
	const portal, settings, dark, light = "/org/freedesktop/portal/desktop", "org.freedesktop.portal.Settings", uint32(1), uint32(2)
	bus, err := dbus.Connect("unix:path=" + m.Runtime + "/bus")
	m.Must(err)
	defer func() { _ = bus.Close() }()
	read := func(string, string) (dbus.Variant, *dbus.Error) { return dbus.MakeVariant(light), nil }
	m.Must(bus.ExportMethodTable(map[string]any{"ReadOne": read}, portal, settings))
	_, err = bus.RequestName("org.freedesktop.portal.Desktop", 0)
	m.Must(err)

	m.Start("regroup-desktop", "window")
	display := connect(m)
	shows := func(scheme uint32) bool {
		card := map[uint32][]byte{dark: {0x20, 0x1a, 0x19, 0}, light: {0xff, 0xff, 0xff, 0}}[scheme]
		return bytes.Contains(display.look(700, 120, 1, 200), bytes.Repeat(card, 20))
	}
	m.Wait("a light card", func() bool { return shows(light) })
	for _, scheme := range []uint32{dark, light} {
		m.Wait(fmt.Sprint("a card in the scheme ", scheme), func() bool {
			m.Must(bus.Emit(portal, settings+".SettingChanged", "org.freedesktop.appearance", "color-scheme", dbus.MakeVariant(scheme)))
			return shows(scheme)
		})
	}
	m.Write(prefsFile, "first_run_done = true\ntheme = 'dark'\n")
	m.Wait("the user's own choice", func() bool { return shows(dark) })
}
