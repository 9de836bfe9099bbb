//go:build linux

package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"regroup/harness/harnesstest"
)

// The table of docs/architecture.md. The longest folder that matches applies, and a package may import its parents too.
var mayImport = map[string][]string{
	"cmd":                 {""},
	"app":                 {"app", "store", "harness", "tmux", "assets"},
	"app/api":             {},
	"app/host":            {"app/host"},
	"store":               {},
	"harness":             {"harness/jsonl"},
	"harness/harnesstest": {"harness/harnesstest", "tmux", "app/api"},
	"tmux":                {},
	"ui":                  {"ui", "app/api", "assets", "packaging"},
	"assets":              {},
	"packaging":           {"packaging", "assets"},
}

// Libraries that stay behind one folder.
var keptTo = map[string][]string{"fyne.io": {"ui", "cmd/regroup-desktop"}, "gorm.io": {"store"}}

func TestEachFolderImportsOnlyWhatItMay(t *testing.T) {
	under := func(path string) func(string) bool {
		return func(top string) bool { return top == "" || strings.HasPrefix(path+"/", top+"/") }
	}
	root := harnesstest.Source()
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || strings.Contains(path, "/testdata/") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		folder := strings.TrimPrefix(filepath.Dir(path), root+"/")
		row := folder
		for mayImport[row] == nil && row != "." {
			row = filepath.Dir(row)
		}
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			ours, own := strings.CutPrefix(imported, "regroup/")
			allowed := !own || slices.ContainsFunc(mayImport[row], under(ours)) || under(folder)(ours) && ours != "app"
			if site, _, _ := strings.Cut(imported, "/"); keptTo[site] != nil {
				allowed = slices.ContainsFunc(keptTo[site], under(folder))
			}
			if !allowed {
				t.Errorf("%s imports %s", path, imported)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
