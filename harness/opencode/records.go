package opencode

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"regroup/harness"
)

// List leaves Size at 0: to add up a session's rows is to read them.
func (*openCode) List(home string) ([]harness.Listed, error) {
	var all []harness.Listed
	err := inDatabase(context.Background(), home, func(db *database) error {
		return db.each(func(rows *sql.Rows) error {
			var id string
			var updated int64
			err := rows.Scan(&id, &updated)
			all = append(all, harness.Listed{Session: id, Updated: time.UnixMilli(updated)})
			return err
		}, `SELECT id, max(time_updated, coalesce(
				(SELECT time_updated FROM message WHERE session_id = s.id ORDER BY time_created DESC, id DESC LIMIT 1), 0))
			FROM session s WHERE parent_id IS NULL`)
	})
	return all, err
}

// Describe has no branch to give, since OpenCode records none.
func (*openCode) Describe(ref harness.Ref) (harness.Summary, error) {
	var summary harness.Summary
	err := inSession(context.Background(), ref, func(db *database) error {
		// `opencode run` denies its sessions the tools that would ask the user.
		err := db.row(`SELECT title, directory, coalesce(permission LIKE '%"question"%"plan_enter"%"plan_exit"%', 0) FROM session WHERE id = ?`,
			ref.Session).Scan(&summary.Title, &summary.Dir, &summary.OneShot)
		if err != nil {
			return err
		}
		return db.messages(ref.Session, "ASC LIMIT 20", func(m message) error {
			if summary.Prompt != "" {
				return errEnough
			}
			return db.entries(m, func(e harness.Entry) {
				if e.Kind == harness.Prompt && summary.Prompt == "" {
					summary.Prompt = harness.Clip(e.Text, 1<<10)
				}
			})
		})
	})
	return summary, err
}

// messages passes on a session's messages. order is ASC or DESC, and may have a LIMIT after it.
func (db *database) messages(session, order string, take func(message) error) error {
	direction, _, _ := strings.Cut(order, " ")
	return db.each(func(rows *sql.Rows) error {
		var id string
		var data []byte
		if err := rows.Scan(&id, &data); err != nil {
			return err
		}
		return take(parseMessage(id, data))
	}, `SELECT id, `+messageData("m")+` FROM message m WHERE session_id = ? ORDER BY time_created `+direction+`, id `+order, session)
}

// inSession calls read with the database that holds a session. The error for a missing one is fs.ErrNotExist.
func inSession(ctx context.Context, ref harness.Ref, read func(*database) error) error {
	var found bool
	err := inDatabase(ctx, ref.Home, func(db *database) (err error) {
		if found, err = db.hasSession(ref.Session); !found {
			return err
		}
		return read(db)
	})
	if err == nil && !found {
		return fmt.Errorf("%s: session %s: %w", databasePath(ref.Home), ref.Session, fs.ErrNotExist)
	}
	return err
}

// Read's cursor is the time and id of the last message read. A message that may still grow is left for the next call.
func (*openCode) Read(ref harness.Ref, cursor string, each func(harness.Entry)) (string, error) {
	at, after, _ := strings.Cut(cursor, " ")
	since, _ := strconv.ParseInt(at, 10, 64)
	err := inDatabase(context.Background(), ref.Home, func(db *database) error {
		return db.each(func(rows *sql.Rows) error {
			var id string
			var created int64
			var data []byte
			if err := rows.Scan(&id, &created, &data); err != nil {
				return err
			}
			m := parseMessage(id, data)
			if settled, err := db.settled(ref.Session, m, created); err != nil {
				return err
			} else if !settled {
				return errEnough
			}
			cursor = strconv.FormatInt(created, 10) + " " + id
			return db.entries(m, each)
		}, `SELECT id, time_created, `+messageData("m")+` FROM message m WHERE session_id = ? AND (time_created, id) > (?, ?) ORDER BY time_created, id`,
			ref.Session, since, after)
	})
	return cursor, err
}

// settled reports whether a message has all its parts, or was cut off for good.
func (db *database) settled(session string, m message, created int64) (bool, error) {
	if m.Role != user && m.Role != assistant || m.Time.Completed != 0 {
		return true, nil
	}
	return db.exists(`SELECT 1 FROM part WHERE message_id = ?1 AND ?2 = 'user' UNION ALL
		SELECT 1 FROM message m WHERE session_id = ?3 AND (time_created, id) > (?4, ?1) AND `+messageData("m")+`->>'role' = 'assistant'`,
		m.ID, m.Role, session, created)
}

func (*openCode) Recent(ref harness.Ref, n int) ([]harness.Entry, error) {
	var recent []harness.Entry
	err := inDatabase(context.Background(), ref.Home, func(db *database) error {
		return db.messages(ref.Session, "DESC", func(m message) error {
			if len(recent) >= n {
				return errEnough
			}
			var said []harness.Entry
			err := db.entries(m, func(e harness.Entry) {
				if e.Kind == harness.Prompt || e.Kind == harness.Reply {
					said = append(said, e)
				}
			})
			recent = slices.Concat(said, recent)
			return err
		})
	})
	return recent[max(0, len(recent)-max(n, 0)):], err
}

// entries passes on what one message holds.
func (db *database) entries(m message, each func(harness.Entry)) error {
	emit := func(e harness.Entry) {
		e.Time = time.UnixMilli(m.Time.Created)
		e.Text = harness.Clip(e.Text, harness.EntryTextLimit)
		each(e)
	}
	if m.Summary {
		if m.Finish != "" && m.Error == nil {
			emit(harness.Entry{Kind: harness.Compaction})
		}
		return nil
	}
	err := db.each(func(rows *sql.Rows) error {
		var data string
		err := rows.Scan(&data)
		for _, e := range partEntries(m.Role, data) {
			emit(e)
		}
		return err
	}, `SELECT coalesce(`+readable("p.data")+`, '') FROM part p WHERE message_id = ? ORDER BY id`, m.ID)
	if t := m.Tokens; t.Input+t.Output > 0 {
		emit(harness.Entry{Kind: harness.Usage, Tokens: t.Input + t.Output + t.Reasoning + t.Cache.Read + t.Cache.Write})
	}
	return err
}

func partEntries(role, data string) []harness.Entry {
	if role != user && role != assistant {
		return nil
	}
	part := gjson.Parse(data)
	switch part.Get("type").Str {
	case "text":
		e := harness.Entry{Kind: harness.Prompt, Text: part.Get("text").Str}
		switch {
		case e.Text == "" || part.Get("synthetic").Bool() || part.Get("ignored").Bool():
			return nil
		case role == assistant:
			e.Kind = harness.Reply
		case part.Get("metadata.regroup").Exists():
			e.Kind = harness.Delivery
		}
		return []harness.Entry{e}
	case "tool":
		tool := strings.Clone(part.Get("tool").Str)
		return []harness.Entry{
			{Kind: harness.ToolCall, Tool: tool, Text: part.Get("state.input").Raw},
			{Kind: harness.ToolResult, Tool: tool, Size: len(part.Get("state.output").Str) + len(part.Get("state.error").Str)},
		}
	}
	return nil
}
