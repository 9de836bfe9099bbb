package host

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// SystemPath is where programs are before any shell has set a PATH. Homebrew's
// folders are in it, since launchd leaves them out.
const SystemPath = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin:/opt/homebrew/bin"

const loginTimeout = 15 * time.Second

// SessionEnv returns the variables that belong to the user's login session
// rather than to a shell or an agent: who and where, the display, the bus and the ssh-agent.
func SessionEnv() []string {
	names := []string{
		"HOME", "USER", "LOGNAME", "SHELL", "LANG", "LANGUAGE", "TZ", "TMPDIR", "TMUX_TMPDIR",
		"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "SSH_AUTH_SOCK",
		"XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_SESSION_TYPE", "XDG_CURRENT_DESKTOP", "WSL_DISTRO_NAME", "WSL_INTEROP",
	}
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(names, name) && !strings.HasPrefix(name, "LC_")
	})
}

// LoginEnv returns the environment of the user's interactive login shell. When
// the shell fails it returns the error, and the environment that the shell was given.
func LoginEnv(ctx context.Context, home string) ([]string, error) {
	const marker = "--regroup-environment--"
	base := append(SessionEnv(), "PATH="+SystemPath)
	shell := cmp.Or(os.Getenv("SHELL"), "/bin/sh")
	dump := "echo " + marker + "; /usr/bin/env -0; echo " + marker
	args := []string{"-l", "-i", "-c", dump}
	if filepath.Base(shell) == "bash" && runtime.GOOS == "linux" {
		// A Linux terminal runs a plain interactive bash inside the login, and only that one reads .bashrc for sure.
		args = []string{"-l", "-c", `exec "$0" -i -c "$1"`, shell, dump}
	}
	ctx, cancel := context.WithTimeout(ctx, loginTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, shell, args...)
	cmd.Dir, cmd.Env = home, append(slices.Clone(base), "TERM=xterm-256color", "REGROUP_READING_ENV=1", "TMUX=none")
	// A profile may end by becoming tmux, unless it seems to be inside one, or another shell, which then reads this.
	cmd.Stdin = strings.NewReader(dump + "\n")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	// A daemon that the rc file starts keeps the pipe open.
	cmd.WaitDelay = 200 * time.Millisecond
	out, err := cmd.Output()
	parts := bytes.Split(out, []byte(marker+"\n"))
	if len(parts) < 3 {
		return base, fmt.Errorf("%s gave no login environment within %s (%w)", shell, loginTimeout, cmp.Or(err, os.ErrInvalid))
	}
	return slices.DeleteFunc(strings.Split(string(parts[1]), "\x00"), func(entry string) bool {
		name, _, ok := strings.Cut(entry, "=")
		return !ok || slices.Contains([]string{"REGROUP_READING_ENV", "TMUX", "TERM", "SHLVL", "PWD", "OLDPWD", "_"}, name)
	}), nil
}

// JoinPaths returns the folders of several PATHs, each once, in order.
func JoinPaths(paths ...string) string {
	var folders []string
	for _, folder := range filepath.SplitList(strings.Join(paths, ":")) {
		if folder != "" && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return strings.Join(folders, ":")
}
