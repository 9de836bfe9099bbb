package watch

import (
	"context"
	"time"

	"regroup/app"
	"regroup/app/messages"
	"regroup/app/notices"
)

func workDuties(c *app.Core) []Duty {
	courier := messages.NewCourier(c)
	return []Duty{
		{"deliver messages", func(ctx context.Context, v *app.View) (time.Duration, error) { return 0, courier.Dispatch(ctx, v) }},
		{"look for work that is held up", notices.NewLookout(c, courier).Look},
		{"index the log", func(ctx context.Context, _ *app.View) (time.Duration, error) {
			// Its commit brings the next view, and with it the next batch.
			_, err := c.Store.IndexMessages(ctx)
			return 0, err
		}},
		{"pass notices on", notices.NewPipe(c).Flush},
	}
}
