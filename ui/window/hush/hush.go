// Package hush drops Fyne's complaint about a locale such as C.UTF-8, for which English is right.
// Fyne logs it while it is initialised. This package is initialised before, since it imports so little.
package hush

import (
	"bytes"
	"io"
	"log"
)

func init() { log.SetOutput(&filter{to: log.Writer()}) }

// filter gets a line at a time. One of Fyne's errors goes on in indented lines.
type filter struct {
	to       io.Writer
	dropping bool
}

func (f *filter) Write(line []byte) (int, error) {
	has := func(s string) bool { return bytes.Contains(line, []byte(s)) }
	f.dropping = has("Fyne error:") && has(" user locale") || f.dropping && (has("  Cause: ") || has("  At: "))
	if f.dropping {
		return len(line), nil
	}
	return f.to.Write(line)
}
