package text

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"regroup/assets"
)

// kind is what an argument of a sentence holds. A translation writes it after the number: {1:cause}.
type kind string

const (
	plain kind = ""      // stays as it is; one word if it begins the sentence
	path  kind = "path"  // begins the sentence, stays as it is, and may have spaces
	count kind = "n"     // picks the plural form
	cause kind = "cause" // is translated if it is a known sentence
	known kind = "known" // must be a known sentence
	state kind = "state" // a role's state
	task  kind = "task"  // a task's state
	names kind = "names" // a name, or several joined by commas, "and" or "or"
	files kind = "files" // a list that may end in "and 3 more"
	day   kind = "day"   // "Mon 15:04"
)

// book is the core's sentences in one language.
type book struct {
	code  string
	fixed map[string]string
	// formats are in the order in which they are tried.
	formats []*format

	mu     sync.Mutex // guards recent
	recent map[string]string
}

// format is a sentence with arguments. One word more than there are verbs stands around them.
type format struct {
	words []string
	verbs []byte
	kinds []kind
	said  forms
}

var (
	verbPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%(?:\[\d\]|#)?[sdqvwU]`) })
	holePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{(\d)(?::(\w+))?\}`) })
)

// sentenceFiles returns the translations by English format and language.
func sentenceFiles() map[string]map[string]forms {
	all := map[string]map[string]forms{}
	paths, _ := fs.Glob(assets.Sentences, "lang/core/*.json")
	for _, file := range paths {
		data, _ := assets.Sentences.ReadFile(file)
		if err := json.Unmarshal(data, &all); err != nil {
			panic(fmt.Sprintf("embedded %s: %v", file, err))
		}
	}
	return all
}

func readBook(code string) *book {
	b := &book{code: code, fixed: map[string]string{}, recent: map[string]string{}}
	for english, said := range sentenceFiles() {
		if f := parseFormat(english, said[code]); len(f.verbs) == 0 {
			b.fixed[english] = f.said.Other
		} else {
			b.formats = append(b.formats, f)
		}
	}
	// A sentence's first words are the core's own, while later ones may be part of a path. So they count most.
	slices.SortFunc(b.formats, func(x, y *format) int {
		if c := cmp.Compare(len(y.words[0]), len(x.words[0])); c != 0 {
			return c
		}
		a, b := strings.Join(x.words, "%"), strings.Join(y.words, "%")
		return cmp.Or(cmp.Compare(len(b), len(a)), strings.Compare(a, b))
	})
	return b
}

func parseFormat(english string, said forms) *format {
	f := &format{words: verbPattern().Split(english, -1), said: said}
	for _, verb := range verbPattern().FindAllString(english, -1) {
		f.verbs, f.kinds = append(f.verbs, verb[len(verb)-1]), append(f.kinds, plain)
	}
	for _, form := range []*string{&f.said.One, &f.said.Few, &f.said.Many, &f.said.Other} {
		for _, hole := range holePattern().FindAllStringSubmatch(*form, -1) {
			if i := int(hole[1][0] - '0'); i < len(f.kinds) {
				f.kinds[i] = kind(hole[2])
			}
		}
		*form = holePattern().ReplaceAllString(*form, "{$1}")
	}
	return f
}

// cut returns the arguments with which the format gives s.
func (f *format) cut(s string) ([]string, bool) {
	last := len(f.verbs) - 1
	s, begins := strings.CutPrefix(s, f.words[0])
	s, ends := strings.CutSuffix(s, f.words[last+1])
	if !begins || !ends {
		return nil, false
	}
	var args []string
	for i, verb := range f.verbs {
		arg, ok := s, true
		switch after := f.words[i+1]; {
		case verb == 'q':
			arg, _ = strconv.QuotedPrefix(s)
			if s = s[len(arg):]; i < last {
				s, ok = strings.CutPrefix(s, after)
			} else {
				ok = s == ""
			}
		case i < last:
			arg, s, ok = strings.Cut(s, after)
			// If the words come twice, one of the two is in an argument, and nothing tells which.
			ok = ok && (!strings.Contains(s, after) || !strings.ContainsFunc(after, unicode.IsLetter) || !strings.ContainsAny(arg, " /"))
		}
		if !ok || arg == "" || verb == 'd' && strings.Trim(arg, "-0123456789") != "" {
			return nil, false
		}
		args = append(args, arg)
	}
	return args, true
}
