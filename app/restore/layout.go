package restore

import (
	"context"

	"regroup/app"
	"regroup/store"
	"regroup/tmux"
)

func rebuild(_ context.Context, _ *app.Core, _ tmux.Server, panes []tmux.Pane, _ []store.Seat) []tmux.Pane {
	return panes
}
