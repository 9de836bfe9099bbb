package jsonl

import (
	"fmt"
	"hash/fnv"
)

// Mark stands for this line, wherever a repair or a copy moves it.
func (l Line) Mark() string { return fmt.Sprintf("%d:%x", l.Offset, l.digest()) }

func (l Line) digest() uint64 {
	sum := fnv.New64a()
	_, _ = sum.Write(l.Head)
	_, _ = sum.Write(l.Tail)
	return sum.Sum64()
}

// Find reports whether the file holds the line of a mark, and returns the offset
// after it. The empty mark is the start. It reads one line unless that has moved or gone.
func (f *File) Find(mark string) (after int64, found bool, err error) {
	if mark == "" {
		return 0, true, nil
	}
	var offset int64
	var digest uint64
	if _, err := fmt.Sscanf(mark, "%d:%x", &offset, &digest); err != nil || offset < 0 {
		return 0, false, fmt.Errorf("%s: %q is not a mark", f.file.Name(), mark)
	}
	match := func(l Line) bool {
		if found = l.digest() == digest; found {
			after = l.End
		}
		return found
	}
	_, err = f.Forward(offset, func(l Line) bool {
		match(l)
		return false
	})
	if !found && err == nil {
		err = f.Backward(func(l Line) bool { return !match(l) })
	}
	return after, found, err
}
