package harness

import (
	"os"
	"strings"
)

// Clip returns the start of a text, as valid UTF-8 of at most limit bytes that does not keep the rest in memory.
func Clip(text string, limit int) string {
	return strings.Clone(strings.ToValidUTF8(text[:min(len(text), limit)], ""))
}

// SameFile reports whether two paths are one, or lead to one file or folder.
func SameFile(a, b string) bool {
	if a == b {
		return true
	}
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
