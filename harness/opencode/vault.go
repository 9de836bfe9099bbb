package opencode

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"regroup/harness"
)

// A session's copy is a small database of its rows and its subagents'. Rows are
// only added and updated, and removed only where the user took them back, so no
// loss in the original reaches it.
const (
	copyFile   = "session.db"
	copySchema = `
		CREATE TABLE IF NOT EXISTS main.session (id TEXT PRIMARY KEY, parent_id TEXT, info TEXT NOT NULL);
		CREATE TABLE IF NOT EXISTS main.message (id TEXT PRIMARY KEY, session_id TEXT, time_created INTEGER, time_updated INTEGER, data TEXT);
		CREATE TABLE IF NOT EXISTS main.part (id TEXT PRIMARY KEY, message_id TEXT, time_updated INTEGER, data TEXT);
		CREATE INDEX IF NOT EXISTS main.message_order ON message (session_id, time_created, id);
		CREATE INDEX IF NOT EXISTS main.part_order ON part (message_id, id)`
)

func (*openCode) Backup(ctx context.Context, ref harness.Ref, dir string) error {
	var family []string
	err := inDatabase(ctx, ref.Home, func(db *database) (err error) {
		if family, err = db.family(ref.Session); err != nil || len(family) == 0 {
			return err
		}
		return db.checkLayout(ref.Session)
	})
	if err != nil || len(family) == 0 {
		return err
	}
	path := filepath.Join(dir, copyFile)
	err = update(ctx, ref.Home, path, family)
	if isDamage(err) && isDamaged(ctx, path) {
		// It may still hold what the original has lost.
		if err = os.Rename(path, path+".damaged"); err == nil {
			err = update(ctx, ref.Home, path, family)
		}
	}
	return err
}

// checkLayout fails where prompts are in the table that OpenCode has prepared for them, since the copy would miss them.
func (db *database) checkLayout(session string) error {
	moved, err := db.exists(`SELECT 1 FROM sqlite_master WHERE name = 'session_message'`)
	if moved {
		moved, err = db.exists(`SELECT 1 FROM session_message WHERE session_id = ? AND type = 'user'`, session)
	}
	if moved {
		return errNewLayout
	}
	return err
}

func isDamaged(ctx context.Context, path string) bool {
	var verdict string
	err := transact(ctx, readOnly(path), "", func(db *database) error { return db.row(`PRAGMA quick_check(1)`).Scan(&verdict) })
	return isDamage(err) || err == nil && verdict != "ok"
}

func update(ctx context.Context, home, path string, family []string) error {
	if err := createPrivate(path); err != nil {
		return err
	}
	return withCopy(ctx, home, path, func(db *database) error {
		if err := db.exec(copySchema); err != nil {
			return err
		}
		for _, session := range family {
			if err := db.copySession(session); err != nil {
				return err
			}
		}
		// A power cut must not leave the original with an older form of a row than the copy: import would keep that one.
		return db.sync()
	})
}

// createPrivate makes an empty file if there is none. SQLite would make one that others can read.
func createPrivate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

// withCopy runs work on a copy, with the home's database attached as `source`.
func withCopy(ctx context.Context, home, path string, work func(*database) error) error {
	source := databasePath(home)
	err := transact(ctx, fileURL(path)+"?_pragma=synchronous(extra)&_txlock=immediate", source, func(db *database) error {
		db.path = source
		return work(db)
	})
	if err != nil {
		return fmt.Errorf("copy from %s to %s: %w", source, path, err)
	}
	return nil
}

func (db *database) exec(query string, args ...any) error {
	_, err := db.tx.ExecContext(db.ctx, query, args...)
	return err
}

