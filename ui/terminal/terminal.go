// Package terminal opens the user's terminal on a command.
package terminal

import (
	"bytes"
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"regroup/app/api"
	"regroup/ui/spawn"
)

// emulator is a terminal, and the command that opens it on another command.
type emulator struct {
	name string
	open func(args []string) error
}

// Installed returns the terminals of this computer, the default first.
func Installed() []string {
	var names []string
	for _, e := range installed() {
		names = append(names, e.name)
	}
	return names
}

// Open runs a command in a new terminal. The choice is empty for the default, a name
// from Installed, or a command line that takes a command after it.
// It takes a moment, to see whether the terminal fails.
func Open(choice string, args []string) error {
	all := installed()
	if i := slices.IndexFunc(all, func(e emulator) bool { return e.name == choice }); i >= 0 {
		return failure(all[i].open(args), args)
	}
	if strings.TrimSpace(choice) != "" {
		if runtime.GOOS == "windows" {
			choice = strings.ReplaceAll(choice, `\`, `\\`)
		}
		words, err := shellquote.Split(choice)
		if err == nil {
			err = launch(append(words, args...)...)
		}
		return failure(err, args)
	}
	err := errors.New("none was found")
	for _, e := range all {
		if err = e.open(args); err == nil {
			break
		}
	}
	return failure(err, args)
}

func failure(err error, args []string) error {
	if err == nil {
		return nil
	}
	return api.Errorf(api.CodeBinaryGone, "no terminal opened: %v", err).Then("choose one in Settings, or run: %s", shellquote.Join(args...))
}

// settle is how long a launcher is watched. Some end at once, and some last as long as their window.
const settle = time.Second

func launch(args ...string) error {
	// A file, since a pipe would break under the terminal when the desktop quits.
	said, err := os.CreateTemp("", "regroup-terminal-")
	if err != nil {
		return err
	}
	defer func() { _, _ = said.Close(), os.Remove(said.Name()) }()
	cmd := spawn.Command(args...)
	cmd.Stderr = said
	// tmux refuses to attach from what looks like one of its own panes.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "TMUX=") || strings.HasPrefix(v, "TMUX_PANE=")
	})
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case err = <-ended:
	case <-time.After(settle):
	}
	if err != nil {
		text, _ := os.ReadFile(said.Name())
		return api.Errorf(api.CodeExited, "%s: %v %s", args[0], err, bytes.TrimSpace(text))
	}
	return nil
}

func installed() []emulator {
	switch runtime.GOOS {
	case "windows":
		return onWindows()
	case "darwin":
		return onMac("/Applications", os.ExpandEnv("$HOME/Applications"))
	default:
		return onLinux()
	}
}
