//go:build linux

package packaging

import (
	"encoding/binary"
	"encoding/xml"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"regroup/assets"
	"regroup/harness/harnesstest"
)

var core, desktop = harnesstest.Core, harnesstest.Desktop

// dpkg runs the real one, on a system of its own in the home folder.
func dpkg(m *harnesstest.Machine, args ...string) string {
	m.T.Helper()
	m.Run("mkdir", "-p", "system/var/lib/dpkg")
	return m.Run(append([]string{"unshare", "--map-root-user", "dpkg", "--root", m.Path("system"), "--log", m.Path("dpkg.log"), "--force-depends"}, args...)...)
}

func TestDebRestoresATeamAndIsUpgradedAndRemovedUnderItsAgent(t *testing.T) {
	t.Parallel()
	m := withoutRegroup(t, "system/usr/bin")
	dpkg(m, "--install", pack(m, "deb", "1.0.0-rc1", core, desktop))
	wantAll(t, dpkg(m, "--status", "regroup"), "Version: 1.0.0~rc1", "tmux (>= 3.1)", "libc6 (>= 2.")
	wantAll(t, dpkg(m, "--listfiles", "regroup"), "/usr/share/icons/hicolor/256x256/apps/regroup.png",
		"/usr/share/zsh/vendor-completions/_regroup", "/usr/share/fish/vendor_completions.d/regroup.fish", "/usr/lib/systemd/user/regroup.service")
	m.Run("desktop-file-validate", "system/usr/share/applications/regroup.desktop")
	s := restoreAtLogin(m)
	before := m.Role("shop/lead")

	dpkg(m, "--install", pack(m, "deb", "1.0.0", core, desktop))
	harnesstest.Claude.NewSession(m.Pane("shop/lead"))
	m.Talk("shop/lead", harnesstest.Tool("add_task", map[string]string{"title": "after the upgrade"}))
	wantAll(t, m.Regroup("task", "list", "shop"), "after the upgrade")
	if now := m.Role("shop/lead"); now.PID != before.PID || now.Session == before.Session {
		t.Errorf("the same agent must be followed into a new session: it was\n%+v\nand is\n%+v", before, now)
	}
	const lasting = `regroup-desktop --login$|regroup (bridge$|serve)`
	m.Wait("the tray, its bridge and the watcher to run the new programs", func() bool {
		pids := m.PIDs(lasting)
		for _, pid := range pids {
			if program := m.Try("", "readlink", fmt.Sprintf("/proc/%d/exe", pid)); program.Code != 0 || strings.Contains(program.Stdout, "(deleted)") {
				return false
			}
		}
		return len(pids) == 3 && len(s.Icons()) == 1
	})
	s.AwaitMenu("shop — 1 role is running")

	pane := m.Pane("shop/lead")
	dpkg(m, "--purge", "regroup")
	if !pane.Say("are you still there").Has("after the upgrade") || !harnesstest.Exists(m.Data("regroup.db")) {
		t.Error("removing the package must leave the agent and the data")
	}
	m.Wait("the tray to end", func() bool { return len(m.PIDs("regroup-desktop")) == 0 })
}

func TestBuildFromAGitURLRestoresATeam(t *testing.T) {
	t.Parallel()
	m := withoutRegroup(t, ".local/bin")
	m.UseStandIn()
	// The files as they are now, committed or not.
	m.Run("git", "init", "--quiet", "--bare", "origin")
	for _, step := range [][]string{{"add", "--all"}, {"commit", "--quiet", "--message", "Regroup"}} {
		m.Run(append([]string{"git", "--git-dir", m.Path("origin"), "--work-tree", harnesstest.Source()}, step...)...)
	}
	m.Run("git", "clone", "--quiet", "file://"+m.Path("origin"), "regroup")
	folders := strings.Split(*toolchain, "\n")
	run := func(target string) {
		m.Run("GOCACHE="+folders[1], "GOMODCACHE="+folders[2], "GOPROXY=off", "sh", "-c", `PATH=$0/bin:$PATH exec make -C regroup "$1"`, folders[0], target)
	}
	run("install")
	m.Run("mv", "regroup", "elsewhere")
	restoreAtLogin(m)

	m.Run("mv", "elsewhere", "regroup")
	pane := m.Pane("shop/lead")
	run("uninstall")
	if left := m.Run("find", ".local", "-path", ".local/share/regroup", "-prune", "-o", "-type", "f", "-name", "*regroup*", "-print"); left != "" {
		t.Errorf("left behind:\n%s", left)
	}
	if !pane.Say("are you still there").Has("8443") || !harnesstest.Exists(m.Data("regroup.db")) {
		t.Error("uninstalling must leave the agent and the data")
	}
}

