package native

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/messages"
	"regroup/app/sessions"
	"regroup/app/teams"
	"regroup/app/unseated"
	"regroup/harness/claude"
	"regroup/store"
)

// current returns every copy, after a look at the teams that are on disk now, and what could not be read of those.
func current(ctx context.Context, c *app.Core) (all []kept, problems []string, err error) {
	if err := c.UserOnly("read the user's agent teams"); err != nil {
		return nil, nil, err
	}
	homes, err := sessions.Homes(ctx, c, c.Harnesses.Get(harnessName))
	if err != nil {
		return nil, nil, err
	}
	for _, home := range homes {
		if _, err := save(ctx, c, home); err != nil {
			problems = append(problems, strings.Split(app.Printable(err.Error()), "\n")...)
		}
	}
	all, err = copies(c)
	return all, problems, err
}

// List returns the teams that can be imported.
func List(ctx context.Context, c *app.Core, _ api.None) (api.NativeTeams, error) {
	all, problems, err := current(ctx, c)
	out := api.NativeTeams{Teams: []api.NativeTeam{}, Problems: problems}
	for _, k := range all {
		team := api.NativeTeam{Name: k.row.Name, Tasks: len(k.team.Tasks), Saved: k.row.Saved.Time()}
		for _, m := range k.team.Members {
			team.Dir, team.Members = cmp.Or(team.Dir, m.Dir), append(team.Members, m.Name)
		}
		out.Teams = append(out.Teams, team)
	}
	return out, err
}

// importer makes one team, in one transaction.
type importer struct {
	kept
	name string
	lead store.Seat
	// names has each member's role name, and adoptions those of the sessions that have an unseated role or must have a record.
	names     map[string]string
	adoptions map[string]*sessions.Adoption
}

// Import makes a team of a native one: a role for each member, on its own
// session where it had one, and its tasks. It starts no agent and sends no message.
func Import(ctx context.Context, c *app.Core, request api.Import) (api.None, error) {
	all, _, err := current(ctx, c)
	if err != nil {
		return api.None{}, err
	}
	i := slices.IndexFunc(all, func(k kept) bool { return k.row.Name == request.Name })
	if i < 0 {
		return api.None{}, api.Errorf(api.CodeNotFound, "no agent team of Claude Code's is named %q", request.Name).Then("to see them, run: regroup import")
	}
	im := importer{kept: all[i], names: map[string]string{}, adoptions: map[string]*sessions.Adoption{}}
	if _, im.name = app.Split("/" + request.Team); !im.team.Members[0].Lead {
		return api.None{}, api.Errorf(api.CodeInvalid, "the roster of %s names no lead", request.Name).Then("seat its sessions one by one with: regroup adopt")
	}
	if err := app.CheckTeamName(im.name); err != nil {
		return api.None{}, err
	}
	if err := im.prepare(ctx, c); err != nil {
		return api.None{}, err
	}
	var seats []store.Seat
	err = c.Store.Write(ctx, func(tx *store.Store) (err error) {
		roles := map[string]int64{}
		for _, m := range im.team.Members {
			seat, err := im.seat(ctx, tx, m)
			if err != nil {
				return err
			}
			if roles[m.Name], seats = seat.ID, append(seats, seat); m.Lead {
				im.lead = seat
			}
		}
		return im.addTasks(tx, roles)
	})
	if err != nil {
		return api.None{}, err
	}
	for i, seat := range seats {
		if adoption := im.adoptions[im.team.Members[i].Name]; adoption != nil {
			adoption.Tidy(ctx, seat)
		}
		if seat.Session.Key != "" {
			err = errors.Join(err, c.Remember(ctx, seat))
		}
	}
	return api.None{}, err
}

func (im *importer) prepare(ctx context.Context, c *app.Core) error {
	v, err := unseated.Observe(ctx, c)
	if err != nil {
		return err
	}
	holder := func(session string) store.Seat {
		seat, _ := c.Store.SeatOf(harnessName, session)
		return seat
	}
	lead := im.team.Members[0]
	// A lead that has a role already keeps it, and its teammates join its team.
	if seat := holder(lead.Session); seat.ID != 0 && seat.Team.Name != api.Unseated {
		if im.lead = seat; seat.Team.Name != im.name {
			return api.Errorf(api.CodeExists, "the lead of %s is %s already", im.row.Name, seat.Target()).
				Then("to add its teammates there, run: regroup import %s %s", im.row.Name, seat.Team.Name)
		}
	} else if _, err := c.Store.TeamNamed(im.name); err == nil {
		return api.Errorf(api.CodeExists, "the team %s exists already", im.name).Then("choose another name")
	}
	taken := []string{cmp.Or(im.lead.Name, "lead")}
	im.names[lead.Name] = taken[0]
	for _, m := range im.team.Members {
		request := api.Adopt{Session: m.Session, Home: im.row.Home}
		if !m.Lead {
			im.names[m.Name] = unseated.Unused(cmp.Or(unseated.NameFrom(m.Name), "teammate"), func(name string) bool {
				return slices.Contains(taken, name) || app.CheckRoleName(name) != nil
			})
			taken = append(taken, im.names[m.Name])
			request.ReportsTo, request.Duty = taken[0], duty(m)
		}
		if m.Lead && im.lead.ID == 0 || !m.Lead && holder(m.Session).ID != 0 {
			request.Target = im.name + "/" + im.names[m.Name]
			if _, err := c.Store.SeatNamed(im.name, im.names[m.Name]); err == nil {
				return api.Errorf(api.CodeExists, "%s exists already", request.Target).Then("see: regroup status %s", im.name)
			}
			if im.adoptions[m.Name], err = sessions.Prepare(ctx, c, v, request); err != nil {
				return err
			}
		}
	}
	return nil
}

