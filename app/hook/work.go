package hook

import (
	"context"

	"regroup/app"
	"regroup/app/messages"
	"regroup/harness"
	"regroup/store"
)

// workText hands over the notes and messages that wait, with a prompt that starts a turn anyway.
func workText(ctx context.Context, c *app.Core, seat store.Seat, e harness.Event, room int) (string, error) {
	if e.Kind != harness.Prompted || !e.TakesText {
		return "", nil
	}
	return messages.WithPrompt(ctx, c, seat, room)
}
