package unseated

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"regroup/harness"
)

// loginOf returns stamps of the files that last exactly as long as the login
// that env belongs to: its runtime folder, its display's socket, launchd's agent socket.
func loginOf(env harness.Env) []string {
	runtime := env.Get("XDG_RUNTIME_DIR")
	paths := []string{runtime}
	if display := env.Get("WAYLAND_DISPLAY"); filepath.IsAbs(display) {
		paths = append(paths, display)
	} else if display != "" {
		paths = append(paths, filepath.Join(runtime, display))
	}
	if display, local := strings.CutPrefix(env.Get("DISPLAY"), ":"); local {
		number, _, _ := strings.Cut(display, ".")
		paths = append(paths, "/tmp/.X11-unix/X"+number)
	}
	if socket := env.Get("SSH_AUTH_SOCK"); strings.Contains(socket, "com.apple.launchd") {
		paths = append(paths, socket)
	}
	var stamps []string
	for _, path := range paths {
		if s := stamp(path); s != "" && filepath.IsAbs(path) {
			stamps = append(stamps, s)
		}
	}
	return stamps
}

// stamp tells a file from a later one at its path, and ends with that path. It is empty for none.
func stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	var made int64
	if !info.IsDir() {
		made = info.ModTime().UnixNano()
	}
	id := info.Sys().(*syscall.Stat_t)
	return fmt.Sprintf("%d.%d.%d %s", id.Dev, id.Ino, made, path)
}

// loggedOut reports whether the login of those stamps has ended.
func loggedOut(stamps []string) bool {
	return slices.ContainsFunc(stamps, func(then string) bool {
		_, path, _ := strings.Cut(then, " ")
		return stamp(path) != then
	})
}
