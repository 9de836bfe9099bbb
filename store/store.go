// Package store keeps all shared state in one SQLite file. Any number of
// processes may use it at once, and a change is on disk when Write returns.
package store

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/glebarez/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

// ErrNotFound is returned for a row that is not there.
var ErrNotFound = gorm.ErrRecordNotFound

// Store is the database, or one transaction of it.
type Store struct {
	db   *gorm.DB
	path string
	file os.FileInfo
	inTx bool

	patience time.Duration
}

// Open opens or creates the database at path, and brings its format up to date.
// A write waits as long as patience for another to end.
func Open(path string, patience time.Duration) (*Store, error) {
	s, err := connect(path, patience)
	if err != nil {
		return nil, err
	}
	if err := s.migrate(); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), s.Close())
	}
	return s, nil
}

func connect(path string, patience time.Duration) (*Store, error) {
	// SQLite would take the mode from the umask, and gives its side files that of this one.
	if f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = f.Close()
	}
	file, _ := os.Stat(path)
	dsn := fmt.Sprintf("file:%s?_txlock=immediate&_pragma=busy_timeout(%d)&_pragma=foreign_keys(1)&_pragma=synchronous(FULL)&_pragma=fullfsync(1)",
		(&url.URL{Path: path}).EscapedPath(), patience.Milliseconds())
	db, err := gorm.Open(sqlite.Open(dsn), &gorm.Config{
		Logger:                 logger.Discard, // it would print values to stdout
		SkipDefaultTransaction: true,
		DisableAutomaticPing:   true,
	})
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	return &Store{db: db, path: path, file: file, patience: patience}, nil
}

// Close releases the database.
func (s *Store) Close() error {
	db, err := s.db.DB()
	if err != nil {
		return err
	}
	return db.Close()
}

// Write runs change in a transaction that no other writer overlaps, and then
// rings the bell. Inside a transaction it just runs change. Every change goes through it.
func (s *Store) Write(ctx context.Context, change func(tx *Store) error) error {
	if s.inTx {
		return change(s)
	}
	leave, err := s.queue()
	if err != nil {
		return err
	}
	defer leave()
	err = s.db.WithContext(context.WithoutCancel(ctx)).Transaction(func(db *gorm.DB) error {
		tx := &Store{db: db, path: s.path, inTx: true}
		if s.Replaced() {
			return ErrReplaced
		}
		// A newer Regroup may have migrated it since this process began.
		if _, err := tx.format(); err != nil {
			return err
		}
		return change(tx)
	})
	if err == nil {
		s.Ring()
	} else if Unwritable(err) {
		s.reconnect()
	}
	return err
}

// reconnect drops the idle connections. One that was opened on a read-only file stays read-only.
func (s *Store) reconnect() {
	const usual = 2
	if db, err := s.db.DB(); err == nil {
		db.SetMaxIdleConns(0)
		db.SetMaxIdleConns(usual)
	}
}

// Bell is the folder in which a file is written after each commit. The database's own
// files change before a commit can be read, so they are no use for waking readers.
func (s *Store) Bell() string { return filepath.Join(filepath.Dir(s.path), "bell") }

func (s *Store) bellFile() string { return filepath.Join(s.Bell(), "changed") }

// Rung returns when the Bell last rang.
func (s *Store) Rung() (time.Time, error) {
	info, err := os.Stat(s.bellFile())
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

// Ring wakes those who watch the Bell.
func (s *Store) Ring() {
	// A missed ring only delays readers until their next poll.
	if f, err := os.OpenFile(s.bellFile(), os.O_WRONLY|os.O_CREATE, 0o600); err == nil {
		_, _ = f.Write([]byte{1})
		_ = f.Close()
	}
}
