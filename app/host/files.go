package host

import (
	"context"
	"errors"
	"os"
	"path/filepath"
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
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := renameio.WriteFile(path, data, 0o600, renameio.WithTempDir(dir)); err != nil {
		return err
	}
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
