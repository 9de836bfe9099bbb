package api

import "strings"

// The scripts hold no single quote or backslash, which fish and csh would read differently.
const (
	// asLogin runs the script $0 from the user's login shell, as in their terminal, so that both mean the same data folder.
	asLogin = `case $SHELL in */bash|*/zsh) exec "$SHELL" -lc "$0" sh "$@";; esac; exec sh -c "$0" sh "$@"`
	// findCore looks where a login with no terminal may not.
	findCore = `PATH="$HOME/.local/bin:$PATH:/usr/local/bin:/opt/homebrew/bin:/Applications/Regroup.app/Contents/MacOS"; `
)

// The exit codes of a shell that finds no such program, and of ssh when it fails by itself.
const (
	ExitNoProgram = 127
	ExitSSH       = 255
)

// InLogin returns the command that runs a script, which may call regroup, on another machine.
func InLogin(script string, args ...string) []string {
	return append([]string{"/bin/sh", "-c", asLogin, findCore + script}, args...)
}

// RemoteCore returns the command that runs regroup on another machine. What the user's profile prints goes to stderr.
func RemoteCore(args ...string) []string {
	return append([]string{"/bin/sh", "-c", `exec "$@" 3>&1 1>&2`, "sh"}, InLogin(`exec regroup "$@" 1>&3 3>&-`, args...)...)
}

// SSH returns the user's own ssh with options, running a command on a host.
// The user's forwardings and remote command are for their own logins.
func SSH(host string, command []string, options ...string) []string {
	// The host's shell reads the words again. Bourne shells, fish and csh all read this quoting alike.
	quote := strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`, `!`, `'\!'`)
	words := make([]string, len(command))
	for i, word := range command {
		words[i] = "'" + quote.Replace(word) + "'"
	}
	ssh := append([]string{"ssh", "-o", "ClearAllForwardings=yes", "-o", "RemoteCommand=none"}, options...)
	return append(ssh, "--", host, strings.Join(words, " "))
}

// NotInstalled is the error for a machine that has no core.
func NotInstalled(machine string) *Error {
	return Errorf(CodeBinaryGone, "Regroup is not installed on %s", machine).Then("install it there, as ~/.local/bin/regroup or on the PATH")
}

// NoSSH is the error for an ssh that does not start.
func NoSSH(err error) *Error {
	return Errorf(CodeBinaryGone, "ssh does not start: %v", err).Then("install the OpenSSH client")
}
