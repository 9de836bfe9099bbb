package claude

import (
	"fmt"
	"slices"
	"strings"
)

// arity is how many values a flag takes.
type arity int

const (
	none arity = iota
	one
	optional
	many
)

// use is what a flag means for a seat.
type use int

const (
	// private may change what the agent can do, and may hold a secret. Unknown flags count as this.
	private use = iota
	// safe can be stored and repeated.
	safe
	// file is safe as a path, and private as inline JSON.
	file
	// incidental is left out of a found agent's arguments, at no loss.
	incidental
	// picking chooses a session.
	picking
	// elsewhere makes a run that is not an agent in this terminal.
	elsewhere
	// once does something at each start that should happen only at the first.
	once
)

func classify(name string) (use, arity) {
	switch name {
	case "--dangerously-skip-permissions", "--allow-dangerously-skip-permissions", "--bare", "--brief", "--chrome", "--no-chrome",
		"--disable-slash-commands", "--exclude-dynamic-system-prompt-sections", "--ide", "--restricted", "--safe-mode",
		"--strict-mcp-config", "--verbose", "--ax-screen-reader":
		return safe, none
	case "--agent", "--autocompact", "--effort", "--fallback-model", "--model", "--permission-mode", "--plugin-dir", "--setting-sources",
		"--system-prompt-file", "--append-system-prompt-file", "--system-prompt-snapshot", "--teammate-mode":
		return safe, one
	case "--add-dir", "--allowedTools", "--allowed-tools", "--disallowedTools", "--disallowed-tools", "--tools", "--betas":
		return safe, many
	case "--settings", "--agents":
		return file, one
	case "--mcp-config":
		return file, many
	case "--system-prompt", "--append-system-prompt", "--plugin-url":
		return private, one
	case "--remote-control":
		return private, optional
	case "--name", "--debug-file", "--remote-control-session-name-prefix":
		return incidental, one
	case "--debug", "--prompt-suggestions":
		return incidental, optional
	case "--continue", "--fork-session":
		return picking, none
	case "--session-id":
		return picking, one
	case "--resume", "--from-pr", "--teleport":
		return picking, optional
	case "--print", "--help", "--version", "--bg", "--background", "--desktop", "--tmux", "--no-session-persistence", "--init-only",
		"--forward-subagent-text", "--include-hook-events", "--include-partial-messages", "--replay-user-messages", "--allow-account-switch":
		return elsewhere, none
	case "--output-format", "--input-format", "--environment", "--sdk-url", "--json-schema", "--max-budget-usd", "--permission-prompts",
		"--agent-id", "--agent-name", "--team-name", "--parent-session-id":
		return elsewhere, one
	case "--cloud":
		return elsewhere, optional
	case "--worktree":
		return once, optional
	case "--file":
		return once, many
	}
	return private, optional
}

// flag is one flag with its values. A word that is no flag's value has no name.
type flag struct {
	name   string
	values []string
	// words is how it was written.
	words []string
	use   use
}

type flags []flag

// parseArgs splits a command line as Claude Code does.
func parseArgs(args []string) flags {
	short := map[byte]string{'c': "--continue", 'd': "--debug", 'h': "--help", 'n': "--name", 'p': "--print", 'r': "--resume", 'v': "--version", 'w': "--worktree"}
	isFlag := func(word string) bool { return len(word) > 1 && word[0] == '-' }
	var parsed flags
	for len(args) > 0 {
		word, used := args[0], 1
		if word == "--" {
			return append(parsed, flag{words: args})
		}
		var f flag
		if isFlag(word) {
			name, value, joined := strings.Cut(word, "=")
			if word[1] != '-' {
				name, value, joined = word[:2], word[2:], len(word) > 2
				if long, ok := short[word[1]]; ok {
					name = long
				}
			}
			var takes arity
			f.name = name
			f.use, takes = classify(name)
			switch {
			case joined:
				f.values = []string{value}
			case takes != none:
				for used < len(args) && (used == 1 || takes == many) && (!isFlag(args[used]) || used == 1 && takes != optional) {
					used++
				}
				f.values = args[1:used]
			}
		}
		f.words, args = args[:used], args[used:]
		parsed = append(parsed, f)
	}
	return parsed
}

func (fs flags) has(names ...string) bool {
	return slices.ContainsFunc(fs, func(f flag) bool { return slices.Contains(names, f.name) })
}

// value returns the last value of a flag, which is the one that counts.
func (fs flags) value(name string) string {
	for _, f := range slices.Backward(fs) {
		if f.name == name && len(f.values) > 0 {
			return f.values[0]
		}
	}
	return ""
}

func (fs flags) without(names ...string) flags {
	return slices.DeleteFunc(slices.Clone(fs), func(f flag) bool { return slices.Contains(names, f.name) })
}

func (fs flags) words() (words []string) {
	for _, f := range fs {
		words = append(words, f.words...)
	}
	return words
}

// CheckArgs implements harness.Launcher.
func (*Harness) CheckArgs(args []string) error {
	for _, f := range parseArgs(args) {
		_, takes := classify(f.name)
		switch {
		case f.name == "":
			return fmt.Errorf("%q would be sent to claude as a prompt at every start; leave it out, and use `regroup send`", strings.Join(f.words, " "))
		case f.use == picking:
			return fmt.Errorf("%s picks a session, and the seat has its own; leave it out, and use `regroup adopt` to seat another", f.words[0])
		case f.use == elsewhere:
			return fmt.Errorf("%s does not start a lasting agent in a terminal; leave it out", f.words[0])
		case f.name == "--worktree":
			return fmt.Errorf("%s would make a worktree at every start; set `worktree = true` in the team file instead", f.words[0])
		case f.use == once:
			return fmt.Errorf("%s would be repeated at every start; leave it out", f.words[0])
		case len(f.values) == 0 && (takes == one || takes == many):
			return fmt.Errorf("%s needs a value", f.words[0])
		}
	}
	return nil
}

func inline(value string) bool { return strings.HasPrefix(strings.TrimSpace(value), "{") }
