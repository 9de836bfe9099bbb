//go:build unix

package notify

import "runtime"

// New returns the system's notifier. Icon is the path of a PNG.
func New(icon string) Notifier {
	if runtime.GOOS == "darwin" {
		return osascript{}
	}
	return &freedesktop{icon: icon}
}
