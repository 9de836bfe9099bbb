package status

import (
	"regroup/app"
	"regroup/app/handoff"
)

func addHandoff(c *app.Core, r *report) error {
	memories, err := c.Store.Memories(r.ids)
	for _, s := range r.View.Seats {
		if role := r.Roles[s.ID]; role != nil {
			handoff.Describe(role, s.Seat, memories[s.ID])
		}
	}
	return err
}
