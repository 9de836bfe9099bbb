package store

import (
	"context"
	"errors"
	"reflect"

	"gorm.io/gorm"
)

// Seats returns every seat, oldest first.
func (s *Store) Seats() ([]Seat, error) { return s.seats("1") }

// TeamSeats returns a team's seats, oldest first.
func (s *Store) TeamSeats(teamID int64) ([]Seat, error) { return s.seats("r.team_id = ?", teamID) }

// Seat returns a role's seat, or ErrNotFound.
func (s *Store) Seat(roleID int64) (Seat, error) { return one(s.seats("r.id = ?", roleID)) }

// SeatsByID returns the seats of those roles that exist.
func (s *Store) SeatsByID(ids []int64) ([]Seat, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return s.seats("r.id IN ?", ids)
}

// SeatNamed returns the seat of team/role, or ErrNotFound.
func (s *Store) SeatNamed(team, role string) (Seat, error) {
	return one(s.seats("t.name = ? AND r.name = ?", team, role))
}

// SeatOf returns the seat whose current session that is, or ErrNotFound.
func (s *Store) SeatOf(harness, key string) (Seat, error) {
	return one(s.seats("s.key = ? AND s.harness = ?", key, harness))
}

// SeatsRunBy returns the seats whose launch has one of these pids in this boot.
func (s *Store) SeatsRunBy(boot string, pids []int) ([]Seat, error) {
	return s.seats("l.boot = ? AND l.pid IN ?", boot, pids)
}

func one(seats []Seat, err error) (Seat, error) {
	if err != nil {
		return Seat{}, err
	}
	if len(seats) == 0 {
		return Seat{}, ErrNotFound
	}
	return seats[0], nil
}

// One statement gives one consistent picture, and scanning it by hand spares
// every hook and status the cost of GORM reflecting on four models.
const seatQuery = `SELECT
r.id, r.team_id, r.name, r.duty, r.reports_to, r.handoff_file, r.intent, r.harness, r.home, r.dir, r.model, r.args, r.wrapper,
r.repo, r.branch, r.binary, r.path, r.env, r.secrets, r.stray, r.last_model, r.last_mode, r.session_row,
r.problem_code, r.problem_cause, r.problem_next, r.action_text, r.action_token, r.action_boot, r.action_pid, r.action_start,
t.id, t.name, t.auto_restore, t.resume_after_limit, t.paused,
ifnull(s.id, 0), ifnull(s.role_id, 0), ifnull(s.harness, ''), ifnull(s.home, ''), ifnull(s.key, ''), ifnull(s.dir, ''), ifnull(s.worktree, ''),
ifnull(s.fork_of, ''), ifnull(s.mark, ''), ifnull(s.talked, 0), ifnull(s.cut_off, 0), ifnull(s.turn, 0), ifnull(s.since, 0),
ifnull(l.id, 0), ifnull(l.role_id, 0), ifnull(l.kind, ''), ifnull(l.created, 0), ifnull(l.boot, ''), ifnull(l.pid, 0), ifnull(l.start, 0),
ifnull(l.agent_pid, 0), ifnull(l.agent_start, 0), ifnull(l.pane, ''), ifnull(l.verified, 0), ifnull(l.astray, 0), ifnull(l.state, ''),
ifnull(l.quit, 0), ifnull(l.ended, 0)
FROM roles r JOIN teams t ON t.id = r.team_id LEFT JOIN sessions s ON s.id = r.session_row LEFT JOIN launches l ON l.role_id = r.id
WHERE `

// seats leaves out each team's Layout and Drill.
func (s *Store) seats(where string, args ...any) ([]Seat, error) {
	rows, err := s.db.Raw(seatQuery+where+" ORDER BY r.id", args...).Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var seats []Seat
	for rows.Next() {
		var seat Seat
		r, t, s, l := &seat.Role, &seat.Team, &seat.Session, &seat.Launch
		if err := rows.Scan(
			&r.ID, &r.TeamID, &r.Name, &r.Duty, &r.ReportsTo, &r.HandoffFile, &r.Intent, &r.Harness, &r.Home, &r.Dir, &r.Model, &r.Args, &r.Wrapper,
			&r.Repo, &r.Branch, &r.Binary, &r.Path, &r.Env, &r.Secrets, &r.Stray, &r.LastModel, &r.LastMode, &r.SessionRow,
			&r.Problem.Code, &r.Problem.Cause, &r.Problem.Next, &r.Action.Text, &r.Action.Token, &r.Action.Boot, &r.Action.PID, &r.Action.Start,
			&t.ID, &t.Name, &t.AutoRestore, &t.ResumeAfterLimit, &t.Paused,
			&s.ID, &s.RoleID, &s.Harness, &s.Home, &s.Key, &s.Dir, &s.Worktree, &s.ForkOf, &s.Mark, &s.Talked, &s.CutOff, &s.Turn, &s.Since,
			&l.ID, &l.RoleID, &l.Kind, &l.Created, &l.Boot, &l.PID, &l.Start,
			&l.AgentPID, &l.AgentStart, &l.Pane, &l.Verified, &l.Astray, &l.State, &l.Quit, &l.Ended,
		); err != nil {
			return nil, err
		}
		seats = append(seats, seat)
	}
	return seats, rows.Err()
}