func TestTarballInstallsInAnyFolderWithItsLauncherCompletionsAndManual(t *testing.T) {
	t.Parallel()
	m := harnesstest.NewMachine(t)
	m.Write("tray", "#!/bin/sh\nprintf '%s\\n' \"$0\"\n")
	m.Run(filepath.Join(harnesstest.Source(), "packaging/pack.sh"), "tar", platform, ".", harnesstest.Built(core), "tray")
	m.Run("sh", "-c", "mkdir unpacked && tar -C unpacked --strip-components 1 -xf regroup-*.tar.gz")
	for _, folder := range []string{`мои "b" 'c' $HOME; \n ` + "`id`", "100%f"} {
		m.Run("unpacked/install.sh", "~/"+folder)
		prefix := m.Path(folder)
		if ran := m.Run("DBUS_SESSION_BUS_ADDRESS=disabled:", "gio", "launch", prefix+"/share/applications/regroup.desktop"); ran != prefix+"/bin/regroup-desktop\n" {
			t.Errorf("the launcher in %s ran %q", prefix, ran)
		}
	}
	manual := m.Try("", "MANWIDTH=200", "man", "--warnings", "--local-file", "100%f/share/man/man1/regroup.1.gz")
	wantAll(t, manual.Stdout, "regroup restore", "--dry-run", "regroup task add", "REGROUP_HOME")
	if manual.Stderr != "" {
		t.Errorf("man warns:\n%s", manual.Stderr)
	}
	wantAll(t, m.Run("bash", "-c", ". 100%f/share/bash-completion/completions/regroup; complete -p regroup"), "-F __start_regroup")
	if r := m.Try("", "unpacked/install.sh", "--help"); r.Code != 2 {
		t.Errorf("wrong usage: %+v", r)
	}
}

func TestRPMOfTheCoreNeedsNoDesktop(t *testing.T) {
	t.Parallel()
	m := harnesstest.NewMachine(t)
	rpm := []string{"rpm", "--dbpath", m.Path("rpm"), "--query", "--package", pack(m, "rpm", "1.0.0", core)}
	wantAll(t, m.Run(append(rpm, "--list", "--verbose")...), "-rwxr-xr-x    1 root", "/usr/bin/regroup\n", "/usr/lib/systemd/user/regroup.service", "regroup.1.gz")
	if needs := m.Run(append(rpm, "--requires")...); !strings.Contains(needs, "tmux >= 3.1") || strings.Contains(needs, ".so") {
		t.Errorf("it requires:\n%s", needs)
	}
}

func TestMacBundleHoldsWhatItsPropertyListNames(t *testing.T) {
	t.Parallel()
	m := harnesstest.NewMachine(t)
	m.Write("program", "#!/bin/sh\n")
	m.Run("VERSION=1.2.3-rc1", filepath.Join(harnesstest.Source(), "packaging/pack.sh"), "app", "darwin-arm64", ".", "program", "program")
	m.Run("unzip", "-q", "regroup-1.2.3-rc1-darwin-arm64.zip")
	const contents = "Regroup.app/Contents/"
	var plist struct {
		Dict struct {
			Items []struct {
				XMLName xml.Name
				Text    string `xml:",chardata"`
			} `xml:",any"`
		} `xml:"dict"`
	}
	m.Must(xml.Unmarshal([]byte(m.Read(contents+"Info.plist")), &plist))
	values := map[string]string{}
	for items := plist.Dict.Items; len(items) > 0; items = items[2:] {
		values[items[0].Text] = strings.TrimPrefix(items[1].XMLName.Local, "string") + items[1].Text
	}
	if values["LSUIElement"] != "true" || values["CFBundleVersion"] != "1.2.3" {
		t.Errorf("%v", values)
	}
	m.Run(contents + "MacOS/" + values["CFBundleExecutable"])
	m.Run(contents + "MacOS/regroup")
	png := assets.IconApp.PNG()
	header := binary.BigEndian.AppendUint32(append(binary.BigEndian.AppendUint32([]byte("icns"), uint32(len(png)+16)), "ic08"...), uint32(len(png)+8))
	if m.Read(contents+"Resources/"+values["CFBundleIconFile"]) != string(header)+string(png) {
		t.Error("the icon is not the app's PNG as an icns file")
	}
}
