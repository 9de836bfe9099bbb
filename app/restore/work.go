package restore

import (
	"context"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/messages"
	"regroup/harness"
	"regroup/store"
)

// waiting counts the messages that will wake a seat's agent once it is back.
func waiting(c *app.Core, seat store.Seat) (waking int) {
	all, err := c.Store.WaitingFor(seat.ID)
	if err != nil {
		c.Log.Warn("count a role's messages", "role", seat.Target(), "err", err)
	}
	for _, m := range all {
		if !m.Note && m.State == string(api.MessageQueued) {
			waking++
		}
	}
	return waking
}

// recall settles what the seat's last agent was handed, before the next one starts. If it fails, the watcher does it.
func recall(ctx context.Context, c *app.Core, seat store.Seat, login harness.Env) {
	if err := messages.Recall(ctx, c, seat, func() harness.Env { return login }); err != nil {
		c.Log.Warn("recall a role's messages", "role", seat.Target(), "err", err)
	}
}
