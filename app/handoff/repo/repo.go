// Package repo asks git how a folder stands, and what has changed in it.
package repo

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"regroup/app/host"
)

// ErrNoRepo means that the folder is not in a git repository.
var ErrNoRepo = errors.New("the folder is not in a git repository")

// mostFiles bounds a record, for a folder of dependencies that nobody has told git to ignore.
const mostFiles = 2000

// State is a working tree at one moment.
type State struct {
	// Root is the top of the tree. Every file is named from there.
	Root   string `json:"root"`
	Branch string `json:"branch"`
	// Commit is empty before the first one.
	Commit string `json:"commit"`
	// Files are those with uncommitted changes, each with a stamp that tells a later edit.
	Files map[string]string `json:"files"`
	// More counts the files past mostFiles.
	More int `json:"more,omitempty"`
}

// Root returns the top of the working tree that holds dir, or "".
func Root(dir string) string {
	dir, err := filepath.EvalSymlinks(dir)
	for ; err == nil; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return ""
}

// Look reads the tree that holds dir, with one call of git. It leaves out the file at the path `skip`.
func Look(ctx context.Context, dir, skip string) (State, error) {
	s := State{Root: Root(dir), Files: map[string]string{}}
	if s.Root == "" {
		return State{}, ErrNoRepo
	}
	out, err := host.Git(ctx, s.Root, "status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all", "-z")
	if err != nil {
		return State{}, errors.Join(ctx.Err(), err)
	}
	for entry := range strings.SplitSeq(out, "\x00") {
		// The number of fields before the path, by the kind of entry.
		before := 0
		switch kind, rest, _ := strings.Cut(entry, " "); kind {
		case "#":
			s.header(rest)
		case "1":
			before = 8
		case "u":
			before = 10
		case "?":
			before = 1
		}
		fields := strings.SplitN(entry, " ", before+1)
		switch name := fields[len(fields)-1]; {
		case before == 0 || filepath.Join(s.Root, name) == skip:
		case len(s.Files) == mostFiles:
			s.More++
		default:
			s.Files[strings.ToValidUTF8(name, "\uFFFD")] = s.stamp(name)
		}
	}
	return s, nil
}

func (s *State) header(text string) {
	switch key, value, _ := strings.Cut(text, " "); {
	case key == "branch.oid" && value != "(initial)":
		s.Commit = value
	case key == "branch.head":
		s.Branch = value
	}
}

func (s State) stamp(name string) string {
	info, err := os.Lstat(filepath.Join(s.Root, name))
	if err != nil {
		return "gone"
	}
	return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
}

// Uncommitted lists the files with uncommitted changes.
func (s State) Uncommitted() []string { return slices.Sorted(maps.Keys(s.Files)) }

// Head names the branch and the commit.
func (s State) Head() string {
	if s.Commit == "" {
		return s.Branch + ", with no commit yet"
	}
	return s.Branch + " at " + short(s.Commit)
}

func short(commit string) string { return commit[:min(len(commit), 7)] }

// TouchedSince reports whether a file was written or deleted at or after a moment, as far as its time tells.
func (s State) TouchedSince(name string, moment time.Time) bool {
	// File times come from a clock that lags by up to a tick.
	const tick = 10 * time.Millisecond
	info, err := os.Lstat(filepath.Join(s.Root, name))
	return err != nil || info.ModTime().After(moment.Add(-tick))
}

// ChangedSince lists the files that are uncommitted now, or were committed since a moment.
func (s State) ChangedSince(ctx context.Context, moment time.Time) ([]string, error) {
	files := s.Uncommitted()
	if s.Commit == "" {
		return files, nil
	}
	out, err := host.Git(ctx, s.Root, "log", "--since=@"+strconv.FormatInt(moment.Unix(), 10)+" +0000", "--no-show-signature", "--no-renames", "--name-only", "-z", "--format=/%ct", s.Commit, "--")
	sameSecond := false
	for name := range strings.SplitSeq(out, "\x00") {
		if at, ok := strings.CutPrefix(name, "/"); ok {
			sameSecond = at == strconv.FormatInt(moment.Unix(), 10)
		} else if name = strings.TrimPrefix(name, "\n"); name != "" && (!sameSecond || s.TouchedSince(name, moment)) {
			files = append(files, name)
		}
	}
	slices.Sort(files)
	return slices.Compact(files), err
}

// Match compares the files that someone names from dir with those that have changed. It returns
// the names that cover no changed file, and the changed files that no name covers. A name may be
// the end of a path, or a folder. One that git would not show, being ignored or outside, passes.
func (s State) Match(ctx context.Context, dir string, names, changed []string) (wrong, unnamed []string) {
	unnamed = slices.Clone(changed)
	dir, _ = filepath.EvalSymlinks(dir)
	for _, name := range names {
		whole := name
		if !filepath.IsAbs(name) {
			whole = filepath.Join(dir, name)
		} else if folder, err := filepath.EvalSymlinks(filepath.Dir(name)); err == nil {
			whole = filepath.Join(folder, filepath.Base(name))
		}
		inside, _ := filepath.Rel(s.Root, whole)
		covers := func(file string) bool {
			return strings.HasPrefix(file+"/", inside+"/") || strings.Contains("/"+file+"/", "/"+filepath.Clean(name)+"/")
		}
		unnamed = slices.DeleteFunc(unnamed, covers)
		if !slices.ContainsFunc(changed, covers) && filepath.IsLocal(inside) && !strings.HasPrefix(name, "~/") && !s.ignores(ctx, inside) {
			wrong = append(wrong, name)
		}
	}
	return wrong, unnamed
}

func (s State) ignores(ctx context.Context, name string) bool {
	if _, err := os.Lstat(filepath.Join(s.Root, name)); err != nil {
		return false
	}
	_, err := host.Git(ctx, s.Root, "check-ignore", "--quiet", "--", name)
	return err == nil
}
