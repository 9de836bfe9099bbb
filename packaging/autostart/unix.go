//go:build unix

package autostart

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/google/renameio/v2"
)

// system is a login manager whose entries are files.
type system interface {
	on(command) error
	off() error
	status() (State, error)
}

func with(do func(system) error) error {
	if runtime.GOOS == "darwin" {
		home, err := os.UserHomeDir()
		if err != nil {
			return err
		}
		return do(launchd{home})
	}
	config, err := os.UserConfigDir()
	if err != nil {
		return err
	}
	return do(freedesktop{config})
}

func on(c command) error { return with(func(s system) error { return s.on(c) }) }

func off() error { return with(system.off) }

func status() (state State, err error) {
	err = with(func(s system) error {
		state, err = s.status()
		return err
	})
	return state, err
}

func write(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(text), 0o600)
}

// readKeys returns the NAME=value lines of a file, and nil for one that is missing.
func readKeys(path string) (map[string]string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, unlessMissing(err)
	}
	keys := map[string]string{}
	for line := range strings.Lines(string(text)) {
		if name, value, ok := strings.Cut(line, "="); ok {
			keys[strings.TrimSpace(name)] = strings.TrimSpace(value)
		}
	}
	return keys, nil
}
