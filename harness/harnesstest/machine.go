//go:build linux

package harnesstest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Patience is how long a test waits for a condition. It allows for a loaded machine.
const Patience = 150 * time.Second

// T is the part of testing.TB that a Machine uses, so that a demo can have one too.
type T interface {
	Helper()
	Cleanup(func())
	Failed() bool
	Logf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Machine is one user's computer inside the sandbox: its own process table,
// and a home that survives a power cut. The model mock lives outside it.
type Machine struct {
	T    T
	Home string
	// Bin is first on the PATH. It links to Regroup, the harnesses and node.
	Bin string
	// Runtime is XDG_RUNTIME_DIR, which each boot empties.
	Runtime string
	// Env is the environment of every command.
	Env   []string
	Model *Model

	root    string
	trusted []string
	// flat is set when the machine is the sandbox itself.
	flat bool
	boot *exec.Cmd
	init int // process 1, as the sandbox numbers it
}

// NewMachine boots a machine whose harnesses talk to its model mock.
func NewMachine(t T) *Machine { return newMachine(t, false) }

// NewBenchMachine is a machine whose commands start directly, for timing them.
// It shares the sandbox's process table, so no other machine may run beside it.
func NewBenchMachine(t T) *Machine { return newMachine(t, true) }

func newMachine(t T, flat bool) *Machine {
	t.Helper()
	if os.Getenv(stageVar) != "inside" {
		t.Fatalf("not in the sandbox: call harnesstest.Main from TestMain")
	}
	scratch := os.Getenv(scratchVar)
	root, err := os.MkdirTemp(scratch, "")
	m := &Machine{
		T: t, root: root, flat: flat, Model: newModel(t),
		Home: filepath.Join(root, "home"), Bin: filepath.Join(root, "bin"), Runtime: filepath.Join(root, "run"),
	}
	m.Must(err)
	tmp, path := filepath.Join(root, "tmp"), m.Bin+":"+systemPath
	m.Env = []string{
		"HOME=" + m.Home, "USER=" + user, "SHELL=/bin/bash", "PATH=" + path, "LANG=C.UTF-8", "TERM=xterm-256color",
		"XDG_RUNTIME_DIR=" + m.Runtime, "TMUX_TMPDIR=" + m.Runtime, "TMPDIR=" + tmp,
	}
	m.Must(errors.Join(os.Mkdir(m.Bin, 0o700), os.Mkdir(tmp, 0o700)))
	programs, err := os.ReadDir(filepath.Join(scratch, "bin"))
	m.Must(err)
	for _, p := range programs {
		m.Must(os.Symlink(filepath.Join(scratch, "bin", p.Name()), filepath.Join(m.Bin, p.Name())))
	}
	m.Write(".profile", "export PATH="+path+"\n")
	m.Write(".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n")
	m.configure()
	t.Cleanup(func() {
		if t.Failed() {
			m.report()
		}
		m.Cut()
		_ = os.RemoveAll(root)
	})
	m.Boot()
	return m
}

// Must fails the test on an error.
func (m *Machine) Must(err error) {
	m.T.Helper()
	if err != nil {
		m.T.Fatalf("%v", err)
	}
}

// Want fails the test unless ok.
func (m *Machine) Want(ok bool, format string, args ...any) {
	m.T.Helper()
	if !ok {
		m.T.Fatalf(format, args...)
	}
}

// Says fails the test unless text holds each part.
func (m *Machine) Says(text string, parts ...string) {
	m.T.Helper()
	for _, part := range parts {
		m.Want(strings.Contains(text, part), "no %q in:\n%s", part, text)
	}
}

// Boot starts a machine that is off.
func (m *Machine) Boot() {
	m.T.Helper()
	m.Must(errors.Join(os.RemoveAll(m.Runtime), os.Mkdir(m.Runtime, 0o700)))
	if m.flat {
		return
	}
	m.boot = exec.Command("unshare", "--pid", "--fork", "--kill-child", "--mount-proc",
		"sh", "-c", "echo && exec tini -- sleep infinity")
	out, err := m.boot.StdoutPipe()
	m.Must(errors.Join(err, m.boot.Start()))
	_, err = out.Read(make([]byte, 1))
	m.Must(err)
	child, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", m.boot.Process.Pid))
	m.Must(err)
	m.init, err = strconv.Atoi(strings.TrimSpace(string(child)))
	m.Must(err)
}

// Cut is a power cut: every process of the machine is killed at once.
func (m *Machine) Cut() {
	switch {
	case m.flat:
		// -1 reaches only the sandbox's own processes, and spares its init and this one.
		m.Wait("the processes to end", func() bool { return syscall.Kill(-1, syscall.SIGKILL) != nil })
	case m.boot != nil:
		_ = syscall.Kill(m.init, syscall.SIGKILL)
		_ = m.boot.Wait()
		m.boot = nil
	}
}

// Reboot is a power cut and a boot.
func (m *Machine) Reboot() {
	m.T.Helper()
	m.Cut()
	m.Boot()
}

// Command prepares a program to run in the machine, in the home folder and with no privileges.
func (m *Machine) Command(args ...string) *exec.Cmd {
	if m.flat {
		program := args[0]
		if own := filepath.Join(m.Bin, program); Exists(own) {
			program = own
		}
		cmd := exec.Command(program, args[1:]...)
		cmd.Dir, cmd.Env = m.Home, m.Env
		return cmd
	}
	cmd := exec.Command("nsenter", append([]string{
		"--target", strconv.Itoa(m.init), "--pid", "--mount", "--preserve-credentials",
		"setpriv", "--inh-caps=-all", "--ambient-caps=-all", "env", "--chdir", m.Home,
	}, args...)...)
	cmd.Env = m.Env
	return cmd
}

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Try runs a command with input on its stdin. Leading NAME=value words set variables.
func (m *Machine) Try(input string, args ...string) Result {
	m.T.Helper()
	cmd := m.Command(args...)
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	cmd.WaitDelay = 10 * time.Second
	m.Must(cmd.Start())
	limit := time.AfterFunc(2*Patience, func() { _ = cmd.Process.Kill() })
	_ = cmd.Wait()
	if !limit.Stop() {
		m.T.Fatalf("%q did not end\n%s%s", args, &stdout, &stderr)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Capped runs a script whose processes each get 256 MiB of memory and 5 s of CPU.
func (m *Machine) Capped(script string) Result {
	m.T.Helper()
	if Racing() {
		// The detector alone takes more.
		return m.Try("", "sh", "-c", script)
	}
	return m.Try("", "prlimit", "--data=268435456", "--cpu=5", "sh", "-c", script)
}

// Run runs a command that must succeed, and returns its stdout.
func (m *Machine) Run(args ...string) string {
	m.T.Helper()
	r := m.Try("", args...)
	if r.Code != 0 {
		m.T.Fatalf("%q: exit %d\n%s%s", args, r.Code, r.Stdout, r.Stderr)
	}
	return r.Stdout
}

// Start runs a command in the background until it ends or the power goes.
// Its output is shown if the test fails.
func (m *Machine) Start(args ...string) {
	m.T.Helper()
	log, err := os.OpenFile(filepath.Join(m.root, "background.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	m.Must(err)
	cmd := m.Command(args...)
	cmd.Stdout, cmd.Stderr = log, log
	m.Must(errors.Join(cmd.Start(), log.Close()))
	go func() { _ = cmd.Wait() }()
}

// Signal sends a signal, by name, to processes as the machine numbers them. After KILL it waits for their end.
func (m *Machine) Signal(signal string, pids ...int) {
	m.T.Helper()
	args := []string{"kill", "-" + signal}
	for _, pid := range pids {
		args = append(args, strconv.Itoa(pid))
	}
	if signal != "KILL" {
		m.Run(args...)
		return
	}
	// One may end by itself as soon as another has.
	m.Try("", args...)
	// Until its last thread has gone, a killed process holds its locks.
	for _, pid := range pids {
		m.Wait("a killed process to end", func() bool {
			status, err := os.ReadFile(m.Inside(fmt.Sprintf("/proc/%d/status", pid)))
			return err != nil || bytes.Contains(status, []byte("State:\tZ")) && bytes.Contains(status, []byte("Threads:\t1\n"))
		})
	}
}

// PIDs returns the machine's processes whose command line matches a regular expression.
func (m *Machine) PIDs(pattern string) []int {
	m.T.Helper()
	var pids []int
	for word := range strings.FieldsSeq(m.Try("", "pgrep", "-f", "--", pattern).Stdout) {
		pid, err := strconv.Atoi(word)
		m.Must(err)
		pids = append(pids, pid)
	}
	return pids
}

// Wait returns when done does, and fails the test if that takes longer than Patience.
func (m *Machine) Wait(what string, done func() bool) {
	m.T.Helper()
	deadline := time.Now().Add(Patience)
	for pause := 10 * time.Millisecond; !done(); pause = min(pause*3/2, 400*time.Millisecond) {
		if time.Now().After(deadline) {
			m.T.Fatalf("timed out waiting for %s", what)
		}
		time.Sleep(pause)
	}
}
