package host

import (
	"os/exec"
	"runtime"
)

// KeepAwake holds off sleep until release is called or this process ends.
func KeepAwake() (release func(), err error) {
	// cat ends when its input does, and the inhibitor with it.
	cmd := exec.Command("systemd-inhibit", "--what=sleep:idle", "--who=Regroup", "--why=An agent is working", "cat")
	if runtime.GOOS == "darwin" {
		cmd = exec.Command("caffeinate", "-i", "cat")
	}
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() { _ = cmd.Wait() }()
	return func() { _ = in.Close() }, nil
}
