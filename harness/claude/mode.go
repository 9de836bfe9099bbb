package claude

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const bypass = "bypassPermissions"

// mode is a permission mode, and what the footer calls it.
type mode struct{ name, shown string }

// modes go from the narrowest to the widest.
var modes = []mode{
	{"plan", "plan mode on"}, {"dontAsk", "don't ask on"}, {"default", "manual mode on"},
	{"acceptEdits", "accept edits on"}, {"auto", "auto mode on"}, {bypass, "bypass permissions on"},
}

// narrower returns seen, unless stored is known to allow less.
func narrower(seen, stored string) string {
	width := func(name string) int {
		return slices.IndexFunc(modes, func(m mode) bool { return m.name == strings.Replace(name, "manual", "default", 1) })
	}
	if width(stored) >= 0 && width(stored) < width(seen) {
		return stored
	}
	return seen
}

// shownMode reads the footer under the prompt box. Shift+Tab raises no hook and
// writes nothing, so until the next prompt only the screen knows of it.
func shownMode(screen string) string {
	_, footer := promptBox(screen)
	for _, line := range footer {
		if symbol, text, _ := strings.Cut(strings.TrimSpace(line), " "); symbol == "⏸" || symbol == "⏵⏵" {
			if i := slices.IndexFunc(modes, func(m mode) bool { return strings.HasPrefix(text, m.shown) }); i >= 0 {
				return modes[i].name
			}
		}
	}
	return ""
}

// lately spans the watcher's slowest poll and the 8 s steps in which the kernel notes a terminal's input.
const lately = 30 * time.Second

// typedLately keeps the cost of a screen to the panes that the user is at. What
// the terminal answers to an agent's first questions is not typing.
func typedLately(pid int, started time.Time) bool {
	var terminal unix.Stat_t
	if unix.Stat("/proc/"+strconv.Itoa(pid)+"/fd/0", &terminal) != nil {
		return false
	}
	typed := time.Unix(terminal.Atim.Unix())
	return time.Since(typed) < lately && typed.After(started.Add(time.Second))
}
