package host

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Git runs git in dir, and returns its output without the last line break.
func Git(ctx context.Context, dir string, args ...string) (string, error) {
	// No optional locks: a look at the status must not make an agent's own git fail.
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "-C", dir}, args...)...)
	cmd.Env = append(SessionEnv(), "PATH="+os.Getenv("PATH"))
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %s (%w)", args[0], bytes.TrimSpace(stderr.Bytes()), err)
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// LinkedWorktree returns the top of the linked worktree that holds dir, or "".
func LinkedWorktree(dir string) string {
	dir, _ = filepath.EvalSymlinks(dir)
	for ; filepath.IsAbs(dir) && dir != "/"; dir = filepath.Dir(dir) {
		git := filepath.Join(dir, ".git")
		if IsDir(git) {
			return ""
		}
		// A submodule has such a file too, which leads to modules/NAME.
		if link, err := os.ReadFile(git); err == nil && filepath.Base(filepath.Dir(string(bytes.TrimSpace(link)))) == "worktrees" {
			return dir
		}
	}
	return ""
}
