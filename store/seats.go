package store

import (
	"context"
	"database/sql"
	"errors"
	"sort"
)

// Seats returns every seat, oldest first.
func (s *Store) Seats() ([]Seat, error) { return s.seats("1") }

// TeamSeats returns a team's seats, oldest first.
func (s *Store) TeamSeats(teamID int64) ([]Seat, error) { return s.seats("r.team_id = ?", teamID) }

// Seat returns a role's seat, or ErrNotFound.
func (s *Store) Seat(roleID int64) (Seat, error) { return onlyRow(s.seats("r.id = ?", roleID)) }

// IDs returns the ids of the seats' roles.
func IDs(seats []Seat) []int64 {
	ids := make([]int64, len(seats))
	for i, seat := range seats {
		ids[i] = seat.ID
	}
	return ids
}

// SeatsByID returns the seats of those roles that exist.
func (s *Store) SeatsByID(ids []int64) ([]Seat, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return s.seats("r.id IN ?", ids)
}

// SeatNamed returns the seat of team/role, or ErrNotFound.
func (s *Store) SeatNamed(team, role string) (Seat, error) {
	return onlyRow(s.seats("t.name = ? AND r.name = ?", team, role))
}

// SeatOf returns the seat whose current session that is, or ErrNotFound.
func (s *Store) SeatOf(harness, key string) (Seat, error) {
	return onlyRow(s.seats("s.key = ? AND s.harness = ?", key, harness))
}

// SeatsRunBy returns the seats whose launch has one of these pids in this boot.
func (s *Store) SeatsRunBy(boot string, pids []int) ([]Seat, error) {
	// Every command asks, and for the user's there is none, which this finds out sooner.
	ids, err := collect(s, func(rows *sql.Rows, id *int64) error { return rows.Scan(id) }, "SELECT role_id FROM launches WHERE boot = ? AND pid IN ?", boot, pids)
	if len(ids) == 0 {
		return nil, err
	}
	return s.seats("r.id IN ? AND l.boot = ? AND l.pid IN ?", ids, boot, pids)
}

func (s *Store) seats(where string, args ...any) ([]Seat, error) {
	var seat Seat
	into := seat.fields()
	return collect(s, func(rows *sql.Rows, row *Seat) error {
		err := rows.Scan(into...)
		*row = seat
		return err
	}, seatQuery()+where+" ORDER BY r.id", args...)
}

// Changer is Change inside ChangeMany.
type Changer func(roleID int64, change func(tx *Store, seat *Seat) error) (Seat, error)

// Change reads a seat afresh in a transaction, and saves what change does to
// its role, session and launch. A Launch with ID 0 and a Kind replaces the last
// one. Assign new lists rather than editing them in place.
func (s *Store) Change(ctx context.Context, roleID int64, change func(tx *Store, seat *Seat) error) (seat Seat, err error) {
	err = s.ChangeMany(ctx, []int64{roleID}, func(changer Changer) (err error) {
		seat, err = changer(roleID, change)
		return err
	})
	return seat, err
}

// ChangeMany reads the seats at once in a transaction, in which do may change each of them one time.
func (s *Store) ChangeMany(ctx context.Context, roleIDs []int64, do func(Changer) error) error {
	return s.Write(ctx, func(tx *Store) error {
		seats, err := tx.SeatsByID(roleIDs)
		if err != nil {
			return err
		}
		return do(func(roleID int64, change func(*Store, *Seat) error) (Seat, error) {
			i := sort.Search(len(seats), func(i int) bool { return seats[i].ID >= roleID })
			if i == len(seats) || seats[i].ID != roleID {
				return Seat{}, ErrNotFound
			}
			seat := seats[i]
			err := change(tx, &seat)
			if err == nil {
				err = tx.save(&seats[i], &seat)
			}
			return seat, err
		})
	})
}

func (s *Store) save(before, seat *Seat) error {
	errs := []error{s.update("roles", before.ID, before.columns(), seat.columns())}
	if before.Session.ID != 0 && seat.Session.ID != before.Session.ID {
		errs = append(errs, s.renewFormer(*before))
	}
	switch {
	case seat.Session.ID == 0:
	// Sit gives a new turn, and has written the row since it was read.
	case seat.Session.ID == before.Session.ID && seat.Session.Turn == before.Session.Turn:
		errs = append(errs, s.update("sessions", seat.Session.ID, before.Session.columns(), seat.Session.columns()))
	default:
		errs = append(errs, s.db.Save(&seat.Session).Error)
	}
	if seat.Launch.ID != 0 {
		return errors.Join(append(errs, s.update("launches", seat.Launch.ID, before.Launch.columns(), seat.Launch.columns()))...)
	}
	if before.Launch.ID != 0 {
		errs = append(errs, s.db.Exec("DELETE FROM launches WHERE id = ?", before.Launch.ID).Error)
	}
	if seat.Launch.Kind != "" {
		seat.Launch.RoleID = seat.ID
		errs = append(errs, s.db.Create(&seat.Launch).Error)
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

// PastSessions returns, for each of these roles, the ids of the sessions that it has left, the latest first.
func (s *Store) PastSessions(roleIDs []int64) (map[int64][]string, error) {
	sessions, err := collect(s, func(rows *sql.Rows, session *Session) error { return rows.Scan(&session.RoleID, &session.Key) },
		"SELECT s.role_id, s.key FROM sessions s JOIN roles r ON r.id = s.role_id WHERE r.id IN ? AND s.id != r.session_row ORDER BY s.turn DESC", roleIDs)
	past := map[int64][]string{}
	for _, session := range sessions {
		past[session.RoleID] = append(past[session.RoleID], session.Key)
	}
	return past, err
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
