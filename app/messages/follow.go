package messages

import (
	"context"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
)

// Follow shows the page that the query asks for, and then each new message, until ctx ends or show fails.
func Follow(ctx context.Context, c *app.Core, q api.MessageQuery, show func(api.Message) error) error {
	bell := host.NewBell(c.Store.Bell())
	defer bell.Close()
	for ; ctx.Err() == nil; q.Limit = 0 {
		page, err := List(ctx, c, q)
		if err != nil {
			return err
		}
		for _, m := range page.Messages {
			if q.After = m.ID; show(m) != nil {
				return nil
			}
		}
		bell.Wait(ctx, 10*time.Second)
	}
	return nil
}
