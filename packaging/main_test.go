//go:build linux

package packaging

import (
	"flag"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

// The sandbox has an empty environment and no network, so a build in it is told where Go and its caches are.
var toolchain = flag.String("toolchain", "", "GOROOT, GOCACHE and GOMODCACHE, a line each")

func TestMain(m *testing.M) {
	if harnesstest.Source() == "" {
		folders, err := exec.Command("go", "env", "GOROOT", "GOCACHE", "GOMODCACHE").Output()
		if err != nil {
			log.Fatal(err)
		}
		os.Args = append(os.Args, "-toolchain="+string(folders))
	}
	harnesstest.Main(m.Run, harnesstest.Desktop)
}

const platform = "linux-" + runtime.GOARCH

// pack makes a package of a version from the built programs, and returns its path.
func pack(m *harnesstest.Machine, format, version string, programs ...harnesstest.Program) string {
	m.T.Helper()
	out := m.Path("dist-" + format + "-" + version)
	args := []string{"VERSION=" + version, filepath.Join(harnesstest.Source(), "packaging/pack.sh"), format, platform, out}
	for _, p := range programs {
		args = append(args, harnesstest.Built(p))
	}
	m.Run(args...)
	return filepath.Join(out, strings.TrimSpace(m.Run("ls", out)))
}

// withoutRegroup is a machine whose only Regroup will be the one installed in a folder on its PATH.
func withoutRegroup(t *testing.T, folder string) *harnesstest.Machine {
	m := harnesstest.NewMachine(t)
	m.Run("rm", m.Bin+"/regroup", m.Bin+"/regroup-desktop")
	i := slices.IndexFunc(m.Env, func(v string) bool { return strings.HasPrefix(v, "PATH=") })
	m.Env[i] = "PATH=" + m.Path(folder) + ":" + strings.TrimPrefix(m.Env[i], "PATH=")
	return m
}

// restoreAtLogin has a team talk, cuts the power, and restores it by the notification of the next login.
func restoreAtLogin(m *harnesstest.Machine) *harnesstest.Screen {
	m.T.Helper()
	m.Regroup("autostart", "on")
	m.Add("shop/lead", "claude", m.Project("shop"))
	m.Talk("shop/lead", "remember the port 8443")
	m.Reboot()
	s := m.Desktop()
	s.Login()
	s.Press(s.AwaitNotification("1 role is offline"), "Restore")
	m.AwaitState("shop/lead", api.Idle)
	if !m.Talk("shop/lead", "which port was it").Has("8443") {
		m.T.Fatalf("the conversation is gone")
	}
	return s
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}
