// Package spawn prepares the desktop's child processes so that they outlive it.
package spawn

import "os/exec"

// Command prepares a program that no signal to the desktop reaches, and that opens no console.
func Command(args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.SysProcAttr = detached()
	return cmd
}

// Start starts a command, and collects it whenever it ends.
func Start(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	return nil
}
