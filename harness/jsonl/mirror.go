package jsonl

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Mirror adds to the copy what the original has gained, and syncs it. The copy
// only grows: it keeps the lines that the original has lost. Work is in
// proportion to what is new, unless the original was shortened or rewritten.
// A missing original is no error. Several processes may mirror at once.
func Mirror(original, copied string) error {
	source, err := Open(original)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer source.Close()
	last, err := source.Last()
	if err != nil || last.End == 0 {
		return err
	}
	if err := MakeDir(filepath.Dir(copied)); err != nil {
		return err
	}
	lock := flock.New(copied, flock.SetPermissions(0o600))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	return extend(source, last.End, copied)
}

func extend(source *File, end int64, copied string) error {
	kept, err := Open(copied)
	if err != nil {
		return err
	}
	defer kept.Close()
	last, err := kept.Last()
	if err != nil {
		return err
	}
	from, follows := int64(0), true
	if last.End > 0 {
		if from, follows, err = source.Find(last.Mark()); err != nil {
			return err
		}
	}
	if follows && from >= end {
		return nil
	}

	out, err := os.OpenFile(copied, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	// What follows the copy's last sound line is left from a mirror that was cut off.
	kept.Size = last.End
	if err = out.Truncate(last.End); err == nil && follows {
		err = source.copyTo(out, from, end)
	} else if err == nil {
		err = source.copyUnknown(out, kept)
	}
	err = errors.Join(err, out.Sync(), out.Close())
	if last.End == 0 {
		err = errors.Join(err, SyncPath(filepath.Dir(copied)))
	}
	return err
}

func (f *File) copyTo(out io.Writer, from, end int64) error {
	_, err := io.CopyN(out, io.NewSectionReader(f.file, from, end-from), end-from)
	return err
}

// copyUnknown writes the lines that kept lacks. It remembers eight bytes for
// each of kept's lines past the point where the two part.
func (f *File) copyUnknown(out io.Writer, kept *File) error {
	parted, err := f.common(kept)
	if err != nil {
		return err
	}
	known := map[uint64]struct{}{}
	if _, err := kept.Forward(parted, func(l Line) bool {
		known[l.digest()] = struct{}{}
		return true
	}); err != nil {
		return err
	}
	var failed error
	_, err = f.Forward(parted, func(l Line) bool {
		if _, has := known[l.digest()]; !has {
			failed = f.copyTo(out, l.Offset, l.End)
		}
		return failed == nil
	})
	return errors.Join(err, failed)
}

// common returns the length of the whole lines that both files begin with.
func (f *File) common(other *File) (int64, error) {
	var same int64
	ours, theirs := make([]byte, chunk), make([]byte, chunk)
	for at, end := int64(0), min(f.Size, other.Size); at < end; at += chunk {
		n := min(chunk, end-at)
		if err := errors.Join(f.readAt(ours[:n], at), other.readAt(theirs[:n], at)); err != nil {
			return 0, err
		}
		for i := range n {
			if ours[i] != theirs[i] {
				return same, nil
			}
			if ours[i] == '\n' {
				same = at + i + 1
			}
		}
	}
	return same, nil
}

// MakeDir makes a private folder and its parents, so that they outlast a power cut.
func MakeDir(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	parent := filepath.Dir(dir)
	if err := MakeDir(parent); err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(dir, 0o700), SyncPath(parent))
}

// SyncPath makes sure that a file, or the names in a folder, are on disk.
func SyncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