func (db *database) copySession(session string) error {
	since, err := db.unsettledSince(session)
	if err != nil {
		return err
	}
	// Times and lengths are in a row's header, so an unchanged row is not read.
	const unchanged = `c.id = s.id AND c.time_updated = s.time_updated AND octet_length(c.data) = octet_length(s.data)`
	for _, statement := range []string{
		`INSERT INTO main.session SELECT id, parent_id, ` + sessionInfo + ` FROM source.session WHERE id = ?1
			ON CONFLICT DO UPDATE SET info = excluded.info WHERE info != excluded.info`,
		`REPLACE INTO main.message SELECT id, session_id, time_created, time_updated, data FROM source.message s
			WHERE session_id = ?1 AND time_created >= ?2
			AND CASE WHEN EXISTS (SELECT 1 FROM main.message c WHERE ` + unchanged + `) THEN 0 ELSE json_valid(data) END`,
		`REPLACE INTO main.part SELECT s.id, s.message_id, s.time_updated, s.data FROM source.message m CROSS JOIN source.part s ON s.message_id = m.id
			WHERE m.session_id = ?1 AND m.time_created >= ?2
			AND CASE WHEN EXISTS (SELECT 1 FROM main.part c WHERE ` + unchanged + `) THEN 0 ELSE json_valid(s.data) END`,
		`DELETE FROM main.part WHERE message_id IN (` + removedMessages + `)`,
		`DELETE FROM main.part WHERE id IN (` + removedParts + `)`,
		`DELETE FROM main.message WHERE id IN (` + removedMessages + `)`,
	} {
		if err := db.exec(statement, session, since); err != nil {
			return err
		}
	}
	return nil
}

// unsettledSince returns the time from which the copy's messages may be out of date.
func (db *database) unsettledSince(session string) (int64, error) {
	// OpenCode and the plugin still write to the turn in hand, and to the compaction that came two prompts before it.
	var since int64
	err := db.row(`SELECT coalesce((SELECT time_created FROM main.message WHERE session_id = ?1 AND data->>'role' = 'user' AND time_created <= (
			SELECT time_created FROM main.message WHERE id = (
				SELECT data->>'parentID' FROM main.message WHERE session_id = ?1 AND data->>'role' = 'assistant' ORDER BY time_created DESC LIMIT 1))
		ORDER BY time_created DESC LIMIT 1 OFFSET 2), 0)`, session).Scan(&since)
	if err != nil {
		return 0, err
	}
	// An import, or a clock that was set back, adds messages before that. Counting reads only the index.
	more, err := db.exists(`SELECT 1 WHERE (SELECT count(*) FROM source.message WHERE session_id = ?1 AND time_created < ?2)
		> (SELECT count(*) FROM main.message WHERE session_id = ?1 AND time_created < ?2)`, session, since)
	if more {
		since = 0
	}
	return since, err
}

// PutBack has no torn end to mend: SQLite commits a row whole or not at all.
func (o *openCode) PutBack(ctx context.Context, s harness.Setup, dir string) (string, error) {
	path := filepath.Join(dir, copyFile)
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		return "", nil
	}
	// This drops from the copy what the user has undone, and rolls back a write that a power cut broke off.
	if err := o.Backup(ctx, s.Ref, dir); err != nil {
		return "", err
	}
	var lacking []string
	err := transact(ctx, fileURL(path)+"?mode=rw", "", func(kept *database) error {
		if filled, err := kept.exists(`SELECT 1 FROM sqlite_master`); !filled {
			return err
		}
		family, err := kept.family(s.Session)
		if err != nil {
			return err
		}
		if lacking, err = lackingIn(ctx, s.Home, kept, family); err != nil {
			return err
		}
		return carry(ctx, s, kept, lacking, func(session string) (object, error) {
			var info string
			err := kept.row(`SELECT info FROM session WHERE id = ?`, session).Scan(&info)
			return objectOf(gjson.Parse(info)), err
		})
	})
	switch {
	case err != nil:
		return "", fmt.Errorf("put back from %s: %w", path, err)
	case len(lacking) == 0:
		return "", nil
	}
	return "put back from the vault what " + databasePath(s.Home) + " had lost", nil
}

// lackingIn returns those of the sessions of which a home has fewer rows than the copy, which is up to date.
func lackingIn(ctx context.Context, home string, kept *database, sessions []string) ([]string, error) {
	const countRows = `SELECT (SELECT count(*) FROM session WHERE id = ?1) + (SELECT count(*) FROM message WHERE session_id = ?1)
		+ (SELECT count(*) FROM message m CROSS JOIN part p ON p.message_id = m.id WHERE m.session_id = ?1)`
	var lacking []string
	for _, session := range sessions {
		var want, have int
		err := errors.Join(kept.row(countRows, session).Scan(&want),
			inDatabase(ctx, home, func(db *database) error { return db.row(countRows, session).Scan(&have) }))
		if err != nil {
			return nil, err
		}
		if have < want {
			lacking = append(lacking, session)
		}
	}
	return lacking, nil
}
