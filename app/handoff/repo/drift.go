package repo

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"regroup/app/host"
)

// Drift says what has changed between an earlier state and this one, a line each. It leaves out the file at the path `skip`.
func (s State) Drift(ctx context.Context, then State, skip string) []string {
	var lines, committed []string
	if then.Root != s.Root {
		lines = append(lines, "Folder: was "+then.Root+", is now "+s.Root)
	}
	if then.Branch != s.Branch {
		lines = append(lines, "Branch: was "+then.Branch+", is now "+s.Branch)
	}
	if then.Commit != s.Commit {
		var commits []string
		commits, committed = s.commitsSince(ctx, then.Commit)
		lines = append(lines, commits...)
	}
	var edited, undone []string
	for _, name := range slices.Concat(s.Uncommitted(), then.Uncommitted(), committed) {
		was, recorded := then.Files[name]
		// A name that is not UTF-8 is kept in a form that leads to no file.
		now, dirty := s.Files[name]
		if !dirty {
			now = s.stamp(name)
		}
		switch {
		case filepath.Join(s.Root, name) == skip || recorded && was == now || !recorded && dirty && then.More > 0:
		case dirty || !recorded || slices.Contains(committed, name):
			edited = append(edited, name)
		default:
			undone = append(undone, name)
		}
	}
	for _, group := range []struct {
		label string
		files []string
	}{{"Files changed: ", edited}, {"Changes undone or stashed: ", undone}} {
		if slices.Sort(group.files); len(group.files) > 0 {
			lines = append(lines, group.label+List(slices.Compact(group.files)))
		}
	}
	return lines
}

// commitsSince describes the commits between an earlier head and this one, and lists the files in which the two differ.
func (s State) commitsSince(ctx context.Context, old string) (lines, files []string) {
	const shown = 8
	span, compare := old+"..."+s.Commit, []string{"diff", "--no-renames", "--name-only", "-z", old, s.Commit, "--"}
	if old == "" {
		span, compare = s.Commit, []string{"ls-tree", "-r", "--name-only", "-z", s.Commit}
	}
	var diff string
	var asking sync.WaitGroup
	asking.Go(func() { diff, _ = host.Git(ctx, s.Root, compare...) })
	log, err := host.Git(ctx, s.Root, "log", "--left-right", "--no-show-signature", fmt.Sprint("--max-count=", shown+1), "--format=%m%h %<(72,trunc)%s", span, "--")
	asking.Wait()
	if err != nil || s.Commit == "" {
		return []string{fmt.Sprintf("Commit: was %s, is now %s, and git cannot compare them", cmp.Or(short(old), "none"), cmp.Or(short(s.Commit), "none"))}, nil
	}
	for entry := range strings.Lines(log) {
		switch entry = strings.TrimSpace(entry); {
		case len(lines) == shown:
			lines = append(lines, "There are more commits: see git log")
		case entry[0] == '<':
			lines = append(lines, "Commit no longer on the branch: "+entry[1:])
		default:
			lines = append(lines, "New commit: "+entry[1:])
		}
	}
	return lines, strings.FieldsFunc(diff, func(r rune) bool { return r == 0 })
}

// List joins the first of some file names, and counts the rest.
func List(files []string) string {
	const shown = 20
	text := strings.Join(files[:min(len(files), shown)], ", ")
	if len(files) > shown {
		text += fmt.Sprintf(" and %d more", len(files)-shown)
	}
	return strings.ReplaceAll(text, "\n", `\n`)
}
