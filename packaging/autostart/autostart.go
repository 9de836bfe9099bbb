// Package autostart starts Regroup at login: the tray where there is one, and the watcher alone on a server.
package autostart

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"
)

// LoginFlag tells regroup-desktop to leave its window closed.
const LoginFlag = "--login"

// Kind is what starts Regroup.
type Kind string

// The kinds of entry.
const (
	DesktopEntry Kind = "desktop entry"
	SystemdUnit  Kind = "systemd user unit"
	LaunchAgent  Kind = "launch agent"
	RunKey       Kind = "registry value"
)

// State says whether Regroup would start at the next login.
type State struct {
	On bool `json:"on"`
	// Kind and Path name the entry, where there is one.
	Kind Kind   `json:"kind,omitempty"`
	Path string `json:"path,omitempty"`
	// Problem is what keeps the entry from doing its job, and Remedy the next step.
	Problem string `json:"problem,omitempty"`
	Remedy  string `json:"remedy,omitempty"`
}

// command is what an entry runs.
type command struct {
	args []string
	// env holds NAME=value for the variables that say where the data is.
	env  []string
	tray bool
}

// Self returns the path by which this program was started. Unlike os.Executable it
// keeps a link, since an upgrade may replace what the link leads to.
func Self() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if named, err := exec.LookPath(os.Args[0]); err == nil {
		a, errA := os.Stat(named)
		b, errB := os.Stat(self)
		if errA == nil && errB == nil && os.SameFile(a, b) {
			return filepath.Abs(named)
		}
	}
	return self, nil
}

// On writes the entry. The program is the absolute path of regroup or of regroup-desktop.
func On(program string) (State, error) {
	c, err := commandFor(program)
	if err == nil {
		err = on(c)
	}
	if err != nil {
		return State{}, fmt.Errorf("turn on start at login: %w", err)
	}
	return Status()
}

// Off removes the entry. It ends nothing that is running.
func Off() error {
	if err := off(); err != nil {
		return fmt.Errorf("turn off start at login: %w", err)
	}
	return nil
}

// Status reads the entry.
func Status() (State, error) { return status() }

func commandFor(program string) (command, error) {
	c := command{args: []string{program, "serve"}}
	tray := "regroup-desktop"
	if runtime.GOOS == "windows" {
		tray += ".exe"
	}
	target, _ := filepath.EvalSymlinks(program)
	for _, path := range []string{program, target} {
		if path := filepath.Join(filepath.Dir(path), tray); filepath.IsAbs(path) && exists(path) {
			c = command{args: []string{path, LoginFlag}, tray: true}
			break
		}
	}
	for _, name := range []string{"REGROUP_HOME", "XDG_DATA_HOME"} {
		if value := os.Getenv(name); value != "" {
			dir, err := filepath.Abs(value)
			if err != nil {
				return c, err
			}
			c.env = append(c.env, name+"="+dir)
		}
	}
	for _, word := range append(c.args, c.env...) {
		if strings.ContainsFunc(word, unicode.IsControl) {
			return c, fmt.Errorf("%q holds a control character; use another folder", word)
		}
	}
	return c, nil
}

// found is the state of an entry that starts program.
func found(kind Kind, path, program string, disabled bool) State {
	s := State{Kind: kind, Path: path, Remedy: "turn start at login on again"}
	switch {
	case disabled:
		s.Problem = "it was turned off in the system's settings"
	case !exists(program):
		s.Problem = fmt.Sprintf("it starts %q, which is gone", program)
	default:
		s.On, s.Remedy = true, ""
	}
	return s
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
