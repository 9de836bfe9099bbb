//go:build unix

package terminal

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var attach = []string{"/usr/bin/printf", "%s|", "a b", `it's; $HOME`}

const printed = `a b|it's; $HOME|`

// onPath makes the PATH a folder of scripts, and returns what they print as they run.
func onPath(t *testing.T, scripts map[string]string) func() string {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	t.Setenv("TERMINAL", "")
	t.Setenv("TMUX", "/of/the/user,1,0")
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\nexec >>"+dir+"/out\n"+script+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return func() string {
		text, _ := os.ReadFile(dir + "/out")
		return string(text)
	}
}

const echo = `printf '%s|' "${0##*/}$TMUX" "$@"`

func TestLinuxTerminals(t *testing.T) {
	for name, tt := range map[string]struct{ choice, variable, want string }{
		"a broken one is passed over":  {want: "gnome-terminal|--|"},
		"the user's choice":            {choice: "xfce4-terminal", want: "xfce4-terminal|-x|"},
		"a command line of the user's": {choice: `mine --title 'a b'`, want: "mine|--title|a b|"},
		"TERMINAL":                     {variable: "xfce4-terminal", want: "xfce4-terminal|-x|"},
		"an unknown TERMINAL":          {variable: "mine", want: "mine|-e|"},
	} {
		t.Run(name, func(t *testing.T) {
			out := onPath(t, map[string]string{"xdg-terminal-exec": "exit 1", "gnome-terminal": echo, "xfce4-terminal": echo, "mine": echo})
			t.Setenv("TERMINAL", tt.variable)
			if err := Open(tt.choice, attach); err != nil || out() != tt.want+strings.Join(attach, "|")+"|" {
				t.Errorf("ran %s: %v", out(), err)
			}
		})
	}
}

func TestNoTerminalGivesTheCommandToRun(t *testing.T) {
	onPath(t, map[string]string{"xterm": "echo no display >&2; exit 1"})
	if err := Open("", attach); err == nil || !strings.Contains(err.Error(), "no display") || !strings.Contains(err.Error(), "run: /usr/bin/printf") {
		t.Errorf("got %v", err)
	}
}

func TestMacTerminalRunsAScriptThatRemovesItself(t *testing.T) {
	out := onPath(t, map[string]string{"open": `printf '%s|' "$1" "$2"; PATH=/bin "$3"; [ ! -e "$3" ]`})
	apps := t.TempDir()
	if err := os.Mkdir(filepath.Join(apps, "iTerm.app"), 0o700); err != nil {
		t.Fatal(err)
	}
	found := onMac(apps)
	if !slices.EqualFunc(found, []string{"iTerm", "Terminal"}, func(e emulator, name string) bool { return e.name == name }) {
		t.Fatalf("found %v", found)
	}
	if err := found[0].open(attach); err != nil || out() != "-a|iTerm|"+printed {
		t.Errorf("ran %s: %v", out(), err)
	}
}

func TestWindowsTerminalComesFirstAndKeepsSemicolons(t *testing.T) {
	out := onPath(t, map[string]string{"wt.exe": echo})
	if err := onWindows()[0].open([]string{"wsl.exe", "a", ";", "b;c"}); err != nil || out() != `wt.exe|new-tab|--|wsl.exe|a|\;|b\;c|` {
		t.Errorf("ran %s: %v", out(), err)
	}
}
