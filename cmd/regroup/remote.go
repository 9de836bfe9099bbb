package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"regroup/app"
	"regroup/app/api"
)

// runRemote runs a command line that begins with --host on that machine, and reports whether it was one.
func runRemote(ctx context.Context, args []string) (code int, remote bool) {
	if len(args) == 0 {
		return 0, false
	}
	flag, name, joined := strings.Cut(args[0], "=")
	if flag != "--host" {
		return 0, false
	}
	if args = args[1:]; !joined && len(args) > 0 {
		name, args = args[0], args[1:]
	}
	if name == "" || name[0] == '-' || len(args) == 0 {
		fmt.Fprintln(os.Stderr, "regroup: --host needs a name that ssh knows, and then a command\nUsage: regroup --host NAME COMMAND...")
		return 2, true
	}
	code, err := overSSH(ctx, name, args)
	if err != nil {
		fmt.Fprintln(os.Stderr, "regroup:", app.Printable(err.Error()))
		return 1, true
	}
	return code, true
}

// overSSH returns the exit code of the host's own core, so the two need not be of one release.
func overSSH(ctx context.Context, name string, args []string) (int, error) {
	// Over there, an agent would pass for the user.
	c, err := openCore(ctx)
	if err == nil {
		err = errors.Join(c.Identify(), c.UserOnly("reach another machine"))
	}
	if err != nil {
		return 0, err
	}
	options := []string{"-T"}
	if isTerminal(os.Stdin) && isTerminal(os.Stdout) {
		options = []string{"-t", "-o", "LogLevel=ERROR"}
	}
	line := api.SSH(name, api.RemoteCore(args...), options...)
	ssh := exec.CommandContext(ctx, line[0], line[1:]...)
	ssh.Stdin, ssh.Stdout, ssh.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := ssh.Run(); ssh.ProcessState == nil {
		return 0, api.NoSSH(err)
	}
	switch code := ssh.ProcessState.ExitCode(); code {
	case api.ExitNoProgram:
		return 0, api.NotInstalled(name)
	case api.ExitSSH, -1:
		return 0, api.Errorf(api.CodeExited, "%s is unreachable, which says nothing of its agents", name).Then("check that `ssh %s` logs in", name)
	default:
		return code, nil
	}
}
