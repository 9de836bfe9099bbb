package jsonl

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"
)

// PutBack repairs an original that nothing is writing to: from the copy if that
// holds lines that the original has lost, and otherwise by cutting off a torn
// end. Either file may be missing. Lines that only the original has are added
// to the copy first, so none is lost. A damaged original is kept beside the
// repaired one, which has a fresh time. It returns what it did, or "".
func PutBack(original, copied string) (string, error) {
	if _, err := os.Stat(copied); err == nil {
		if err := Mirror(original, copied); err != nil {
			return "", err
		}
	}
	have, err := survey(original)
	if err != nil {
		return "", err
	}
	defer have.close()
	kept, err := survey(copied)
	if err != nil {
		return "", err
	}
	defer kept.close()
	lost, err := kept.holdsMore(have)
	if err != nil {
		return "", err
	}

	source, did := have, "mended the transcript's torn end"
	switch {
	case lost:
		source, did = kept, "put the transcript back from the vault"
	case have.File == nil || have.end > 0 && have.end == have.Size:
		return "", nil
	case have.end == 0:
		did = "moved an empty transcript aside"
	}
	if have.File != nil {
		aside := fmt.Sprintf("%s.damaged-%d", original, time.Now().UnixMicro())
		keep := os.Link
		if source.end == 0 {
			keep = os.Rename
		}
		if err := keep(original, aside); err != nil {
			return "", err
		}
		did += "; the damaged one is kept as " + aside
	}
	if source.end > 0 {
		err = source.write(original, source.end)
	}
	return did, err
}

// Copy puts a whole private copy of any file at a path, at once and synced.
func Copy(from, to string) error {
	source, err := Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return source.write(to, source.Size)
}

// Extract puts the lines that keep picks into a new private file, at once and
// synced. Of a long line, only the tail is edited.
func (f *File) Extract(path string, edit *strings.Replacer, keep func(Line) bool) error {
	return replace(path, func(file io.Writer) error {
		out := bufio.NewWriterSize(file, chunk)
		var failed error
		_, err := f.Forward(0, func(l Line) bool {
			if !keep(l) {
				return true
			}
			text := l.Head
			if l.Tail != nil {
				text, failed = l.Tail, f.copyTo(out, l.Offset, l.End-1-tailLimit)
			}
			// A failed write shows at the flush.
			_, _ = edit.WriteString(out, string(text)+"\n")
			return failed == nil
		})
		return errors.Join(err, failed, out.Flush())
	})
}

func (f *File) write(path string, end int64) error {
	return replace(path, func(out io.Writer) error { return f.copyTo(out, 0, end) })
}

func replace(path string, fill func(io.Writer) error) error {
	dir := filepath.Dir(path)
	if err := MakeDir(dir); err != nil {
		return err
	}
	out, err := renameio.NewPendingFile(path, renameio.WithTempDir(dir), renameio.WithPermissions(0o600))
	if err != nil {
		return err
	}
	defer func() { _ = out.Cleanup() }()
	if err := fill(out); err != nil {
		return err
	}
	return errors.Join(out.CloseAtomicallyReplace(), SyncPath(dir))
}

// surveyed is a file that may be missing, with the end of its last sound line.
type surveyed struct {
	*File
	end int64
}

func survey(path string) (surveyed, error) {
	f, err := Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return surveyed{}, nil
	} else if err != nil {
		return surveyed{}, err
	}
	last, err := f.Last()
	if err != nil {
		f.Close()
		return surveyed{}, err
	}
	return surveyed{f, last.End}, nil
}

func (s surveyed) close() {
	if s.File != nil {
		s.Close()
	}
}

// holdsMore counts lines, since a harness may rewrite one in place and so change the length.
func (s surveyed) holdsMore(other surveyed) (bool, error) {
	if s.end == 0 || other.end == 0 {
		return s.end > 0, nil
	}
	ours, err := s.count()
	if err != nil {
		return false, err
	}
	theirs, err := other.count()
	return ours > theirs, err
}

func (f *File) count() (n int, err error) {
	_, err = f.Forward(0, func(Line) bool {
		n++
		return true
	})
	return n, err
}
