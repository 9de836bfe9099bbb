package claude

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
	"unicode/utf16"

	"github.com/google/uuid"

	"regroup/harness"
	"regroup/harness/jsonl"
)

const extension = ".jsonl"

func isSession(id string) bool { return len(id) == 36 && uuid.Validate(id) == nil }

func projects(home string) string { return filepath.Join(home, "projects") }

// project returns the folder for the transcripts of a working folder. Claude
// Code ends a longer name with a hash, and finds a session in any folder.
func project(home, dir string) string {
	if real, err := filepath.EvalSymlinks(dir); err == nil {
		dir = real
	}
	return projectAt(home, dir)
}

// projectAt is project for a folder whose path has no links in it.
func projectAt(home, dir string) string {
	var name []byte
	for _, unit := range utf16.Encode([]rune(dir)) {
		if (unit < '0' || unit > '9') && (unit < 'a' || unit > 'z') && (unit < 'A' || unit > 'Z') {
			unit = '-'
		}
		name = append(name, byte(unit))
	}
	return filepath.Join(projects(home), string(name[:min(len(name), 200)]))
}

func absent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }

// locate returns the path of a session's transcript, or "" if it has none. A
// project's name is lossy and a session can move, so it looks in each.
func (h *Harness) locate(ref harness.Ref) (string, error) {
	if !isSession(ref.Session) {
		return "", fmt.Errorf("%q is not a Claude Code session id", ref.Session)
	}
	if path, ok := h.paths.Load(ref); ok && exists(path.(string)) {
		return path.(string), nil
	}
	folders, err := os.ReadDir(projects(ref.Home))
	if absent(err) {
		return "", nil
	}
	var found string
	var size int64
	for _, folder := range folders {
		path := filepath.Join(projects(ref.Home), folder.Name(), ref.Session+extension)
		if info, failed := os.Stat(path); failed == nil && (found == "" || info.Size() > size) {
			found, size = path, info.Size()
		} else if failed != nil && !absent(failed) {
			err = failed
		}
	}
	if found == "" {
		return "", err
	}
	h.paths.Store(ref, found)
	return found, nil
}

// locateRunning is locate for an agent that works in dir, whose folder it tries first: a home may have hundreds.
func (h *Harness) locateRunning(ref harness.Ref, dir string) string {
	path := filepath.Join(projectAt(ref.Home, dir), ref.Session+extension)
	if !isSession(ref.Session) || !exists(path) {
		path, _ = h.locate(ref)
	}
	return path
}

// stored is locate for a session that must have a transcript.
func (h *Harness) stored(ref harness.Ref) (string, error) {
	path, err := h.locate(ref)
	if err == nil && path == "" {
		err = fmt.Errorf("no transcript at %s: %w", anywhere(ref), fs.ErrNotExist)
	}
	return path, err
}

func anywhere(ref harness.Ref) string {
	return filepath.Join(projects(ref.Home), "*", ref.Session+extension)
}

// open returns nil for a session that has no transcript.
func (h *Harness) open(ref harness.Ref) (*jsonl.File, error) {
	path, err := h.locate(ref)
	if path == "" {
		return nil, err
	}
	return jsonl.Open(path)
}

// The failures that outlast a turn.
const (
	limitFailure = "limit"
	loginFailure = "login"
)

// ending is what the last lines of a transcript say.
type ending struct {
	// resumable is set when there is a message of any kind, be it only /clear.
	resumable bool
	mark      string
	// open is set when the last turn has not ended.
	open bool
	// at is when the conversation last moved.
	at      time.Time
	failure string
	resetAt time.Time

	model, mode string
	// modeSinceTurn is a mode that was written down after the last turn.
	modeSinceTurn string
}

// lookBack bounds the search for a model and a mode. Claude Code repeats its metadata more often than this.
const lookBack = 2 << 20

func (h *Harness) ending(path string) (ending, error) {
	return h.endings.get(path, func(path string) (e ending, err error) {
		file, err := jsonl.Open(path)
		if err != nil {
			return e, err
		}
		defer file.Close()
		loggedIn, decided, foreign := false, false, ""
		err = file.Backward(func(l jsonl.Line) bool {
			r := parse(l)
			switch r.kind {
			case hookText:
			case other:
				if foreign == "" && r.foreign() {
					foreign = l.Mark()
				}
			case modeChange:
				if e.mode == "" {
					if e.mode = r.Get("permissionMode").Str; e.at.IsZero() {
						e.modeSinceTurn = e.mode
					}
				}
			case aside, boundary:
				e.resumable = true
				loggedIn = loggedIn || strings.Contains(r.content.Raw, "<command-name>/login<")
			case turnEnd:
				decided = true
			default:
				e.note(r, decided, loggedIn)
				decided = true
			}
			return e.mark == "" || (e.model == "" || e.mode == "") && file.Size-l.Offset < lookBack
		})
		// A format that Regroup does not know yet must not pass for an empty session. Claude Code is the judge of it.
		if e.mark == "" && foreign != "" {
			e.resumable, e.mark = true, foreign
		}
		return e, err
	})
}

// note takes in a step of the conversation. Steps come last first.
func (e *ending) note(r record, ended, loggedIn bool) {
	stop := r.Get("message.stop_reason").Str
	if e.at.IsZero() && e.mark == "" {
		e.resumable, e.at = true, r.time()
		e.open = !ended && r.kind != interrupt && r.kind != failure && (r.kind != reply || stop == "" || stop == "tool_use" || stop == "pause_turn")
		switch cause := r.Get("error").Str; {
		case r.kind != failure:
		case cause == "rate_limit", cause == "billing_error":
			if e.failure = limitFailure; r.Get("quotaLimits.resetsAt").Exists() {
				e.resetAt = time.Unix(r.Get("quotaLimits.resetsAt").Int(), 0)
			}
		case !loggedIn && (cause == "authentication_failed" || cause == "oauth_org_not_allowed"):
			e.failure = loginFailure
		}
	}
	// Claude Code takes a reply that broke off out of the file again.
	if e.mark == "" && (r.kind != reply || stop != "") {
		e.mark = r.Mark()
	}
	if r.kind == reply {
		e.model = cmp.Or(e.model, r.Get("requestedModel").Str, r.Get("message.model").Str)
	} else if e.mode == "" {
		e.mode = r.Get("permissionMode").Str
	}
}

// History implements harness.Records.
func (h *Harness) History(ref harness.Ref, known string) (harness.History, error) {
	path, err := h.locate(ref)
	if path == "" {
		return harness.History{Path: anywhere(ref), Reaches: err == nil && known == ""}, err
	}
	end, err := h.ending(path)
	if err != nil {
		return harness.History{Path: path}, err
	}
	history := harness.History{Path: path, Found: end.resumable, Mark: end.mark, CutOff: end.open}
	file, err := jsonl.Open(path)
	if err != nil {
		return history, err
	}
	defer file.Close()
	var torn, found error
	history.Torn, torn = file.Torn()
	_, history.Reaches, found = file.Find(known)
	if end.mark != known {
		err = errors.Join(file.Sync(), jsonl.SyncPath(filepath.Dir(path)))
	}
	return history, errors.Join(torn, found, err)
}
