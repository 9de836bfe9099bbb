package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
)

// Notice is something that the user is told once. It is kept until it has gone both ways.
type Notice struct {
	ID, TeamID       int64
	Kind, Role, Text string
	At               Time
	// Seen is set once the user was shown it, and Piped once the notify command has had it.
	Seen, Piped bool
	// Team is today's name. It is read, never saved.
	Team string
}

// noticesKept bounds the notices of a machine where nobody reads them.
const noticesKept = 1000

// AddNotice stores a notice.
func (s *Store) AddNotice(ctx context.Context, n Notice) error {
	return s.Write(ctx, func(tx *Store) error {
		return errors.Join(
			tx.db.Exec("INSERT INTO notices (team_id, kind, role, text, at, seen, piped) VALUES (?, ?, ?, ?, ?, ?, ?)",
				n.TeamID, n.Kind, n.Role, n.Text, Now(), n.Seen, n.Piped).Error,
			tx.db.Exec("DELETE FROM notices WHERE id <= last_insert_rowid() - ?", noticesKept).Error)
	})
}

func (s *Store) notices(where string, args ...any) ([]Notice, error) {
	return collect(s, func(rows *sql.Rows, n *Notice) error {
		return rows.Scan(&n.ID, &n.TeamID, &n.Team, &n.Kind, &n.Role, &n.Text, &n.At)
	}, "SELECT id, team_id, (SELECT name FROM teams WHERE id = team_id), kind, role, text, at FROM notices WHERE "+where, args...)
}

// UnseenNotices returns the newest that the user was not shown, oldest first. A negative limit means all.
func (s *Store) UnseenNotices(limit int) ([]Notice, error) {
	notices, err := s.notices("NOT seen ORDER BY id DESC LIMIT ?", limit)
	slices.Reverse(notices)
	return notices, err
}

// UnpipedNotices returns those that the notify command has not had, oldest first.
func (s *Store) UnpipedNotices() ([]Notice, error) { return s.notices("NOT piped ORDER BY id") }

// NoticesSeen records that the user was shown a notice and all before it.
func (s *Store) NoticesSeen(ctx context.Context, id int64) error {
	return s.noticesGone(ctx, "UPDATE notices SET seen = 1 WHERE NOT seen AND id <= ?", id)
}

// NoticesPiped records that the notify command has had a notice and all before it.
func (s *Store) NoticesPiped(ctx context.Context, id int64) error {
	return s.noticesGone(ctx, "UPDATE notices SET piped = 1 WHERE NOT piped AND id <= ?", id)
}

func (s *Store) noticesGone(ctx context.Context, update string, id int64) error {
	return s.Write(ctx, func(tx *Store) error {
		return errors.Join(tx.db.Exec(update, id).Error, tx.db.Exec("DELETE FROM notices WHERE seen AND piped").Error)
	})
}

// Told returns the subjects that somebody has been told of and that still hold, each with when.
func (s *Store) Told() (map[string]Time, error) {
	told := map[string]Time{}
	_, err := collect(s, func(rows *sql.Rows, subject *string) error {
		var at Time
		err := rows.Scan(subject, &at)
		told[*subject] = at
		return err
	}, "SELECT subject, at FROM told")
	return told, err
}

// Tell records that a subject has been told of now. Call it inside Write.
func (s *Store) Tell(subject string) error {
	return s.db.Exec("INSERT OR REPLACE INTO told VALUES (?, ?)", subject, Now()).Error
}

// Untell forgets a subject, so that it is news when it holds again. Call it inside Write.
func (s *Store) Untell(subject string) error {
	return s.db.Exec("DELETE FROM told WHERE subject = ?", subject).Error
}
