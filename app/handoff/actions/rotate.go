package actions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/board"
	"regroup/app/handoff"
	"regroup/app/handoff/gauge"
	"regroup/app/host"
	"regroup/app/restore"
	"regroup/app/teams"
	"regroup/assets"
	"regroup/harness"
	"regroup/store"
)

// Rotate refreshes a role's handoff, starts a new session in its seat, and briefs it. The old session stays in the history.
func Rotate(ctx context.Context, c *app.Core, in api.Action, progress Progress) error {
	// A handoff that is left behind is not worth a turn.
	in.NoRefresh = in.NoRefresh || in.Fresh
	r, err := begin(ctx, c, in, "rotate a role", progress)
	if err != nil {
		return err
	}
	defer r.hold.End(ctx)
	// Whatever keeps the new session from starting must show before the old one is touched.
	if _, err := r.successor(ctx); err != nil {
		return err
	}
	if err := r.settle(ctx); err != nil {
		return err
	}
	next, err := r.successor(ctx)
	if err != nil {
		return err
	}
	key, err := r.create(ctx, next)
	if err != nil {
		return err
	}
	if err := errors.Join(r.rest(ctx), r.confirm()); err != nil {
		return err
	}
	// From here on, an interrupt would only leave the role offline.
	ctx = context.WithoutCancel(ctx)
	if err := r.end(ctx); err != nil {
		return err
	}
	if err := r.keep(ctx); err != nil {
		c.Log.Warn("fill the vault", "role", r.Target(), "err", err)
	}
	if _, err := c.Store.Change(ctx, r.ID, func(tx *store.Store, seat *store.Seat) error { return r.reseat(ctx, tx, seat, next.Settings, key) }); err != nil {
		return err
	}
	if next.Harness != r.Harness {
		if old := slices.Concat(r.Wrapper, r.Args); len(old) > 0 {
			r.tell(next.Harness + " starts with its own defaults, without: " + app.Printable(strings.Join(old, " ")))
		}
		if len(next.Args) > 0 {
			r.tell(fmt.Sprintf("so that it may do no more than before, it runs with %s; change that with: regroup edit %s -- ARGS", strings.Join(next.Args, " "), r.Target()))
		}
	}
	return errors.Join(r.step(ctx, "starting its new session"), r.start(ctx, r.ID))
}

// successor returns the seat as it will be, with no session yet, if it can start.
func (r *run) successor(ctx context.Context) (store.Seat, error) {
	next := r.Seat
	next.Session = store.Session{Worktree: r.Session.Worktree}
	if r.in.Harness != "" && r.in.Harness != r.Harness {
		// Model, arguments and wrapper are the old harness's own. The account is the one that the role last had on the new.
		given := api.Settings{Harness: r.in.Harness, Dir: r.Dir}
		sessions, err := r.c.Store.Sessions(r.ID)
		if err != nil {
			return next, err
		}
		if i := slices.IndexFunc(sessions, func(s store.Session) bool { return s.Harness == given.Harness && host.IsDir(s.Home) }); i >= 0 {
			given.Home = sessions[i].Home
		}
		if next.Settings, err = teams.Settle(ctx, r.c, given, r.Dir); err != nil {
			return next, err
		}
		next.Repo, next.Branch = r.Repo, r.Branch
		leeway, err := r.leeway(ctx)
		if err != nil {
			return next, err
		}
		next.Args = r.c.Harnesses.Get(next.Harness).Within(leeway)
	}
	return next, r.startable(ctx, next)
}

