package text

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestTheBookFollowsTheSource(t *testing.T) {
	src := readSource(t)
	covered := map[string]bool{}
	for english := range sentenceFiles() {
		used := src.says(english)
		if used == nil {
			t.Errorf("the core no longer says %q: reword or delete it in assets/lang/core", english)
		}
		for _, format := range used {
			covered[format] = true
		}
	}
	list, err := os.ReadFile("testdata/untranslated.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(list)) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		format, _ := strconv.Unquote(line)
		if covered[format] = true; src.wanted[format] == "" {
			t.Errorf("the core no longer says %s: delete it in testdata/untranslated.txt", line)
		}
	}
	for format, file := range src.wanted {
		if !covered[format] {
			t.Errorf("%s: %q has no translation in assets/lang/core; if no user reads it, list it in testdata/untranslated.txt", file, format)
		}
	}
}

func TestTranslationsKeepArgumentsAndCommands(t *testing.T) {
	command := regexp.MustCompile(`regroup [a-z-]+( (%s|[A-Z/]{2,}|--[a-z-]+))*|--[a-z-]+`)
	kinds := []kind{plain, path, count, cause, known, state, task, names, files, day}
	for english, all := range sentenceFiles() {
		for _, l := range Languages()[1:] {
			said := all[l.Code]
			f, first := parseFormat(english, said), parseFormat(english, all[Languages()[1].Code])
			var holes []string
			for i, k := range f.kinds {
				holes = append(holes, "{"+strings.TrimSuffix(fmt.Sprintf("%d:%s", i, k), ":")+"}")
				if !slices.Contains(kinds, k) || k != first.kinds[i] || k == count && f.verbs[i] != 'd' {
					t.Errorf("%s: %q: argument %d cannot be of the kind %q", l.Code, english, i, k)
				}
			}
			needed := []string{said.Other}
			if l.Code == "ru" && slices.Contains(f.kinds, count) {
				needed = []string{said.One, said.Few, said.Many}
			}
			for _, s := range needed {
				if got := slices.Sorted(slices.Values(holePattern().FindAllString(s, -1))); s == "" || !slices.Equal(got, holes) {
					t.Errorf("%s: %q: %q is empty, or lacks the arguments %v", l.Code, english, s, holes)
				}
				for _, words := range command.FindAllString(english, -1) {
					if words != "regroup does" && words != "regroup or" && !strings.Contains(holePattern().ReplaceAllString(s, "%s"), words) {
						t.Errorf("%s: %q lacks the command %q", l.Code, s, words)
					}
				}
			}
		}
	}
}

// Each sentence is found again, and none is taken for another, even with a sentence for a path.
func TestEverySentenceIsRecognised(t *testing.T) {
	const inner = "its agent ended"
	for _, l := range Languages()[1:] {
		Use(l.Code)
		samples := map[kind][2]string{
			cause: {inner, Core(inner)}, known: {inner, Core(inner)}, count: {"22", "22"},
			state: {"needs_you", strings.ToLower(T("state.needs_you"))}, task: {"doing", strings.ToLower(T("task.doing"))},
			names: {"A and B", "A" + T("core.and") + "B"}, files: {"a.go and 3 more", N("list.more", 3, "a.go")},
			day: {"Mon 15:04", T("core.day.Mon") + " 15:04"}, path: {"/my " + inner, "/my " + inner},
		}
		for english, all := range sentenceFiles() {
			f := parseFormat(english, all[l.Code])
			sentence, args := f.words[0], []string{}
			for i, k := range f.kinds {
				sample, special := samples[k]
				if !special {
					word := map[byte]string{'d': fmt.Sprint(i + 1), 'q': `"try \"again\""`}[f.verbs[i]]
					if word == "" {
						word = fmt.Sprint("x{0}", i)
					}
					sample = [2]string{word, word}
				}
				sentence, args = sentence+sample[0]+f.words[i+1], append(args, sample[1])
			}
			if got, want := Core(sentence), fill(f.said.of(l.Code, 22), nil, args); got != want {
				t.Errorf("%s: %q\n got %q\nwant %q", l.Code, sentence, got, want)
			}
		}
	}
}
