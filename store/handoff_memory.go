package store

import (
	"context"
	"reflect"
)

// Recall is what a session's agent has been told, and what it is still owed.
type Recall struct {
	SessionRow int64 `gorm:"primaryKey"`
	// WindowSize is the size of the context window, where a hook tells it.
	WindowSize int
	Check      Check `gorm:"embedded;embeddedPrefix:check_"`
	// Owed names the moment for which a briefing is due. It stays until a turn
	// has ended in the launch that it was GivenIn, since a power cut may lose it before.
	Owed    string
	GivenIn int64
	// Wake is the message that starts the turn in which it is given, or 0.
	Wake        int64
	CompactedAt Time
	// LaunchID is the last launch seen. Jobs ran on after its last turn, and LostJobs ended with an earlier launch.
	LaunchID int64
	Jobs     Strings
	LostJobs Strings
	// Parent is the role that the session was forked from.
	Parent string
	// Told is the agent's post, in the words that it knows.
	Told string
}

// Check is a recovery check.
type Check struct {
	State, Detail string
	At            Time
}

// Recall returns a session's row, which is blank if none is stored. Every hook reads it, so it is scanned by hand.
func (s *Store) Recall(sessionRow int64) (Recall, error) {
	r := Recall{SessionRow: sessionRow}
	err := s.db.Raw(`SELECT window_size, check_state, check_detail, check_at, owed, given_in, wake, compacted_at, launch_id, jobs, lost_jobs, parent, told
		FROM recalls WHERE session_row = ?`, sessionRow).Row().
		Scan(&r.WindowSize, &r.Check.State, &r.Check.Detail, &r.Check.At, &r.Owed, &r.GivenIn, &r.Wake, &r.CompactedAt, &r.LaunchID, &r.Jobs, &r.LostJobs, &r.Parent, &r.Told)
	return r, unlessNoRow(err)
}

// ChangeRecall saves what change does to a session's row. It tries change on a copy first, and
// begins no transaction if that makes no difference, so change must do nothing but edit the row.
func (s *Store) ChangeRecall(ctx context.Context, sessionRow int64, change func(*Recall)) (Recall, error) {
	before, err := s.Recall(sessionRow)
	r := before
	if change(&r); err != nil || reflect.DeepEqual(r, before) {
		return r, err
	}
	err = s.Write(ctx, func(tx *Store) error {
		if r, err = tx.Recall(sessionRow); err != nil {
			return err
		}
		change(&r)
		return tx.db.Exec("REPLACE INTO recalls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", sessionRow,
			r.WindowSize, r.Check.State, r.Check.Detail, r.Check.At, r.Owed, r.GivenIn, r.Wake, r.CompactedAt, r.LaunchID, r.Jobs, r.LostJobs, r.Parent, r.Told).Error
	})
	return r, err
}

// HadJobs reports whether background work was running when a session's last turn ended, and its agent has not been told that it is gone.
func (s *Store) HadJobs(sessionRow int64) bool {
	r, _ := s.Recall(sessionRow)
	return len(r.Jobs) > 0 || len(r.LostJobs) > 0 && r.Wake == 0
}

// Gauge is what has been read from a session's record, up to Cursor.
type Gauge struct {
	SessionRow  int64 `gorm:"primaryKey"`
	Tokens      int
	WindowSize  int
	Compactions int
	// StaleBefore is the moment since which so much has happened that an older handoff is stale.
	StaleBefore Time
	Advice      string
	AdviceWhy   string
	Cursor      string
	// Trail is JSON, in the type of the package that writes it.
	Trail string
}

// Gauge returns a session's row, which is blank if none is stored.
func (s *Store) Gauge(sessionRow int64) (Gauge, error) {
	g := Gauge{SessionRow: sessionRow}
	err := s.db.Raw("SELECT tokens, window_size, compactions, stale_before, advice, advice_why, cursor, trail FROM gauges WHERE session_row = ?", sessionRow).Row().
		Scan(&g.Tokens, &g.WindowSize, &g.Compactions, &g.StaleBefore, &g.Advice, &g.AdviceWhy, &g.Cursor, &g.Trail)
	return g, unlessNoRow(err)
}

// SwapGauge replaces a session's row, unless that is no longer the one that was read.
func (s *Store) SwapGauge(ctx context.Context, read, next Gauge) error {
	if read == next {
		return nil
	}
	return s.Write(ctx, func(tx *Store) error {
		if now, err := tx.Gauge(read.SessionRow); err != nil || now != read {
			return err
		}
		return tx.db.Save(&next).Error
	})
}

// Memory is what status shows of a role's context and handoff.
type Memory struct {
	Tokens, WindowSize, Compactions int
	StaleBefore                     Time
	Advice, AdviceWhy               string
	Check                           Check
	// HandoffAt, HandoffAsOf and HandoffTask are zero with no handoff, or an archived one.
	HandoffAt, HandoffAsOf Time
	HandoffTask            int64
}

// Memories returns the Memory of each of these roles.
func (s *Store) Memories(roleIDs []int64) (map[int64]Memory, error) {
	rows, err := s.db.Raw(`SELECT r.id, ifnull(g.tokens, 0), coalesce(nullif(g.window_size, 0), c.window_size, 0), ifnull(g.compactions, 0),
		ifnull(g.stale_before, 0), ifnull(g.advice, ''), ifnull(g.advice_why, ''), ifnull(c.check_state, ''), ifnull(c.check_detail, ''), ifnull(c.check_at, 0),
		ifnull(h.at, 0), ifnull(h.as_of, 0), ifnull(h.task_id, 0)
		FROM roles r LEFT JOIN gauges g ON g.session_row = r.session_row LEFT JOIN recalls c ON c.session_row = r.session_row
		LEFT JOIN handoffs h ON h.id = (SELECT id FROM handoffs WHERE role_id = r.id ORDER BY version DESC LIMIT 1) AND NOT `+handoffArchived+`
		WHERE r.id IN ?`, roleIDs).Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	all := make(map[int64]Memory, len(roleIDs))
	for rows.Next() {
		var id int64
		var m Memory
		if err := rows.Scan(&id, &m.Tokens, &m.WindowSize, &m.Compactions, &m.StaleBefore, &m.Advice, &m.AdviceWhy,
			&m.Check.State, &m.Check.Detail, &m.Check.At, &m.HandoffAt, &m.HandoffAsOf, &m.HandoffTask); err != nil {
			return nil, err
		}
		all[id] = m
	}
	return all, rows.Err()
}
