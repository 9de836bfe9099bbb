package hook

import (
	"context"

	"regroup/app"
	"regroup/harness"
	"regroup/store"
)

func workText(context.Context, *app.Core, store.Seat, harness.Event, int) (string, error) {
	return "", nil
}
