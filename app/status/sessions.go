package status

import (
	"regroup/app"
	"regroup/app/api"
	"regroup/app/restore"
)

func addSessions(c *app.Core, r *report) error {
	origins, err := c.Store.Origins(r.ids...)
	for _, s := range r.View.Seats {
		role, origin := r.Roles[s.ID], origins[s.ID]
		if role == nil {
			continue
		}
		if role.Dropped = origin.Dropped; s.Session.Key == "" {
			// History has them all.
			role.Candidates = origin.Candidates[:min(len(origin.Candidates), 3)]
		}
		if s.Team.Name == api.Unseated {
			role.Title, role.Branch, role.LastActivity = origin.Title, origin.Branch, origin.Active.Time()
			role.Unticked = origin.LongIdle && s.State == api.Offline
			role.Alarm = role.Alarm && !role.Unticked
		}
		switch why := restore.Unsettled(s.Seat, origin); {
		case restore.Closed(s, origin):
			role.Alarm, role.Reason, role.Code, role.Remedy = false, "its agent ended, so it is about to leave this team", api.CodeDied, ""
		case why != nil && s.State == api.Offline:
			role.Reason, role.Code, role.Remedy = why.Cause, why.Code, why.Next
		}
	}
	return err
}
