package bridge

import (
	"context"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/board"
	"regroup/app/messages"
	"regroup/app/notices"
)

func workOps() []op {
	return []op{
		handle(api.OpTasks, board.List),
		handle(api.OpTask, board.Show),
		handle(api.OpAddTask, board.Add),
		handle(api.OpSetTask, board.Set),
		handle(api.OpRecap, board.Recap),
		handle(api.OpMessages, messages.List),
		handle(api.OpSend, messages.Send),
		handle(api.OpCancel, messages.Cancel),
		handle(api.OpNoticeSeen, notices.Seen),
		handle(api.OpLetGo, func(ctx context.Context, c *app.Core, in api.Target) (api.None, error) {
			_, err := messages.LetGo(ctx, c, in.Target)
			return api.None{}, err
		}),
	}
}
