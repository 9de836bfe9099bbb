package terminal

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// onLinux puts first what the user chose for their desktop, and last what is often there unasked.
func onLinux() []emulator {
	launchers := [][]string{
		{"xdg-terminal-exec"}, {"ghostty", "-e"}, {"kitty"}, {"wezterm", "start", "--"}, {"alacritty", "-e"},
		{"x-terminal-emulator", "-e"}, {"ptyxis", "--"}, {"gnome-terminal", "--"}, {"kgx", "--"}, {"konsole", "-e"},
		{"xfce4-terminal", "-x"}, {"mate-terminal", "-x"}, {"terminator", "-x"}, {"foot"}, {"urxvt", "-e"}, {"st", "-e"}, {"xterm", "-e"},
	}
	if own := os.Getenv("TERMINAL"); own != "" {
		launcher := []string{own, "-e"}
		if i := slices.IndexFunc(launchers, func(l []string) bool { return l[0] == filepath.Base(own) }); i >= 0 {
			launcher = append([]string{own}, launchers[i][1:]...)
			launchers = slices.Delete(launchers, i, i+1)
		}
		launchers = slices.Insert(launchers, 0, launcher)
	}
	var found []emulator
	for _, launcher := range launchers {
		if _, err := exec.LookPath(launcher[0]); err == nil {
			found = append(found, emulator{launcher[0], func(args []string) error { return launch(slices.Concat(launcher, args)...) }})
		}
	}
	return found
}

// onMac hands a script to the app, which needs no Automation grant as AppleScript would.
func onMac(folders ...string) []emulator {
	var found []emulator
	for _, app := range []string{"Ghostty", "iTerm", "Terminal"} {
		there := slices.ContainsFunc(folders, func(folder string) bool {
			_, err := os.Stat(filepath.Join(folder, app+".app"))
			return err == nil
		})
		if there || app == "Terminal" {
			found = append(found, emulator{app, func(args []string) error { return openScript(app, args) }})
		}
	}
	return found
}

func openScript(app string, args []string) error {
	script, err := os.CreateTemp("", "regroup-*.command")
	if err != nil {
		return err
	}
	_, err = script.WriteString("#!/bin/sh\nrm -f -- \"$0\"\nunset TMUX TMUX_PANE\nexec " + shellquote.Join(args...) + "\n")
	if err = errors.Join(err, script.Chmod(0o700), script.Close()); err == nil {
		err = launch("open", "-a", app, script.Name())
	}
	if err != nil {
		_ = os.Remove(script.Name())
	}
	return err
}

func onWindows() []emulator {
	var found []emulator
	if _, err := exec.LookPath("wt.exe"); err == nil {
		found = append(found, emulator{"Windows Terminal", func(args []string) error {
			tab := []string{"wt.exe", "new-tab", "--"}
			for _, arg := range args {
				// wt takes a semicolon for the start of its next command, even inside an argument.
				tab = append(tab, strings.ReplaceAll(arg, ";", `\;`))
			}
			return launch(tab...)
		}})
	}
	return append(found, emulator{"Console", inConsole})
}
