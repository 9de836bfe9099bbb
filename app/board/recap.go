package board

import (
	"context"
	"slices"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/messages"
	"regroup/store"
)

// lastMessages is how many messages a recap shows.
const lastMessages = 5

// Recap tells where the work of a team, or with "" of each, stands.
func Recap(ctx context.Context, c *app.Core, in api.Target) (api.Recap, error) {
	name, _ := app.Split(in.Target)
	if name != "" {
		if _, err := messages.Team(c, name); err != nil {
			return api.Recap{}, err
		}
	}
	// Observed, since a turn counts as cut off from the moment that its agent's end is seen.
	v, err := c.Observe(ctx, name)
	if err != nil {
		return api.Recap{}, err
	}
	backlogs, err := c.Store.Backlogs()
	if err != nil {
		return api.Recap{}, err
	}
	out := api.Recap{Teams: []api.TeamRecap{}}
	var briefed []int64
	for _, s := range v.Seats {
		if s.Team.Name == api.Unseated {
			continue
		}
		i := slices.IndexFunc(out.Teams, func(t api.TeamRecap) bool { return t.Team == s.Team.Name })
		if i < 0 {
			team, err := recapOf(ctx, c, s.Team)
			if err != nil {
				return out, err
			}
			// The mark goes once the agent is back at work, and the message that set it going stays.
			posted, err := c.Store.Posted(s.TeamID, messages.CutOffTopic)
			if briefed = append(briefed, posted...); err != nil {
				return out, err
			}
			i, out.Teams = len(out.Teams), append(out.Teams, team)
		}
		team := &out.Teams[i]
		if s.Session.CutOff || slices.Contains(briefed, s.ID) {
			team.CutOff = append(team.CutOff, s.Name)
		}
		if j := slices.IndexFunc(backlogs, func(b store.Backlog) bool { return b.RoleID == s.ID }); j >= 0 {
			team.Queued, team.Held = team.Queued+backlogs[j].Queued, team.Held+backlogs[j].Held
		}
	}
	return out, nil
}

func recapOf(ctx context.Context, c *app.Core, team store.Team) (api.TeamRecap, error) {
	recap := api.TeamRecap{Team: team.Name, CutOff: []string{}}
	for state, into := range map[api.TaskState]*[]api.Task{api.Doing: &recap.Doing, api.Review: &recap.Review, api.Blocked: &recap.Blocked} {
		tasks, _, err := c.Store.Tasks(store.TaskFilter{TeamID: team.ID, States: []string{string(state)}})
		if *into = exportAll(tasks); err != nil {
			return recap, err
		}
	}
	log, err := messages.List(ctx, c, api.MessageQuery{Team: team.Name, Limit: lastMessages})
	recap.Messages = log.Messages
	return recap, err
}
