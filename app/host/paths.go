// Package host is Regroup's view of the machine: processes, locks, paths, git
// and the login environment.
package host

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

// DataVar carries the data folder to Regroup's own children, whose XDG variables may be an agent's.
const DataVar = "REGROUP_DATA"

// Paths are the user's folders.
type Paths struct {
	Home, Data, Config string
}

// FindPaths reads the folders from the environment, and makes the data folder.
func FindPaths() (Paths, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return Paths{}, err
	}
	config, err := os.UserConfigDir()
	if err != nil {
		return Paths{}, err
	}
	data := config
	if runtime.GOOS != "darwin" {
		data = cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
	}
	p := Paths{Home: home, Data: cmp.Or(os.Getenv(DataVar), filepath.Join(data, "regroup")), Config: filepath.Join(config, "regroup")}
	if all := os.Getenv("REGROUP_HOME"); all != "" {
		if p.Data, err = filepath.Abs(all); err != nil {
			return p, err
		}
		p.Config = p.Data
	}
	return p, os.MkdirAll(p.Data, 0o700)
}

// Env is what a child needs to find the same folders.
func (p Paths) Env() []string {
	if os.Getenv("REGROUP_HOME") != "" {
		return []string{"REGROUP_HOME=" + p.Data}
	}
	return []string{DataVar + "=" + p.Data}
}

// In returns a path in the data folder.
func (p Paths) In(names ...string) string {
	return filepath.Join(append([]string{p.Data}, names...)...)
}

// Abs resolves a path as a person writes it: ~ is the home, and a relative one starts at base.
func (p Paths) Abs(base, path string) string {
	if rest, ok := strings.CutPrefix(path+"/", "~/"); ok {
		return filepath.Join(p.Home, rest)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

// Socket returns a path for a socket in the data folder. Where that is too long
// for the kernel, it goes through a short link.
func (p Paths) Socket(name string) (string, error) {
	const longest = 98 // macOS takes 103 bytes, and tmux adds ".lock"
	if path := p.In(name); len(path) <= longest {
		return path, nil
	}
	sum := sha256.Sum256([]byte(p.Data))
	link := fmt.Sprintf("/tmp/regroup-%d-%x", os.Getuid(), sum[:8])
	if err := os.Symlink(p.Data, link); err != nil && !errors.Is(err, os.ErrExist) {
		return "", err
	}
	info, err := os.Lstat(link)
	if err != nil {
		return "", err
	}
	if target, _ := os.Readlink(link); target != p.Data || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return "", fmt.Errorf("%s is not Regroup's link to its data folder; remove it", link)
	}
	return filepath.Join(link, name), nil
}

// Self returns the path that this program was started by. Links are left as
// they are, since a package manager keeps the link and moves its target.
func Self() (string, error) {
	exe, err := os.Executable()
	if err != nil {
		return "", err
	}
	named, _ := exec.LookPath(os.Args[0])
	if !SameFile(named, exe) {
		return exe, nil
	}
	return filepath.Abs(named)
}

// SameFile reports whether two paths lead to one existing file.
func SameFile(a, b string) bool {
	one, err := os.Stat(a)
	if err != nil {
		return false
	}
	other, err := os.Stat(b)
	return err == nil && os.SameFile(one, other)
}

// IsDir reports whether path leads to a folder.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// LookPath finds a program on a PATH, or from dir if its name has a slash. It returns "" for none.
func LookPath(name, path, dir string) string {
	candidates := filepath.SplitList(path)
	if filepath.IsAbs(name) {
		candidates = []string{"/"}
	} else if strings.Contains(name, "/") {
		candidates = []string{dir}
	}
	for _, folder := range candidates {
		// WSL appends the Windows PATH, whose npm shims cannot run a Linux agent.
		if !filepath.IsAbs(folder) || InWSL() && strings.HasPrefix(folder, "/mnt/") && folder != dir {
			continue
		}
		if found, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
			return found
		}
	}
	return ""
}

// InWSL reports whether this is a WSL distribution.
func InWSL() bool { return os.Getenv("WSL_DISTRO_NAME") != "" }
