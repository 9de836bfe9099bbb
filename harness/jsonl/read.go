// Package jsonl reads and copies append-only transcripts: one JSON object a
// line. Memory stays flat whatever the size of a file or a line.
//
// A line is sound when it is a JSON object and ends in a newline. All else is
// passed over: a torn end, and the NULs that a power cut leaves in place of
// unwritten blocks.
package jsonl

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"

	"github.com/tidwall/gjson"
)

const (
	// HeadLimit is the length up to which a line is read whole.
	HeadLimit = 1 << 20
	tailLimit = 16 << 10
	chunk     = 64 << 10
)

// Line is a sound line. Its bytes are valid only until the next one is read.
type Line struct {
	// Offset is where it begins, and End where the next may: after its newline.
	Offset, End int64
	// Head is the whole line, or the start of one past HeadLimit. Only such a line has a Tail.
	Head, Tail []byte
}

// Get returns the value at a gjson path. In a long line it sees only the head.
func (l Line) Get(path string) gjson.Result { return gjson.GetBytes(l.Head, path) }

// Field returns a string of the outer object. In a long line it may come after
// the bulk, so the last of that name in the tail stands in for it.
func (l Line) Field(name string) string {
	if value := l.Get(name); value.Exists() {
		return value.String()
	}
	key := []byte(`"` + name + `":`)
	if i := bytes.LastIndex(l.Tail, key); i >= 0 {
		return gjson.ParseBytes(l.Tail[i+len(key):]).Str
	}
	return ""
}

func (l Line) sound() bool {
	if !bytes.HasPrefix(l.Head, []byte("{")) {
		return false
	}
	if l.Tail != nil {
		return bytes.HasSuffix(bytes.TrimSpace(l.Tail), []byte("}"))
	}
	return gjson.ValidBytes(l.Head)
}

// File is a transcript as long as it was when opened.
type File struct {
	Size int64
	file *os.File
	// head and tail hold the lines that span chunks.
	head, tail []byte
}

// Open opens a transcript for reading. Errors name the file.
func Open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &File{Size: info.Size(), file: file}, nil
}

// Until returns the same open file, as long as it was at an offset.
func (f *File) Until(offset int64) *File { return &File{Size: offset, file: f.file} }

// Close releases the file.
func (f *File) Close() { _ = f.file.Close() }

// Sync makes sure that all that was read is on disk.
func (f *File) Sync() error { return f.file.Sync() }

// Forward passes on the sound lines from an offset until each returns false.
// It returns the offset to go on from.
func (f *File) Forward(from int64, each func(Line) bool) (int64, error) {
	reader := bufio.NewReaderSize(io.NewSectionReader(f.file, from, max(0, f.Size-from)), chunk)
	for start, at := from, from; ; {
		part, err := reader.ReadSlice('\n')
		partAt := at
		at += int64(len(part))
		if bytes.IndexByte(part, 0) >= 0 {
			start = partAt + int64(bytes.LastIndexByte(part, 0)) + 1
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case errors.Is(err, io.EOF):
			return from, nil
		case err != nil:
			return from, err
		}
		line, err := f.line(start, at, part, partAt)
		if err != nil {
			return from, err
		}
		from, start = at, at
		if line.sound() && !each(line) {
			return from, nil
		}
	}
}

// Backward passes on the sound lines, last first, until each returns false.
func (f *File) Backward(each func(Line) bool) error {
	buffer := make([]byte, min(chunk, f.Size))
	end := int64(-1) // of the line in hand, if there is one
	for at := f.Size; at > 0; {
		part := buffer[:min(chunk, at)]
		at -= int64(len(part))
		if err := f.readAt(part, at); err != nil {
			return err
		}
		for i := len(part) - 1; i >= 0 || i == -1 && at == 0; i-- {
			if i >= 0 && part[i] != '\n' && part[i] != 0 {
				continue
			}
			start := at + int64(i) + 1
			if end >= 0 {
				line, err := f.line(start, end, part, at)
				if err != nil || line.sound() && !each(line) {
					return err
				}
			}
			if end = -1; i >= 0 && part[i] == '\n' {
				end = start
			}
		}
	}
	return nil
}

// Last returns the last sound line, which is zero if there is none.
func (f *File) Last() (last Line, err error) {
	err = f.Backward(func(l Line) bool {
		last = l
		return false
	})
	return last, err
}

// Torn reports whether the file is empty, or ends in anything but a sound line.
func (f *File) Torn() (bool, error) {
	last, err := f.Last()
	return f.Size == 0 || last.End != f.Size, err
}

// line returns the line between two offsets, from the chunk read at partAt if it lies within.
func (f *File) line(start, end int64, part []byte, partAt int64) (Line, error) {
	l := Line{Offset: start, End: end}
	size := end - 1 - start
	var err error
	if start >= partAt && end <= partAt+int64(len(part)) {
		l.Head = part[start-partAt:][:size]
	} else {
		f.head = append(f.head[:0], make([]byte, min(size, HeadLimit))...)
		l.Head, err = f.head, f.readAt(f.head, start)
	}
	if size > HeadLimit && err == nil {
		f.tail = append(f.tail[:0], make([]byte, tailLimit)...)
		l.Tail, err = f.tail, f.readAt(f.tail, end-1-tailLimit)
	}
	l.Head = bytes.TrimSuffix(bytes.TrimPrefix(l.Head, []byte("\ufeff")), []byte("\r"))
	return l, err
}

func (f *File) readAt(p []byte, offset int64) error {
	_, err := f.file.ReadAt(p, offset)
	if errors.Is(err, io.EOF) {
		return &os.PathError{Op: "read", Path: f.file.Name(), Err: io.ErrUnexpectedEOF}
	}
	return err
}
