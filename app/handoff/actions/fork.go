package actions

import (
	"context"
	"errors"
	"strings"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/handoff"
	"regroup/app/handoff/gauge"
	"regroup/app/restore"
	"regroup/app/teams"
	"regroup/store"
)

// ForkTarget returns the new role of a fork as team/role, whether it was named with its team or not.
func ForkTarget(in api.Action) string {
	team, _ := app.Split(in.Target)
	return team + "/" + strings.TrimPrefix(in.NewRole, team+"/")
}

// Fork makes a new role on a branch of a role's conversation. The new agent waits for a prompt.
func Fork(ctx context.Context, c *app.Core, in api.Action, progress Progress) error {
	r, err := begin(ctx, c, in, "fork a role", progress)
	if err != nil {
		return err
	}
	defer r.hold.End(ctx)
	_, name, err := app.NewTarget(ForkTarget(in))
	if err != nil {
		return err
	}
	if taken, err := c.Store.SeatNamed(r.Team.Name, name); err == nil {
		return api.Errorf(api.CodeExists, "%s exists already", taken.Target()).Then("choose another name for the fork")
	}
	if err := r.rest(ctx); err != nil {
		return err
	}
	if err := r.whole(ctx, "fork"); err != nil {
		return err
	}
	// The worktree and the handoff file stay the parent's, though the fork works in its folder.
	role := store.Role{Name: name, Duty: r.Duty, ReportsTo: r.ReportsTo, Intent: store.Run, Settings: r.Settings}
	role.Repo, role.Branch = "", ""
	key, err := r.fork(ctx, role)
	if err != nil {
		return err
	}
	var fork store.Seat
	if err := c.Store.Write(ctx, func(tx *store.Store) (err error) {
		fork, err = r.seatFork(ctx, tx, role, key)
		return err
	}); err != nil {
		return err
	}
	return r.start(ctx, fork.ID)
}

func (r *run) fork(ctx context.Context, role store.Role) (string, error) {
	role.TeamID = r.TeamID
	// Flags that the parent ran with, and that were not stored, would be missing from the fork too.
	origin, err := r.c.Store.Origin(r.ID)
	if why := restore.Unsettled(r.Seat, origin); why != nil {
		return "", why
	}
	if err != nil {
		return "", err
	}
	if err := r.startable(ctx, store.Seat{Role: role, Team: r.Team, Session: store.Session{Worktree: r.Session.Worktree}}); err != nil {
		return "", err
	}
	setup, err := r.c.Setup(r.Seat, r.c.Login(ctx))
	if err := errors.Join(err, r.keep(ctx), r.step(ctx, "forking")); err != nil {
		return "", err
	}
	setup.Name = r.Team.Name + "/" + role.Name
	ctx, cancel := context.WithTimeout(ctx, max(r.limit(), DefaultTimeout))
	defer cancel()
	key, err := r.harness().Fork(ctx, setup)
	if err != nil {
		return "", api.Errorf(api.CodeExited, "%s could not fork the session of %s: %v", r.Harness, r.Target(), err).Then("try again")
	}
	return key, nil
}

// seatFork is the one commit of a fork: the role, its session, the handoff and the briefing that it is owed.
func (r *run) seatFork(ctx context.Context, tx *store.Store, role store.Role, key string) (store.Seat, error) {
	post, err := r.c.Post(r.Seat)
	if err != nil {
		return store.Seat{}, err
	}
	fork, err := teams.Create(ctx, tx, r.Team.Name, role, post.ReportsTo)
	if err != nil {
		return fork, err
	}
	fork, err = tx.Change(ctx, fork.ID, func(tx *store.Store, seat *store.Seat) error {
		err := errors.Join(tx.Sit(seat, key), r.hold.Claim(seat, "starting"))
		seat.Session.ForkOf, seat.Session.Worktree = r.Session.Key, r.Session.Worktree
		return err
	})
	if err != nil {
		return fork, err
	}
	_, err = tx.ChangeRecall(ctx, fork.SessionRow, func(recall *store.Recall) {
		handoff.Owe(recall, handoff.Forked)
		recall.Parent = r.Target()
	})
	// The advice to fork has been taken.
	g, gaugeErr := gauge.Load(tx, r.SessionRow)
	if g.OtherWay {
		g.OtherWay, g.Advice, g.AdviceWhy = false, "", ""
	}
	return fork, errors.Join(err, gaugeErr, tx.SwapGauge(ctx, g.Read, g.Row()), handoff.Copy(ctx, tx, r.Seat, fork))
}
