//go:build linux

package harnesstest

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
)

// Racing reports whether the tests run under the race detector. Regroup's programs then do too.
func Racing() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func raceFolder(root string) string { return filepath.Join(root, "bin", "races") }

// raceFlags returns what `go build` needs to make a program that reports its races into raceFolder.
func raceFlags(root, out string, p Program) ([]string, error) {
	overlay, _ := json.Marshal(struct{ Replace map[string]string }{map[string]string{
		filepath.Join(root, p.Package, "racelog.go"): filepath.Join(root, "harness", "harnesstest", "testdata", "racelog.go"),
	}})
	file := filepath.Join(out, "overlay.json")
	return []string{"-race", "-overlay", file, "-ldflags", fmt.Sprintf("-X %q", "main.raceFolder="+raceFolder(root))},
		errors.Join(os.MkdirAll(raceFolder(root), 0o755), os.WriteFile(file, overlay, 0o644))
}

// systrayOwn matches systray's races with itself: it counts the menu's revisions under one lock and reads
// the count under another, and it replaces the icon while godbus encodes that for a reply.
var systrayOwn = regexp.MustCompile(`(?s)(:\n  fyne\.io/systray\.(refresh|\(\*tray\)\.GetLayout)\(\)\n.*){2}|` +
	`\(\*encoder\)\.encode.*systray\.SetIcon|systray\.SetIcon.*\(\*encoder\)\.encode`)

// races returns the reports that the programs have left, and removes them.
func races(root string) (err error) {
	reports, _ := filepath.Glob(filepath.Join(raceFolder(root), "*"))
	for _, report := range reports {
		text, _ := os.ReadFile(report)
		for race := range strings.SplitSeq(string(text), "==================\n") {
			if strings.Contains(race, "DATA RACE") && !systrayOwn.MatchString(race) {
				err = errors.Join(err, fmt.Errorf("%s:\n%s", filepath.Base(report), race))
			}
		}
		err = errors.Join(err, os.Remove(report))
	}
	return err
}
