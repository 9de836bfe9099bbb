package bridge

import (
	"context"
	"encoding/json"
	"slices"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/health"
	"regroup/app/restore"
	"regroup/app/status"
	"regroup/app/teams"
)

type op struct {
	name string
	run  func(context.Context, *app.Core, json.RawMessage) (json.RawMessage, error)
}

// handle binds an operation to the use case that does it.
func handle[In, Out any](o api.Op[In, Out], do func(context.Context, *app.Core, In) (Out, error)) op {
	return op{o.Name, func(ctx context.Context, c *app.Core, params json.RawMessage) (json.RawMessage, error) {
		var in In
		if err := json.Unmarshal(params, &in); err != nil && len(params) > 0 {
			return nil, api.Errorf(api.CodeUsage, "the parameters of %s cannot be read: %v", o.Name, err)
		}
		out, err := do(ctx, c, in)
		if err != nil {
			return nil, err
		}
		return json.Marshal(out)
	}}
}

func allOps(program Program) map[string]op {
	ops := map[string]op{}
	for _, o := range slices.Concat(teamOps(), healthOps(program), sessionsOps(), workOps(), handoffOps()) {
		ops[o.name] = o
	}
	return ops
}

// Progress needs no channel of its own: it is stored, and so it is in the feed.
func teamOps() []op {
	return []op{
		handle(api.OpStatus, status.Of),
		handle(api.OpStop, teams.Stop),
		handle(api.OpRelease, teams.Release),
		handle(api.OpRemove, teams.Remove),
		handle(api.OpRename, teams.Rename),
		handle(api.OpAttach, teams.Attach),
		handle(api.OpScreen, teams.Screen),
		handle(api.OpMendWorktree, teams.MendWorktree),
		handle(api.OpAdd, func(ctx context.Context, c *app.Core, in api.NewRole) (api.Outcomes, error) {
			return teams.Add(ctx, c, in, c.Paths.Home, nil)
		}),
		handle(api.OpUp, func(ctx context.Context, c *app.Core, in api.TeamFile) (api.Outcomes, error) {
			return teams.Up(ctx, c, api.TeamFile{Path: c.Paths.Abs(c.Paths.Home, in.Path)}, nil)
		}),
		handle(api.OpEdit, func(ctx context.Context, c *app.Core, in api.Edit) (api.None, error) {
			return api.None{}, teams.Edit(ctx, c, in, c.Paths.Home)
		}),
		handle(api.OpRestore, func(ctx context.Context, c *app.Core, in api.Restore) (api.Outcomes, error) {
			return restore.Restore(ctx, c, in, nil)
		}),
		handle(api.OpRestart, func(ctx context.Context, c *app.Core, in api.Target) (api.Outcomes, error) {
			return restore.Restart(ctx, c, in.Target, nil)
		}),
		handle(api.OpConfig, func(_ context.Context, c *app.Core, _ api.None) (api.Config, error) { return c.Config() }),
		handle(api.OpSetConfig, func(_ context.Context, c *app.Core, in api.Config) (api.None, error) {
			return api.None{}, c.SetConfig(in)
		}),
	}
}

func healthOps(program Program) []op {
	return []op{
		handle(api.OpHarnesses, health.Harnesses),
		handle(api.OpDoctor, func(ctx context.Context, c *app.Core, _ api.None) (api.Findings, error) {
			return health.Doctor(ctx, c, program.AtLogin())
		}),
		handle(api.OpDrill, func(ctx context.Context, c *app.Core, in api.Target) (api.Drill, error) {
			return health.Drill(ctx, c, in, nil)
		}),
	}
}
