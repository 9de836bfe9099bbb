//go:build linux

package harnesstest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/godbus/dbus/v5"
)

// displays numbers the X servers, whose abstract sockets share the sandbox's one network.
var displays atomic.Int32

// Screen is a machine's graphical login, of 1280x800. It ends with the machine's next power cut.
type Screen struct {
	M *Machine

	dir   string
	bus   *dbus.Conn
	shown notifications
}

// Desktop starts an X server, a window manager, a session bus, a notification server and a
// panel with a tray, and points m.Env at them. Call it again after a Reboot.
func (m *Machine) Desktop() *Screen {
	m.T.Helper()
	s := m.BareDesktop()
	s.StartBus()
	s.StartNotifier()
	s.StartPanel()
	return s
}

// BareDesktop starts only the X server and the window manager, which is enough for the window.
func (m *Machine) BareDesktop() *Screen {
	m.T.Helper()
	s := &Screen{M: m, dir: filepath.Join(m.Runtime, "screen")}
	i := slices.IndexFunc(m.Env, func(v string) bool { return strings.HasPrefix(v, "DISPLAY=") })
	if i < 0 {
		i = len(m.Env)
		m.Env = append(m.Env, fmt.Sprintf("DISPLAY=:%d", 700+displays.Add(1)), "DBUS_SESSION_BUS_ADDRESS="+s.address(),
			"DBUS_SYSTEM_BUS_ADDRESS=unix:path="+filepath.Join(s.dir, "none"), "NO_AT_BRIDGE=1", "GIO_USE_VFS=local")
	}
	// With -displayfd and no unix listener, it leaves nothing in the /tmp of whoever runs the tests.
	s.start("Xvfb", strings.TrimPrefix(m.Env[i], "DISPLAY="), "-displayfd", "1",
		"-screen", "0", "1280x800x24", "-nolisten", "tcp", "-nolisten", "unix", "-noreset")
	m.Wait("the X server", func() bool { return m.Try("", "xprop", "-root").Code == 0 })
	s.start("openbox", "--sm-disable")
	m.Wait("the window manager", func() bool {
		return strings.Contains(m.Try("", "xprop", "-root", "_NET_SUPPORTING_WM_CHECK").Stdout, "window id")
	})
	return s
}

func (s *Screen) address() string { return "unix:path=" + filepath.Join(s.M.Runtime, "bus") }

// start runs a part of the desktop, with its settings and its chatter out of the test's way.
func (s *Screen) start(args ...string) {
	s.M.T.Helper()
	s.M.Must(os.MkdirAll(s.dir, 0o700))
	s.M.Start(append([]string{
		"XDG_CONFIG_HOME=" + s.dir, "XDG_CACHE_HOME=" + s.dir,
		"sh", "-c", `command -v "$0" >/dev/null || echo "$0 is missing; run: make test-tools"; exec "$0" "$@" >"$XDG_CACHE_HOME/$0.log" 2>&1`,
	}, args...)...)
}

// StartBus starts a session bus that starts no notification server by itself.
func (s *Screen) StartBus() {
	m := s.M
	m.T.Helper()
	const xfconf = "org.xfce.Xfconf.service"
	services := filepath.Dir(m.Write(filepath.Join(s.dir, "services", xfconf), m.Read("/usr/share/dbus-1/services/"+xfconf)))
	config := m.Write(filepath.Join(s.dir, "bus.conf"), `<busconfig>
<type>session</type><listen>`+s.address()+`</listen><auth>EXTERNAL</auth><servicedir>`+services+`</servicedir>
<policy context="default"><allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/></policy>
</busconfig>`)
	s.start("dbus-daemon", "--nofork", "--config-file", config)
	s.bus = s.connect()
	s.shown.record(m, s.connect())
}

func (s *Screen) connect() *dbus.Conn {
	s.M.T.Helper()
	var conn *dbus.Conn
	s.M.Wait("the session bus", func() bool {
		conn, _ = dbus.Connect(s.address())
		return conn != nil
	})
	s.M.T.Cleanup(func() { _ = conn.Close() })
	return conn
}

func (s *Screen) awaitName(name string) {
	s.M.T.Helper()
	s.M.Wait(name+" on the bus", func() bool {
		var owned bool
		s.M.Must(s.bus.BusObject().Call("org.freedesktop.DBus.NameHasOwner", 0, name).Store(&owned))
		return owned
	})
}

// Login starts what the desktop's autostart entry names, read as a desktop reads it.
func (s *Screen) Login() {
	s.M.T.Helper()
	entry := s.M.Path(".config/autostart/regroup.desktop")
	if !Exists(entry) {
		s.M.T.Fatalf("no autostart entry at %s", entry)
	}
	s.M.Start("gio", "launch", entry)
}

// Windows returns the ids of the visible windows whose title matches a regular expression.
func (s *Screen) Windows(title string) []string {
	return strings.Fields(s.M.Try("", "xdotool", "search", "--onlyvisible", "--name", title).Stdout)
}

// AwaitWindow waits for such a window, and returns its id.
func (s *Screen) AwaitWindow(title string) string {
	s.M.T.Helper()
	var ids []string
	s.M.Wait("a window named "+title, func() bool {
		ids = s.Windows(title)
		return len(ids) > 0
	})
	return ids[0]
}

// Xdotool moves the mouse, types or arranges windows, and returns what it prints.
func (s *Screen) Xdotool(args ...string) string {
	s.M.T.Helper()
	return strings.TrimSpace(s.M.Run(append([]string{"xdotool"}, args...)...))
}

// Click clicks at a point of the screen.
func (s *Screen) Click(x, y int) {
	s.M.T.Helper()
	s.Xdotool("mousemove", strconv.Itoa(x), strconv.Itoa(y), "click", "1")
}

// Screenshot saves the screen as bin/screenshots/NAME.png in the checkout, and returns that path.
func (s *Screen) Screenshot(name string) string {
	s.M.T.Helper()
	path := filepath.Join(Source(), "bin", "screenshots", name+".png")
	s.M.Must(os.MkdirAll(filepath.Dir(path), 0o755))
	s.M.Run("import", "-silent", "-window", "root", path)
	return path
}

// AwaitStill waits until the screen has stopped changing, as far as a few looks at it can tell.
func (s *Screen) AwaitStill() {
	s.M.T.Helper()
	last, same := "", 0
	s.M.Wait("the screen to stand still", func() bool {
		now := s.M.Run("import", "-silent", "-window", "root", "-format", "%#", "info:")
		if same++; now != last {
			last, same = now, 0
		}
		return same == 3
	})
}
