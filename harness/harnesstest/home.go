//go:build linux

package harnesstest

import (
	"errors"
	"os"
	"path/filepath"
)

// Path returns the absolute path of a name in the home folder.
func (m *Machine) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(m.Home, name)
}

// Write makes an executable file and its folders, and returns its path.
func (m *Machine) Write(name, text string) string {
	m.T.Helper()
	path := m.Path(name)
	m.Must(os.MkdirAll(filepath.Dir(path), 0o700))
	// A link in Bin leads to a program that other machines use.
	if info, err := os.Lstat(path); err == nil && info.Mode()&os.ModeSymlink != 0 {
		m.Must(os.Remove(path))
	}
	m.Must(os.WriteFile(path, []byte(text), 0o700))
	return path
}

// Read returns a file's text.
func (m *Machine) Read(name string) string {
	m.T.Helper()
	text, err := os.ReadFile(m.Path(name))
	m.Must(err)
	return string(text)
}

// Project makes a folder that every harness trusts, and returns its path. It
// rewrites the harnesses' config, so call it before starting agents.
func (m *Machine) Project(name string) string {
	m.T.Helper()
	dir := m.Path(name)
	m.Must(os.MkdirAll(dir, 0o700))
	m.trusted = append(m.trusted, dir)
	m.configure()
	return dir
}

func (m *Machine) configure() {
	for _, rig := range Rigs {
		rig.Configure(m, "", m.trusted)
	}
}

// UseStandIn replaces claude with a program that keeps its files and flags and starts at once.
func (m *Machine) UseStandIn() {
	m.T.Helper()
	claude := filepath.Join(m.Bin, "claude")
	m.Must(errors.Join(os.Remove(claude), os.Symlink(Built(StandIn), claude)))
}

// Exists reports whether there is a file at path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
