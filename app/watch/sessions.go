package watch

import (
	"context"
	"time"

	"regroup/app"
	"regroup/app/native"
	"regroup/app/unseated"
)

func sessionsDuties(c *app.Core) []Duty {
	finder, keeper, copier := unseated.NewFinder(c), unseated.NewKeeper(c), native.NewCopier(c)
	return []Duty{
		{"find agents", spaced(startPoll/4, func(ctx context.Context, v *app.View) (time.Duration, error) {
			soon, err := finder.Find(ctx, v)
			if soon {
				return startPoll, err
			}
			return 0, err
		})},
		{"keep unseated agents", func(ctx context.Context, v *app.View) (time.Duration, error) { return 0, keeper.Tend(ctx, v) }},
		{"copy native teams", spaced(startPoll, func(ctx context.Context, v *app.View) (time.Duration, error) { return 0, copier.Copy(ctx, v) })},
	}
}

// spaced keeps a duty's runs apart, however often busy agents wake the watcher.
func spaced(gap time.Duration, do func(context.Context, *app.View) (time.Duration, error)) func(context.Context, *app.View) (time.Duration, error) {
	var last time.Time
	return func(ctx context.Context, v *app.View) (time.Duration, error) {
		if wait := gap - time.Since(last); wait > 0 {
			return wait, nil
		}
		last = time.Now()
		return do(ctx, v)
	}
}
