package opencode

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"regroup/harness"
)

// trail is what one process has written to the log that all processes of a home share.
type trail struct {
	// read is set when the process's lines could be told from the others, and its log level lets prompts show.
	read bool
	// sessions are those that it made or prompted, newest first.
	sessions []string
	// end is the offset after its last line.
	end int64
}

type sessionFilter func(session string) (bool, error)

// trailCache saves reading the same lines at each poll.
type trailCache struct {
	mu    sync.Mutex
	known map[[2]uint64]trail // by pid and start time
}

// of returns a process's trail: all the sessions that count, or at least the newest.
func (c *trailCache) of(ps harness.Processes, pid int, all bool, counts sessionFilter) (trail, error) {
	// The TUI and its server each have the log open, and each descriptor stands after its own last line.
	var fd int
	var end int64
	for n, path := range ps.OpenFiles(pid) {
		if strings.HasPrefix(filepath.Base(path), name+".log") {
			if at := offsetOf(pid, n); at > end {
				fd, end = n, at
			}
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	key := [2]uint64{uint64(pid), ps.Start(pid)}
	old := c.known[key]
	if end == old.end {
		return old, nil
	}
	log, err := reopen(pid, fd)
	if err != nil {
		// The process has just ended.
		return trail{}, nil
	}
	defer log.Close()
	if end < old.end {
		old.end = 0
	}
	// The margin is for a clock that was set since the start.
	t, err := readTrail(log, old.end, end, ps.StartedAt(pid).Add(-24*time.Hour), all, counts)
	if err != nil {
		return t, fmt.Errorf("read the log of OpenCode process %d: %w", pid, err)
	}
	t.read = t.read || old.read
	for _, session := range old.sessions {
		t.note(session)
	}
	if c.known == nil || len(c.known) > 1000 {
		c.known = map[[2]uint64]trail{}
	}
	c.known[key] = t
	return t, nil
}

func (t *trail) note(session string) {
	if !slices.Contains(t.sessions, session) {
		t.sessions = append(t.sessions, session)
	}
}

// readTrail reads back from end to start, and follows the run that wrote the last line.
func readTrail(log io.ReaderAt, start, end int64, notBefore time.Time, all bool, counts sessionFilter) (trail, error) {
	t := trail{end: end}
	// A log that was emptied since says nothing, even if others have filled it again.
	last := make([]byte, 1)
	if _, err := log.ReadAt(last, max(end-1, 0)); err != nil || last[0] != '\n' {
		return t, nil
	}
	oldest := notBefore.UTC().Format(time.RFC3339)
	var run string
	var failed error
	err := linesBackward(log, start, end, func(line []byte) bool {
		entry, ok := parseLogLine(line)
		if !ok {
			return true
		}
		run = cmp.Or(run, entry.run)
		t.read = t.read || entry.run == run && entry.level == "level=INFO"
		if session := entry.session(); entry.run == run && session != "" {
			if ok, failed = counts(session); ok {
				t.note(session)
			}
		}
		return failed == nil && entry.time >= oldest && (all || len(t.sessions) == 0)
	})
	return t, errors.Join(err, failed)
}

// linesBackward passes on lines, last first, until each returns false. It cuts a line that is longer than its buffer.
func linesBackward(r io.ReaderAt, start, end int64, each func([]byte) bool) error {
	buffer := make([]byte, min(64<<10, end-start))
	for end > start {
		from := max(start, end-int64(len(buffer)))
		chunk := buffer[:end-from]
		if _, err := r.ReadAt(chunk, from); err != nil {
			return err
		}
		// The first line may begin before the chunk, so the next one takes it.
		if i := bytes.IndexByte(chunk, '\n') + 1; from > start && i < len(chunk) {
			chunk, from = chunk[i:], from+int64(i)
		}
		for _, line := range slices.Backward(bytes.Split(chunk, []byte("\n"))) {
			if !each(line) {
				return nil
			}
		}
		end = from
	}
	return nil
}

// logEntry is a line of the form `timestamp=… level=… run=… message=…`.
type logEntry struct{ time, level, run, message string }

func parseLogLine(line []byte) (logEntry, bool) {
	fields := strings.SplitN(string(line), " ", 4)
	if len(fields) < 4 {
		return logEntry{}, false
	}
	at, isTime := strings.CutPrefix(fields[0], "timestamp=")
	run, isRun := strings.CutPrefix(fields[2], "run=")
	return logEntry{at, fields[1], run, fields[3]}, isTime && isRun
}

// session returns the session that the entry shows being made or prompted, or "".
func (e logEntry) session() string {
	rest, ok := strings.CutPrefix(e.message, "message=created id=")
	if !ok {
		// Only a turn's first step: one that the user has left behind goes on logging the others.
		if rest, ok = strings.CutPrefix(e.message, "message=loop session.id="); !strings.HasSuffix(rest, " step=0") {
			return ""
		}
	}
	if id, _, _ := strings.Cut(rest, " "); ok && strings.HasPrefix(id, "ses") {
		return id
	}
	return ""
}
