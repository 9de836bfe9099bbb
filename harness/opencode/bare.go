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
	trail
	// session is the one that it opened at its start or has worked in since, or "".
	session string
	// others are those that it may have open as well, or instead.
	others []string
}

// sight leaves a TUI's other sessions out unless they are wanted, since they take a search of all.
func (o *openCode) sight(db *database, ps harness.Processes, pid int, wantOthers bool) (seen sighting, err error) {
	line := argsOf(ps, pid)
	// A subagent says nothing of the screen: it may work for a session that the user has left.
	seen.trail, err = o.trails.of(ps, pid, line.kind() == server, func(session string) (bool, error) {
		root, err := db.root(session)
		return root == session, err
	})
	switch {
	case err != nil:
	case line.kind() == server:
		seen.others = seen.sessions
	case len(seen.sessions) > 0:
		seen.session = seen.sessions[0]
	case !line.on("fork"):
		seen.session, err = db.root(line.value("session"))
	}
	if err != nil || line.kind() != terminal && line.kind() != attached || seen.read && !wantOthers {
		return seen, err
	}
	seen.others, err = db.pickerOf(ps.Dir(pid))
	seen.others = slices.DeleteFunc(seen.others, func(id string) bool { return id == seen.session })
	// With no log to say otherwise, the arguments may be long out of date.
	if !seen.read && seen.session != "" && len(seen.others) > 0 {
		seen.session, seen.others = "", append(seen.others, seen.session)
	}
	return seen, err
}

// opened gives a TUI two entries, since a switch with no prompt after it leaves no trace.
func (s sighting) opened(pid int, shared bool) []harness.Opened {
	var opened []harness.Opened
	if s.session != "" {
		opened = append(opened, harness.Opened{PID: pid, Session: s.session})
	}
	if len(s.others) > 0 {
		opened = append(opened, harness.Opened{PID: pid, Candidates: s.others, Shared: shared})
	}
	return opened
}

func (o *openCode) sightIn(home string, ps harness.Processes, pid int) (seen sighting, err error) {
	if argsOf(ps, pid).kind() == utility {
		return seen, nil
	}
	err = inDatabase(context.Background(), home, func(db *database) error {
		seen, err = o.sight(db, ps, pid, true)
		return err
	})
	return seen, err
}

// observeBare also reports whether the agent has taken a prompt.
func (o *openCode) observeBare(ps harness.Processes, a harness.Agent) (live harness.Live, prompted bool, err error) {
	live.State = harness.Starting
	err = inDatabase(context.Background(), a.Home, func(db *database) error {
		seen, err := o.sight(db, ps, a.PID, false)
		live.State, live.Session, prompted = harness.Idle, seen.session, len(seen.sessions) > 0
		if err != nil || seen.session == "" {
			return err
		}
		return db.describeAgent(&live, argsOf(ps, a.PID).selection(), ps.StartedAt(a.PID).UnixMilli())
	})
	return live, prompted, err
}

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
// project that were started at or below the same place in a checkout. Empty ones
// are left out, or such a TUI would keep every new role of its project from starting.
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
	return db.strings(`SELECT id FROM session s WHERE parent_id IS NULL AND (directory = ?1
		OR project_id = 'global' AND instr(directory, ?1 || '/') = 1
		OR project_id IN (SELECT id FROM project WHERE id != 'global' AND (worktree = ?2 OR ?2 IN (SELECT value FROM json_each(sandboxes))))
			AND (?3 = '' OR path = ?3 OR instr(path, ?3 || '/') = 1))
		AND EXISTS (SELECT 1 FROM message WHERE session_id = s.id)
		ORDER BY time_updated DESC`, dir, top, place)
}
