package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/messages"
	"regroup/app/restore"
	"regroup/app/status"
)

// restoreLimit is below the minute after which Codex and OpenCode give up on a tool.
const restoreLimit = 50 * time.Second

func teamTools() []tool {
	return []tool{
		newOpenTool("team_status", "Your team's roles: state, duty and task.", teamStatus),
		newTool("restore_team", "Bring your team's offline roles back, each in its own conversation.", restoreTeam),
	}
}

func teamStatus(ctx context.Context, c *app.Core, _ struct{}) (string, error) {
	now, err := status.Of(ctx, c, api.Target{})
	var lines []string
	for _, team := range now.Teams {
		for _, r := range team.Roles {
			line := fmt.Sprintf("%s/%s (%s, reports to %s): %s", team.Name, r.Name, r.Harness, cmp.Or(r.ReportsTo, api.User), r.State)
			add := func(when bool, format string, args ...any) {
				if when {
					line += fmt.Sprintf(format, args...)
				}
			}
			add(r.Reason != "", ", %s", r.Reason)
			add(!r.ResetAt.IsZero(), ", until %s", r.ResetAt.Format("Mon 15:04"))
			add(team.Paused, "; paused by the user")
			add(c.Caller != nil && c.Caller.Name == r.Name, "; this is you")
			if r.Task != nil {
				add(true, "; task %d %q is %s", r.Task.ID, r.Task.Title, r.Task.State)
			}
			add(r.Queued+r.Held > 0, "; %d queued, %d held", r.Queued, r.Held)
			add(r.Duty != "", "; duty: %q", messages.Excerpt(r.Duty, 200))
			lines = append(lines, line)
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), "There is no team."), err
}

func restoreTeam(ctx context.Context, c *app.Core, in struct {
	Role string `json:"role,omitempty" jsonschema:"only this role"`
}) (string, error) {
	request := api.Restore{Targets: []string{c.Caller.Team.Name}, OfflineOnly: true}
	if in.Role != "" {
		seat, err := messages.Role(c, c.Caller.Team, in.Role)
		if err != nil {
			return "", err
		}
		request.Targets = []string{seat.Target()}
	}
	ctx, cancel := context.WithTimeout(ctx, restoreLimit)
	defer cancel()
	out, err := restore.Restore(ctx, c, request, nil)
	var lines []string
	for _, o := range out.Roles {
		if o.Outcome != "" {
			lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s: %s, %v", o.Role, o.Outcome, &api.Error{Cause: o.Reason, Next: o.Remedy}), ", "))
		}
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		lines, err = append(lines, "Not all are back yet: call restore_team again."), nil
	}
	return strings.Join(lines, "\n"), err
}
