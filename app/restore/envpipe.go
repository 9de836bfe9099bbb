package restore

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"regroup/harness"
)

// envPipe hands the login environment to a pane through a named pipe, so that
// the shell is asked once for all roles, and nothing passes through tmux or a disk.
type envPipe struct{ file *os.File }

func envPipePath(runDir string) string { return filepath.Join(runDir, "environment") }

func offerEnv(runDir string, env harness.Env) (*envPipe, error) {
	if err := os.MkdirAll(runDir, 0o700); err != nil {
		return nil, err
	}
	if err := syscall.Mkfifo(envPipePath(runDir), 0o600); err != nil {
		return nil, err
	}
	// Open for reading too, so that opening does not wait for the pane.
	file, err := os.OpenFile(envPipePath(runDir), os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	// As bytes, since a value need not be valid UTF-8.
	go func() { _ = json.NewEncoder(file).Encode([]byte(strings.Join(env, "\x00"))) }()
	return &envPipe{file}, nil
}

func (p *envPipe) close() {
	if p != nil {
		_ = p.file.Close()
	}
}

// takeEnv returns nil when the process that offered it has ended.
func takeEnv(runDir string) harness.Env {
	fd, err := syscall.Open(envPipePath(runDir), syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil || syscall.SetNonblock(fd, false) != nil {
		return nil
	}
	file := os.NewFile(uintptr(fd), "environment")
	defer file.Close()
	_ = os.Remove(envPipePath(runDir))
	var env []byte
	if json.NewDecoder(file).Decode(&env) != nil {
		return nil
	}
	return strings.Split(string(env), "\x00")
}
