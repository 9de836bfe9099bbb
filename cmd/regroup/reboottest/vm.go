//go:build linux

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/rpc"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// patience allows for emulation on a loaded machine.
const patience = 5 * time.Minute

// vm is the guest: one emulated processor, one disk, no network.
type vm struct {
	dir, kernel string

	qemu   *exec.Cmd
	client *rpc.Client
	off    chan struct{}
}

func (v *vm) disk() string { return filepath.Join(v.dir, "disk") }

// prepare copies the image, and adds files to it by their paths in the guest.
func (v *vm) prepare(image string, files map[string]string) error {
	var script strings.Builder
	for inside, path := range files {
		if _, err := os.Stat(path); err != nil {
			return err
		}
		fmt.Fprintf(&script, "cd %s\nwrite \"%s\" %s\n", filepath.Dir(inside), path, filepath.Base(inside))
	}
	add := exec.Command("debugfs", "-w", "-f", "-", v.disk())
	add.Stdin = strings.NewReader(script.String())
	for _, cmd := range []*exec.Cmd{exec.Command("cp", "--sparse=always", image, v.disk()), add} {
		if text, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", cmd, err, text)
		}
	}
	return nil
}

// boot returns when the guest takes calls. Now and then the emulated kernel hangs before it has read its disk.
func (v *vm) boot() (err error) {
	for _, limit := range []time.Duration{30 * time.Second, 90 * time.Second, patience} {
		if err = v.tryBoot(limit); err == nil {
			break
		}
		log.Print(err)
		v.cut()
	}
	return err
}

func (v *vm) tryBoot(limit time.Duration) error {
	v.qemu = exec.Command("qemu-system-x86_64", "-accel", "tcg", "-smp", "1", "-m", "1536", "-nodefaults", "-display", "none", "-no-reboot",
		// With random addresses, QEMU would translate each library anew for each process.
		"-kernel", v.kernel, "-append", "root=/dev/nvme0n1 rootwait rw console=ttyS0 quiet loglevel=5 panic=-1 mitigations=off norandmaps audit=0 apparmor=0 "+
			"init_on_alloc=0 cryptomgr.notests no_timer_check tsc=reliable",
		// What the guest has sent to its disk outlives QEMU with or without a sync on the host.
		"-drive", "if=none,id=disk,format=raw,cache=unsafe,file="+v.disk(), "-device", "nvme,drive=disk,serial=disk",
		"-chardev", "file,id=console,append=on,path="+filepath.Join(v.dir, "console"), "-serial", "chardev:console",
		"-chardev", "stdio,id=calls,signal=off", "-serial", "chardev:calls")
	v.qemu.Stderr, v.qemu.SysProcAttr = os.Stderr, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	in, noIn := v.qemu.StdinPipe()
	out, noOut := v.qemu.StdoutPipe()
	if err := errors.Join(noIn, noOut, v.qemu.Start()); err != nil {
		return err
	}
	qemu, off := v.qemu, make(chan struct{})
	v.off = off
	go func() {
		_ = qemu.Wait()
		close(off)
	}()
	defer time.AfterFunc(limit, v.cut).Stop()
	for first := []byte{0}; first[0] != greeting; {
		if _, err := out.Read(first); err != nil {
			return fmt.Errorf("the guest did not boot in %s: %w", limit, err)
		}
	}
	v.client = rpc.NewClient(struct {
		io.Reader
		io.WriteCloser
	}{out, in})
	return nil
}

// cut kills QEMU, and with it every page that the guest had not written out.
func (v *vm) cut() {
	if v.off != nil {
		_ = v.qemu.Process.Kill()
		<-v.off
	}
}

// reboot has systemd take the guest down, which ends QEMU.
func (v *vm) reboot() error {
	// The answer may not get out in time.
	_, err := v.root("reboot")
	select {
	case <-v.off:
		return nil
	case <-time.After(patience):
		return errors.Join(errors.New("the guest did not shut down"), err)
	}
}

// errOff is a call that the power cut left with no answer.
var errOff = errors.New("the guest is off")

func call[Out any](v *vm, method string, in any) (Out, error) {
	var none, out Out
	if v.client == nil {
		return none, errOff
	}
	select {
	case done := <-v.client.Go("Guest."+method, in, &out, nil).Done:
		if _, answered := errors.AsType[rpc.ServerError](done.Error); done.Error != nil && !answered {
			return none, fmt.Errorf("%w: %w", errOff, done.Error)
		}
		return out, done.Error
	case <-time.After(patience):
		return none, fmt.Errorf("%s %v: no answer in %s", method, in, patience)
	}
}

func (v *vm) run(args ...string) (string, error) { return call[string](v, "Run", Command{Args: args}) }

func (v *vm) root(args ...string) (string, error) {
	return call[string](v, "Run", Command{Args: args, Root: true})
}

// write makes a file of the user's.
func (v *vm) write(path, text string) error {
	_, err := call[string](v, "Run", Command{Args: []string{"sh", "-c", `mkdir -p "$1" && cat >"$0"`, path, filepath.Dir(path)}, Input: text})
	return err
}

func (v *vm) regroup(args ...string) error {
	_, err := v.run(append([]string{"regroup"}, args...)...)
	return err
}

// query runs a command of Regroup's with --json.
func query[Out any](v *vm, args ...string) (out Out, err error) {
	text, err := v.run(append(append([]string{"regroup"}, args...), "--json")...)
	if err != nil {
		return out, err
	}
	return out, json.Unmarshal([]byte(text), &out)
}

// await asks until there is no complaint. The pause leaves the guest its one processor.
func await(complaint func() (string, error)) error {
	for deadline := time.Now().Add(patience); ; {
		asked := time.Now()
		text, err := complaint()
		if text == "" || err != nil {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("after %s: %s", patience, text)
		}
		time.Sleep(max(300*time.Millisecond, time.Since(asked)))
	}
}
