//go:build linux

// Package harnesstest runs Regroup and the real harnesses where they can touch
// nothing of the user's: in a sandbox with its own processes and network, an
// empty environment and a scratch home, against model mocks on loopback. It also
// holds the conformance suite that each harness must pass.
package harnesstest

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"
)

const (
	stageVar   = "REGROUP_SANDBOX"
	scratchVar = "REGROUP_SANDBOX_SCRATCH"
	rootVar    = "REGROUP_SANDBOX_SOURCE"
	systemPath = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
	// Inside, everything runs as this ordinary user, whoever started the tests.
	user, uid = "tester", 1000
)

// Program is a main package that the sandbox needs built.
type Program struct {
	Name, Package string
	Cgo           bool
}

// The programs of this module. Core and StandIn are always built.
var (
	Core    = Program{Name: "regroup", Package: "./cmd/regroup"}
	Desktop = Program{Name: "regroup-desktop", Package: "./cmd/regroup-desktop", Cgo: true}
	StandIn = Program{Name: "standin", Package: "./harness/harnesstest/standin"}
)

// Main builds the programs, starts this binary again inside a sandbox and calls
// run there. Call it from TestMain with m.Run. It does not return.
func Main(run func() int, programs ...Program) {
	var err error
	switch os.Getenv(stageVar) {
	case "":
		err = enter(append([]Program{Core, StandIn}, programs...))
	case "init":
		err = furnish()
	case "mount":
		flags, _ := strconv.Atoi(os.Args[4])
		err = unix.Mount(os.Args[1], os.Args[2], os.Args[3], uintptr(flags), os.Args[5])
	default:
		// Property tests are seeded, unless the command line says otherwise.
		_ = flag.Set("rapid.seed", "1")
		os.Exit(run())
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		os.Exit(max(exit.ExitCode(), 1))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// Source returns the root of the checkout.
func Source() string { return os.Getenv(rootVar) }

// Built returns the path of a program that Main built.
func Built(p Program) string { return filepath.Join(os.Getenv(scratchVar), "bin", p.Name) }

func enter(programs []Program) error {
	gomod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return fmt.Errorf("find the module: %s", err.Error())
	}
	root := filepath.Dir(strings.TrimSpace(string(gomod)))
	// Not under /tmp, where Codex refuses to set up its helpers.
	scratch, err := os.MkdirTemp("/var/tmp", "rg")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	bin := filepath.Join(scratch, "bin")
	if err := errors.Join(build(root, bin, programs), linkHarnesses(bin)); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, os.Args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env = []string{
		stageVar + "=init", scratchVar + "=" + scratch, rootVar + "=" + root,
		"HOME=" + scratch, "PATH=" + systemPath, "LANG=C.UTF-8", "TERM=" + os.Getenv("TERM"),
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWPID | syscall.CLONE_NEWNET | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: uid, HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: uid, HostID: os.Getegid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_SYS_CHROOT, unix.CAP_NET_ADMIN},
		Pdeathsig:   syscall.SIGKILL,
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("%w (the tests need unprivileged user namespaces: see docs/development.md)", err)
	}
	err = cmd.Wait()
	if Racing() {
		return cmp.Or(races(root), err)
	}
	return err
}

// build compiles into the checkout, where an unchanged program is not linked
// again, and gives this run its own copy.
func build(root, bin string, programs []Program) error {
	out := filepath.Join(root, "bin", "test")
	if Racing() {
		out += "-race"
	}
	if err := errors.Join(os.MkdirAll(out, 0o755), os.MkdirAll(bin, 0o755)); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(out, "lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	for _, p := range programs {
		built := filepath.Join(out, p.Name)
		var flags []string
		if Racing() && (p == Core || p == Desktop) {
			var err error
			if flags, err = raceFlags(root, out, p); err != nil {
				return err
			}
		}
		compile := exec.Command("go", slices.Concat([]string{"build", "-o", built}, flags, []string{p.Package})...)
		compile.Dir, compile.Env = root, append(os.Environ(), "CGO_ENABLED=0")
		if p.Cgo || flags != nil {
			compile.Env = append(compile.Env, "CGO_ENABLED=1")
		}
		for _, cmd := range []*exec.Cmd{compile, exec.Command("cp", built, bin)} {
			if text, err := cmd.CombinedOutput(); err != nil {
				return fmt.Errorf("build %s: %s\n%s", p.Name, err.Error(), text)
			}
		}
	}
	return nil
}

// linkHarnesses puts the programs that `make test` installed, and node, into bin.
func linkHarnesses(bin string) error {
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	dir := cmp.Or(os.Getenv("REGROUP_TEST_HARNESSES"), filepath.Join(cache, "regroup-test", "harnesses"))
	node, err := exec.LookPath("node")
	if err != nil {
		return fmt.Errorf("%w; run: make test-tools", err)
	}
	paths := []string{node, filepath.Join(cache, "regroup-test", "inspector", "node_modules", ".bin", "mcp-inspector-cli")}
	for _, rig := range Rigs {
		paths = append(paths, filepath.Join(dir, "node_modules", ".bin", rig.Name))
	}
	for _, path := range paths {
		target, err := filepath.EvalSymlinks(path)
		if err != nil {
			return fmt.Errorf("%w; run: make test-tools", err)
		}
		if err := os.Symlink(target, filepath.Join(bin, filepath.Base(path))); err != nil {
			return err
		}
	}
	return nil
}

// furnish runs as process 1 of the new namespaces, and hands over to an init that reaps orphans.
func furnish() error {
	scratch := os.Getenv(scratchVar)
	passwd := filepath.Join(scratch, "passwd")
	self, err := os.Executable()
	if err := errors.Join(err,
		os.WriteFile(passwd, fmt.Appendf(nil, "root:x:0:0::/root:/bin/sh\n%s:x:%d:%d::%s:/bin/bash\n", user, uid, uid, scratch), 0o644),
		unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""),
		unix.Mount("proc", "/proc", "proc", 0, ""),
		unix.Mount(passwd, "/etc/passwd", "", unix.MS_BIND, ""),
		loopbackUp(),
		os.Setenv(stageVar, "inside"),
	); err != nil {
		return fmt.Errorf("%w (the tests need unprivileged user namespaces: see docs/development.md)", err)
	}
	tini, err := exec.LookPath("tini")
	if err != nil {
		return fmt.Errorf("%w; run: make test-tools", err)
	}
	return syscall.Exec(tini, append([]string{tini, "--", self}, os.Args[1:]...), os.Environ())
}

func loopbackUp() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	lo, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	lo.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, lo)
}
