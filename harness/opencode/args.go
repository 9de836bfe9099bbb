package opencode

import (
	"fmt"
	"slices"
	"strings"

	"regroup/harness"
)

// use is what Regroup does with a flag.
type use int

const (
	unknown use = iota
	repeat      // safe to store and to give again
	own         // a seat may keep it; it is not taken over from an agent started by hand
	refuse      // it picks a session, holds a prompt or starts something else than the TUI
)

// describeFlag returns the long name of a flag, its use, and whether it takes a value.
func describeFlag(given string) (string, use, bool) {
	switch given {
	case "m", "model":
		return "model", own, true
	case "s", "session":
		return "session", refuse, true
	case "c", "continue":
		return "continue", refuse, false
	case "auto", "yolo", "dangerously-skip-permissions":
		return "auto", repeat, false
	case "agent", "log-level":
		return given, repeat, true
	case "pure", "print-logs":
		return given, repeat, false
	case "port", "hostname", "mdns-domain", "cors":
		return given, own, true
	case "mdns", "no-mdns":
		return given, own, false
	case "prompt", "replay-limit":
		return given, refuse, true
	case "fork", "mini", "demo", "replay", "no-replay", "h", "help", "v", "version":
		return given, refuse, false
	}
	return given, unknown, true
}

type flag struct {
	name, value string
	use         use
	words       []string // as given
}

// commandLine is OpenCode's arguments, without the program.
type commandLine struct {
	flags []flag
	words []string // a subcommand and its arguments, or the project folder
}

func parseArgs(args []string) commandLine {
	var line commandLine
	for i := 0; i < len(args); i++ {
		if args[i] == "--" {
			line.words = append(line.words, args[i+1:]...)
			break
		}
		given, value, joined := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		if !strings.HasPrefix(args[i], "-") || given == "" {
			line.words = append(line.words, args[i])
			continue
		}
		// In a cluster such as -cm, only the last letter has a value.
		for !strings.HasPrefix(args[i], "--") && len(given) > 1 {
			long, use, _ := describeFlag(given[:1])
			line.flags = append(line.flags, flag{name: long, value: "true", use: use})
			given = given[1:]
		}
		long, use, valued := describeFlag(given)
		start := i
		if !joined && !valued {
			value = "true"
		}
		if !joined && i+1 < len(args) {
			if next := args[i+1]; valued && !strings.HasPrefix(next, "-") || next == "true" || next == "false" {
				i, value = i+1, next
			}
		}
		line.flags = append(line.flags, flag{long, value, use, args[start : i+1]})
	}
	return line
}

// value returns the last value of a flag, or "".
func (c commandLine) value(name string) string {
	for _, f := range slices.Backward(c.flags) {
		if f.name == name {
			return f.value
		}
	}
	return ""
}

// on reports whether a switch is given. OpenCode takes any other value than "true" for off.
func (c commandLine) on(name string) bool { return c.value(name) == "true" }

// wordsOf returns the flags that keep accepts, as they were given.
func (c commandLine) wordsOf(keep func(flag) bool) []string {
	var words []string
	for _, f := range c.flags {
		if keep(f) {
			words = append(words, f.words...)
		}
	}
	return words
}

// kind is what a process is for.
type kind int

const (
	terminal kind = iota // the TUI
	attached             // a TUI on another process's server
	oneShot
	server
	utility // has no session open
)

func (c commandLine) kind() kind {
	if c.on("h") || c.on("help") || c.on("v") || c.on("version") {
		return utility
	}
	if len(c.words) == 0 {
		return terminal
	}
	switch c.words[0] {
	case "attach":
		return attached
	case "run", "github":
		return oneShot
	case "serve", "web", "acp":
		return server
	case "agent", "auth", "completion", "console", "db", "debug", "export", "generate", "import", "mcp", "models",
		"plug", "plugin", "pr", "providers", "session", "stats", "uninstall", "upgrade":
		return utility
	}
	return terminal
}

func (*openCode) CheckArgs(args []string) error {
	line := parseArgs(args)
	if len(line.words) > 0 {
		return fmt.Errorf("a seat cannot keep %q: OpenCode would take it for a command or a folder", line.words[0])
	}
	for _, f := range line.flags {
		if f.use == refuse {
			return fmt.Errorf("a seat cannot keep %s: Regroup opens the seat's session in the TUI itself, with no prompt", f)
		}
	}
	return nil
}

// String names a flag without its value.
func (f flag) String() string {
	if len(f.name) == 1 {
		return "-" + f.name
	}
	return "--" + f.name
}

// selection is what the prompt box is set to.
type selection struct {
	Agent string `json:"agent"`
	Auto  bool   `json:"auto"` // permissions are approved without asking
	Model string `json:"model"`
}

// autoSuffix follows the agent's name in Choices.Mode.
const autoSuffix = "+auto"

func (s selection) choices() harness.Choices {
	choices := harness.Choices{Model: s.Model, Mode: s.Agent}
	if s.Auto && s.Agent != "" {
		choices.Mode += autoSuffix
	}
	return choices
}

// with returns the selection after what the user chose last.
func (s selection) with(last harness.Choices) selection {
	if last.Model != "" {
		s.Model = last.Model
	}
	if last.Mode != "" {
		s.Agent, s.Auto = strings.CutSuffix(last.Mode, autoSuffix)
	}
	return s
}

func (s selection) args() []string {
	var args []string
	if s.Model != "" {
		args = append(args, "--model="+s.Model)
	}
	if s.Agent != "" {
		args = append(args, "--agent="+s.Agent)
	}
	if s.Auto {
		args = append(args, "--auto")
	}
	return args
}

func (c commandLine) selection() selection {
	return selection{Agent: c.value("agent"), Auto: c.on("auto"), Model: c.value("model")}
}
