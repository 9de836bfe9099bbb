package actions

import (
	"context"
	"errors"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/handoff"
	"regroup/app/restore"
	"regroup/assets"
	"regroup/store"
)

// Compact refreshes a role's handoff, compacts its session with keep-instructions made from it, and briefs the agent.
func Compact(ctx context.Context, c *app.Core, in api.Action, progress Progress) error {
	r, err := begin(ctx, c, in, "compact a session", progress)
	if err != nil {
		return err
	}
	defer r.hold.End(ctx)
	if err := errors.Join(r.rest(ctx), r.whole(ctx, "compact")); err != nil {
		return err
	}
	if r.harness().Info().CompactsLive && (!r.Alive || r.Agent.RunDir != "") {
		return r.compactLive(ctx)
	}
	return r.compactClosed(ctx)
}

func (r *run) compactLive(ctx context.Context) error {
	if err := r.refresh(ctx); err != nil {
		return err
	}
	if err := r.keep(ctx); err != nil {
		return err
	}
	if !r.Alive {
		if err := errors.Join(r.start(ctx, r.ID), r.rest(ctx)); err != nil {
			return err
		}
	}
	// The harness asks for the briefing while it compacts, so the check must be due by then.
	before, err := r.c.Store.Recall(r.SessionRow)
	if err != nil {
		return err
	}
	if err := r.owe(ctx, r.c.Store); err != nil {
		return err
	}
	if err := r.compact(ctx); err != nil {
		_, undoErr := r.c.Store.ChangeRecall(ctx, r.SessionRow, func(now *store.Recall) { now.Owed, now.Check = before.Owed, before.Check })
		return errors.Join(err, undoErr)
	}
	r.c.EnsureWatcher()
	return r.wake(ctx, r.c.Store)
}

// compactClosed ends the agent for the compaction, and brings it back whether that works or not.
func (r *run) compactClosed(ctx context.Context) error {
	if why := restore.Obstacle(r.c, r.c.NewView(ctx), r.Seen, r.c.Login(ctx)); why != nil {
		return why
	}
	if err := r.settle(ctx); err != nil {
		return err
	}
	if err := r.end(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	if r.harness().Info().CompactsLive {
		// It was started by hand, without the means to be asked.
		return r.compactLive(ctx)
	}
	err := r.keep(ctx)
	if err == nil {
		err = r.compact(ctx)
	}
	ctx = context.WithoutCancel(ctx)
	if err == nil {
		err = r.c.Store.Write(ctx, func(tx *store.Store) error { return errors.Join(r.owe(ctx, tx), r.wake(ctx, tx)) })
	}
	if stopped := r.step(ctx, "starting"); stopped != nil && api.AsError(stopped).Code == api.CodeStopped {
		return errors.Join(err, stopped)
	}
	return errors.Join(err, r.start(ctx, r.ID))
}

func (r *run) compact(ctx context.Context) error {
	setup, setupErr := r.c.Setup(r.Seat, r.c.Login(ctx))
	keep, keepErr := handoff.Keep(ctx, r.c, r.Seat)
	if err := errors.Join(setupErr, keepErr, r.step(ctx, "compacting")); err != nil {
		return err
	}
	wait, cancel := context.WithTimeout(ctx, r.limit())
	defer cancel()
	switch err := r.harness().Compact(wait, setup, r.Agent, keep); {
	case err == nil:
		return nil
	case errors.Is(wait.Err(), context.DeadlineExceeded):
		return api.Errorf(api.CodeTimeout, "%s was not compacted within %s, and keeps its session", r.Target(), r.limit()).Then("raise --timeout")
	default:
		return api.Errorf(api.CodeUnknown, "%s was not compacted, and keeps its session: %v", r.Target(), err).
			Then("try again, or go on in a new session: regroup rotate %s", r.Target())
	}
}

func (r *run) owe(ctx context.Context, db *store.Store) error {
	_, err := db.ChangeRecall(ctx, r.SessionRow, func(recall *store.Recall) { handoff.Owe(recall, handoff.Compact) })
	return err
}

// wake leaves a turn that was cut off to the watcher, whose message says to go on with it.
func (r *run) wake(ctx context.Context, db *store.Store) error {
	if r.Session.CutOff {
		return nil
	}
	return handoff.Wake(ctx, db, r.Seat, assets.WakeCompact)
}
