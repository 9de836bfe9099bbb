package codex

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"regroup/harness"
)

// The flags that are read here, by their long names.
const (
	flagConfig   = "--config"
	flagModel    = "--model"
	flagProfile  = "--profile"
	flagSandbox  = "--sandbox"
	flagApproval = "--ask-for-approval"
	flagBypass   = "--dangerously-bypass-approvals-and-sandbox"
	flagReview   = "--approve-for-me"
	flagAddDir   = "--add-dir"
	flagDir      = "--cd"
	flagNoDaemon = "--no-daemon"
	flagOSS      = "--oss"
	flagProvider = "--local-provider"
	flagEnable   = "--enable"
	flagDisable  = "--disable"
)

// option is a flag by its long name, or a plain word, which has only a value.
type option struct {
	flag, value string
	hasValue    bool
}

type options []option

func longName(flag string) string {
	switch flag {
	case "-c":
		return flagConfig
	case "-m":
		return flagModel
	case "-p":
		return flagProfile
	case "-s":
		return flagSandbox
	case "-a":
		return flagApproval
	case "-C":
		return flagDir
	case "-i":
		return "--image"
	case "-h":
		return "--help"
	case "-V":
		return "--version"
	case "--yolo":
		return flagBypass
	}
	return flag
}

func (o option) is(flags ...string) bool { return slices.Contains(flags, o.flag) }

// key returns the config key that a -c sets.
func (o option) key() string {
	if o.flag != flagConfig {
		return ""
	}
	key, _, _ := strings.Cut(o.value, "=")
	return strings.TrimSpace(key)
}

func (o option) sets(keys ...string) bool { return slices.Contains(keys, o.key()) }

func parse(args []string) options {
	var out options
	for i := 0; i < len(args); i++ {
		arg := args[i]
		var o option
		switch {
		case arg == "--":
			return append(out, option{value: strings.Join(args[i:], " ")})
		case strings.HasPrefix(arg, "--"):
			o.flag, o.value, o.hasValue = strings.Cut(arg, "=")
		case len(arg) > 1 && arg[0] == '-':
			o = option{arg[:2], strings.TrimPrefix(arg[2:], "="), len(arg) > 2}
		default:
			o.value = arg
		}
		if o.flag = longName(o.flag); !o.hasValue && o.takesValue() && i+1 < len(args) {
			i++
			o.value, o.hasValue = args[i], true
		}
		out = append(out, o)
	}
	return out
}

func (o option) takesValue() bool {
	return o.is(flagConfig, flagModel, flagProfile, flagSandbox, flagApproval, flagAddDir, flagDir, flagProvider,
		flagEnable, flagDisable, "--image", "--remote", "--remote-auth-token-env", "--env")
}

func (all options) args() []string {
	var args []string
	for _, o := range all {
		switch {
		case !o.hasValue:
			args = append(args, o.flag+o.value)
		case o.takesValue() && !strings.HasPrefix(o.value, "-"):
			args = append(args, o.flag, o.value)
		default:
			args = append(args, o.flag+"="+o.value)
		}
	}
	return args
}

func (all options) without(drop func(option) bool) options {
	return slices.DeleteFunc(slices.Clone(all), drop)
}

func (all options) has(flags ...string) bool {
	return slices.ContainsFunc(all, func(o option) bool { return o.is(flags...) })
}

// value returns the first value of a flag. That of "" is the subcommand, or the prompt.
func (all options) value(flag string) string {
	if i := slices.IndexFunc(all, func(o option) bool { return o.flag == flag }); i >= 0 {
		return all[i].value
	}
	return ""
}

func valued(flag, value string) option { return option{flag, value, true} }

// setting sets a config key to a TOML value for one run.
func setting(key, value string) option { return valued(flagConfig, key+"="+value) }

// CheckArgs refuses the arguments that a seat cannot keep.
func (*Harness) CheckArgs(args []string) error {
	for _, o := range parse(args) {
		key := o.key()
		switch {
		case o.flag == "":
			return fmt.Errorf("%q would be a prompt or a subcommand at every start of Codex: give only flags, and send the text as a message", o.value)
		case o.is("--image"):
			return fmt.Errorf("%s would be a prompt at every start of Codex: leave it out", o.flag)
		case o.is("--last", "--all", "--include-non-interactive"):
			return fmt.Errorf("%s picks a session, and a role has its own: leave it out, or use regroup adopt", o.flag)
		case o.is(flagDir, "--worktree"):
			return fmt.Errorf("%s picks a folder, and a role has its own: set the role's folder or worktree instead", o.flag)
		case o.is("--remote", "--remote-auth-token-env", "--cloud", "--env"):
			return fmt.Errorf("%s keeps the session elsewhere, where Regroup cannot follow it: leave it out", o.flag)
		case o.is("--help", "--version"):
			return fmt.Errorf("%s starts no agent: leave it out", o.flag)
		case o.takesValue() && !o.hasValue:
			return fmt.Errorf("%s needs a value", o.flag)
		case key == "hooks" || strings.HasPrefix(key, "hooks."):
			return fmt.Errorf("-c %s would clash with Regroup's hooks: put it in config.toml or a profile, where both apply", key)
		}
	}
	return nil
}

// interactive reports whether the arguments start the terminal interface on a local session.
func (all options) interactive() bool {
	if all.has("--help", "--version", "--remote", "--cloud") {
		return false
	}
	switch all.value("") {
	case "exec", "e", "review", "login", "logout", "mcp", "mcp-server", "plugin", "app", "app-server", "remote-control",
		"completion", "update", "doctor", "sandbox", "debug", "apply", "a", "cloud", "queue", "archive", "unarchive",
		"delete", "migrate-rollouts", "migrate-nfs-db", "exec-server", "features", "help":
		return false
	}
	return true
}

// Inspect reads how an interactive Codex was started, on the shared daemon or not.
func (h *Harness) Inspect(ps harness.Processes, pid int) (harness.Found, bool) {
	all := optionsOf(ps, pid)
	if !h.Recognise(ps, pid) || !ps.Interactive(pid) || !all.interactive() {
		return harness.Found{}, false
	}
	absolute := func(path string) string {
		if filepath.IsAbs(path) {
			return filepath.Clean(path)
		}
		return filepath.Join(ps.Dir(pid), path)
	}
	found := harness.Found{Home: absolute(h.Home(ps.Environ(pid))), Dir: absolute(all.value(flagDir)), Model: all.value(flagModel)}
	var kept options
	for _, o := range all {
		switch {
		case o.takesValue() && !o.hasValue:
			// Codex ends at once on such a line.
			return harness.Found{}, false
		case o.is(flagAddDir):
			if !filepath.IsAbs(o.value) {
				o.value = filepath.Join(found.Dir, o.value)
			}
			kept = append(kept, o)
		case o.is(flagProfile, flagSandbox, flagApproval, flagBypass, flagReview, flagOSS, flagProvider, flagEnable, flagDisable,
			"--search", "--no-alt-screen", "--strict-config"),
			o.sets(keyModel, keyProvider, keyEffort, keySandbox, keyPermissions, keyApproval, keyReviewer):
			kept = append(kept, o)
		case o.is("", flagModel, flagDir, flagNoDaemon, "--worktree", "--image", "--last", "--all", "--include-non-interactive"):
		case !slices.Contains(found.Dropped, o.flag):
			found.Dropped = append(found.Dropped, o.flag)
		}
	}
	found.Args = kept.args()
	return found, true
}

func optionsOf(ps harness.Processes, pid int) options {
	args := ps.Args(pid)
	return parse(args[min(1, len(args)):])
}
