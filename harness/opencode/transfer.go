package opencode

// Sessions get into a home through `opencode import`, which keeps all ids, adds
// only the rows that are missing, and binds the session to the folder that it runs in.

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"regroup/harness"
)

// sessionInfo is a row of session as import takes it. json_patch drops the nulls, which import refuses.
const sessionInfo = `json_patch('{}', json_object('id', id, 'slug', slug, 'parentID', parent_id, 'title', title, 'version', version,
	'agent', agent, 'model', json(model), 'metadata', json(metadata), 'permission', json(permission), 'revert', json(revert), 'cost', cost,
	'tokens', json_object('input', tokens_input, 'output', tokens_output, 'reasoning', tokens_reasoning,
		'cache', json_object('read', tokens_cache_read, 'write', tokens_cache_write)),
	'time', json_object('created', time_created, 'updated', time_updated, 'archived', time_archived)))`

func (db *database) info(session string) (object, error) {
	var info string
	err := db.row(`SELECT `+sessionInfo+` FROM session WHERE id = ?`, session).Scan(&info)
	return objectOf(gjson.Parse(info)), err
}

// transfer is one session on its way into a home.
type transfer struct {
	info object
	// The messages are those of `session` in `from`. With no `from` there are none.
	from    *database
	session string
	// rename, if set, gives each message and part a new id.
	rename func(string) string
}

func (t transfer) write(w *bufio.Writer) error {
	fmt.Fprintf(w, `{"info":%s,"messages":[`, t.info)
	if t.from != nil {
		separator := ""
		err := t.from.each(func(rows *sql.Rows) error {
			var id, data string
			if err := rows.Scan(&id, &data); err != nil {
				return err
			}
			fmt.Fprintf(w, `%s{"info":%s,"parts":[`, separator, t.row(id, data))
			separator = ","
			err := t.writeParts(w, id)
			fmt.Fprint(w, "]}")
			return err
		}, `SELECT id, data FROM message WHERE session_id = ? AND json_valid(data) ORDER BY time_created, id`, t.session)
		if err != nil {
			return err
		}
	}
	fmt.Fprint(w, "]}")
	return w.Flush()
}

func (t transfer) writeParts(w *bufio.Writer, message string) error {
	separator := ""
	return t.from.each(func(rows *sql.Rows) error {
		var id, data string
		err := rows.Scan(&id, &data)
		fmt.Fprint(w, separator, t.row(id, data).with("messageID", t.id(message)))
		separator = ","
		return err
	}, `SELECT id, data FROM part WHERE message_id = ? AND json_valid(data) ORDER BY id`, message)
}

// row returns a message or a part with the ids that the database keeps in columns.
func (t transfer) row(id, data string) object {
	row := objectOf(gjson.Parse(data)).with("id", t.id(id)).with("sessionID", t.info.get("id").Raw)
	for _, key := range []string{"parentID", "tail_start_id"} {
		if other := row.get(key).Str; other != "" {
			row = row.with(key, t.id(other))
		}
	}
	return row
}

func (t transfer) id(id string) string {
	if t.rename != nil {
		id = t.rename(id)
	}
	return string(encode(id))
}