// Change reads a seat afresh in a transaction, and saves what change does to
// its role, session and launch. A Launch with ID 0 and a Kind replaces the last
// one. Assign new lists rather than editing them in place.
func (s *Store) Change(ctx context.Context, roleID int64, change func(tx *Store, seat *Seat) error) (Seat, error) {
	var seat Seat
	err := s.Write(ctx, func(tx *Store) error {
		before, err := tx.Seat(roleID)
		if err != nil {
			return err
		}
		seat = before
		if err := change(tx, &seat); err != nil {
			return err
		}
		return tx.save(before, &seat)
	})
	return seat, err
}

func (s *Store) save(before Seat, seat *Seat) error {
	var errs []error
	keep := func(result *gorm.DB) { errs = append(errs, result.Error) }
	if !reflect.DeepEqual(before.Role, seat.Role) {
		keep(s.db.Save(&seat.Role))
	}
	if seat.Session.ID != 0 && seat.Session != before.Session {
		keep(s.db.Save(&seat.Session))
	}
	if before.Launch.ID != 0 && seat.Launch.ID == 0 {
		keep(s.db.Delete(&Launch{}, before.Launch.ID))
	}
	if seat.Launch.Kind != "" && seat.Launch != before.Launch {
		seat.Launch.RoleID = seat.ID
		keep(s.db.Save(&seat.Launch))
	}
	return errors.Join(errs...)
}

// Sit makes a session the seat's current one, inside Change. One that the seat
// had before keeps what is known of it. The session that it leaves stays in its history.
func (s *Store) Sit(seat *Seat, key string) error {
	var session Session
	err := s.db.Where("role_id = ? AND harness = ? AND key = ?", seat.ID, seat.Harness, key).Limit(1).Find(&session).Error
	if err != nil {
		return err
	}
	session.RoleID, session.Harness, session.Key = seat.ID, seat.Harness, key
	session.Home, session.Dir, session.Since = seat.Home, seat.Dir, Now()
	if err := s.db.Raw("SELECT ifnull(max(turn), 0) + 1 FROM sessions WHERE role_id = ?", seat.ID).Row().Scan(&session.Turn); err != nil {
		return err
	}
	if err := s.db.Save(&session).Error; err != nil {
		return err
	}
	seat.Session, seat.SessionRow = session, session.ID
	return nil
}

// Sessions returns the sessions of a role, or with 0 of all, the one taken up last first.
func (s *Store) Sessions(roleID int64) ([]Session, error) {
	var sessions []Session
	err := s.db.Order("turn DESC").Find(&sessions, Session{RoleID: roleID}).Error
	return sessions, err
}

// PastSessions returns, by role, the ids of the sessions that it has left, the latest first.
func (s *Store) PastSessions() (map[int64][]string, error) {
	rows, err := s.db.Raw("SELECT s.role_id, s.key FROM sessions s JOIN roles r ON r.id = s.role_id WHERE s.id != r.session_row ORDER BY s.turn DESC").Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	past := map[int64][]string{}
	for rows.Next() {
		var role int64
		var key string
		if err := rows.Scan(&role, &key); err != nil {
			return nil, err
		}
		past[role] = append(past[role], key)
	}
	return past, rows.Err()
}

// EndAction clears the action with that token from every role that has it.
func (s *Store) EndAction(ctx context.Context, token int64) error {
	var held int
	if err := s.db.Raw("SELECT count(*) FROM roles WHERE action_token = ?", token).Row().Scan(&held); err != nil || held == 0 {
		return err
	}
	return s.Write(ctx, func(tx *Store) error {
		return tx.db.Exec("UPDATE roles SET action_text = '', action_token = 0, action_boot = '', action_pid = 0, action_start = 0 WHERE action_token = ?", token).Error
	})
}
