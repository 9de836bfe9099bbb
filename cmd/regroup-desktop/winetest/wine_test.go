//go:build linux

// Package winetest runs the Windows desktop under Wine, in front of the real Linux core.
package winetest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

// Where the Windows programs lie, from the root of the checkout.
const built, desktop = "bin/test/windows", "bin/windows-amd64/regroup-desktop.exe"

const (
	installed = `C:\users\tester\AppData\Local\Programs\Regroup`
	setup     = "regroup-1-windows-amd64-setup.exe"
	profile   = ".wine/drive_c/users/tester/AppData/"
)

func TestMain(m *testing.M) {
	if harnesstest.Source() == "" {
		if err := crossBuild(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
	harnesstest.Main(m.Run)
}

// crossBuild runs outside the sandbox, which has no compiler cache.
func crossBuild() error {
	const gcc, here = "x86_64-w64-mingw32-gcc", "./cmd/regroup-desktop/winetest"
	for _, args := range [][]string{
		{"make", desktop},
		{"go", "build", "-o", built + "/wsl.exe", here + "/wsl"},
		{"go", "test", "-c", "-o", built + "/autostart.test.exe", "./packaging/autostart"},
		{gcc, "-shared", "-o", built + "/bcryptprimitives.dll", here + "/testdata/bcryptprimitives.c", "-ladvapi32"},
	} {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir, cmd.Env = "../../..", append(os.Environ(), "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=1", "CC="+gcc)
		if said, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%q: %w (for missing tools run: make test-tools)\n%s", args, err, said)
		}
	}
	return nil
}

// windows is a machine with Wine, and Regroup from its installer.
func windows(t *testing.T, d *distribution) (*harnesstest.Machine, *harnesstest.Screen) {
	m := harnesstest.NewMachine(t)
	s := m.BareDesktop()
	m.Env = append(m.Env, "WSL_STANDIN="+d.address, "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=")
	m.Run("wine", "wineboot", "--init")
	from := filepath.Join(harnesstest.Source(), built)
	m.Run("cp", from+"/wsl.exe", from+"/bcryptprimitives.dll", from+"/autostart.test.exe", ".wine/drive_c/windows/system32")
	m.Run("VERSION=1", harnesstest.Source()+"/packaging/pack.sh", "setup", "windows-amd64", ".", harnesstest.Built(harnesstest.Core), filepath.Join(harnesstest.Source(), desktop))
	m.Run("wine", setup, "/S")
	return m, s
}

// Wine shows a menu to no other program, so its items are known by their distance from its lower edge.
const quit, open, lastTeam = 12, 46, 72

// menus returns the desktop's menus and windows that are on the screen.
func menus(s *harnesstest.Screen) []string {
	return strings.Fields(s.M.Try("", "xdotool", "search", "--onlyvisible", "--class", "regroup-desktop.exe").Stdout)
}

// choose clicks an item of the tray's menu, and returns that menu.
func choose(s *harnesstest.Screen, item int) (menu string) {
	s.M.T.Helper()
	s.M.Wait("the last menu or window to close", func() bool { return len(menus(s)) == 0 })
	s.Xdotool("mousemove", "--window", s.AwaitWindow("Wine System Tray"), "10", "10", "click", "3")
	s.M.Wait("the menu", func() bool { return len(menus(s)) == 1 })
	menu = menus(s)[0]
	geometry := s.Xdotool("getwindowgeometry", menu)
	height, err := strconv.Atoi(geometry[strings.LastIndex(geometry, "x")+1:])
	s.M.Must(err)
	s.Xdotool("mousemove", "--window", menu, "60", strconv.Itoa(height-item), "click", "1")
	return menu
}

// restoreLastTeam clicks the first item of that team's own menu.
func restoreLastTeam(s *harnesstest.Screen) {
	s.M.T.Helper()
	menu := choose(s, lastTeam)
	s.M.Wait("the team's menu", func() bool { return len(menus(s)) == 2 })
	s.AwaitStill()
	s.Screenshot("windows-menu")
	team := slices.DeleteFunc(menus(s), func(id string) bool { return id == menu })[0]
	s.Xdotool("mousemove", "--window", team, "60", "11", "click", "1")
}

func TestWindowsDesktopInstallsItsCoreListsATeamAndRestoresIt(t *testing.T) {
	d := newDistribution(harnesstest.NewMachine(t))
	d.UseStandIn()
	d.Add("shop/lead", "claude", d.Project("shop"))
	d.Add("shop/api", "claude", d.Path("shop"), "--reports-to", "lead")
	d.Talk("shop/api", "remember the port 8443")
	session := d.Role("shop/api").Session
	// From here on the distribution has no core but the one that the desktop brings.
	brought, onPath := d.Path(".local/bin/regroup"), filepath.Join(d.Bin, "regroup")
	d.Must(errors.Join(os.Remove(onPath), os.Symlink(brought, onPath)))

	m, s := windows(t, d)
	if said := m.Run("wine", "autostart.test.exe"); !strings.Contains(said, "PASS") {
		t.Errorf("start at login: %s", said)
	}
	const settings = profile + "Roaming/regroup/"
	m.Write(settings+"desktop.toml", "distributions = ['Ubuntu']\r\n")
	t.Cleanup(func() { t.Logf("desktop.log:\n%s", m.Try("", "cat", settings+"desktop.log").Stdout) })
	m.Start("wine", installed+`\regroup-desktop.exe`, "--login")
	const holder = "regroup-wsl[.]lock"
	d.Wait("the distribution to be held open", func() bool { return len(d.PIDs(holder)) > 0 })

	d.shutDown()
	d.Wait("the desktop to see the distribution stopped, twice", func() bool {
		stopped, polls := d.state()
		if !stopped {
			t.Fatal("the desktop booted the distribution unasked")
		}
		return polls >= 2
	})
	restoreLastTeam(s)
	if now := d.AwaitState("shop/api", api.Idle); now.Session != session || !d.Talk("shop/api", "which port").Has("8443") {
		t.Errorf("the session was %s, and is %s", session, now.Session)
	}
	d.AwaitState("shop/lead", api.Idle)

	choose(s, open)
	window := s.AwaitWindow("^Regroup$")
	d.Wait("the window's own bridge", func() bool { return len(d.PIDs("regroup bridge$")) == 2 })
	s.AwaitStill()
	s.Screenshot("windows-window")
	s.Xdotool("windowactivate", "--sync", window, "key", "alt+F4")

	m.Run("wine", setup, "/S") // over a program that runs
	choose(s, quit)
	d.Wait("the bridge to end with the tray", func() bool {
		if strings.Contains(m.Read(settings+"desktop.log"), "goroutine ") {
			t.Fatal("the desktop crashed")
		}
		return len(d.PIDs("regroup bridge$")) == 0
	})
	if len(d.PIDs(holder)) == 0 || len(m.PIDs(`wsl[.]exe.*`+holder)) == 0 {
		t.Error("a wsl.exe must hold the distribution open for as long as agents run")
	}

	m.Run("wine", installed+`\uninstall.exe`, "/S")
	m.Wait("the program's folder to go", func() bool { return !harnesstest.Exists(m.Path(profile + "Local/Programs/Regroup")) })
	if !harnesstest.Exists(m.Path(settings+"desktop.toml")) || !d.Talk("shop/api", "are you still there").Has("8443") {
		t.Error("uninstalling must leave the settings and the agents")
	}
}
