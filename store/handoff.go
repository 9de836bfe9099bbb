package store

import (
	"context"
	"database/sql"
	"errors"
)

// Handoff is one version of a role's handoff.
type Handoff struct {
	ID      int64
	RoleID  int64
	Version int
	At      Time
	// AsOf is when the state of the work was last written. A change to another part leaves it, and Git, as they were.
	AsOf   Time
	Author string
	// TaskID is the task in hand when it was written, or 0.
	TaskID     int64
	SessionRow int64
	// LaunchID is the launch in which its background work was written.
	LaunchID int64
	// LeftBehind is set by a rotation that starts afresh.
	LeftBehind bool
	// Git is JSON, in the type of the package that writes it.
	Git      string
	Markdown string
	// Archived is set when it was left behind, or while its task is done.
	Archived bool `gorm:"->"`
}

const handoffArchived = "(h.left_behind OR EXISTS (SELECT 1 FROM tasks WHERE id = h.task_id AND state = 'done'))"

// Handoff returns a version of a role's handoff, or with 0 the newest. Its Version is 0 if there is none.
func (s *Store) Handoff(roleID int64, version int) (Handoff, error) {
	h := Handoff{RoleID: roleID}
	err := s.db.Raw(`SELECT id, version, at, as_of, author, task_id, session_row, launch_id, left_behind, git, markdown, `+handoffArchived+`
		FROM handoffs h WHERE role_id = ? AND ? IN (0, version) ORDER BY version DESC LIMIT 1`, roleID, version).Row().
		Scan(&h.ID, &h.Version, &h.At, &h.AsOf, &h.Author, &h.TaskID, &h.SessionRow, &h.LaunchID, &h.LeftBehind, &h.Git, &h.Markdown, &h.Archived)
	return h, unlessNoRow(err)
}

func unlessNoRow(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}

// Handoffs returns the versions of a role's handoff, newest first, without Git and Markdown.
func (s *Store) Handoffs(roleID int64) ([]Handoff, error) {
	var all []Handoff
	err := s.db.Raw("SELECT id, version, at, author, task_id, "+handoffArchived+" AS archived FROM handoffs h WHERE role_id = ? ORDER BY version DESC", roleID).Scan(&all).Error
	return all, err
}

// HadHandoff reports whether some version of a role's handoff has that text.
func (s *Store) HadHandoff(roleID int64, markdown string) (had bool, err error) {
	err = s.db.Raw("SELECT EXISTS (SELECT 1 FROM handoffs WHERE role_id = ? AND markdown = ?)", roleID, markdown).Row().Scan(&had)
	return had, err
}

// AddHandoff stores a role's next version, and sets its ID and Version.
func (s *Store) AddHandoff(ctx context.Context, h *Handoff) error {
	return s.Write(ctx, func(tx *Store) error {
		h.ID = 0
		if err := tx.db.Raw("SELECT ifnull(max(version), 0) + 1 FROM handoffs WHERE role_id = ?", h.RoleID).Row().Scan(&h.Version); err != nil {
			return err
		}
		return tx.db.Create(h).Error
	})
}

// LeaveHandoff archives a role's handoff, whatever becomes of its task.
func (s *Store) LeaveHandoff(ctx context.Context, roleID int64) error {
	return s.Write(ctx, func(tx *Store) error {
		return tx.db.Exec("UPDATE handoffs SET left_behind = 1 WHERE role_id = ? AND NOT left_behind", roleID).Error
	})
}

// HandoffFile is how a role's project file stood when it was last in step with the handoff.
type HandoffFile struct {
	RoleID  int64 `gorm:"primaryKey"`
	Path    string
	Sum     string
	Version int
}

// HandoffFile returns a role's record. Its Path is empty if there is none.
func (s *Store) HandoffFile(roleID int64) (HandoffFile, error) {
	f := HandoffFile{RoleID: roleID}
	err := s.db.Raw("SELECT path, sum, version FROM handoff_files WHERE role_id = ?", roleID).Row().Scan(&f.Path, &f.Sum, &f.Version)
	return f, unlessNoRow(err)
}

// SaveHandoffFile replaces a role's record.
func (s *Store) SaveHandoffFile(ctx context.Context, f HandoffFile) error {
	return s.Write(ctx, func(tx *Store) error { return tx.db.Save(&f).Error })
}

// Progress rises with every change to a task or a handoff.
func (s *Store) Progress() (n int64, err error) {
	err = s.db.Raw("SELECT ifnull((SELECT max(id) FROM task_events), 0) + ifnull((SELECT max(id) FROM handoffs), 0)").Row().Scan(&n)
	return n, err
}

// ProgressByRole gives each role a number that changes with its open tasks and its handoff.
func (s *Store) ProgressByRole() (map[int64]int64, error) {
	var rows []struct{ ID, N int64 }
	err := s.db.Raw(`SELECT id, ifnull((SELECT sum(updated) FROM tasks WHERE assignee_id = r.id AND state IN ('todo', 'doing', 'review', 'blocked')), 0) +
		ifnull((SELECT max(version) FROM handoffs WHERE role_id = r.id), 0) AS n FROM roles r`).Scan(&rows).Error
	all := make(map[int64]int64, len(rows))
	for _, row := range rows {
		all[row.ID] = row.N
	}
	return all, err
}

// LastFinishedTask returns the id of the task that a role finished last, or 0.
func (s *Store) LastFinishedTask(roleID int64) (id int64, err error) {
	err = s.db.Raw("SELECT id FROM tasks WHERE assignee_id = ? AND state = 'done' ORDER BY updated DESC LIMIT 1", roleID).Row().Scan(&id)
	return id, unlessNoRow(err)
}
