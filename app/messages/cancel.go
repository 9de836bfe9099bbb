package messages

import (
	"context"
	"errors"

	"regroup/app"
	"regroup/app/api"
	"regroup/harness"
	"regroup/store"
)

// Cancel takes back a queued or held message. An agent can take back only its own.
func Cancel(ctx context.Context, c *app.Core, in api.ID) (api.None, error) {
	m, err := c.Store.Message(in.ID)
	switch {
	case errors.Is(err, store.ErrNotFound) || err == nil && c.Caller != nil && m.TeamID != c.Caller.TeamID:
		return api.None{}, api.Errorf(api.CodeNotFound, "no message %d", in.ID).Then("find its id with: regroup messages TEAM")
	case err != nil:
		return api.None{}, err
	case m.From.ID != Author(c).ID && c.Caller != nil:
		return api.None{}, c.UserOnly("cancel another's message")
	}
	var back *trail
	if m.ParcelID != 0 {
		if back, err = takeBack(ctx, c, m); err != nil {
			return api.None{}, err
		}
	}
	return api.None{}, c.Store.Write(ctx, func(tx *store.Store) error {
		if back != nil {
			if err := tx.Unpack(ctx, back.Parcel, string(api.MessageQueued)); err != nil {
				return err
			}
		}
		if _, err := tx.CancelMessage(m.ID); err != nil {
			return err
		}
		switch state, err := State(tx, m.ID); {
		case err != nil || state == api.MessageCancelled:
			return err
		case state == api.MessageDelivered:
			return api.Errorf(api.CodeInvalid, "message %d has been delivered", m.ID).Then("send %s a correction", m.To.Name)
		}
		return api.Errorf(api.CodeBusy, "message %d is with the agent of %s, which cannot give it back", m.ID, m.To.Name).
			Then("send a correction, or stop that agent and cancel it then")
	})
}

// takeBack returns a message's parcel if it can no longer arrive, and else nil.
func takeBack(ctx context.Context, c *app.Core, m store.Message) (*trail, error) {
	s, err := c.ObserveRole(ctx, m.To.ID)
	if err != nil {
		return nil, err
	}
	if !s.Alive {
		return nil, Recall(ctx, c, s.Seat, func() harness.Env { return c.Login(ctx) })
	}
	t, err := trailOf(c, s.Seat)
	if t == nil || err != nil {
		return nil, err
	}
	where, err := t.find(ctx)
	// A harness that is set to hold messages drops one that is not approved, and leaves no trace of that.
	if err == nil && where == harness.Absent && t.Taken && s.State == api.Idle && s.Live.Holds {
		return t, nil
	}
	if err != nil || where != harness.Waiting {
		return nil, err
	}
	if taken, err := t.withdraw(ctx, c.Login(ctx)); !taken {
		return nil, err
	}
	return t, nil
}
