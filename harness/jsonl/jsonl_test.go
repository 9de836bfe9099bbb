package jsonl_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"regroup/harness/jsonl"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, text string) *jsonl.File {
	t.Helper()
	path := filepath.Join(t.TempDir(), "t.jsonl")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	f, err := jsonl.Open(path)
	must(t, err)
	t.Cleanup(f.Close)
	return f
}

func lines(numbers ...int) (text string) {
	for _, n := range numbers {
		text += fmt.Sprintf("{\"timestamp\":%d}\n", n)
	}
	return text
}

func FuzzBothDirectionsAgree(f *testing.F) {
	wide := `{"a":"` + strings.Repeat("x", 200_000) + "\"}\n"
	for _, seed := range []string{
		"", "\n", lines(1, 2) + `{"n"`, "\ufeff{}\r\n{}\r\n", lines(1) + "{\"n\x00\x00" + lines(2) + "\x00\x00",
		"junk\n[1]\n" + lines(3), wide + lines(1) + wide, strings.Repeat(lines(7, 88), 9000),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file := open(t, text)
		var forward, backward []string
		_, err := file.Forward(0, func(l jsonl.Line) bool {
			if l.Tail == nil && !json.Valid(l.Head) || text[l.End-1] != '\n' {
				t.Errorf("%q is not sound", l.Head)
			}
			forward = append(forward, l.Mark())
			return true
		})
		must(t, err)
		must(t, file.Backward(func(l jsonl.Line) bool {
			backward = append(backward, l.Mark())
			return true
		}))
		if slices.Reverse(backward); !slices.Equal(forward, backward) {
			t.Errorf("forward %v, backward %v", forward, backward)
		}
	})
}

