// Package prefs keeps the desktop's own settings. The tray and the window share them through one file.
package prefs

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/fsnotify/fsnotify"
	"github.com/gofrs/flock"
	"github.com/pelletier/go-toml/v2"

	"regroup/app/api"
)

const fileName = "desktop.toml"

// Prefs are the settings of this computer's tray and window. The zero value is the default.
type Prefs struct {
	// Terminal is a name from terminal.Installed, or a command line that takes a command after it.
	Terminal string `toml:"terminal"`
	// Quiet turns notifications off.
	Quiet bool `toml:"quiet"`
	// Language is en, ru or zh-Hans. Empty follows the system.
	Language string `toml:"language"`
	// Theme is light or dark. Empty follows the system.
	Theme string `toml:"theme"`
	// Hosts are destinations for the user's ssh.
	Hosts []string `toml:"hosts"`
	// Distributions are the WSL distributions that the user chose.
	Distributions []string `toml:"distributions"`
	WindowWidth   int      `toml:"window_width"`
	WindowHeight  int      `toml:"window_height"`
	FirstRunDone  bool     `toml:"first_run_done"`
}

// Path returns the path of a name in the desktop's folder, which it creates.
func Path(name string) (string, error) {
	dir := os.Getenv("REGROUP_HOME")
	if dir == "" {
		config, err := os.UserConfigDir()
		if err != nil {
			return "", err
		}
		dir = filepath.Join(config, "regroup")
	}
	return filepath.Join(dir, name), os.MkdirAll(dir, 0o700)
}

// Read returns a file of the desktop's folder, and nothing for one that is missing.
func Read(name string) ([]byte, error) {
	path, err := Path(name)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}

// Write replaces a file of the desktop's folder, whole or not at all.
func Write(name string, text []byte) error {
	path, err := Path(name)
	if err != nil {
		return err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".new-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(f.Name()) }()
	_, err = f.Write(text)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	// Windows refuses to replace a file for as long as the tray, or a virus scanner, is reading it.
	for try := 0; ; try++ {
		if err := os.Rename(f.Name(), path); err == nil || runtime.GOOS != "windows" || try == 50 {
			return err
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// Load returns the settings. With an error it returns the defaults.
func Load() (Prefs, error) {
	text, err := Read(fileName)
	if err != nil {
		return Prefs{}, err
	}
	var p Prefs
	err = toml.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &p)
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		path, _ := Path(fileName)
		line, _ := bad.Position()
		return Prefs{}, api.Errorf(api.CodeInvalid, "%s, line %d: %v", path, line, err).Then("correct the line, or delete the file")
	}
	return p, err
}

// Update changes the stored settings and returns them. It leaves a file that it cannot read as it is.
func Update(change func(*Prefs)) (Prefs, error) {
	path, err := Path("desktop.lock")
	if err != nil {
		return Prefs{}, err
	}
	lock := flock.New(path)
	if err := lock.Lock(); err != nil {
		return Prefs{}, err
	}
	defer func() { _ = lock.Unlock() }()
	p, err := Load()
	if err != nil {
		return p, err
	}
	change(&p)
	text, err := toml.Marshal(p)
	if err != nil {
		return p, err
	}
	return p, Write(fileName, text)
}

// Watch calls changed whenever some process stores the settings, until ctx ends.
func Watch(ctx context.Context, changed func()) error { return WatchFile(ctx, fileName, changed) }

// WatchFile calls changed whenever a file of the desktop's folder is written, until ctx ends.
func WatchFile(ctx context.Context, name string, changed func()) error {
	path, err := Path(name)
	if err != nil {
		return err
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	if err := watcher.Add(filepath.Dir(path)); err != nil {
		return errors.Join(err, watcher.Close())
	}
	context.AfterFunc(ctx, func() { _ = watcher.Close() })
	go func() {
		for {
			select {
			case event, open := <-watcher.Events:
				if !open {
					return
				}
				if filepath.Base(event.Name) == name && event.Has(fsnotify.Create|fsnotify.Write) {
					changed()
				}
			case <-watcher.Errors:
			}
		}
	}()
	return nil
}