// leeway is how much the role may do unasked on another harness. A rule that cannot go
// along needs the user's word, and the user is then asked about each change in its place.
func (r *run) leeway(ctx context.Context) (harness.Leeway, error) {
	// Not Core.Setup: the old harness may have been uninstalled.
	leeway, rules, err := r.harness().Leeway(harness.Setup{
		Ref: harness.Ref{Home: cmp.Or(r.Session.Home, r.Home), Session: r.Session.Key}, Dir: r.WorkDir(),
		Args: r.Args, Last: app.Chosen(r.Settings), Env: r.c.AgentEnv(r.Settings, r.c.Login(ctx)),
	})
	if err != nil {
		// A record that cannot be read must not keep its role from going on.
		r.c.Log.Warn("read a role's permissions", "role", r.Target(), "err", err)
	}
	origin, err := r.c.Store.Origin(r.ID)
	if rules = append(rules, origin.Dropped...); len(r.Wrapper) > 0 {
		rules = append(rules, strings.Join(r.Wrapper, " "))
	}
	switch {
	case err != nil || len(rules) == 0:
		return leeway, err
	case r.in.Force:
		return harness.Reads, nil
	}
	return harness.Reads, api.Errorf(api.CodeConfirm, "%s cannot take over what may now limit %s: %s", r.in.Harness, r.Target(), app.Printable(strings.Join(rules, ", "))).
		Then("to go on without that, and be asked before each change, add --force")
}

func (r *run) startable(ctx context.Context, seat store.Seat) error {
	if step := restore.Plan(restore.Gather(r.c, r.c.NewView(ctx), seat, r.c.Login(ctx))); step.Why != nil {
		return step.Why
	}
	return nil
}

func (r *run) create(ctx context.Context, next store.Seat) (string, error) {
	setup, err := r.c.Setup(next, r.c.Login(ctx))
	if err := errors.Join(err, r.step(ctx, "making a new session")); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, max(r.limit(), DefaultTimeout))
	defer cancel()
	key, err := r.c.Harnesses.Get(next.Harness).Create(ctx, setup)
	if err != nil {
		return "", api.Errorf(api.CodeExited, "%s could not make a session, and %s is as it was: %v", next.Harness, r.Target(), err).
			Then("check that it starts by hand in %s", next.WorkDir())
	}
	return key, nil
}

// reseat is the one commit of a rotation: the new session, with the briefing that it is owed.
func (r *run) reseat(ctx context.Context, tx *store.Store, seat *store.Seat, settings store.Settings, key string) error {
	if !r.hold.Has(*seat) {
		return api.Errorf(api.CodeBusy, "another command took %s meanwhile", seat.Target()).Then("try again")
	}
	if err := r.hold.ClaimToRun(seat, seat.Action.Text); err != nil {
		return err
	}
	old := seat.Session
	if settings.Harness != seat.Harness {
		// Its old sessions can be taken up again, and then need their own flags and wrapper.
		if err := tx.KeepFormer(ctx, *seat); err != nil {
			return err
		}
		seat.Settings = settings
	}
	seat.Problem = store.Problem{}
	if err := tx.Sit(seat, key); err != nil {
		return err
	}
	seat.Session.Worktree = old.Worktree
	tasks, tasksErr := board.Of(tx, seat.ID)
	h, handoffErr := handoff.Current(tx, seat.ID)
	before, gaugeErr := gauge.Load(tx, old.ID)
	jobs, recallErr := tx.Recall(old.ID)
	if err := errors.Join(tasksErr, handoffErr, gaugeErr, recallErr, handoff.Unwake(ctx, tx, old.ID)); err != nil {
		return err
	}
	moment, text, worth := handoff.Rotated, assets.WakeRotated, len(tasks) > 0 || h.Version != 0 || len(before.Prompts) > 0
	var err error
	if r.in.Fresh {
		moment, text, worth = handoff.Fresh, assets.WakeFresh, len(tasks) > 0
		err = tx.LeaveHandoff(ctx, seat.ID)
	} else {
		err = tx.SwapGauge(ctx, store.Gauge{SessionRow: seat.SessionRow}, before.Inherited(seat.SessionRow))
	}
	if err != nil {
		return err
	}
	if _, err := tx.ChangeRecall(ctx, seat.SessionRow, func(recall *store.Recall) {
		if handoff.Owe(recall, moment); !r.in.Fresh {
			recall.LostJobs = jobs.Jobs
		}
	}); err != nil || !worth {
		// With nothing to go on from, the briefing waits for the first prompt.
		return err
	}
	return handoff.Wake(ctx, tx, *seat, text)
}
