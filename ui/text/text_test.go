package text

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEveryKeyIsInEveryLanguage(t *testing.T) {
	holes := func(s string) []string {
		return slices.Compact(slices.Sorted(slices.Values(regexp.MustCompile(`\{\d\}`).FindAllString(s, -1))))
	}
	english := load("en").entries
	for _, l := range Languages() {
		entries := load(l.Code).entries
		for key := range maps.Keys(entries) {
			if _, ok := english[key]; !ok {
				t.Errorf("%s: %q is not in English", l.Code, key)
			}
		}
		for key, source := range english {
			f := entries[key]
			needed := []string{f.Other}
			if source.One != "" && l.Code == "ru" {
				needed = []string{f.One, f.Few, f.Many}
			}
			for _, s := range needed {
				if s == "" || !slices.Equal(holes(s), holes(source.Other)) {
					t.Errorf("%s: %q is missing, or lacks a plural form or an argument: %+v", l.Code, key, f)
				}
			}
		}
	}
}

func TestEveryKeyInTheCodeIsTranslated(t *testing.T) {
	english := load("en").entries
	call := regexp.MustCompile(`text\.[TN]\("([^"]+)"[,)]`)
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		source, err := os.ReadFile(path)
		for _, m := range call.FindAllStringSubmatch(string(source), -1) {
			if _, ok := english[m[1]]; !ok {
				t.Errorf("%s: no translation of %q", path, m[1])
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestPlurals(t *testing.T) {
	for _, tt := range []struct {
		code string
		n    int
		want string
	}{
		{"en", 1, "1 role"}, {"en", 0, "0 roles"}, {"de", 21, "21 roles"},
		{"ru", 1, "1 роль"}, {"ru-RU", 3, "3 роли"}, {"ru", 11, "11 ролей"}, {"ru", 21, "21 роль"}, {"ru", 27, "27 ролей"},
		{"zh-Hans", 1, "1 个角色"}, {"zh-CN", 27, "27 个角色"},
	} {
		Use(tt.code)
		if got := N("count.roles", tt.n); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.code, got, tt.want)
		}
	}
}

func TestArgumentsStayText(t *testing.T) {
	if got := fill("{0} and {1}", nil, []string{"{1}", "%s"}); got != "{1} and %s" {
		t.Errorf("got %q", got)
	}
}
