package link

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/mod/semver"
	"golang.org/x/text/encoding/unicode"

	"regroup/app/api"
	"regroup/ui/prefs"
	"regroup/ui/spawn"
)

// CarriedCore is the Linux core that lies beside the Windows program.
const CarriedCore = "regroup-linux"

// wslPause also lets a shutdown finish: a distribution is listed as running for a moment after its processes end.
const wslPause = 5 * time.Second

const (
	// installCore renames, so that running hooks and tools never see half a program. It checks
	// the size, $0, since its input also ends when the desktop does.
	installCore = `d="$HOME/.local/bin"; f="$d/.regroup.$$"; mkdir -p "$d" && cat >"$f" && [ $(wc -c <"$f") = "$0" ] && ` +
		`chmod 755 "$f" && mv -f "$f" "$d/regroup" || { rm -f "$f"; exit 1; }`
	// holdOpen lives, once per user, for as long as an agent does. WSL stops a distribution that no wsl.exe is using.
	holdOpen = `mkdir -p "$HOME/.cache"; exec 9>"$HOME/.cache/regroup-wsl.lock"; flock -w 30 9 || exit; ` +
		`while sleep 20; regroup status --json 9>&- | grep -q "\"pid\":"; do :; done`
)

func noWSL() *api.Error {
	return api.Errorf(CodeNoWSL, "WSL is not installed").Then("run in PowerShell: wsl --install")
}

// Distributions returns the WSL distributions that could run agents. It boots none.
func Distributions() ([]string, error) {
	names, err := listWSL()
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return strings.HasPrefix(name, "docker-desktop") || strings.HasPrefix(name, "rancher-desktop")
	})
	if len(names) == 0 {
		return nil, api.Errorf(CodeNoDistribution, "WSL has no Linux distribution").Then("run in PowerShell: wsl --install -d Ubuntu")
	}
	return names, nil
}

// listLimit ends a wsl.exe that waits for a service which hangs.
var listLimit = 30 * time.Second

// listWSL returns no names where wsl.exe fails, which is how it says that there are none.
func listWSL(flags ...string) ([]string, *api.Error) {
	cmd := spawn.Command(append([]string{"wsl.exe", "--list", "--quiet"}, flags...)...)
	var out bytes.Buffer
	// UTF-16 is what every release can write.
	cmd.Env, cmd.Stdout, cmd.WaitDelay = append(os.Environ(), "WSL_UTF8=0"), &out, time.Second
	if cmd.Start() != nil {
		return nil, noWSL()
	}
	limit := time.AfterFunc(listLimit, func() { _ = cmd.Process.Kill() })
	if failed := cmd.Wait() != nil; !limit.Stop() {
		return nil, api.Errorf(api.CodeTimeout, "WSL does not answer").Then("restart this computer")
	} else if failed {
		out.Reset()
	}
	text, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(out.Bytes())
	return strings.Fields(string(text)), nil
}

// inWSL prepares a command in the distribution. Running it boots the distribution.
func (m Machine) inWSL(args ...string) *exec.Cmd {
	cmd := spawn.Command(m.inTerminal(args)...)
	cmd.Env = append(os.Environ(), "WSL_UTF8=1")
	return cmd
}

