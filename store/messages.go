package store

import (
	"database/sql"
	"slices"
)

// Party is who writes or reads: a role, the user or Regroup. Name follows a
// renamed role, and outlives a removed one.
type Party struct {
	ID   int64
	Name string
}

// The ids of the parties that are no role.
const (
	UserID    = 0
	RegroupID = -1
)

// Message is an entry of a team's log.
type Message struct {
	ID, TeamID int64
	From, To   Party
	Text       string
	State      string
	Note       bool
	TaskID     int64
	At         Time
	// First, Asked and Topic are for Regroup's own messages.
	First, Asked bool
	Topic        string
	// Counted is set while it counts towards the brake.
	Counted bool
	// ParcelID is set from its hand-over until it has arrived.
	ParcelID int64
}

// MessageFilter picks messages of a team. Its zero fields pick all.
type MessageFilter struct {
	TeamID int64
	// Party picks those from or to a role, the user or Regroup.
	Party  *int64
	TaskID int64
	// Words must all be in the text, in any letter case.
	Words         []string
	After, Before int64
	// Limit keeps the newest.
	Limit int
}

// stillWaiting is spelt as in the index messages_waiting, or SQLite would not use that.
const stillWaiting = "state IN ('queued', 'held')"

func (s *Store) messages(rest string, args ...any) ([]Message, error) {
	return collect(s, func(rows *sql.Rows, m *Message) error {
		return rows.Scan(&m.ID, &m.TeamID, &m.From.ID, &m.From.Name, &m.To.ID, &m.To.Name, &m.Text, &m.State, &m.Note, &m.TaskID, &m.At,
			&m.First, &m.Asked, &m.Topic, &m.ParcelID)
	}, `SELECT id, team_id, from_id, ifnull((SELECT name FROM roles WHERE id = from_id), from_name),
to_id, ifnull((SELECT name FROM roles WHERE id = to_id), to_name), text, state, note, task_id, at, first, asked, topic, parcel_id
FROM messages `+rest, args...)
}

// Message returns a message, or ErrNotFound.
func (s *Store) Message(id int64) (Message, error) { return onlyRow(s.messages("WHERE id = ?", id)) }

// page returns what a filter picks, oldest first. A match narrows it through the word index.
func (s *Store) page(f MessageFilter, match string) ([]Message, error) {
	where, args := "team_id = ? AND id > ?", []any{f.TeamID, f.After}
	if match != "" {
		where, args = where+" AND id IN (SELECT rowid FROM message_words(?))", append(args, match)
	}
	if f.Before != 0 {
		where, args = where+" AND id < ?", append(args, f.Before)
	}
	if f.TaskID != 0 {
		where, args = "+"+where+" AND task_id != 0 AND task_id = ?", append(args, f.TaskID)
	}
	for _, word := range f.Words {
		where, args = where+" AND text GLOB ?", append(args, anyCaseGlob(word))
	}
	limit := f.Limit
	if limit == 0 {
		limit = -1
	}
	const newest = " ORDER BY id DESC LIMIT ?"
	if f.Party != nil {
		// Two walks along an index each, where an OR would sort all that the party ever wrote.
		where = "id IN (SELECT id FROM messages WHERE " + where + " AND from_id = ? UNION SELECT id FROM messages WHERE " + where + " AND to_id = ?" + newest + ")"
		args = slices.Concat(args, []any{*f.Party}, args, []any{*f.Party, limit})
	}
	page, err := s.messages("WHERE "+where+newest, append(args, limit)...)
	slices.Reverse(page)
	return page, err
}

// WaitingFor returns a role's queued and held messages, in the order that they go out.
func (s *Store) WaitingFor(roleID int64) ([]Message, error) {
	return s.messages("INDEXED BY messages_waiting WHERE to_id = ? AND "+stillWaiting+" ORDER BY first DESC, id", roleID)
}

// Backlog counts what waits for a role.
type Backlog struct {
	RoleID       int64
	Queued, Held int
	// Waking counts the queued messages that are no notes, and Handed those in a parcel.
	Waking, Handed int
}

