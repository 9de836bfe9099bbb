package autostart

import (
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// install makes a home and a folder of programs that print their arguments and REGROUP_HOME, and returns the core's path.
func install(t *testing.T, folder string, programs ...string) string {
	t.Helper()
	home := t.TempDir()
	for name, value := range map[string]string{"HOME": home, "XDG_CONFIG_HOME": "", "XDG_DATA_HOME": "", "REGROUP_HOME": ""} {
		t.Setenv(name, value)
	}
	for _, name := range programs {
		path := filepath.Join(home, folder, name)
		must(0, write(path, "#!/bin/sh\nprintf '%s|' \"$0\" \"$@\" \"$REGROUP_HOME\"\n"))
		must(0, os.Chmod(path, 0o700))
	}
	return filepath.Join(home, folder, "regroup")
}

func TestDesktopEntryStartsTheTrayFromAnyFolder(t *testing.T) {
	for _, folder := range []string{"bin", "мои программы", `a "b" 'c' $HOME; \n ` + "`id`", "100%f", "a=b"} {
		for _, data := range []string{"", "/data/" + folder} {
			core := install(t, folder, "regroup", "regroup-desktop")
			t.Setenv("REGROUP_HOME", data)
			state := must(On(core))
			if !state.On || state.Kind != DesktopEntry {
				t.Fatalf("%s: %+v", folder, state)
			}
			launch := exec.Command("gio", "launch", state.Path)
			launch.Env = []string{"PATH=/usr/bin:/bin", "DBUS_SESSION_BUS_ADDRESS=disabled:"}
			if got, _ := launch.CombinedOutput(); string(got) != core+"-desktop|--login|"+data+"|" {
				t.Errorf("%s, with the data in %q: ran %s", folder, data, got)
			}
		}
	}
}

func TestStatusSeesAnEntryThatWouldStartNothing(t *testing.T) {
	core := install(t, "bin", "regroup", "regroup-desktop")
	path := must(On(core)).Path
	must(0, write(path, string(must(os.ReadFile(path)))+"Hidden=true\r\n"))
	if s := must(Status()); s.On || !strings.Contains(s.Problem, "turned off") {
		t.Errorf("hidden: %+v", s)
	}
	must(On(core))
	must(0, os.Remove(core+"-desktop"))
	if s := must(Status()); s.On || !strings.Contains(s.Problem, "gone") {
		t.Errorf("moved: %+v", s)
	}
	must(0, Off())
	if s := must(Status()); s != (State{}) || Off() != nil {
		t.Errorf("off: %+v", s)
	}
}

func TestCoreAloneGetsAUnitThatSparesTheAgents(t *testing.T) {
	core := install(t, "my 100% bin", "regroup")
	t.Setenv("XDG_DATA_HOME", "/my data")
	state := must(On(core))
	if !state.On || state.Kind != SystemdUnit || strings.Contains(state.Remedy, "enable-linger") == lingers() {
		t.Fatalf("%+v", state)
	}
	unit := must(readKeys(state.Path))
	if unit["KillMode"] != "process" || unit["Environment"] != `"XDG_DATA_HOME=/my data"` {
		t.Errorf("%v", unit)
	}
	verify := exec.Command("systemd-analyze", "--user", "--man=no", "verify", state.Path)
	verify.Env = append(os.Environ(), "XDG_RUNTIME_DIR="+t.TempDir(), "DBUS_SESSION_BUS_ADDRESS=disabled:")
	if said, err := verify.CombinedOutput(); err != nil || strings.Contains(string(said), "regroup.service") {
		t.Errorf("systemd: %v\n%s", err, said)
	}
	must(0, Off())
	if s := must(Status()); s.On || exists(state.Path) {
		t.Errorf("off: %+v", s)
	}
}

func TestLaunchAgent(t *testing.T) {
	core := install(t, "R&D <1>/Regroup.app/Contents/MacOS", "regroup", "regroup-desktop")
	t.Setenv("REGROUP_HOME", "/a&b")
	agent := launchd{os.Getenv("HOME")}
	must(0, agent.on(must(commandFor(core))))
	state := must(agent.status())
	var plist struct {
		Keys []string `xml:"dict>key"`
		Args []string `xml:"dict>array>string"`
		Env  []string `xml:"dict>dict>string"`
	}
	must(0, xml.Unmarshal(must(os.ReadFile(state.Path)), &plist))
	if !state.On || !slices.Equal(plist.Args, []string{core + "-desktop", LoginFlag}) || !slices.Equal(plist.Env, []string{"/a&b"}) ||
		!slices.Contains(plist.Keys, "AbandonProcessGroup") {
		t.Errorf("%+v\n%+v", state, plist)
	}
	must(0, agent.off())
	if must(agent.status()).On {
		t.Error("still on")
	}
}
