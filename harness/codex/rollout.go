package codex

import (
	"cmp"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"regroup/harness"
	"regroup/harness/jsonl"
)

const (
	sessionsDir = "sessions"
	archiveDir  = "archived_sessions"
	stampLayout = "2006-01-02T15-04-05"
)

// rollout is one file of a thread, named rollout-TIME-THREAD.jsonl. A rewind
// goes on in a new one, rollout-TIME-THREAD_ID.jsonl, and the newest is current.
type rollout struct {
	path, thread, id string
	made             time.Time
}

func parseRollout(path string) (rollout, bool) {
	rest, prefixed := strings.CutPrefix(filepath.Base(path), "rollout-")
	rest, suffixed := strings.CutSuffix(rest, ".jsonl")
	if !prefixed || !suffixed || len(rest) <= len(stampLayout) {
		return rollout{}, false
	}
	made, err := time.Parse(stampLayout, rest[:len(stampLayout)])
	thread, id, _ := strings.Cut(rest[len(stampLayout)+1:], "_")
	r := rollout{path: path, thread: thread, id: cmp.Or(id, thread), made: made}
	return r, err == nil && isID(r.thread) && isID(r.id)
}

func isID(text string) bool { return len(text) == 36 && uuid.Validate(text) == nil }

// age orders the rollouts of one thread. Those of a rewind have ids that grow with time.
func (r rollout) age() string {
	if r.id == r.thread {
		return ""
	}
	return r.id
}

func byAge(a, b rollout) int { return strings.Compare(a.age(), b.age()) }

func dayDir(home string, day time.Time) string {
	return filepath.Join(home, sessionsDir, day.Format("2006/01/02"))
}

// placeIn is where Codex puts this rollout in a home.
func (r rollout) placeIn(home string) string {
	return filepath.Join(dayDir(home, r.made), filepath.Base(r.path))
}

// born is the time in an id, or zero for the random ids of old threads.
func born(id string) time.Time {
	if parsed, err := uuid.Parse(id); err == nil && parsed.Version() == 7 {
		return time.Unix(parsed.Time().UnixTime())
	}
	return time.Time{}
}

// rolloutDirs lists the archive, and the folders of the days since a time.
func rolloutDirs(home string, since time.Time) ([]string, error) {
	// Folders go by the local date, in whatever zone the machine then was.
	first := dayDir(home, since.UTC().AddDate(0, 0, -1))
	dirs := []string{filepath.Join(home, sessionsDir)}
	var failed error
	for range 3 {
		var below []string
		for _, dir := range dirs {
			names, err := namesIn(dir)
			failed = errors.Join(failed, err)
			for _, entry := range names {
				path := filepath.Join(dir, entry)
				if strings.Trim(entry, "0123456789") == "" && (path >= first || strings.HasPrefix(first, path)) {
					below = append(below, path)
				}
			}
		}
		dirs = below
	}
	return append(dirs, filepath.Join(home, archiveDir)), failed
}

// namesIn lists a folder, which need not exist.
func namesIn(dir string) ([]string, error) {
	f, err := os.Open(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.Readdirnames(-1)
}

// rolloutsIn returns the rollouts whose names hold a text.
func rolloutsIn(text string, dirs ...string) (found []rollout, failed error) {
	for _, dir := range dirs {
		names, err := namesIn(dir)
		failed = errors.Join(failed, err)
		for _, entry := range names {
			if !strings.Contains(entry, text) {
				continue
			}
			if r, ok := parseRollout(filepath.Join(dir, entry)); ok {
				found = append(found, r)
			}
		}
	}
	slices.SortStableFunc(found, byAge)
	return found, failed
}

// search returns a home's rollouts that an id names, oldest first.
func search(home, id string) ([]rollout, error) {
	if !isID(id) {
		return nil, nil
	}
	dirs, err := rolloutDirs(home, born(id))
	if err != nil {
		return nil, err
	}
	return rolloutsIn(id, dirs...)
}

// locate returns the one rollout that has an id. Its path is empty if there is none.
func locate(home, id string) (rollout, error) {
	found, err := search(home, id)
	if i := slices.IndexFunc(found, func(r rollout) bool { return r.id == id }); i >= 0 {
		return found[i], nil
	}
	return rollout{}, err
}

func ownRollouts(ref harness.Ref) ([]rollout, error) {
	found, err := search(ref.Home, ref.Session)
	return slices.DeleteFunc(found, func(r rollout) bool { return r.thread != ref.Session }), err
}

// current returns the rollout that a thread goes on in, or an fs.ErrNotExist.
func current(ref harness.Ref) (rollout, error) {
	own, err := ownRollouts(ref)
	if err != nil {
		return rollout{}, err
	} else if len(own) == 0 {
		return rollout{}, missing(ref.Home, ref.Session)
	}
	return own[len(own)-1], nil
}

func missing(home, id string) error {
	return &fs.PathError{Op: "find", Path: filepath.Join(home, sessionsDir, "*", "*", "*", "rollout-*"+id+".jsonl"), Err: fs.ErrNotExist}
}

// header is a rollout's first line.
type header struct {
	jsonl.Line
	// base is the rollout whose first baseEnd bytes come before this one, after a fork or a rewind.
	base    string
	baseEnd int64
}

// errHeadless marks a rollout that Codex cannot resume.
var errHeadless = errors.New("the first line is damaged")

func (r rollout) header() (h header, err error) {
	f, err := jsonl.Open(r.path)
	if err != nil {
		return h, err
	}
	defer f.Close()
	if _, err = f.Forward(0, func(l jsonl.Line) bool {
		h.Line = l
		return false
	}); err == nil && (h.Get("type").Str != "session_meta" || h.Get("payload.id").Str != r.thread) {
		err = &fs.PathError{Op: "read", Path: r.path, Err: errHeadless}
	}
	base := h.Get("payload.history_base")
	h.base, h.baseEnd = base.Get("thread_id").Str, base.Get("end_byte_offset").Int()
	return h, err
}

// part is the start of a rollout, up to end.
type part struct {
	rollout
	end int64
}

// chain returns the parts that make up a conversation, oldest first. With an
// error it returns those that it got to.
func chain(home string, last rollout) ([]part, error) {
	parts := []part{{last, math.MaxInt64}}
	for {
		h, err := parts[0].header()
		if err != nil || h.base == "" {
			return parts, err
		}
		base, err := locate(home, h.base)
		if err != nil {
			return parts, err
		}
		if base.path == "" || slices.ContainsFunc(parts, func(p part) bool { return p.id == base.id }) {
			return parts, missing(home, h.base)
		}
		if sizeOf(base.path) < h.baseEnd {
			return parts, &fs.PathError{Op: "find the end of", Path: base.path, Err: fs.ErrNotExist}
		}
		parts = slices.Insert(parts, 0, part{base, h.baseEnd})
	}
}

func conversation(ref harness.Ref) ([]part, error) {
	last, err := current(ref)
	if err != nil {
		return nil, err
	}
	return chain(ref.Home, last)
}

// damaged reports whether an error means that a record is gone or broken, rather than unreadable.
func damaged(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, errHeadless) }

func (p part) open() (*jsonl.File, error) {
	f, err := jsonl.Open(p.path)
	if err == nil {
		f.Size = min(f.Size, p.end)
	}
	return f, err
}

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}
