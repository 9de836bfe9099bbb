package xnu

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"testing"
)

func procargs(count uint32, text string) []byte {
	return append(binary.LittleEndian.AppendUint32(nil, count), strings.ReplaceAll(text, "|", "\x00")...)
}

func TestCommandLine(t *testing.T) {
	for name, tt := range map[string]struct {
		raw       []byte
		args, env []string
	}{
		"padded path":          {procargs(2, "/bin/claude|||||claude|--resume|HOME=/Users/я|A=b=c|||ptr_munge=|"), []string{"claude", "--resume"}, []string{"HOME=/Users/я", "A=b=c"}},
		"path of a whole word": {procargs(1, "/bin/abc||||||||abc|A=1|pfz=0x7|stack_guard=|"), []string{"abc"}, []string{"A=1"}},
		"no padding":           {procargs(1, "/bin/sh|sh|A=1|"), []string{"sh"}, []string{"A=1"}},
		"empty arguments":      {procargs(4, "/bin/sh|sh||X=1|b|A=1|"), []string{"sh", "", "X=1", "b"}, []string{"A=1"}},
		"a title of its own":   {procargs(3, "/bin/sh|claude|||||||||||A=1|"), []string{"claude"}, []string{"A=1"}},
		"environment withheld": {procargs(1, "/bin/sh|sh|"), []string{"sh"}, nil},
		"cut short":            {procargs(9, "/bin/sh|sh|-"), []string{"sh"}, nil},
		"gone":                 {},
	} {
		if args, env := CommandLine(tt.raw); !slices.Equal(args, tt.args) || !slices.Equal(env, tt.env) {
			t.Errorf("%s: %q, %q", name, args, env)
		}
	}
}

func FuzzCommandLine(f *testing.F) {
	f.Add(procargs(1<<32-1, "/a|"))
	f.Fuzz(func(t *testing.T, raw []byte) {
		if args, env := CommandLine(raw); strings.Contains(strings.Join(slices.Concat(args, env), ""), "\x00") {
			t.Errorf("%q, %q", args, env)
		}
	})
}

// process7 answers for one process, with the numbers and sizes of <sys/proc_info.h> written out.
func process7(call, pid, flavor, arg int, buf []byte) int {
	answer := func(size, offset int, text string) int {
		if len(buf) < size {
			return 0
		}
		copy(buf[offset:], text)
		return size
	}
	switch [4]int{call, pid, flavor, arg} {
	case [4]int{2, 7, 9, 0}:
		return answer(2352, 152, "/Users/me/my shop")
	case [4]int{3, 7, 2, 0}:
		return answer(1200, 176, "/dev/ttys003")
	case [4]int{3, 7, 2, 300}:
		return answer(1200, 176, "/Users/me/.codex/a.jsonl")
	case [4]int{2, 7, 1, 0}:
		if buf == nil {
			return 8 // it opens three more before the next call
		}
		// A terminal, a pipe, a file that it closes before it is asked about, and a file.
		list, _ := binary.Append(nil, binary.LittleEndian, []uint32{0, 1, 1, 6, 5, 1, 300, 1})
		return copy(buf, list)
	}
	return 0
}

func TestFolderAndFiles(t *testing.T) {
	k := Kernel(process7)
	want := map[int]string{0: "/dev/ttys003", 1: "other", 300: "/Users/me/.codex/a.jsonl"}
	if dir, files := k.Dir(7), k.OpenFiles(7); dir != "/Users/me/my shop" || !maps.Equal(files, want) {
		t.Errorf("%q, %v", dir, files)
	}
	if dir, files := k.Dir(8), k.OpenFiles(8); dir != "" || len(files) > 0 {
		t.Errorf("a process that is gone: %q, %v", dir, files)
	}
}
