package store

import (
	"database/sql"
	"errors"
	"slices"
	"strconv"
	"strings"
)

// Task is a card on a team's board. A role's id is 0 where there is none.
type Task struct {
	ID, TeamID                   int64
	Title, Description, Criteria string
	State                        string
	AssigneeID, ReviewerID       int64
	Position                     int64
	// Started is when it first went to doing.
	Created, Started, Updated Time
	DependsOn                 []int64
	// Team, Assignee and Reviewer are today's names. They are read, never saved.
	Team, Assignee, Reviewer string
}

// TaskEvent is a change to a task, a comment on it, or both.
type TaskEvent struct {
	At              Time
	By              Party
	Change, Comment string
}

// TaskFilter picks tasks of a team. Its zero fields pick all.
type TaskFilter struct {
	TeamID        int64
	States        []string
	RoleID        int64 // as assignee or reviewer
	Offset, Limit int
}

// collect scans each row of a query by hand, which spares short commands GORM's reflection.
func collect[T any](s *Store, scan func(*sql.Rows, *T) error, query string, args ...any) ([]T, error) {
	rows, err := s.db.Raw(query, args...).Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		var row T
		if err := scan(rows, &row); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// among is the condition that a column holds one of the ids. With none, it always holds.
func among(column string, ids []int64) string {
	if len(ids) == 0 {
		return "1"
	}
	words := make([]string, len(ids))
	for i, id := range ids {
		words[i] = strconv.FormatInt(id, 10)
	}
	return column + " IN (" + strings.Join(words, ",") + ")"
}

func onlyRow[T any](rows []T, err error) (row T, _ error) {
	if err != nil {
		return row, err
	}
	if len(rows) == 0 {
		return row, ErrNotFound
	}
	return rows[0], nil
}

func (s *Store) tasks(where string, args ...any) ([]Task, error) {
	return collect(s, func(rows *sql.Rows, t *Task) error {
		var needs string
		err := rows.Scan(&t.ID, &t.TeamID, &t.Title, &t.Description, &t.Criteria, &t.State, &t.AssigneeID, &t.ReviewerID,
			&t.Position, &t.Created, &t.Started, &t.Updated, &t.Team, &t.Assignee, &t.Reviewer, &needs)
		for word := range strings.FieldsSeq(needs) {
			id, _ := strconv.ParseInt(word, 10, 64)
			t.DependsOn = append(t.DependsOn, id)
		}
		slices.Sort(t.DependsOn)
		return err
	}, `SELECT t.id, t.team_id, t.title, t.description, t.criteria, t.state, t.assignee_id, t.reviewer_id,
t.position, t.created, t.started, t.updated, (SELECT name FROM teams WHERE id = t.team_id),
ifnull((SELECT name FROM roles WHERE id = t.assignee_id), ''), ifnull((SELECT name FROM roles WHERE id = t.reviewer_id), ''),
ifnull((SELECT group_concat(on_id, ' ') FROM dependencies WHERE task_id = t.id), '')
FROM tasks t WHERE `+where, args...)
}

// Task returns a task, or ErrNotFound.
func (s *Store) Task(id int64) (Task, error) { return onlyRow(s.tasks("t.id = ?", id)) }

// Tasks returns a page of a board in its order, and how many tasks match in all.
func (s *Store) Tasks(f TaskFilter) ([]Task, int, error) {
	where, args := "t.team_id = ?", []any{f.TeamID}
	if f.RoleID != 0 {
		// The plus keeps SQLite to the role's indexes.
		where, args = "+t.team_id = ? AND (t.assignee_id = ? OR t.reviewer_id = ?)", append(args, f.RoleID, f.RoleID)
	}
	if len(f.States) > 0 {
		where, args = where+" AND t.state IN ?", append(args, f.States)
	}
	limit, order := f.Limit, "t.position"
	if limit == 0 {
		limit = -1
	}
	if len(f.States) > 1 {
		order = "+t.position"
	}
	tasks, err := s.tasks(where+" ORDER BY "+order+" LIMIT ? OFFSET ?", append(args, limit, f.Offset)...)
	total := len(tasks)
	if err == nil && (f.Offset > 0 || total == limit) {
		err = s.db.Raw("SELECT count(*) FROM tasks t WHERE "+where, args...).Row().Scan(&total)
	}
	return tasks, total, err
}

// TasksOf returns the open tasks that a role is assigned or is to review now, the one in hand first.
func (s *Store) TasksOf(roleID int64) ([]Task, error) {
	return s.tasks(`t.assignee_id = @role AND t.state IN ('doing', 'review', 'blocked', 'todo') OR t.reviewer_id = @role AND t.state = 'review'
ORDER BY CASE WHEN t.state = 'doing' THEN 0 WHEN t.state = 'review' AND t.reviewer_id = @role THEN 1 WHEN t.state = 'blocked' THEN 2 ELSE 3 END, t.position`,
		sql.Named("role", roleID))
}

// Dependants returns the open tasks that wait on a task.
func (s *Store) Dependants(id int64) ([]Task, error) {
	return s.tasks("t.id IN (SELECT task_id FROM dependencies WHERE on_id = ?) AND t.state != 'done' ORDER BY t.position", id)
}

// Unfinished returns the tasks that a task still waits on.
func (s *Store) Unfinished(id int64) ([]Task, error) {
	return s.tasks("t.id IN (SELECT on_id FROM dependencies WHERE task_id = ?) AND t.state != 'done' ORDER BY t.id", id)
}

// TasksNear returns the three tasks whose ids are nearest to id, in one team or with 0 in any.
func (s *Store) TasksNear(teamID, id int64) ([]Task, error) {
	return s.tasks("? IN (0, t.team_id) ORDER BY abs(t.id - ?), t.id LIMIT 3", teamID, max(id, 0))
}

// DependsOn reports whether a task waits on another, directly or through others.
func (s *Store) DependsOn(id, other int64) (found bool, err error) {
	err = s.db.Raw(`WITH RECURSIVE below(id) AS (VALUES (?) UNION SELECT on_id FROM dependencies, below WHERE task_id = below.id)
SELECT EXISTS (SELECT 1 FROM below WHERE id = ?)`, id, other).Row().Scan(&found)
	return found, err
}

// positionGap leaves room to move a task between two others without touching the rest.
const positionGap = 1 << 20

// PositionBefore returns a free position ahead of a task, or with ID 0 at the end. Call it inside Write.
func (s *Store) PositionBefore(teamID int64, next Task) (position int64, err error) {
	if next.ID == 0 {
		err = s.db.Raw("SELECT ifnull(max(position), 0) FROM tasks WHERE team_id = ?", teamID).Row().Scan(&position)
		return position + positionGap, err
	}
	err = s.db.Raw("SELECT ifnull(max(position), ?) FROM tasks WHERE team_id = ? AND position < ?",
		next.Position-2*positionGap, teamID, next.Position).Row().Scan(&position)
	if err == nil && next.Position-position < 2 {
		err = s.db.Exec("UPDATE tasks SET position = position + ? WHERE team_id = ? AND position >= ?", positionGap, teamID, next.Position).Error
		next.Position += positionGap
	}
	return position + (next.Position-position)/2, err
}

// SaveTask stores a task, new or changed, with the event that tells of it. Call it inside Write.
func (s *Store) SaveTask(t *Task, e TaskEvent) error {
	t.Updated = e.At
	values := []any{t.Title, t.Description, t.Criteria, t.State, t.AssigneeID, t.ReviewerID, t.Position, t.Started, t.Updated}
	var err error
	if t.ID == 0 {
		t.Created = e.At
		err = s.db.Raw(`INSERT INTO tasks (title, description, criteria, state, assignee_id, reviewer_id, position, started, updated, created, team_id)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`, append(values, t.Created, t.TeamID)...).Row().Scan(&t.ID)
	} else {
		err = errors.Join(s.db.Exec(`UPDATE tasks SET title = ?, description = ?, criteria = ?, state = ?, assignee_id = ?, reviewer_id = ?,
position = ?, started = ?, updated = ? WHERE id = ?`, append(values, t.ID)...).Error,
			s.db.Exec("DELETE FROM dependencies WHERE task_id = ?", t.ID).Error)
	}
	for _, on := range t.DependsOn {
		err = errors.Join(err, s.db.Exec("INSERT INTO dependencies VALUES (?, ?)", t.ID, on).Error)
	}
	if err != nil {
		return err
	}
	return s.db.Exec("INSERT INTO task_events (task_id, at, by_id, by_name, change, comment) VALUES (?, ?, ?, ?, ?, ?)",
		t.ID, e.At, e.By.ID, e.By.Name, e.Change, e.Comment).Error
}

// TaskEvents returns a task's history, oldest first.
func (s *Store) TaskEvents(id int64) ([]TaskEvent, error) {
	return collect(s, func(rows *sql.Rows, e *TaskEvent) error {
		return rows.Scan(&e.At, &e.By.ID, &e.By.Name, &e.Change, &e.Comment)
	}, `SELECT at, by_id, ifnull((SELECT name FROM roles WHERE id = by_id), by_name), change, comment FROM task_events WHERE task_id = ? ORDER BY id`, id)
}

// Charge is the task that a role is to work on.
type Charge struct {
	RoleID, TaskID int64
	Title, State   string
}

// Charges returns each role's first task: in hand, to review, to do, or else blocked. With no ids it covers all roles.
func (s *Store) Charges(roleIDs ...int64) ([]Charge, error) {
	return collect(s, func(rows *sql.Rows, c *Charge) error { return rows.Scan(&c.RoleID, &c.TaskID, &c.Title, &c.State) },
		`SELECT r.id, t.id, t.title, t.state FROM roles r CROSS JOIN tasks t ON t.id = coalesce(
(SELECT id FROM tasks WHERE assignee_id = r.id AND state = 'doing' ORDER BY position LIMIT 1),
(SELECT id FROM tasks WHERE reviewer_id = r.id AND state = 'review' ORDER BY position LIMIT 1),
(SELECT id FROM tasks WHERE assignee_id = r.id AND state = 'todo' ORDER BY position LIMIT 1),
(SELECT id FROM tasks WHERE assignee_id = r.id AND state = 'blocked' ORDER BY position LIMIT 1)) WHERE `+among("r.id", roleIDs))
}

// OpenBoard is a team with tasks that are not done.
type OpenBoard struct {
	TeamID  int64
	Open    int
	Updated Time // the last change to one of them
}

// OpenBoards returns the teams that have open tasks.
func (s *Store) OpenBoards() ([]OpenBoard, error) {
	return collect(s, func(rows *sql.Rows, b *OpenBoard) error { return rows.Scan(&b.TeamID, &b.Open, &b.Updated) },
		`SELECT teams.id, count(*), max(updated) FROM teams CROSS JOIN tasks ON team_id = teams.id AND state IN ('todo', 'doing', 'review', 'blocked') GROUP BY teams.id`)
}