// duty is the prompt that a teammate was given. One that cannot be resumed is told where its conversation lies.
func duty(m claude.NativeMember) string {
	const longest = 6 << 10
	text := messages.Excerpt(plainText(m.Prompt), longest)
	if m.Session == "" && m.Transcript != "" {
		text += fmt.Sprintf("\n\nYou began this work in another session. Before you go on, read the end of its transcript: %s", m.Transcript)
	}
	return strings.TrimSpace(text)
}

func plainText(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, ""), "\x00", "")
}

// seat gives a member its role. A teammate ran with its lead's launch settings.
func (im *importer) seat(ctx context.Context, tx *store.Store, m claude.NativeMember) (store.Seat, error) {
	if adoption := im.adoptions[m.Name]; adoption != nil {
		return adoption.Commit(ctx, tx)
	}
	if m.Lead {
		return im.lead, nil
	}
	s := im.lead.Settings
	s.Home, s.Dir, s.Model, s.LastModel, s.Repo, s.Branch = im.row.Home, cmp.Or(m.Dir, s.Dir), cmp.Or(m.Model, s.Model), "", "", ""
	// An agent type may allow fewer tools than the lead has.
	if m.Type != "" && m.Type != "general-purpose" {
		s.Args = slices.Concat(s.Args, store.Strings{"--agent=" + m.Type})
	}
	seat, err := teams.Create(ctx, tx, im.name, store.Role{Name: im.names[m.Name], Duty: duty(m), Intent: store.Run, Settings: s}, im.lead.Name)
	if err != nil {
		return seat, err
	}
	lead, err := tx.Origin(im.lead.ID)
	if err = errors.Join(err, tx.ChangeOrigin(ctx, seat.ID, func(o *store.Origin) { o.Dropped = lead.Dropped })); err != nil || m.Session == "" {
		return seat, err
	}
	return tx.Change(ctx, seat.ID, func(tx *store.Store, seat *store.Seat) error {
		err := tx.Sit(seat, m.Session)
		// Should its record be gone, a restore must say so rather than start it blank.
		seat.Session.Talked = true
		return err
	})
}

func (im *importer) addTasks(tx *store.Store, roles map[string]int64) error {
	const longestTitle = 300
	states := map[string]api.TaskState{"in_progress": api.Doing, "completed": api.Done}
	ids := map[string]int64{}
	// Each pass adds the tasks whose blockers are there. What a cycle leaves is added without those.
	for left, stuck := im.team.Tasks, false; len(left) > 0; {
		var later []claude.NativeTask
		for _, t := range left {
			task := store.Task{
				TeamID: im.lead.TeamID, Title: messages.Excerpt(plainText(t.Subject), longestTitle-len("…")), AssigneeID: roles[t.Owner],
				Description: messages.Excerpt(plainText(t.Description), messages.Limit-len("…")), State: string(cmp.Or(states[t.Status], api.Todo)),
			}
			for _, blocker := range slices.Compact(slices.Sorted(slices.Values(t.BlockedBy))) {
				if ids[blocker] != 0 {
					task.DependsOn = append(task.DependsOn, ids[blocker])
				}
			}
			if !stuck && len(task.DependsOn) < len(t.BlockedBy) {
				later = append(later, t)
				continue
			}
			if task.State != string(api.Todo) {
				task.Started = store.Now()
			}
			var err error
			if task.Position, err = tx.PositionBefore(task.TeamID, store.Task{}); err != nil {
				return err
			}
			if err := tx.SaveTask(&task, store.TaskEvent{At: store.Now(), By: messages.User(), Change: "imported from " + im.row.Name}); err != nil {
				return err
			}
			ids[t.ID] = task.ID
		}
		left, stuck = later, len(later) == len(left)
	}
	return nil
}
