package bridge

import (
	"context"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/handoff"
	"regroup/app/handoff/actions"
)

func handoffOps() []op {
	long := func(o api.Op[api.Action, api.None], do actions.Func) op {
		return handle(o, func(ctx context.Context, c *app.Core, in api.Action) (api.None, error) {
			return api.None{}, do(ctx, c, in, nil)
		})
	}
	return []op{
		handle(api.OpHandoff, handoff.Show),
		handle(api.OpWriteHandoff, handoff.Write),
		handle(api.OpHandoffHistory, handoff.History),
		handle(api.OpBrief, handoff.Brief),
		handle(api.OpRequestHandoff, func(ctx context.Context, c *app.Core, in api.Target) (api.None, error) {
			return api.None{}, actions.Request(ctx, c, api.Action{Target: in.Target}, nil)
		}),
		long(api.OpCompact, actions.Compact),
		long(api.OpRotate, actions.Rotate),
		long(api.OpFork, actions.Fork),
		long(api.OpPark, actions.Park),
	}
}
