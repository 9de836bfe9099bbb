package status

import (
	"errors"
	"strings"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/messages"
	"regroup/app/notices"
)

// mostNotices bounds a status on a machine where nobody reads them.
const mostNotices = 50

func addWork(c *app.Core, r *report) error {
	charges, chargesErr := c.Store.Charges(r.ids...)
	for _, charge := range charges {
		if role := r.Roles[charge.RoleID]; role != nil {
			role.Task = &api.TaskTitle{ID: charge.TaskID, Title: charge.Title, State: api.TaskState(charge.State)}
		}
	}
	backlogs, err := c.Store.Backlogs(r.ids...)
	for _, b := range backlogs {
		if role := r.Roles[b.RoleID]; role != nil {
			role.Queued, role.Held = b.Queued, b.Held
		}
	}
	for _, s := range r.View.Seats {
		if role := r.Roles[s.ID]; role != nil && s.Alive && s.Agent.RunDir == "" && s.Team.Name != api.Unseated {
			lacks := "takes messages now, and gets tools at its next start"
			if !messages.Reaches(c, s) {
				lacks = "gets messages and tools at its next start"
			}
			role.Lacks = strings.TrimSuffix(lacks+"; "+role.Lacks, "; ")
		}
	}
	if err == nil && c.Caller == nil {
		r.Notices, err = notices.Unseen(c, mostNotices)
	}
	return errors.Join(chargesErr, err)
}
