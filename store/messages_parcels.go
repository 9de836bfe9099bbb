package store

import (
	"context"
	"database/sql"
	"errors"
)

// Parcel is one hand-over of messages to an agent, from just before it until
// they are found in the conversation. A role has at most one.
type Parcel struct {
	ID, RoleID int64
	// Key is in its text, and finds it in the harness's records.
	Key                  string
	LaunchID, SessionRow int64
	// Mark is where the session stood before.
	Mark string
	// Taken is set once the harness has accepted it.
	Taken bool
}

// ParcelOf returns a role's parcel, or ErrNotFound.
func (s *Store) ParcelOf(roleID int64) (Parcel, error) {
	return onlyRow(collect(s, func(rows *sql.Rows, p *Parcel) error {
		return rows.Scan(&p.ID, &p.RoleID, &p.Key, &p.LaunchID, &p.SessionRow, &p.Mark, &p.Taken)
	}, "SELECT id, role_id, key, launch_id, session_row, mark, taken FROM parcels WHERE role_id = ?", roleID))
}

// Pack stores a parcel of these messages, and sets its ID. Call it inside Write.
func (s *Store) Pack(p *Parcel, messages []Message) error {
	ids := make([]int64, len(messages))
	for i, m := range messages {
		ids[i] = m.ID
	}
	err := s.db.Raw("INSERT INTO parcels (role_id, key, launch_id, session_row, mark, taken) VALUES (?, ?, ?, ?, ?, 0) RETURNING id",
		p.RoleID, p.Key, p.LaunchID, p.SessionRow, p.Mark).Row().Scan(&p.ID)
	if err != nil {
		return err
	}
	return s.db.Exec("UPDATE messages SET parcel_id = ? WHERE id IN ?", p.ID, ids).Error
}

// ParcelTaken records that the harness has accepted a parcel.
func (s *Store) ParcelTaken(ctx context.Context, p Parcel) error {
	return s.Write(ctx, func(tx *Store) error { return tx.db.Exec("UPDATE parcels SET taken = 1 WHERE id = ?", p.ID).Error })
}

// Unpack ends a parcel, and leaves its messages in a state. Doing so twice changes nothing.
func (s *Store) Unpack(ctx context.Context, p Parcel, state string) error {
	return s.Write(ctx, func(tx *Store) error {
		return errors.Join(
			tx.db.Exec("UPDATE messages INDEXED BY messages_waiting SET state = ?, parcel_id = 0 WHERE to_id = ? AND parcel_id = ? AND "+stillWaiting, state, p.RoleID, p.ID).Error,
			tx.db.Exec("DELETE FROM parcels WHERE id = ?", p.ID).Error)
	})
}
