//go:build linux

package link

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

func TestMain(m *testing.M) { harnesstest.Main(m.Run) }

var ubuntu = Machine{WSL, "Ubuntu"}

// withWSL puts a wsl.exe on the PATH that lists the names, and runs commands in a machine.
func withWSL(t *testing.T, names string) *harnesstest.Machine {
	m := harnesstest.NewMachine(t)
	wsl := m.Write("windows/wsl.exe", fmt.Sprintf("#!/bin/sh\n[ $1 = --list ] && { printf '%s' | iconv -t UTF-16LE; exit; }\nshift 3\nexec env -i %s \"$@\"\n",
		names, shellquote.Join(slices.Concat(m.Env, m.Command().Args)...)))
	t.Setenv("PATH", filepath.Dir(wsl)+":"+os.Getenv("PATH"))
	t.Setenv("REGROUP_HOME", m.Path("windows"))
	return m
}

func TestDistributionsOrWhatToRun(t *testing.T) {
	if _, err := Distributions(); api.AsError(err).Code != CodeNoWSL {
		t.Errorf("no wsl.exe: %v", err)
	}
	withWSL(t, `docker-desktop\r\n`)
	if _, err := Distributions(); err == nil || !strings.Contains(err.Error(), "wsl --install -d") {
		t.Errorf("only Docker's: %v", err)
	}
	withWSL(t, `Ubuntu-24.04\r\ndocker-desktop\r\nDebian\r\n`)
	if got, err := Distributions(); !slices.Equal(got, []string{"Ubuntu-24.04", "Debian"}) {
		t.Errorf("%q, %v", got, err)
	}
}

func TestAWSLThatHangsIsNamed(t *testing.T) {
	withWSL(t, `Ubuntu\r\n`).Write("windows/wsl.exe", "#!/bin/sh\nexec sleep 600\n")
	defer func(was time.Duration) { listLimit = was }(listLimit)
	listLimit = 50 * time.Millisecond
	if _, err := Distributions(); api.AsError(err).Code != api.CodeTimeout {
		t.Errorf("%v", err)
	}
}

func TestPickedFoldersAreTranslated(t *testing.T) {
	m := withWSL(t, `Ubuntu\r\n`)
	m.Write(m.Bin+"/wslpath", "#!/bin/sh\n[ \"$3\" = 'D:\\мой shop' ] && echo '/mnt/d/мой shop'\n")
	for picked, want := range map[string]string{
		`\\wsl$\Ubuntu\home\me\a b`:     "/home/me/a b",
		`//WSL.localhost/ubuntu/srv`:    "/srv",
		`/home/me`:                      "/home/me",
		`D:\мой shop`:                   "/mnt/d/мой shop",
		`\\wsl.localhost\Debian\home\x`: "",
		`\\nas\share`:                   "",
	} {
		if got, err := ubuntu.Path(picked); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: %q, %v", picked, got, err)
		}
	}
}

func TestCarriedCoreReplacesOnlyAnOlderOne(t *testing.T) {
	for name, tt := range map[string]struct {
		protocol int
		version  string
		replaced bool
	}{
		"older release":  {api.Protocol, "0.0.9", true},
		"older protocol": {api.Protocol - 1, "0.0.1", true},
		"newer release":  {api.Protocol, "99.0.0", false},
		"newer protocol": {api.Protocol + 1, "99.0.0", false},
	} {
		t.Run(name, func(t *testing.T) {
			m := withWSL(t, `Ubuntu\r\n`)
			m.Must(os.Symlink(harnesstest.Built(harnesstest.Core), m.Path(CarriedCore)))
			t.Chdir(m.Home)
			m.Write(".local/bin/regroup", fmt.Sprintf(`#!/bin/sh
echo '{"hello": {"protocol": %d, "version": "%s"}} {"status": {}}'
cat`, tt.protocol, tt.version))
			l := Open(ubuntu, func() {})
			defer l.Close()
			client, err := l.Client(t.Context())
			if replaced := err == nil && client.Hello.Version == api.Version; replaced != tt.replaced || strings.HasPrefix(m.Read(".local/bin/regroup"), "#!") == replaced {
				t.Errorf("replaced: %t, %v", replaced, err)
			}
		})
	}
}

func TestAnInstallThatIsCutOffKeepsTheOldCore(t *testing.T) {
	m := withWSL(t, `Ubuntu\r\n`)
	m.Write(CarriedCore, "the whole new core")
	t.Chdir(m.Home)
	m.Write(".local/bin/regroup", "the old core")
	whole := m.Write("whole.exe", m.Read("windows/wsl.exe"))
	m.Write("windows/wsl.exe", "#!/bin/sh\nhead -c 9 | "+whole+` "$@"`+"\n")
	err := ubuntu.install()
	left, _ := filepath.Glob(m.Path(".local/bin/.regroup.*"))
	if got := m.Read(".local/bin/regroup"); err == nil || got != "the old core" || len(left) > 0 {
		t.Errorf("the core is %q, beside %q; error: %v", got, left, err)
	}
}
