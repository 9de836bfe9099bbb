package host

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// OwnScope returns the words that, put before a command, take it out of the
// caller's cgroup, which systemd kills whole when a terminal or a service ends.
// They are nil with no user manager, and in WSL, where only wsl.exe's own
// descendants keep the distribution up.
func OwnScope() []string {
	runtime := os.Getenv("XDG_RUNTIME_DIR")
	if _, err := os.Stat(filepath.Join(runtime, "systemd", "private")); err != nil || runtime == "" || InWSL() {
		return nil
	}
	run, err := exec.LookPath("systemd-run")
	if err != nil {
		return nil
	}
	// A manager may refuse scopes, as under ssh with no user bus.
	scope := []string{run, "--user", "--scope", "--collect", "--quiet", "--"}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	if exec.CommandContext(ctx, run, append(scope[1:], "true")...).Run() != nil {
		return nil
	}
	return scope
}

// Detach starts a program that outlives its caller and the caller's terminal.
func Detach(args, env []string, log *os.File) error {
	args = append(OwnScope(), args...)
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = "/", env, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	return nil
}
