package sessions

import (
	"slices"
	"strings"

	"regroup/app"
	"regroup/store"
)

// seating says which role has, or had, each session. It knows the current ones
// from the start, and of the many earlier ones those that it has been told to learn.
type seating struct {
	seats map[int64]*store.Seat
	rows  map[string][]store.Session // by the harness's id
}

// place is a session's row in a seat. It is zero for a session that never had one.
type place struct {
	store.Seat
	row store.Session
}

func (p place) current() bool { return p.ID != 0 && p.row.ID == p.SessionRow }

func readSeating(c *app.Core) (*seating, error) {
	seats, err := c.Store.Seats()
	s := &seating{map[int64]*store.Seat{}, map[string][]store.Session{}}
	for i, seat := range seats {
		if s.seats[seat.ID] = &seats[i]; seat.Session.ID != 0 {
			s.rows[seat.Session.Key] = append(s.rows[seat.Session.Key], seat.Session)
		}
	}
	return s, err
}

// learn takes in the result of a query for sessions.
func (s *seating) learn(rows []store.Session, err error) error {
	for _, row := range rows {
		if s.seats[row.RoleID] != nil && !slices.ContainsFunc(s.rows[row.Key], func(known store.Session) bool { return known.ID == row.ID }) {
			s.rows[row.Key] = append(s.rows[row.Key], row)
		}
	}
	return err
}

// names reports whether one of some folded words is in the name of a role or its team.
func (s *seating) names(words []string) bool {
	for _, seat := range s.seats {
		if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(fold(seat.Target()), word) }) {
			return true
		}
	}
	return false
}

// of returns the seat that has a session now, or else the one that had it last.
func (s *seating) of(e *entry) (found place) {
	for _, row := range s.rows[e.Session] {
		p := place{*s.seats[row.RoleID], row}
		if e.is(row.Harness, row.Home, row.Key) && !found.current() && (p.current() || row.Since >= found.row.Since) {
			found = p
		}
	}
	return found
}
