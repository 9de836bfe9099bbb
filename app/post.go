package app

import (
	"regroup/assets"
	"regroup/store"
)

// Post returns a seat's place in its team.
func (c *Core) Post(seat store.Seat) (assets.Post, error) {
	above, below, err := c.Store.Line(seat.Role)
	return assets.Post{Team: seat.Team.Name, Role: seat.Name, Duty: seat.Duty, ReportsTo: above, Reports: below}, err
}
