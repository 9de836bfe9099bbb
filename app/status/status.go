// Package status tells what should run beside what does.
package status

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"regroup/app"
	"regroup/app/api"
	"regroup/store"
)

// report is a status under construction.
type report struct {
	api.Status
	// View is the observation that it rests on.
	View *app.View
	// Roles leads from a role's id to its entry in Status.
	Roles map[int64]*api.Role
	ids   []int64
}

// Of observes a role, a team or with "" all that the caller may reach.
func Of(ctx context.Context, c *app.Core, request api.Target) (api.Status, error) {
	v, err := c.Observe(ctx, request.Target)
	if err != nil {
		return api.Status{}, err
	}
	r := &report{Status: api.Status{Teams: []api.Team{}, Watcher: c.WatcherRuns()}, View: v, Roles: map[int64]*api.Role{}}
	for _, s := range v.Seats {
		r.ids = append(r.ids, s.ID)
	}
	if err := r.addTeams(c, request.Target); err != nil {
		return api.Status{}, err
	}
	err = errors.Join(addSessions(c, r), addWork(c, r), addHandoff(c, r))
	return r.Status, err
}

func (r *report) addTeams(c *app.Core, target string) error {
	only, role := app.Split(target)
	teams, teamsErr := c.Store.Teams()
	past, pastErr := c.Store.PastSessions(r.ids)
	socket, err := c.Paths.Socket("tmux")
	// The tree begins at the user, or at the one role that was asked for.
	var top int64
	var line []string
	if role != "" && err == nil {
		top = r.View.Seats[0].ReportsTo
		line, err = c.Store.Above(top)
	}
	if err := errors.Join(teamsErr, pastErr, err); err != nil {
		return err
	}
	below := map[post][]*app.Seen{}
	for _, s := range r.View.Seats {
		above := post{s.TeamID, s.ReportsTo}
		below[above] = append(below[above], s)
	}
	var unseated []api.Team
	for _, t := range teams {
		seats := tree(below, post{t.ID, top}, cmp.Or(line...), len(line))
		if only != "" && t.Name != only || c.Caller != nil && t.ID != c.Caller.TeamID || t.Name == api.Unseated && len(seats) == 0 {
			continue
		}
		team := api.Team{Name: t.Name, Roles: make([]api.Role, len(seats)), AutoRestore: t.AutoRestore, ResumeAfterLimit: t.ResumeAfterLimit, Paused: t.Paused}
		if t.Drill != "" {
			_ = json.Unmarshal([]byte(t.Drill), &team.LastDrill)
		}
		for i, s := range seats {
			team.Roles[i] = s.role(socket, past[s.ID])
			r.Roles[s.ID] = &team.Roles[i]
		}
		if t.Name == api.Unseated {
			unseated = append(unseated, team)
		} else {
			r.Teams = append(r.Teams, team)
		}
	}
	r.Teams = append(r.Teams, unseated...)
	return nil
}

// post is a role, or with role 0 the user at the head of a team.
type post struct{ team, role int64 }

// placed is a seat with its place in the reporting tree.
type placed struct {
	*app.Seen
	above string
	depth int
}

// tree lists those below a post, each followed by those below it.
func tree(below map[post][]*app.Seen, top post, name string, depth int) []placed {
	var seats []placed
	for _, s := range below[top] {
		seats = append(append(seats, placed{s, name, depth}), tree(below, post{s.TeamID, s.ID}, s.Name, depth+1)...)
	}
	return seats
}

func (s placed) role(socket string, past []string) api.Role {
	why := cmp.Or(s.Why, &api.Error{})
	role := api.Role{
		Name: s.Name, ReportsTo: s.above, Depth: s.depth, Duty: s.Duty,
		Settings: api.Settings{
			Harness: s.Harness, Dir: s.WorkDir(), Home: s.Home, Model: cmp.Or(s.LastModel, s.Model),
			Args: s.Args, Wrapper: s.Wrapper, Worktree: s.Branch != "",
		},
		State: s.State, Reason: why.Cause, Code: why.Code, Remedy: why.Next, Alarm: s.Alarm(),
		ResetAt: s.Live.ResetAt, CutOff: s.Session.CutOff, Lacks: s.Live.Lost,
		Session: s.Session.Key, PastSessions: append([]string{}, past...), Launch: s.Launch.ID,
	}
	role.HandoffFile = s.HandoffFile
	if s.Acting {
		role.Action = s.Action.Text
	}
	if s.Alive {
		role.PID = s.Agent.PID
	}
	if s.Alive && s.Launch.Kind == store.Managed {
		role.Tmux = &api.Pane{Socket: socket, Pane: s.Launch.Pane}
	}
	return role
}
