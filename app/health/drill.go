package health

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/restore"
	"regroup/store"
)

// Drill stops a team or role and restores it, and keeps the result on the team.
func Drill(ctx context.Context, c *app.Core, request api.Target, progress func(restore.Progress)) (api.Drill, error) {
	team, err := c.Team(request.Target)
	if err := errors.Join(err, c.UserOnly("run a drill")); err != nil {
		return api.Drill{}, err
	}
	before, err := c.Observe(ctx, request.Target)
	if err != nil {
		return api.Drill{}, err
	}
	var chosen []*app.Seen
	for _, s := range before.Seats {
		if leftOut(s) != "" {
			continue
		}
		if err := quiet(c, s); err != nil {
			return api.Drill{}, err
		}
		chosen = append(chosen, s)
	}
	if len(chosen) == 0 {
		return api.Drill{}, api.Errorf(api.CodeInvalid, "no agent of %s runs in Regroup's tmux server", request.Target).Then("run: regroup restore %s", request.Target)
	}
	drill := api.Drill{At: time.Now(), Passed: true}
	out, err := restore.Cycle(ctx, c, before, chosen, "in a drill", progress)
	if err != nil {
		return drill, err
	}
	drill.Seconds = time.Since(drill.At).Round(10 * time.Millisecond).Seconds()
	after, err := c.Observe(ctx, request.Target)
	if err != nil {
		return drill, err
	}
	for _, s := range before.Seats {
		role := api.DrillRole{Role: s.Name, Before: side(s), After: side(after.Seat(s.ID)), Note: leftOut(s)}
		if i := slices.IndexFunc(out.Roles, func(o api.Outcome) bool { return o.Role == s.Name }); i >= 0 {
			o := out.Roles[i]
			role.Note = (&api.Error{Cause: o.Reason, Next: o.Remedy}).Error()
			// A session that never had a prompt may get another id.
			drill.Passed = drill.Passed && o.Outcome == api.Restored && (role.After.Session == role.Before.Session || !s.Session.Talked)
		}
		drill.Roles = append(drill.Roles, role)
	}
	text, err := json.Marshal(drill)
	if err != nil {
		return drill, err
	}
	return drill, c.Store.ChangeTeam(ctx, team.ID, func(t *store.Team) { t.Drill = string(text) })
}

func leftOut(s *app.Seen) string {
	switch {
	case !s.State.Running():
		return "left out: it is " + string(s.State)
	case s.Alive && s.Launch.Kind != store.Managed:
		return "left out: it runs in a terminal of your own"
	}
	return ""
}

// quiet refuses an agent that would lose something by ending now.
func quiet(c *app.Core, s *app.Seen) error {
	if s.State != api.Idle && s.State != api.Limited {
		return api.Errorf(api.CodeBusy, "%s is %s, and a drill would break that off", s.Target(), s.State).Then("try again when it is idle")
	}
	if c.Harnesses.Get(s.Harness).HasDraft(s.Agent.Screen()) {
		return api.Errorf(api.CodeBusy, "%s has a half-typed prompt, which a drill would lose", s.Target()).Then("send or clear it: regroup attach %s", s.Target())
	}
	recall, err := c.Store.Recall(s.SessionRow)
	if len(recall.Jobs) > 0 && recall.LaunchID == s.Launch.ID {
		return api.Errorf(api.CodeBusy, "%s has background work, which a drill would end", s.Target()).Then("try again when that is over")
	}
	return err
}

func side(s *app.Seen) api.DrillSide {
	if s == nil {
		return api.DrillSide{}
	}
	return api.DrillSide{State: s.State, Session: s.Session.Key, Dir: s.WorkDir()}
}
