package link

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"regroup/app/api"
	"regroup/ui/prefs"
	"regroup/ui/spawn"
)

// Kind is how a machine is reached.
type Kind string

// The kinds of machine.
const (
	Local Kind = ""
	WSL   Kind = "wsl"
	SSH   Kind = "ssh"
)

// Machine is where a core runs. The zero value is this computer.
type Machine struct {
	Kind Kind
	// Name is the distribution, or the destination for ssh.
	Name string
}

// ID names the machine in one word: "", "wsl:Ubuntu", "ssh:build".
func (m Machine) ID() string {
	if m.Kind == Local {
		return ""
	}
	return string(m.Kind) + ":" + m.Name
}

// ThroughWSL is set where this computer has no core of its own. Tests set it to play Windows.
var ThroughWSL = runtime.GOOS == "windows"

// Machines returns the machines that the settings name. Windows has no core of its own.
func Machines(p prefs.Prefs) []Machine {
	var machines []Machine
	add := func(kind Kind, names ...string) {
		for _, name := range names {
			if m := (Machine{kind, name}); !slices.Contains(machines, m) {
				machines = append(machines, m)
			}
		}
	}
	if ThroughWSL {
		add(WSL, p.Distributions...)
	} else {
		add(Local, "")
	}
	add(SSH, p.Hosts...)
	return machines
}

// greeting ends whatever a login shell prints before the bridge speaks.
const greeting = "regroup-bridge-follows"

const runBridge = `echo; echo ` + greeting + `; exec regroup bridge`

// bridge prepares the command whose stdio is the machine's bridge.
func (m Machine) bridge() *exec.Cmd {
	switch m.Kind {
	case WSL:
		return m.inWSL(api.InLogin(runBridge)...)
	case SSH:
		// BatchMode, since nobody could answer a prompt.
		return spawn.Command(api.SSH(m.Name, api.InLogin(runBridge), "-T", "-x", "-o", "BatchMode=yes", "-o", "ConnectTimeout=15",
			"-o", "ServerAliveInterval=15", "-o", "ServerAliveCountMax=3")...)
	default:
		return spawn.Command(beside("regroup"), "bridge")
	}
}

// inTerminal returns the command that runs a command of the machine in a terminal of this computer.
func (m Machine) inTerminal(args []string) []string {
	switch m.Kind {
	case WSL:
		return append([]string{"wsl.exe", "-d", m.Name, "--exec"}, args...)
	case SSH:
		return api.SSH(m.Name, args, "-t")
	default:
		return args
	}
}

// beside returns the path of a file next to this program, or the bare name where there is none.
func beside(name string) string {
	self, err := os.Executable()
	if err != nil {
		return name
	}
	path := filepath.Join(filepath.Dir(self), name)
	if _, err := os.Stat(path); err != nil {
		return name
	}
	return path
}

// explain says why a bridge ended, from its exit code and its last words.
func (m Machine) explain(code int, said string) *api.Error {
	lines := strings.FieldsFunc(strings.ReplaceAll(said, "\x00", ""), func(r rune) bool { return r == '\n' || r == '\r' })
	cause := strings.Join(lines[max(0, len(lines)-2):], " ")
	if cause == "" {
		cause = api.ErrClosed.Error()
	}
	switch {
	case code == api.ExitNoProgram && m.Kind != Local:
		return api.NotInstalled(m.Name)
	case code == api.ExitSSH && m.Kind == SSH:
		return api.Errorf(CodeUnreachable, "%s", cause).Then("check that `ssh %s` logs in without asking anything", m.Name)
	}
	return api.Errorf(api.CodeExited, "%s", cause)
}

// missing says what to do when the program that reaches the machine does not start.
func (m Machine) missing(err error) *api.Error {
	switch m.Kind {
	case WSL:
		return noWSL()
	case SSH:
		return api.NoSSH(err)
	default:
		return api.Errorf(api.CodeBinaryGone, "regroup does not start: %v", err).Then("put it beside regroup-desktop, or on the PATH")
	}
}
