package store

import (
	"context"

	"gorm.io/gorm/clause"
)

// NativeTeam is the kept copy of one of a harness's own agent teams.
type NativeTeam struct {
	Home string `gorm:"primaryKey"`
	Name string `gorm:"primaryKey"`
	// Copy is JSON, in the type of the package that writes it.
	Copy  string
	Saved Time
}

// NativeTeams returns every copy, the one that changed last first.
func (s *Store) NativeTeams() ([]NativeTeam, error) {
	var teams []NativeTeam
	err := s.db.Order("saved DESC").Find(&teams).Error
	return teams, err
}

// SaveNativeTeam stores a copy in place of the last.
func (s *Store) SaveNativeTeam(ctx context.Context, team NativeTeam) error {
	return s.Write(ctx, func(tx *Store) error {
		return tx.db.Clauses(clause.OnConflict{UpdateAll: true}).Create(&team).Error
	})
}

// DeleteNativeTeam removes a copy.
func (s *Store) DeleteNativeTeam(ctx context.Context, team NativeTeam) error {
	return s.Write(ctx, func(tx *Store) error { return tx.db.Delete(&team).Error })
}
