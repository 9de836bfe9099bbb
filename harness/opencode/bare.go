package opencode

// An agent without the plugins is known only by its arguments, its log and the
// database. These show where it last worked, and no switch since.

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"regroup/harness"
)

// sighting is what is known of a process without the plugins.
type sighting struct {
	// session is the one that it opened at its start or has worked in since, or "".
	session string
	// others are those that it may have open as well, or instead.
	others []string
}

// lastSession returns the session that a process last worked in, or else was started on.
func lastSession(db *database, line commandLine, t trail) (string, error) {
	switch {
	case len(t.sessions) > 0:
		return db.root(t.sessions[0])
	case line.on("fork"):
		return "", nil
	}
	return db.root(line.value("session"))
}

func (o *openCode) sight(db *database, ps harness.Processes, pid int) (sighting, error) {
	line := argsOf(ps, pid)
	t, err := o.trails.of(ps, pid, line.kind() == server)
	if err != nil {
		return sighting{}, err
	}
	var seen sighting
	if seen.session, err = lastSession(db, line, t); err != nil {
		return seen, err
	}
	switch line.kind() {
	case server:
		seen = sighting{others: t.sessions}
	case terminal, attached:
		seen.others, err = db.pickerOf(ps.Dir(pid))
		seen.others = slices.DeleteFunc(seen.others, func(id string) bool { return id == seen.session })
		// With no log to say otherwise, the arguments may be long out of date.
		if !t.read && seen.session != "" && len(seen.others) > 0 {
			seen = sighting{others: append(seen.others, seen.session)}
		}
	default:
	}
	return seen, err
}

func (o *openCode) openInBare(ps harness.Processes, pid int, home string) ([]harness.Opened, error) {
	kind := argsOf(ps, pid).kind()
	if kind == utility {
		return nil, nil
	}
	var opened []harness.Opened
	err := inDatabase(context.Background(), home, func(db *database) error {
		seen, err := o.sight(db, ps, pid)
		if seen.session != "" {
			opened = append(opened, harness.Opened{PID: pid, Session: seen.session})
		}
		if len(seen.others) > 0 {
			opened = append(opened, harness.Opened{PID: pid, Candidates: seen.others, Shared: kind == server})
		}
		return err
	})
	return opened, err
}

func (o *openCode) observeBare(ps harness.Processes, a harness.Agent) (harness.Live, error) {
	live := harness.Live{State: harness.Starting}
	err := inDatabase(context.Background(), a.Home, func(db *database) error {
		seen, err := o.sight(db, ps, a.PID)
		if live.State = harness.Idle; err != nil || seen.session == "" {
			return err
		}
		live.Session = seen.session
		return db.describeAgent(&live, argsOf(ps, a.PID).selection(), ps.StartedAt(a.PID).UnixMilli())
	})
	// A launch of Regroup's shows its session only when the screen is up.
	if a.RunDir != "" && a.Title != nil && a.Screen != nil && a.Title() != "" && !isTitle(a.Title()) && a.Screen() != "" &&
		!strings.Contains(a.Screen(), "┃") {
		return harness.Live{State: harness.Starting}, err
	}
	return live, err
}

func isTitle(title string) bool { return title == "OpenCode" || strings.HasPrefix(title, "OC | ") }

// describeAgent fills in what the stored session tells of an agent that was started at `since`.
func (db *database) describeAgent(live *harness.Live, started selection, since int64) error {
	last := selection{Auto: started.Auto}
	err := db.row(`SELECT directory, coalesce(agent, ''), coalesce((model->>'providerID') || '/' || (model->>'id'), '')
		FROM session WHERE id = ?`, live.Session).Scan(&live.Dir, &last.Agent, &last.Model)
	if errors.Is(err, sql.ErrNoRows) {
		live.Session = ""
		return nil
	}
	if err != nil {
		return err
	}
	end, err := db.ending(live.Session)
	// What an earlier process left behind says nothing of this one.
	if err != nil || end.last.Time.Created < since {
		return err
	}
	live.Choices = last.choices()
	switch {
	case end.open:
		live.State = harness.Working
	case end.last.Error != nil:
		failure{At: end.last.Time.Completed, Error: *end.last.Error}.explain(live)
	}
	return nil
}

// pickerOf returns the sessions that /sessions offers in a TUI in dir: those of its
// project that were started at or below the same place in a checkout.
func (db *database) pickerOf(dir string) ([]string, error) {
	if dir == "" {
		return nil, nil
	}
	top := dir
	for ; top != filepath.Dir(top); top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			break
		}
	}
	place := strings.TrimPrefix(strings.TrimPrefix(dir, top), "/")
	// Outside git, and before the first commit, the project is "global". Only the folder relates those.
	return db.strings(`SELECT id FROM session WHERE parent_id IS NULL AND (directory = ?1
		OR project_id = 'global' AND instr(directory, ?1 || '/') = 1
		OR project_id IN (SELECT id FROM project WHERE id != 'global' AND (worktree = ?2 OR ?2 IN (SELECT value FROM json_each(sandboxes))))
			AND (?3 = '' OR path = ?3 OR instr(path, ?3 || '/') = 1))
		ORDER BY time_updated DESC`, dir, top, place)
}
