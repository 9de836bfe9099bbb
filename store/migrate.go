package store

import (
	"embed"
	"errors"
	"fmt"
	"os"

	"github.com/gofrs/flock"
	"gorm.io/gorm"
)

// The files run in name order, and the format's version is how many have run.
// One that has been released is never changed.
//
//go:embed migrations/*.sql
var migrations embed.FS

// ErrNewer means that a newer Regroup wrote the database.
var ErrNewer = errors.New("the database was written by a newer Regroup")

// format returns the number of migrations that have run.
func (s *Store) format() (int, error) {
	var version int
	if err := s.db.Raw("PRAGMA user_version").Row().Scan(&version); err != nil {
		return 0, err
	}
	if steps, _ := migrations.ReadDir("migrations"); version > len(steps) {
		return 0, fmt.Errorf("%w (format %d; this one knows %d)", ErrNewer, version, len(steps))
	}
	return version, nil
}

func (s *Store) migrate() error {
	steps, err := migrations.ReadDir("migrations")
	if err != nil {
		return err
	}
	if version, err := s.format(); err != nil || version == len(steps) {
		return err
	}
	lock := flock.New(s.path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	version, err := s.formatOfData()
	if err != nil {
		return err
	}
	if err := errors.Join(s.db.Exec("PRAGMA journal_mode = WAL").Error, os.MkdirAll(s.Bell(), 0o700)); err != nil {
		return err
	}
	return s.db.Transaction(func(tx *gorm.DB) error {
		for _, step := range steps[version:] {
			script, err := migrations.ReadFile("migrations/" + step.Name())
			if err == nil {
				err = tx.Exec(string(script)).Error
			}
			if err != nil {
				return fmt.Errorf("migration %s: %w", step.Name(), err)
			}
		}
		return tx.Exec(fmt.Sprintf("PRAGMA user_version = %d", len(steps))).Error
	})
}
