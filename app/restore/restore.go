package restore

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/store"
)

// Options shape one run of Start.
type Options struct {
	// Hold is the operation that the start is part of. With nil it makes its own.
	Hold *app.Hold
	// Progress is told of each role's step, and of its outcome. It may be nil.
	Progress func(Progress)
	// Insist starts a role although memory is short or its account needs a login.
	Insist bool
	// Lend gives a first start the secrets of the caller's shell, which a later one will lack.
	Lend bool
	// unasked leaves alone a role that the user has stopped meanwhile.
	unasked bool
}

// Progress is a role on its way: with an Outcome when it has arrived, and else with a Step.
type Progress struct {
	Target  string
	Step    string
	Outcome *api.Outcome
}

// Restore brings back what the request names, and returns when each role has an outcome.
func Restore(ctx context.Context, c *app.Core, request api.Restore, progress func(Progress)) (api.Outcomes, error) {
	seats, single, err := chosen(ctx, c, request)
	if err != nil {
		return api.Outcomes{}, err
	}
	if request.DryRun {
		return dryRun(ctx, c, seats, request.Paused)
	}
	if err := pause(ctx, c, seats, request); err != nil {
		return api.Outcomes{}, err
	}
	return Start(ctx, c, store.IDs(seats), Options{Progress: progress, Insist: single})
}

// chosen returns the seats that a request covers, and whether it names just one role.
func chosen(ctx context.Context, c *app.Core, request api.Restore) ([]store.Seat, bool, error) {
	targets := request.Targets
	if len(targets) == 0 {
		targets = []string{""}
	}
	var seats []store.Seat
	single := false
	for _, target := range targets {
		// Observed, since an agent that the user quit is stopped from the moment that is seen.
		v, err := c.Observe(ctx, target)
		if err != nil {
			return nil, false, err
		}
		_, role := app.Split(target)
		single = role != "" && len(targets) == 1
		for _, s := range v.Seats {
			unasked := s.State == api.Stopped && (target == "" || role == "" && request.OfflineOnly) ||
				s.State == api.Offline && role == "" && unticked(c, s.Seat)
			if !unasked && !slices.Contains(store.IDs(seats), s.ID) {
				seats = append(seats, s.Seat)
			}
		}
	}
	return seats, single, nil
}

// pause holds the teams' messages and briefings, or lets them go. Only the user lets go.
func pause(ctx context.Context, c *app.Core, seats []store.Seat, request api.Restore) error {
	paused, ps, done := request.Paused, host.Look(), map[int64]bool{}
	down := func(seat store.Seat) bool { return seat.Intent != store.Vacant && !app.Runs(ps, seat.Launch) }
	// A bare restore concerns the teams that it starts a role in. With none to start, it is the order to go on.
	all := len(request.Targets) > 0 || !paused && !slices.ContainsFunc(seats, down)
	for _, seat := range seats {
		if c.Caller != nil || seat.Team.Paused == paused || done[seat.TeamID] || !all && !down(seat) {
			continue
		}
		done[seat.TeamID] = true
		if err := c.Store.ChangeTeam(ctx, seat.TeamID, func(t *store.Team) { t.Paused = paused }); err != nil {
			return err
		}
	}
	return nil
}

func dryRun(ctx context.Context, c *app.Core, seats []store.Seat, paused bool) (api.Outcomes, error) {
	out := api.Outcomes{Roles: []api.Outcome{}}
	v, err := c.ObserveRoles(ctx, store.IDs(seats)...)
	if err != nil {
		return out, err
	}
	for _, s := range v.Seats {
		o, settled := standing(s)
		if !settled && (s.Alive || s.Acting) {
			o, settled = outcome(s.Seat, api.AlreadyRunning, nil), true
		}
		if !settled {
			o = foresee(c, s.Seat, Gather(c, v, s.Seat, c.Login(ctx)))
		}
		if paused {
			o.WillWork = ""
		}
		out.Roles = append(out.Roles, o)
	}
	return out, nil
}

func foresee(c *app.Core, seat store.Seat, facts Facts) api.Outcome {
	step := Plan(facts)
	o := outcome(seat, api.Planned, nil)
	switch step.Move {
	case Refuse:
		return outcome(seat, api.Failed, step.Why)
	case Leave:
		return outcome(seat, api.AlreadyRunning, step.Why)
	case PutBack:
		o.Reason = "its record will be put back from the vault"
	case Create:
		o.Reason = "it never had a prompt, and starts afresh"
	case Resume:
	}
	o.WillWork = willWork(c, seat)
	return o
}

// willWork says why a seat's agent will start a turn once it is back, or returns "".
func willWork(c *app.Core, seat store.Seat) string {
	switch n := waiting(c, seat); {
	case seat.Team.Name == api.Unseated:
		return ""
	case seat.Session.CutOff:
		return "its last turn was cut off"
	case c.Store.HadJobs(seat.SessionRow):
		return "its background work ended with it"
	case n == 1:
		return "a message waits for it"
	case n > 1:
		return fmt.Sprintf("%d messages wait for it", n)
	}
	return ""
}

// standing returns the outcome of a seat that needs no start.
func standing(s *app.Seen) (api.Outcome, bool) {
	switch {
	case s.State == api.Vacant:
		return outcome(s.Seat, api.LeftVacant, nil), true
	case !s.State.Running() || s.State == api.Starting:
		return api.Outcome{}, false
	case s.State == api.NeedsYou && (!s.Launch.Verified || s.Live.LoginError):
		return outcome(s.Seat, api.Held, s.Why), true
	case s.Launch.Kind != store.Managed:
		return outcome(s.Seat, api.AlreadyRunning, api.Errorf(api.CodeSessionOpen, "its session is open in another terminal (pid %d)", s.Launch.PID)), true
	}
	return outcome(s.Seat, api.AlreadyRunning, nil), true
}

func outcome(seat store.Seat, result api.Result, why *api.Error) api.Outcome {
	why = cmp.Or(why, &api.Error{})
	return api.Outcome{
		Team: seat.Team.Name, Role: seat.Name, Outcome: result, Session: seat.Session.Key,
		Reason: why.Cause, Code: why.Code, Remedy: why.Next,
	}
}