// Backlogs returns one for each of those roles, or with none of all, that a message waits for.
func (s *Store) Backlogs(roleIDs ...int64) ([]Backlog, error) {
	return collect(s, func(rows *sql.Rows, b *Backlog) error {
		return rows.Scan(&b.RoleID, &b.Queued, &b.Held, &b.Waking, &b.Handed)
	},
		`SELECT to_id, sum(state = 'queued'), sum(state = 'held'), sum(state = 'queued' AND NOT note), sum(parcel_id != 0)
FROM messages INDEXED BY messages_waiting WHERE `+stillWaiting+" AND "+among("to_id", roleIDs)+" GROUP BY to_id")
}

// AddMessage stores a message, and sets its ID. Call it inside Write.
func (s *Store) AddMessage(m *Message) error {
	return s.db.Raw(`INSERT INTO messages (team_id, from_id, from_name, to_id, to_name, text, state, note, task_id, at, first, asked, topic, counted, parcel_id)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0) RETURNING id`,
		m.TeamID, m.From.ID, m.From.Name, m.To.ID, m.To.Name, m.Text, m.State, m.Note, m.TaskID, m.At, m.First, m.Asked, m.Topic, m.Counted).Row().Scan(&m.ID)
}

// CancelMessage cancels a waiting message that is in no parcel, and reports whether it was one. Call it inside Write.
func (s *Store) CancelMessage(id int64) (bool, error) {
	result := s.db.Exec("UPDATE messages SET state = 'cancelled' WHERE id = ? AND parcel_id = 0 AND "+stillWaiting, id)
	return result.RowsAffected > 0, result.Error
}

// CancelTopic cancels the waiting messages on a topic that are in no parcel, for one role or with 0 for all. Call it inside Write.
func (s *Store) CancelTopic(roleID int64, topic string) error {
	return s.db.Exec("UPDATE messages INDEXED BY messages_waiting SET state = 'cancelled' WHERE ? IN (0, to_id) AND topic = ? AND parcel_id = 0 AND "+stillWaiting, roleID, topic).Error
}

// Posted returns the roles that Regroup has sent a message on a topic since their last launch, or one that still waits.
// It reads a role's messages only back to the last one before that launch.
func (s *Store) Posted(teamID int64, topic string) ([]int64, error) {
	return collect(s, func(rows *sql.Rows, id *int64) error { return rows.Scan(id) },
		`SELECT r.id FROM roles r LEFT JOIN launches l ON l.role_id = r.id WHERE r.team_id = @team AND (
EXISTS (SELECT 1 FROM messages INDEXED BY messages_waiting WHERE to_id = r.id AND `+stillWaiting+` AND state = 'queued' AND from_id = @regroup AND topic = @topic) OR
(SELECT at >= ifnull(l.created, 0) FROM messages INDEXED BY messages_to WHERE to_id = r.id AND team_id = @team
AND (at < ifnull(l.created, 0) OR from_id = @regroup AND topic = @topic) ORDER BY id DESC LIMIT 1))`,
		sql.Named("team", teamID), sql.Named("topic", topic), sql.Named("regroup", RegroupID))
}

// Rate is how much one role has written to another.
type Rate struct {
	// Lately counts those on the same task, or on none, since the later moment. InAll counts all since the earlier.
	Lately, InAll int
	Held          bool
}

// RateOf returns the rate that a message would add to.
func (s *Store) RateOf(m Message, earlier, later Time) (r Rate, err error) {
	err = s.db.Raw(`SELECT ifnull(sum(at >= ? AND task_id = ?), 0), count(*),
EXISTS (SELECT 1 FROM messages INDEXED BY messages_waiting WHERE to_id = ? AND `+stillWaiting+` AND state = 'held' AND from_id = ?)
FROM messages INDEXED BY messages_counted WHERE counted AND from_id = ? AND to_id = ? AND at >= ?`,
		later, m.TaskID, m.To.ID, m.From.ID, m.From.ID, m.To.ID, earlier).Row().Scan(&r.Lately, &r.InAll, &r.Held)
	return r, err
}

// LetGo queues a team's held messages, starts its rates anew, and returns how many were held. Call it inside Write.
func (s *Store) LetGo(teamID int64) (int64, error) {
	if err := s.db.Exec("UPDATE messages INDEXED BY messages_counted SET counted = 0 WHERE counted AND from_id IN (SELECT id FROM roles WHERE team_id = ?)", teamID).Error; err != nil {
		return 0, err
	}
	result := s.db.Exec("UPDATE messages INDEXED BY messages_waiting SET state = 'queued' WHERE team_id = ? AND state = 'held' AND "+stillWaiting, teamID)
	return result.RowsAffected, result.Error
}
