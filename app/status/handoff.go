package status

import (
	"maps"
	"slices"

	"regroup/app"
	"regroup/app/handoff"
)

func addHandoff(c *app.Core, r *report) error {
	memories, err := c.Store.Memories(slices.Collect(maps.Keys(r.Roles)))
	for _, s := range r.View.Seats {
		if role := r.Roles[s.ID]; role != nil {
			handoff.Describe(role, s.Seat, memories[s.ID])
		}
	}
	return err
}
