package store

import (
	"context"
	"database/sql"
	"errors"
)

func (s *Store) teams(rest string, args ...any) ([]Team, error) {
	return collect(s, func(rows *sql.Rows, t *Team) error { return rows.Scan(fields(t.columns())...) },
		"SELECT "+selection("", new(Team).columns())+" FROM teams "+rest, args...)
}

// Teams returns every team, by name.
func (s *Store) Teams() ([]Team, error) { return s.teams("ORDER BY name") }

// TeamNamed returns a team, or ErrNotFound.
func (s *Store) TeamNamed(name string) (Team, error) { return onlyRow(s.teams("WHERE name = ?", name)) }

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
	line, err := collect(s, func(rows *sql.Rows, r *Role) error { return rows.Scan(&r.ID, &r.Name) },
		"SELECT id, name FROM roles WHERE team_id = ? AND (id = ? OR reports_to = ?) ORDER BY id", role.TeamID, role.ReportsTo, role.ID)
	for _, r := range line {
		if r.ID == role.ReportsTo {
			above = r.Name
		} else {
			below = append(below, r.Name)
		}
	}
	return above, below, err
}

// Above returns the names of a role and of those above it, nearest first. For the user there are none.
func (s *Store) Above(roleID int64) ([]string, error) {
	return collect(s, func(rows *sql.Rows, name *string) error { return rows.Scan(name) }, `WITH RECURSIVE line(name, next) AS (
SELECT name, reports_to FROM roles WHERE id = ? UNION SELECT r.name, r.reports_to FROM line JOIN roles r ON r.id = line.next) SELECT name FROM line`, roleID)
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
