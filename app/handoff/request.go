package handoff

import (
	"context"
	"fmt"

	"github.com/kballard/go-shellquote"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/messages"
	"regroup/assets"
	"regroup/harness"
	"regroup/store"
)

const requestTopic = "handoff"

// Request asks a role's running agent to bring its handoff up to date, and returns the message's id.
func Request(ctx context.Context, c *app.Core, seat store.Seat) (int64, error) {
	text := assets.AskHandoff
	if !hasTools(seat) {
		if !c.Harnesses.Get(seat.Harness).Info().ReachesFound {
			return 0, api.Errorf(api.CodeInvalid, "%s was started by hand, and takes no message until its next start", seat.Target()).
				Then("ask it yourself, or use the stored handoff with --no-refresh")
		}
		text = fmt.Sprintf(assets.AskHandoffByCommand, shellquote.Join(c.Self), seat.Target())
	}
	defer c.EnsureWatcher()
	return messages.Post(ctx, c.Store, seat, messages.Own{Text: text, First: true, Asked: true, Topic: requestTopic})
}

// Leave withdraws what would wake a session that its seat is about to leave, once its agent has ended. It would wake the next one.
func Leave(ctx context.Context, c *app.Core, seat store.Seat) error {
	if err := Unask(ctx, c, seat); err != nil || seat.SessionRow == 0 {
		return err
	}
	return Unwake(ctx, c.Store, seat.SessionRow)
}

// Unask withdraws a request that an agent did not take before it ended. It would follow the role, and cost a later session a turn.
func Unask(ctx context.Context, c *app.Core, seat store.Seat) error {
	if err := messages.Recall(ctx, c, seat, func() harness.Env { return c.Login(ctx) }); err != nil {
		return err
	}
	return c.Store.Write(ctx, func(tx *store.Store) error { return tx.CancelTopic(seat.ID, requestTopic) })
}
