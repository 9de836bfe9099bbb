package opencode

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	sqlite "github.com/glebarez/go-sqlite"
)

// database is one consistent look at a home's sessions, or at a copy in the vault.
// The same file holds logins, so queries name only the tables of sessions, projects and events.
type database struct {
	ctx  context.Context
	tx   *sql.Tx
	path string
}

// databasePath allows for builds of other release channels, which put the channel into the name.
func databasePath(home string) string {
	dir := dataDir(home)
	path := filepath.Join(dir, name+".db")
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if others, _ := fs.Glob(os.DirFS(dir), name+"-*.db"); len(others) == 1 {
			return filepath.Join(dir, others[0])
		}
	}
	return path
}

func readOnly(path string) string { return fileURL(path) + "?mode=ro" }

// inDatabase calls read with a home's database, unless OpenCode has not made one yet.
func inDatabase(ctx context.Context, home string, read func(*database) error) error {
	path := databasePath(home)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	err := transact(ctx, readOnly(path), "", func(db *database) error {
		var tables, known int
		err := db.row(`SELECT count(*), count(*) FILTER (WHERE name IN ('session', 'message', 'part'))
			FROM sqlite_master WHERE type = 'table' AND name != 'migration'`).Scan(&tables, &known)
		if err != nil || tables == 0 {
			return err
		}
		if known < 3 {
			return errNewLayout
		}
		db.path = path
		return read(db)
	})
	switch {
	case isDamage(err):
		return fmt.Errorf("%s: %w; if OpenCode cannot read it either, move it aside, and a restore takes the sessions from the vault", path, err)
	case err != nil:
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

var errNewLayout = errors.New("its sessions are not stored as in OpenCode " + tested + "; update Regroup")

func isDamage(err error) bool {
	const corrupt, notADatabase = 11, 26
	cause, ok := errors.AsType[*sqlite.Error](err)
	return ok && (cause.Code()&0xff == corrupt || cause.Code() == notADatabase)
}

// rowLimit is the size of the largest row that is parsed, in bytes. Only attachments and a prompt's diffs come near it.
const rowLimit = "4000000"

// readable is SQL for a column's JSON, or NULL if that is damaged or too large. Its length is in the row's header.
func readable(column string) string {
	return `(CASE WHEN octet_length(` + column + `) > ` + rowLimit + ` THEN NULL WHEN json_valid(` + column + `) THEN ` + column + ` END)`
}

// messageData is SQL for the JSON of a row of message.
func messageData(row string) string {
	return `coalesce(` + readable(row+".data") + `, iif(octet_length(` + row + `.data) > ` + rowLimit + `,
		json_object('role', 'user', 'time', json_object('created', ` + row + `.time_created)), '{}'))`
}

// transact runs work in one transaction. The file `source`, if given, is attached read-only under that name.
func transact(ctx context.Context, uri, source string, work func(*database) error) error {
	pool, err := sql.Open("sqlite", uri+"&_pragma=busy_timeout(2000)")
	if err != nil {
		return err
	}
	defer pool.Close()
	conn, err := pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if source != "" {
		if _, err := conn.ExecContext(ctx, `ATTACH ? AS source`, readOnly(source)); err != nil {
			return err
		}
	}
	tx, err := conn.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := work(&database{ctx: ctx, tx: tx}); err != nil {
		return err
	}
	return tx.Commit()
}

func (db *database) row(query string, args ...any) *sql.Row {
	return db.tx.QueryRowContext(db.ctx, query, args...)
}

// errEnough ends each early, with no error.
var errEnough = errors.New("enough rows")

func (db *database) each(take func(*sql.Rows) error, query string, args ...any) error {
	rows, err := db.tx.QueryContext(db.ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := take(rows); errors.Is(err, errEnough) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return rows.Err()
}

// strings returns the one column of a query.
func (db *database) strings(query string, args ...any) ([]string, error) {
	var values []string
	err := db.each(func(rows *sql.Rows) error {
		values = append(values, "")
		return rows.Scan(&values[len(values)-1])
	}, query, args...)
	return values, err
}

func (db *database) exists(query string, args ...any) (bool, error) {
	var found bool
	err := db.row(`SELECT EXISTS (`+query+`)`, args...).Scan(&found)
	return found, err
}

func (db *database) hasSession(id string) (bool, error) {
	return db.exists(`SELECT 1 FROM session WHERE id = ?`, id)
}

// root returns the session that a subagent's belongs to, and any other as it is.
func (db *database) root(id string) (string, error) {
	roots, err := db.strings(`WITH RECURSIVE up(id, parent) AS (
			SELECT id, parent_id FROM session WHERE id = ? UNION SELECT s.id, s.parent_id FROM session s, up WHERE s.id = up.parent)
		SELECT id FROM up WHERE parent IS NULL`, id)
	return append(roots, id)[0], err
}

// family returns a session's subagents' sessions, and last itself. It is empty if the session is not stored.
func (db *database) family(id string) ([]string, error) {
	return db.strings(`WITH RECURSIVE down(id) AS (
			SELECT id FROM session WHERE id = ?1 UNION SELECT s.id FROM session s, down WHERE s.parent_id = down.id)
		SELECT id FROM down ORDER BY id = ?1`, id)
}

// sync puts all that was read safely on disk. OpenCode syncs only at a checkpoint.
// The database file itself is left alone: closing it would drop this process's locks on it.
func (db *database) sync() error {
	wal, err := os.Open(db.path + "-wal")
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return errors.Join(wal.Sync(), wal.Close())
}
