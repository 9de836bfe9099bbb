package claude

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"regroup/harness"
	"regroup/harness/jsonl"
)

// List implements harness.Records. With an error it still returns what it could read.
func (h *Harness) List(home string) ([]harness.Listed, error) {
	folders, err := os.ReadDir(projects(home))
	if absent(err) {
		return nil, nil
	}
	var all []harness.Listed
	places := map[string]int{}
	for _, folder := range folders {
		dir := filepath.Join(projects(home), folder.Name())
		stored, failed := listProject(dir)
		err = errors.Join(err, failed)
		for _, s := range stored {
			// Of two copies, the longer is the session.
			switch i, seen := places[s.Session]; {
			case !seen:
				places[s.Session], all = len(all), append(all, s)
			case s.Size > all[i].Size:
				all[i] = s
			default:
				continue
			}
			h.paths.Store(harness.Ref{Home: home, Session: s.Session}, filepath.Join(dir, s.Session+extension))
		}
	}
	return all, err
}

func listProject(dir string) (stored []harness.Listed, err error) {
	files, err := os.ReadDir(dir)
	if absent(err) {
		return nil, nil
	}
	for _, file := range files {
		if id, ok := strings.CutSuffix(file.Name(), extension); ok && isSession(id) {
			if info, err := file.Info(); err == nil && info.Size() > 0 {
				stored = append(stored, harness.Listed{Session: id, Updated: info.ModTime(), Size: info.Size()})
			}
		}
	}
	return stored, err
}

// Claude Code keeps its titles within the last 64 KiB, and the first prompt comes before any bulk.
const (
	titleReach = 96 << 10
	headReach  = 1 << 20
)

// Describe implements harness.Records.
func (h *Harness) Describe(ref harness.Ref) (harness.Summary, error) {
	path, err := h.stored(ref)
	if err != nil {
		return harness.Summary{}, err
	}
	file, err := jsonl.Open(path)
	if err != nil {
		return harness.Summary{}, err
	}
	defer file.Close()
	var s harness.Summary
	var named, generated, first, lastDir string
	titles := func(l jsonl.Line) {
		switch l.Get("type").Str {
		case "custom-title":
			named = cmp.Or(named, l.Get("customTitle").Str)
		case "ai-title", "summary":
			generated = cmp.Or(generated, l.Get("aiTitle").Str, l.Get("summary").Str)
		}
	}
	back := file.Backward(func(l jsonl.Line) bool {
		if titles(l); lastDir == "" {
			lastDir, s.Branch = l.Field("cwd"), l.Field("gitBranch")
		}
		return (named == "" || lastDir == "") && file.Size-l.Offset < titleReach
	})
	_, err = file.Forward(0, func(l jsonl.Line) bool {
		if titles(l); s.Dir == "" {
			s.Dir, s.OneShot = l.Field("cwd"), oneShot(l.Field("entrypoint"))
			if lastDir == "" {
				s.Branch = l.Field("gitBranch")
			}
		}
		if r := parse(l); r.kind == prompt || r.kind == delivery {
			first = r.entries()[0].Text
			return false
		}
		return l.End < headReach
	})
	// A session that was moved belongs to its new folder.
	if folder := filepath.Dir(path); lastDir != s.Dir && project(ref.Home, lastDir) == folder && project(ref.Home, s.Dir) != folder {
		s.Dir = lastDir
	}
	if s.Branch == "HEAD" {
		s.Branch = ""
	}
	s.Prompt = harness.Clip(first, 1<<10)
	s.Title = harness.Clip(strings.Join(strings.Fields(cmp.Or(named, generated, first)), " "), 200)
	return s, errors.Join(back, err)
}

// Read implements harness.Records. A cursor is the mark of the last line read.
func (h *Harness) Read(ref harness.Ref, cursor string, each func(harness.Entry)) (string, error) {
	file, err := h.open(ref)
	if file == nil {
		return cursor, err
	}
	defer file.Close()
	from, found, err := file.Find(cursor)
	if err != nil {
		return cursor, err
	}
	if !found {
		// Going back to the start would pass on again what the caller has seen.
		from = file.Size
		if end, err := h.History(ref, ""); err == nil {
			cursor = end.Mark
		}
	}
	_, err = file.Forward(from, func(l jsonl.Line) bool {
		// Only a line with an id is unlike all others.
		if r := parse(l); r.kind != other && r.kind != modeChange {
			for _, e := range r.entries() {
				each(e)
			}
			cursor = l.Mark()
		}
		return true
	})
	return cursor, err
}

// Recent implements harness.Records.
func (h *Harness) Recent(ref harness.Ref, n int) (recent []harness.Entry, err error) {
	file, err := h.open(ref)
	if file == nil {
		return nil, err
	}
	defer file.Close()
	err = file.Backward(func(l jsonl.Line) bool {
		for _, e := range parse(l).entries() {
			if len(recent) < n && (e.Kind == harness.Prompt || e.Kind == harness.Reply) {
				recent = append(recent, e)
			}
		}
		return len(recent) < n
	})
	slices.Reverse(recent)
	return recent, err
}
