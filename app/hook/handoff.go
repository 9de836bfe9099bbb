package hook

import (
	"context"

	"regroup/app"
	"regroup/app/handoff"
	"regroup/harness"
	"regroup/store"
)

func handoffText(ctx context.Context, c *app.Core, seat store.Seat, e harness.Event, room int) (string, error) {
	return handoff.Hook(ctx, c, seat, e, room)
}