// Path returns the machine's name for a path that was picked on this computer.
func (m Machine) Path(path string) (string, error) {
	if m.Kind != WSL || strings.HasPrefix(path, "/") && !strings.HasPrefix(path, "//") {
		return path, nil
	}
	slashed := strings.ReplaceAll(path, `\`, "/")
	for _, share := range []string{"//wsl$/", "//wsl.localhost/"} {
		if len(slashed) > len(share) && strings.EqualFold(slashed[:len(share)], share) {
			distribution, rest, _ := strings.Cut(slashed[len(share):], "/")
			if !strings.EqualFold(distribution, m.Name) {
				return "", api.Errorf(api.CodeInvalid, "%s is in the distribution %s", path, distribution).Then("choose a folder in %s", m.Name)
			}
			return "/" + rest, nil
		}
	}
	// Only the distribution knows where it mounts a drive.
	out, err := m.inWSL("wslpath", "-a", "-u", path).Output()
	if err != nil {
		return "", api.Errorf(api.CodeInvalid, "%s cannot reach %s", m.Name, path).Then("choose a folder on a local drive, or in the distribution")
	}
	return strings.TrimRight(string(out), "\r\n"), nil
}

// WakeForAutoRestore boots a distribution that has a team which the user wants restored at each login.
func (l *Link) WakeForAutoRestore() {
	if l.Machine.Kind != WSL {
		return
	}
	var last api.Status
	known, _ := prefs.Read(l.Machine.memory())
	if json.Unmarshal(known, &last) == nil && slices.ContainsFunc(last.Teams, func(t api.Team) bool { return t.AutoRestore }) {
		l.Retry()
	}
}

// memory names the file that holds a distribution's last known roles.
func (m Machine) memory() string { return "wsl-" + url.QueryEscape(m.Name) + ".json" }

// attemptWSL is attempt for a distribution, which it boots only when asked, or when it has just been chosen.
func (l *Link) attemptWSL(ctx context.Context, asked bool) *api.Error {
	m := l.Machine
	known, _ := prefs.Read(m.memory())
	running, err := listWSL("--running")
	if err != nil {
		return err
	}
	if !slices.Contains(running, m.Name) {
		if !asked && l.State().Phase == Asleep {
			return nil
		}
		if all, err := Distributions(); err != nil {
			return api.AsError(err)
		} else if !slices.Contains(all, m.Name) {
			return api.Errorf(CodeNoDistribution, "WSL has no distribution named %s", m.Name).Then("choose another in Settings")
		}
		var last api.Status
		if json.Unmarshal(known, &last) == nil && !asked {
			l.set(State{Phase: Asleep, Status: last})
			return nil
		}
		l.set(State{Phase: Connecting, Status: last})
	}
	remember := func(status api.Status) {
		if text, _ := json.Marshal(asleep(status)); !bytes.Equal(text, known) {
			known = text
			if err := prefs.Write(m.memory(), text); err != nil {
				slog.Warn("remember the roles", "machine", m.ID(), "err", err)
			}
		}
	}
	if known == nil {
		remember(api.Status{})
	}
	p, err := l.startWSL(ctx)
	if err != nil {
		return err
	}
	held := false
	return l.follow(ctx, p, func(status api.Status) {
		remember(status)
		running := slices.ContainsFunc(status.Teams, func(t api.Team) bool {
			return slices.ContainsFunc(t.Roles, func(r api.Role) bool { return r.PID != 0 })
		})
		if running && !held {
			running = spawn.Start(m.inWSL(api.InLogin(holdOpen)...)) == nil
		}
		held = running
	})
}

// startWSL starts the bridge, after installing the carried core where the distribution has none or an older one.
func (l *Link) startWSL(ctx context.Context) (*process, *api.Error) {
	p, err := start(ctx, l.Machine, l.command())
	switch {
	case err == nil && semver.Compare("v"+p.client.Hello.Version, "v"+api.Version) >= 0:
		return p, nil
	case err == nil:
		p.leave()
	case err.Code != api.CodeBinaryGone && err.Code != api.CodeOlder:
		return nil, err
	}
	if err := l.Machine.install(); err != nil {
		return nil, err
	}
	return start(ctx, l.Machine, l.command())
}

func (m Machine) install() *api.Error {
	core, err := os.ReadFile(beside(CarriedCore))
	if err != nil {
		return api.Errorf(api.CodeBinaryGone, "the core for %s is missing: %v", m.Name, err).Then("install Regroup again")
	}
	cmd := m.inWSL("/bin/sh", "-c", installCore, strconv.Itoa(len(core)))
	// Through a pipe, the one kind of stdin that every wsl.exe passes on unchanged.
	cmd.Stdin = bytes.NewReader(core)
	if said, err := cmd.CombinedOutput(); err != nil {
		return api.Errorf(api.CodeUnknown, "install the core in %s: %v: %s", m.Name, err, bytes.TrimSpace(said)).Then("check that ~/.local/bin there is writable")
	}
	return nil
}

// asleep returns how the roles stand once their distribution has stopped.
func asleep(status api.Status) api.Status {
	var after api.Status
	for _, team := range status.Teams {
		kept := api.Team{Name: team.Name, AutoRestore: team.AutoRestore}
		for _, r := range team.Roles {
			role := api.Role{
				Name: r.Name, ReportsTo: r.ReportsTo, Depth: r.Depth, Duty: r.Duty,
				Settings: api.Settings{Harness: r.Harness, Dir: r.Dir, Model: r.Model},
				State:    r.State, Reason: r.Reason, Code: r.Code, Alarm: r.Alarm, Session: r.Session, Launch: r.Launch,
				CutOff: r.CutOff || r.State == api.Working, Work: api.Work{Queued: r.Queued}, ByHand: api.ByHand{Unticked: r.Unticked},
			}
			if r.State.Running() {
				role.State, role.Code, role.Reason, role.Alarm = api.Offline, api.CodeRebooted, "WSL was shut down", true
			}
			kept.Roles = append(kept.Roles, role)
		}
		after.Teams = append(after.Teams, kept)
	}
	return after
}
