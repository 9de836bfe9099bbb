package store

import (
	"context"
	"errors"
)

// Teams returns every team, by name.
func (s *Store) Teams() ([]Team, error) {
	var teams []Team
	err := s.db.Order("name").Find(&teams).Error
	return teams, err
}

// TeamNamed returns a team, or ErrNotFound.
func (s *Store) TeamNamed(name string) (Team, error) {
	var team Team
	err := s.db.Take(&team, "name = ?", name).Error
	return team, err
}

// EnsureTeam returns the team of that name, and creates it if it is new.
func (s *Store) EnsureTeam(ctx context.Context, name string) (Team, error) {
	var team Team
	err := s.Write(ctx, func(tx *Store) (err error) {
		if team, err = tx.TeamNamed(name); errors.Is(err, ErrNotFound) {
			team.Name = name
			return tx.db.Create(&team).Error
		}
		return err
	})
	return team, err
}

// ChangeTeam reads a team afresh, and saves what change does to it.
func (s *Store) ChangeTeam(ctx context.Context, id int64, change func(*Team)) error {
	return s.Write(ctx, func(tx *Store) error {
		var team Team
		if err := tx.db.Take(&team, id).Error; err != nil {
			return err
		}
		change(&team)
		return tx.db.Save(&team).Error
	})
}

// DeleteTeam removes a team and all that it holds.
func (s *Store) DeleteTeam(ctx context.Context, id int64) error {
	return s.Write(ctx, func(tx *Store) error { return tx.db.Delete(&Team{}, id).Error })
}

// Roles returns a team's roles, oldest first.
func (s *Store) Roles(teamID int64) ([]Role, error) {
	var roles []Role
	err := s.db.Order("id").Find(&roles, "team_id = ?", teamID).Error
	return roles, err
}

// Line returns the name of the role that one reports to, or "", and of those that report to it.
func (s *Store) Line(role Role) (above string, below []string, err error) {
	rows, err := s.db.Raw("SELECT id, name FROM roles WHERE team_id = ? AND (id = ? OR reports_to = ?) ORDER BY id", role.TeamID, role.ReportsTo, role.ID).Rows()
	if err != nil {
		return "", nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var id int64
		var name string
		if err := rows.Scan(&id, &name); err != nil {
			return "", nil, err
		}
		if id == role.ReportsTo {
			above = name
		} else {
			below = append(below, name)
		}
	}
	return above, below, rows.Err()
}

// CreateRole stores a new role, and sets its ID.
func (s *Store) CreateRole(ctx context.Context, role *Role) error {
	return s.Write(ctx, func(tx *Store) error { return tx.db.Create(role).Error })
}

// DeleteRole removes a role. Those that reported to it report to the one above.
func (s *Store) DeleteRole(ctx context.Context, id int64) error {
	return s.Write(ctx, func(tx *Store) error {
		return errors.Join(
			tx.db.Exec("UPDATE roles SET reports_to = (SELECT reports_to FROM roles WHERE id = ?) WHERE reports_to = ?", id, id).Error,
			tx.db.Delete(&Role{}, id).Error)
	})
}
