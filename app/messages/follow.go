package messages

import (
	"context"
	"path/filepath"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
)

// Follow shows the page that the query asks for, and then each new message, until ctx ends or show fails.
func Follow(ctx context.Context, c *app.Core, q api.MessageQuery, show func(api.Message) error) error {
	rung, longest := make(chan struct{}, 1), 10*time.Second
	files := host.WatchFiles(func() {
		select {
		case rung <- struct{}{}:
		default:
		}
	})
	if files != nil {
		defer files.Close()
	}
	if files == nil || files.Add(filepath.Dir(c.Store.Bell())) != nil {
		longest = time.Second
	}
	for ; ; q.Limit = 0 {
		page, err := List(ctx, c, q)
		if err != nil {
			return err
		}
		for _, m := range page.Messages {
			if q.After = m.ID; show(m) != nil {
				return nil
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-rung:
		case <-time.After(longest):
		}
	}
}
