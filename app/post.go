package app

import (
	"regroup/assets"
	"regroup/store"
)

// Post returns a seat's place in its team.
func (c *Core) Post(seat store.Seat) (assets.Post, error) {
	post := assets.Post{Team: seat.Team.Name, Role: seat.Name, Duty: seat.Duty}
	team, err := c.Store.TeamSeats(seat.TeamID)
	for _, other := range team {
		if other.ID == seat.ReportsTo {
			post.ReportsTo = other.Name
		}
		if other.ReportsTo == seat.ID {
			post.Reports = append(post.Reports, other.Name)
		}
	}
	return post, err
}
