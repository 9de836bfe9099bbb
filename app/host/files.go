package host

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

// Lock waits for a file lock, which ends with its process at the latest.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, 3*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}

// Locked reports whether a process holds the lock.
func Locked(path string) bool {
	lock := flock.New(path)
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// WriteFile replaces a private file so that a power cut leaves the old one or the new, and the new once it returns.
func WriteFile(path string, data []byte) error {
	dir := filepath.Dir(path)
	if err := MakeDir(dir); err != nil {
		return err
	}
	if err := renameio.WriteFile(path, data, 0o600, renameio.WithTempDir(dir)); err != nil {
		return err
	}
	return SyncDir(dir)
}

// MakeDir makes a private folder and its parents, so that they outlast a power cut.
func MakeDir(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if err := MakeDir(filepath.Dir(dir)); err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(dir, 0o700), SyncDir(filepath.Dir(dir)))
}

// SyncDir makes sure that the names in a folder are on disk.
func SyncDir(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// Upgraded returns a function that reports whether the program at path has been replaced since.
func Upgraded(path string) func() bool {
	first, err := os.Stat(path)
	return func() bool {
		now, nowErr := os.Stat(path)
		return err == nil && nowErr == nil && !os.SameFile(first, now) && now.Mode()&0o100 != 0
	}
}

// MountOf returns the mount point that an existing path lies under, links resolved.
func MountOf(path string) string {
	path, _ = filepath.EvalSymlinks(path)
	device := func(path string) (stat syscall.Stat_t) {
		_ = syscall.Stat(path, &stat)
		return stat
	}
	for parent := filepath.Dir(path); parent != path && device(parent).Dev == device(path).Dev; parent = filepath.Dir(path) {
		path = parent
	}
	return path
}
