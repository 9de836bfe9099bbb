// Package text looks up what the tray and the window say, in the user's language.
//
// A translation is a string, or an object of plural forms (one, few, many, other).
// In it {0}, {1}… stand for the arguments, and {n} for the count.
package text

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/jeandeaual/go-locale"
	"golang.org/x/text/feature/plural"
	"golang.org/x/text/language"

	"regroup/assets"
)

// Language is one that Regroup speaks. Name is written in that language.
type Language struct{ Code, Name string }

// Languages lists them; the first is the fallback.
func Languages() []Language {
	return []Language{{"en", "English"}, {"ru", "Русский"}, {"zh-Hans", "简体中文"}}
}

type forms struct{ One, Few, Many, Other string }

func (f *forms) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &f.Other)
	}
	type plain forms
	return json.Unmarshal(data, (*plain)(f))
}

type catalog struct {
	code    string
	entries map[string]forms
	// sentences are read when the first is asked for.
	sentences func() *book
}

var current atomic.Pointer[catalog]

// Use switches to the language with that code. An empty code means the system's, which is also the start.
func Use(code string) {
	wanted := []string{code}
	if code == "" {
		wanted, _ = locale.GetLocales() // none means English
	}
	current.Store(load(match(wanted)))
}

// Current is the code of the language in use.
func Current() string { return active().code }

func active() *catalog {
	if current.Load() == nil {
		Use("")
	}
	return current.Load()
}

func match(wanted []string) string {
	for _, name := range wanted {
		base, _ := language.Make(name).Base()
		for _, l := range Languages() {
			if strings.Split(l.Code, "-")[0] == base.String() {
				return l.Code
			}
		}
	}
	return Languages()[0].Code
}

func load(code string) *catalog {
	c := &catalog{code: code, entries: map[string]forms{}}
	c.sentences = sync.OnceValue(func() *book { return readBook(code) })
	files, _ := fs.Glob(assets.Lang, "lang/*"+code+".json")
	for _, file := range files {
		data, _ := assets.Lang.ReadFile(file)
		if err := json.Unmarshal(data, &c.entries); err != nil {
			panic(fmt.Sprintf("embedded %s: %v", file, err))
		}
	}
	return c
}

// Has reports whether key has a translation.
func Has(key string) bool {
	_, ok := active().entries[key]
	return ok
}

// T translates key. A key with no translation is returned as it is.
func T(key string, args ...string) string {
	f, ok := active().entries[key]
	if !ok {
		return key
	}
	return fill(f.Other, nil, args)
}

// N translates key in the plural form that n takes.
func N(key string, n int, args ...string) string {
	c := active()
	f, ok := c.entries[key]
	if !ok {
		return key
	}
	return fill(f.of(c.code, n), []string{"{n}", strconv.Itoa(n)}, args)
}

// of returns the form that n takes in a language.
func (f *forms) of(code string, n int) string {
	form := plural.Cardinal.MatchPlural(language.Make(code), max(n, -n), 0, 0, 0, 0)
	return cmp.Or(map[plural.Form]string{plural.One: f.One, plural.Few: f.Few, plural.Many: f.Many}[form], f.Other)
}

// fill replaces in one pass, so braces in an argument stay as they are.
func fill(s string, pairs, args []string) string {
	for i, arg := range args {
		pairs = append(pairs, "{"+strconv.Itoa(i)+"}", arg)
	}
	if len(pairs) == 0 {
		return s
	}
	return strings.NewReplacer(pairs...).Replace(s)
}
