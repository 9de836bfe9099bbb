package codex

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	_ "github.com/glebarez/go-sqlite" // the "sqlite" driver
	"github.com/kballard/go-shellquote"

	"regroup/harness"
)

// databaseIn returns one of a home's databases in its newest schema, or "".
func databaseIn(home, kind string) (string, error) {
	config, err := readConfig(filepath.Join(home, configFile))
	dir := home
	if filepath.IsAbs(config.SQLiteHome) {
		dir = config.SQLiteHome
	}
	return slices.MaxFunc(append(glob(dir, kind+"_*.sqlite"), ""), func(a, b string) int {
		return cmp.Or(len(a)-len(b), strings.Compare(a, b))
	}), err
}

// column runs a query about one thread, read-only.
func column(ctx context.Context, database, query, thread string) (values []string, err error) {
	if database == "" {
		return nil, nil
	}
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: %w", database, err)
		}
	}()
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: database, RawQuery: "mode=ro&_pragma=busy_timeout(2000)"}).String())
	if err != nil {
		return nil, err
	}
	defer db.Close()
	rows, err := db.QueryContext(ctx, query, thread)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var value string
		if err := rows.Scan(&value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}

// pursuesGoal reports whether a thread has an active goal, or may have. Codex takes that up as soon as it loads the thread.
func pursuesGoal(ctx context.Context, ref harness.Ref) bool {
	database, _ := databaseIn(ref.Home, "goals")
	goals, err := column(ctx, database, "SELECT goal_id FROM thread_goals WHERE thread_id = ? AND status = 'active'", ref.Session)
	return len(goals) > 0 || err != nil
}

// checkIndex refuses a rewound thread that Codex would resume from before the
// rewind. Codex goes by its index, which a power cut or a move back to an
// earlier home can leave behind, and has no call that corrects it.
func checkIndex(ctx context.Context, s harness.Setup) error {
	if last, _ := current(s.Ref); last.id != last.thread {
		// An index that cannot be read is for Codex to report.
		database, _ := databaseIn(s.Home, "state")
		paths, _ := column(ctx, database, "SELECT rollout_path FROM threads WHERE id = ?", s.Session)
		if len(paths) == 1 && filepath.Base(paths[0]) != filepath.Base(last.path) {
			forget := shellquote.Join(append(homeEnv(s.Home, s.Env.Get("HOME")), name, "delete", s.Session)...)
			return fmt.Errorf("%s would have Codex resume this session from before its last rewind: run `%s`, and restore it from the vault", database, forget)
		}
	}
	return nil
}
