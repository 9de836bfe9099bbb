package store

import "database/sql"

// SessionsKeyed returns the sessions, of any role, that have one of these ids.
func (s *Store) SessionsKeyed(keys []string) ([]Session, error) {
	// One JSON value, since there may be more keys than a statement has places.
	return s.sessions("key IN (SELECT value FROM json_each(nullif(?, '')))", Strings(keys))
}

// SessionsBeginning returns the sessions, of any role, whose id begins so in any letter case.
func (s *Store) SessionsBeginning(start string) ([]Session, error) {
	return s.sessions("id IN (SELECT id FROM sessions WHERE substr(key, 1, length(@start)) = @start COLLATE NOCASE)", sql.Named("start", start))
}

func (s *Store) sessions(where string, args ...any) ([]Session, error) {
	return collect(s, func(rows *sql.Rows, r *Session) error { return rows.Scan(fields(r.columns())...) },
		"SELECT "+selection("", new(Session).columns())+" FROM sessions WHERE "+where+" ORDER BY turn DESC", args...)
}
