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
	// Only at its own offset: elsewhere the same line may be a later repeat of it.
	from, follows := last.End, last.End == 0
	if _, err := source.Forward(last.Offset, func(l Line) bool {
		follows = follows || l.Mark() == last.Mark()
		return false
	}); err != nil {
		return err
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

// copyUnknown writes the lines that kept lacks. It remembers a few bytes for
// each of kept's lines past the point where the two last agree.
func (f *File) copyUnknown(out io.Writer, kept *File) error {
	ours, theirs, err := f.meet(kept)
	if err != nil {
		return err
	}
	known := map[uint64]int{}
	if _, err := kept.Forward(theirs, func(l Line) bool {
		known[l.digest()]++
		return true
	}); err != nil {
		return err
	}
	var failed error
	_, err = f.Forward(ours, func(l Line) bool {
		if digest := l.digest(); known[digest] > 0 {
			known[digest]--
		} else {
			failed = f.copyTo(out, l.Offset, l.End)
		}
		return failed == nil
	})
	return errors.Join(err, failed)
}

// meet returns an offset in each file up to which kept lacks nothing: after its last
// line with a timestamp, which no harness repeats, or else where the two part.
func (f *File) meet(kept *File) (ours, theirs int64, err error) {
	var mark string
	err = kept.Backward(func(l Line) bool {
		if l.Field("timestamp") != "" {
			mark, theirs = l.Mark(), l.End
		}
		return mark == ""
	})
	found := false
	if err == nil && mark != "" {
		ours, found, err = f.Find(mark)
	}
	if err != nil || found {
		return ours, theirs, err
	}
	ours, err = f.common(kept)
	return ours, ours, err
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