func TestHugeLineTakesLittleMemory(t *testing.T) {
	f := open(t, `{"a":"first","bulk":"`+strings.Repeat("x", 50<<20)+"\",\"z\":\"last\"}\n"+`{"torn`)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	last, err := f.Last()
	must(t, err)
	if got := last.Field("a") + last.Field("z"); got != "firstlast" {
		t.Errorf("fields = %q", got)
	}
	next, err := f.Forward(0, func(jsonl.Line) bool { return true })
	must(t, err)
	if next != last.End {
		t.Errorf("next = %d, want %d: the torn line may yet be finished", next, last.End)
	}
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 8<<20 {
		t.Errorf("allocated %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
}

func TestMarkFollowsItsLine(t *testing.T) {
	last, err := open(t, lines(1, 2)).Last()
	must(t, err)
	for text, want := range map[string]bool{lines(1, 2, 3): true, lines(2): true, lines(1): false, lines(1, 3): false, "": false} {
		if _, found, err := open(t, text).Find(last.Mark()); found != want || err != nil {
			t.Errorf("in %q: found %v, %v", text, found, err)
		}
	}
}

// A harness removes a broken line now and then, and repeats some lines word for word.
func TestAMirrorKeepsEveryStepInOrder(t *testing.T) {
	const repeated = "{\"type\":\"mode\"}\n"
	for seed := range uint64(40) {
		dice, dir := rand.New(rand.NewPCG(seed, 0)), t.TempDir()
		original, copied := filepath.Join(dir, "original"), filepath.Join(dir, "copy")
		var held []string
		for n := range 40 {
			switch roll := dice.IntN(8); {
			case roll == 0 && len(held) > 0 && held[len(held)-1] != repeated:
				held = held[:len(held)-1]
			case roll < 4:
				held = append(held, repeated)
			default:
				held = append(held, lines(n))
			}
			if dice.IntN(3) > 0 {
				continue
			}
			must(t, os.WriteFile(original, []byte(strings.Join(held, "")), 0o600))
			must(t, jsonl.Mirror(original, copied))
			text, _ := os.ReadFile(copied)
			rest := string(text)
			for _, line := range held {
				var found bool
				if line == repeated {
					continue
				} else if _, rest, found = strings.Cut(rest, line); !found || strings.Contains(rest, line) {
					t.Fatalf("seed %d: %q is missing, doubled or out of order in\n%s", seed, line, text)
				}
			}
		}
	}
}

func TestMirrorAndPutBack(t *testing.T) {
	const missing = "missing"
	for name, tt := range map[string]struct{ copied, original, wantCopy, want, did string }{
		"in step":          {lines(1, 2), lines(1, 2), lines(1, 2), lines(1, 2), ""},
		"newer":            {lines(1), lines(1, 2), lines(1, 2), lines(1, 2), ""},
		"deleted":          {lines(1, 2), missing, lines(1, 2), lines(1, 2), "vault"},
		"emptied":          {lines(1, 2), "", lines(1, 2), lines(1, 2), "vault"},
		"shortened":        {lines(1, 2, 3), lines(1) + `{"n`, lines(1, 2, 3), lines(1, 2, 3), "vault"},
		"overwritten":      {lines(1, 2), "junk\n", lines(1, 2), lines(1, 2), "vault"},
		"hole":             {lines(1, 2, 3), lines(1) + strings.Repeat("\x00", 8) + lines(3), lines(1, 2, 3), lines(1, 2, 3), "vault"},
		"emptied, went on": {lines(1, 2), lines(3), lines(1, 2, 3), lines(1, 2, 3), "vault"},
		"cut, went on":     {lines(1, 2, 3), lines(1, 4), lines(1, 2, 3, 4), lines(1, 2, 3, 4), "vault"},
		"first line edit":  {lines(100, 2), lines(1, 2, 3), lines(100, 2, 3), lines(1, 2, 3), ""},
		"newer and torn":   {lines(1), lines(1, 2) + "{\x00\x00", lines(1, 2), lines(1, 2), "mended"},
		"torn copy":        {lines(1) + `{"n":`, lines(1, 2), lines(1, 2), lines(1, 2), ""},
		"torn, no copy":    {missing, lines(1) + `{"n":`, lines(1), lines(1), "mended"},
		"empty, no copy":   {missing, "", missing, missing, "aside"},
		"neither":          {missing, missing, missing, missing, ""},
	} {
		t.Run(name, func(t *testing.T) {
			original, copied := filepath.Join(t.TempDir(), "a", "o.jsonl"), filepath.Join(t.TempDir(), "b", "c.jsonl")
			old := time.Now().AddDate(0, -2, 0)
			for path, text := range map[string]string{original: tt.original, copied: tt.copied} {
				if text != missing {
					must(t, jsonl.MakeDir(filepath.Dir(path)))
					must(t, os.WriteFile(path, []byte(text), 0o600))
					must(t, os.Chtimes(path, old, old))
				}
			}
			holds := func(path, want string) {
				t.Helper()
				if got, err := os.ReadFile(path); string(got) != want && (want != missing || err == nil) {
					t.Errorf("%s = %q, want %q", filepath.Base(path), got, want)
				}
			}
			for range 2 {
				must(t, jsonl.Mirror(original, copied))
				holds(copied, tt.wantCopy)
			}
			did, err := jsonl.PutBack(original, copied)
			must(t, err)
			holds(original, tt.want)
			if !strings.Contains(did, tt.did) || tt.did == "" && did != "" {
				t.Errorf("did %q, want %q", did, tt.did)
			}
			if _, aside, kept := strings.Cut(did, "kept as "); kept || did != "" && tt.original != missing {
				holds(aside, tt.original)
			}
			if info, err := os.Stat(original); err == nil && did != "" && (time.Since(info.ModTime()) > time.Hour || info.Mode() != 0o600) {
				t.Errorf("repaired file: %v, %v", info.ModTime(), info.Mode())
			}
			if again, err := jsonl.PutBack(original, copied); again != "" || err != nil {
				t.Errorf("second PutBack: %q, %v", again, err)
			}
		})
	}
}