// into imports the session into the seat's home and folder.
func (t transfer) into(ctx context.Context, s harness.Setup) error {
	users := usersEnv(s.Env)
	vars, err := runVars(users, s.Home)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(s.CacheDir, 0o700); err != nil {
		return err
	}
	dropLeftovers(s.CacheDir)
	file, err := os.CreateTemp(s.CacheDir, importFiles)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(t.write(bufio.NewWriter(file)), file.Close()); err != nil {
		return err
	}
	// An import needs no plugin, and without one it does not wait for npm.
	cmd := s.Cmd(ctx, users.With(append(vars, pureVar+"=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "NO_COLOR=1")...), "import", file.Name())
	cmd.WaitDelay = time.Second
	out, err := cmd.CombinedOutput()
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("opencode import: %w: %s", err, bytes.TrimSpace(out[max(0, len(out)-1000):]))
	}
	// A wrapper may have sent it to another home.
	ref := harness.Ref{Home: s.Home, Session: t.info.get("id").Str}
	if err := inSession(ctx, ref, (*database).sync); err != nil {
		return fmt.Errorf("after opencode import: %w", err)
	}
	return nil
}

const importFiles = "import-*.json"

// dropLeftovers removes the conversations that a power cut left on their way into a home.
func dropLeftovers(dir string) {
	files, _ := fs.Glob(os.DirFS(dir), importFiles)
	for _, file := range files {
		path := filepath.Join(dir, file)
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.Remove(path)
		}
	}
}

// newSessionID makes an id of OpenCode's form, in which the newest sorts first.
func newSessionID() string {
	return fmt.Sprintf("ses_%012x%s", ^(time.Now().UnixMilli()<<12)&(1<<48-1), rand.Text()[:14])
}

// newInfo describes a session that begins now.
func newInfo(id, title string) object {
	now := time.Now()
	// OpenCode replaces a title of this form after the first prompt.
	title = cmp.Or(title, "New session - "+now.UTC().Format("2006-01-02T15:04:05.000Z"))
	return object{
		{"id", string(encode(id))}, {"slug", string(encode(strings.ToLower(rand.Text()[:10])))},
		{"title", string(encode(title))}, {"version", `"` + tested + `"`},
		{"time", fmt.Sprintf(`{"created":%d,"updated":%[1]d}`, now.UnixMilli())},
	}
}

func (*openCode) Create(ctx context.Context, s harness.Setup) (string, error) {
	id := cmp.Or(s.Session, newSessionID())
	return id, transfer{info: newInfo(id, s.Name)}.into(ctx, s)
}

// Fork stores the new session at once, so it needs no ForkOf.
func (*openCode) Fork(ctx context.Context, s harness.Setup) (string, error) {
	id := newSessionID()
	return id, inSession(ctx, s.Ref, func(db *database) error {
		parent, err := db.info(s.Session)
		if err != nil {
			return err
		}
		info := newInfo(id, s.Name)
		for _, key := range []string{"agent", "model", "permission"} {
			if value := parent.get(key); value.Exists() {
				info = info.with(key, value.Raw)
			}
		}
		// Ids are unique in the whole database. Their first 16 characters are the kind and the time, which order them.
		rename := func(old string) string {
			sum := sha256.Sum256([]byte(id + old))
			return fmt.Sprintf("%.16s%x", old, sum[:7])
		}
		// What the user has undone stays undone.
		if undone := parent.get("revert").Get("messageID"); undone.Exists() {
			info = info.with("revert", object{{"messageID", string(encode(rename(undone.Str)))}}.String())
		}
		return transfer{info, db, s.Session, rename}.into(ctx, s)
	})
}

// Move leaves the session in the home that it comes from as well.
func (*openCode) Move(ctx context.Context, from string, s harness.Setup) error {
	if !harness.SameFile(dataDir(from), dataDir(s.Home)) {
		var family []string
		err := inDatabase(ctx, from, func(db *database) (err error) {
			if family, err = db.family(s.Session); err != nil {
				return err
			}
			return carry(ctx, s, db, family, db.info)
		})
		if err != nil || len(family) > 0 {
			return err
		}
	}
	return inSession(ctx, s.Ref, func(db *database) error {
		info, err := db.info(s.Session)
		if err != nil {
			return err
		}
		return transfer{info: info}.into(ctx, s)
	})
}

// carry imports whole sessions, in order.
func carry(ctx context.Context, s harness.Setup, from *database, sessions []string, infoOf func(string) (object, error)) error {
	for _, id := range sessions {
		info, err := infoOf(id)
		if err == nil {
			err = transfer{info: info, from: from, session: id}.into(ctx, s)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
