package actions

import (
	"cmp"
	"context"
	"errors"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/handoff"
	"regroup/app/messages"
	"regroup/harness"
)

// Request asks a role's agent to bring its handoff up to date, and waits until it has.
func Request(ctx context.Context, c *app.Core, in api.Action, progress Progress) error {
	r, err := begin(ctx, c, in, "ask for a handoff in Regroup's name", progress)
	if err != nil {
		return err
	}
	defer r.hold.End(ctx)
	if !r.Session.Talked && r.State == api.Idle {
		return r.whole(ctx, "hand off")
	}
	r.in.NoRefresh = false
	if err := r.refreshOr(ctx, "try again"); err != nil || !r.mute() {
		return err
	}
	return api.Errorf(api.CodeBusy, "%s has no agent that can answer now", r.Target()).Then("see why: regroup status %s", r.Team.Name)
}

// refresh waits for the turn to end, and has the agent bring its handoff up to date, if it can.
func (r *run) refresh(ctx context.Context) error {
	return r.refreshOr(ctx, "to go on from the stored handoff, add --no-refresh")
}

// refreshOr is refresh, with the next step for when the agent writes nothing.
func (r *run) refreshOr(ctx context.Context, next string) error {
	if err := r.rest(ctx); err != nil || r.in.NoRefresh || r.mute() || !r.Session.Talked {
		return err
	}
	if err := r.step(ctx, "refreshing its handoff"); err != nil {
		return err
	}
	before, err := r.c.Store.Handoff(r.ID, 0)
	if err != nil {
		return err
	}
	asked := time.Now()
	id, err := handoff.Request(ctx, r.c, r.Seat)
	if err != nil {
		return err
	}
	err = r.await(ctx, func() (bool, error) {
		if r.mute() || r.State != api.Idle {
			return r.mute(), nil
		}
		// In this order: a turn that had ended before the handoff was read cannot write it afterwards.
		state, stateErr := messages.State(r.c.Store, id)
		answered := state == api.MessageCancelled || state == api.MessageDelivered && r.answered(ctx, asked)
		_ = handoff.SyncFile(ctx, r.c, r.Seat)
		now, err := r.c.Store.Handoff(r.ID, 0)
		if err := errors.Join(stateErr, err); err != nil || now.Version > before.Version || !answered {
			return now.Version > before.Version, err
		}
		return false, api.Errorf(api.CodeTimeout, "%s ended its turn without writing its handoff, and runs on as it was", r.Target()).Then("%s", next)
	})
	if errors.Is(err, errLate) {
		err = r.timedOut("did not write its handoff", next)
	}
	// The request follows the role, so it must not wait for a later session.
	if err := cmp.Or(err, messages.Drop(ctx, r.c.Store, id)); err != nil {
		return err
	}
	return r.rest(ctx)
}

// answered reports whether the agent has replied since a moment, and is idle after that.
func (r *run) answered(ctx context.Context, since time.Time) bool {
	last, _ := r.harness().Recent(app.Ref(r.Session), 1)
	return len(last) == 1 && last[0].Kind == harness.Reply && last[0].Time.After(since) && r.look(ctx) == nil && r.State == api.Idle
}
