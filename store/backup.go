package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	sqlite "github.com/glebarez/go-sqlite"
	"github.com/gofrs/flock"
)

var (
	errDamaged = errors.New("the database is damaged")
	// ErrReplaced means that the database has been recovered or deleted since this process opened it.
	ErrReplaced = errors.New("the database has been replaced since this command began")
)

// Damaged reports whether an error means that the database's file is no longer whole.
func Damaged(err error) bool {
	const corrupt, notADatabase = 11, 26
	e, ok := errors.AsType[*sqlite.Error](err)
	return errors.Is(err, errDamaged) || ok && (e.Code()&0xff == corrupt || e.Code()&0xff == notADatabase)
}

// Unwritable reports whether an error means that the disk is full or failing, or that the database is read-only.
func Unwritable(err error) bool {
	const readOnly, inputOutput, full, cannotOpen = 8, 10, 13, 14
	e, ok := errors.AsType[*sqlite.Error](err)
	return ok && slices.Contains([]int{readOnly, inputOutput, full, cannotOpen}, e.Code()&0xff)
}

// Replaced reports whether the path now leads to another file than the one that was opened.
func (s *Store) Replaced() bool {
	now, _ := os.Stat(s.path)
	return !os.SameFile(s.file, now)
}

func backupOf(path string) string { return path + ".backup" }

// BackedUp returns when the backup was made and how large it is, or zeros.
func (s *Store) BackedUp() (time.Time, int64) {
	if info, err := os.Stat(backupOf(s.path)); err == nil {
		return info.ModTime(), info.Size()
	}
	return time.Time{}, 0
}

// Backup replaces the backup. It reads every row, so a damaged database fails and leaves the last good one.
func (s *Store) Backup() error {
	began, draft := time.Now(), backupOf(s.path)+".new"
	defer func() { _ = os.Remove(draft) }()
	// Made here, since SQLite would take the mode from the umask.
	if err := os.WriteFile(draft, nil, 0o600); err != nil {
		return err
	}
	if err := s.db.Exec("VACUUM INTO ?", draft).Error; err != nil {
		return err
	}
	if err := errors.Join(os.Chtimes(draft, began, began), syncFile(draft)); err != nil {
		return err
	}
	return errors.Join(os.Rename(draft, backupOf(s.path)), syncFile(filepath.Dir(s.path)))
}

func syncFile(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

func (s *Store) sound() error {
	var verdict string
	if err := s.db.Raw("PRAGMA quick_check(1)").Row().Scan(&verdict); err != nil {
		return err
	}
	if verdict != "ok" {
		return fmt.Errorf("%w: %s", errDamaged, verdict)
	}
	_, err := s.formatOfData()
	return err
}

// formatOfData is format, but takes a blank database beside a backup for one that has been emptied.
func (s *Store) formatOfData() (int, error) {
	version, err := s.format()
	if backedUp, _ := s.BackedUp(); err == nil && version == 0 && !backedUp.IsZero() {
		return 0, fmt.Errorf("%w: it is empty", errDamaged)
	}
	return version, err
}

// Check reads the whole database, and makes sure that it can be written.
func (s *Store) Check() error {
	if err := s.sound(); err != nil {
		return err
	}
	return s.Write(context.Background(), func(tx *Store) error {
		version, err := tx.format()
		if err != nil {
			return err
		}
		return tx.db.Exec(fmt.Sprintf("PRAGMA user_version = %d", version)).Error
	})
}

// Recovery says what became of a damaged database.
type Recovery struct {
	// Aside is the folder that holds it now. It is empty if there was nothing to recover.
	Aside string
	// From is when the backup that took its place was made, or zero if there was no usable one.
	From time.Time
}

// What happened after the backup must not happen twice: no id is given out again, and no message goes out unasked.
const afterRecovery = `UPDATE sqlite_sequence SET seq = seq + 100000;
UPDATE messages SET state = 'held' WHERE state = 'queued' AND parcel_id = 0`

// Recover moves a damaged database into the folder aside, and puts its backup in its place.
func Recover(path, aside string) (Recovery, error) {
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return Recovery{}, err
	}
	defer lock.Close()
	// Another process may have been first.
	s, err := connect(path, time.Minute)
	if err == nil {
		// Not closed yet, which would fold the log into the damaged file.
		defer s.Close()
		err = s.sound()
	}
	if !Damaged(err) {
		return Recovery{}, err
	}
	draft := path + ".recovered"
	r := Recovery{Aside: aside}
	if r.From, err = prepare(backupOf(path), draft); err != nil && !Damaged(err) && !errors.Is(err, os.ErrNotExist) {
		return Recovery{}, err
	}
	unusable, keep := err != nil, func(from string) string { return filepath.Join(aside, filepath.Base(from)) }
	if err := errors.Join(os.Mkdir(aside, 0o700), os.Link(path, keep(path))); err != nil {
		return Recovery{}, err
	}
	for _, side := range []string{path + "-wal", path + "-shm"} {
		_ = os.Rename(side, keep(side))
	}
	if unusable {
		_ = os.Rename(backupOf(path), keep(backupOf(path)))
		r.From, err = time.Time{}, os.WriteFile(draft, nil, 0o600)
	}
	if err != nil {
		return r, err
	}
	return r, errors.Join(os.Rename(draft, path), syncFile(filepath.Dir(path)))
}

// prepare makes a database of a backup, and returns when that was made.
func prepare(backup, draft string) (time.Time, error) {
	info, err := os.Stat(backup)
	if err != nil {
		return time.Time{}, err
	}
	old, err := connect(backup, time.Minute)
	if err != nil {
		return time.Time{}, err
	}
	defer old.Close()
	if err := errors.Join(os.WriteFile(draft, nil, 0o600), old.db.Exec("VACUUM INTO ?", draft).Error); err != nil {
		return time.Time{}, err
	}
	s, err := Open(draft, time.Minute)
	if err != nil {
		return time.Time{}, err
	}
	err = errors.Join(s.db.Exec("PRAGMA journal_mode = WAL").Error, s.db.Exec(afterRecovery).Error, s.Close())
	return info.ModTime(), errors.Join(err, syncFile(draft))
}
