package store

import (
	"cmp"
	"context"
	"errors"

	"gorm.io/gorm/clause"
)

// Origin is what is known of a role whose agent was started by hand.
type Origin struct {
	RoleID int64 `gorm:"primaryKey;autoIncrement:false"`
	Title  string
	Branch string
	// Active is its last turn, or its start by hand. LongIdle is set once it has run for days without one.
	Active   Time
	LongIdle bool
	// Candidates are the sessions that a role with none may hold.
	Candidates Strings
	// Dropped names the flags that were not stored, until the user confirms.
	Dropped Strings
	// Login tells the login that it ran in from a later one.
	Login Strings
	// KeptLaunch is the launch that went down with its login or with many others.
	KeptLaunch int64
}

// Origin returns a role's origin, which is zero if Regroup started it.
func (s *Store) Origin(roleID int64) (Origin, error) {
	var origin Origin
	err := s.db.Limit(1).Find(&origin, "role_id = ?", roleID).Error
	return origin, err
}

// Origins returns the origins of those roles, or with none of all.
func (s *Store) Origins(roleIDs ...int64) (map[int64]Origin, error) {
	// Scanned by hand, since every status reads it.
	rows, err := s.db.Raw("SELECT role_id, title, branch, active, long_idle, candidates, dropped, login, kept_launch FROM origins WHERE " + among("role_id", roleIDs)).Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	origins := map[int64]Origin{}
	for rows.Next() {
		var o Origin
		if err := rows.Scan(&o.RoleID, &o.Title, &o.Branch, &o.Active, &o.LongIdle, &o.Candidates, &o.Dropped, &o.Login, &o.KeptLaunch); err != nil {
			return nil, err
		}
		origins[o.RoleID] = o
	}
	return origins, rows.Err()
}

// ChangeOrigin reads a role's origin afresh, and saves what change does to it.
// It returns ErrNotFound if the role is gone.
func (s *Store) ChangeOrigin(ctx context.Context, roleID int64, change func(*Origin)) error {
	return s.Write(ctx, func(tx *Store) error {
		if err := tx.db.Select("id").Take(&Role{}, roleID).Error; err != nil {
			return err
		}
		origin, err := tx.Origin(roleID)
		if err != nil {
			return err
		}
		origin.RoleID = roleID
		change(&origin)
		return tx.db.Clauses(clause.OnConflict{UpdateAll: true}).Create(&origin).Error
	})
}

// FormerSeat holds the launch settings of a session whose role is gone, or has others now.
type FormerSeat struct {
	Key      string   `gorm:"primaryKey"`
	Harness  string   `gorm:"primaryKey"`
	Home     string   `gorm:"primaryKey"`
	Settings Settings `gorm:"serializer:json"`
	Dropped  Strings
}

// FormerSeats returns the former seats of those sessions.
func (s *Store) FormerSeats(keys []string) ([]FormerSeat, error) {
	var former []FormerSeat
	// One JSON value, since there may be more keys than a statement has places.
	err := s.db.Find(&former, "key IN (SELECT value FROM json_each(nullif(?, '')))", Strings(keys)).Error
	return former, err
}

// KnownHomes returns the homes of a harness that any role has used.
func (s *Store) KnownHomes(harness string) ([]string, error) {
	var homes []string
	err := s.db.Raw(`SELECT home FROM roles WHERE harness = ? UNION SELECT home FROM sessions WHERE harness = ?
		UNION SELECT home FROM former_seats WHERE harness = ?`, harness, harness, harness).Scan(&homes).Error
	return homes, err
}

// KeepFormer keeps a seat's launch settings for each of its sessions, to outlive the role or those settings.
// An earlier session that has some kept already stays with them.
func (s *Store) KeepFormer(ctx context.Context, seat Seat) error {
	return s.Write(ctx, func(tx *Store) error {
		origin, err := tx.Origin(seat.ID)
		sessions, failed := tx.Sessions(seat.ID)
		errs := []error{err, failed}
		for _, session := range sessions {
			if session.Harness != seat.Harness {
				continue
			}
			former, current := formerOf(seat.Settings, session), session.ID == seat.SessionRow
			former.Dropped = origin.Dropped
			errs = append(errs, tx.db.Clauses(clause.OnConflict{UpdateAll: current, DoNothing: !current}).Create(&former).Error)
		}
		return errors.Join(errs...)
	})
}

func formerOf(settings Settings, session Session) FormerSeat {
	settings.Dir = cmp.Or(session.Worktree, session.Dir)
	return FormerSeat{Key: session.Key, Harness: session.Harness, Home: session.Home, Settings: settings}
}

// renewFormer is for a session that leaves its seat. What was kept from before it sat there must not undo what has changed since.
func (s *Store) renewFormer(seat Seat) error {
	former := formerOf(seat.Settings, seat.Session)
	return s.db.Model(&former).Select("settings").Updates(&former).Error
}

// Dismissal is a running agent that the user does not want kept. Key is set for one session of a shared daemon.
type Dismissal struct {
	Process
	Key string
}

// Dismiss notes a dismissal, and forgets those of earlier boots.
func (s *Store) Dismiss(ctx context.Context, d Dismissal) error {
	return s.Write(ctx, func(tx *Store) error {
		return errors.Join(tx.db.Delete(&Dismissal{}, "boot != ?", d.Boot).Error, tx.db.Create(&d).Error)
	})
}

// Dismissed reports whether there is such a dismissal.
func (s *Store) Dismissed(d Dismissal) (bool, error) {
	var found bool
	err := s.db.Raw("SELECT EXISTS (SELECT 1 FROM dismissals WHERE boot = ? AND pid = ? AND start = ? AND key = ?)",
		d.Boot, d.PID, d.Start, d.Key).Row().Scan(&found)
	return found, err
}
