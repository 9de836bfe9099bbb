package restore

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/harness"
)

const (
	// claimLimit is how long a pane may take to claim its launch.
	claimLimit = 45 * time.Second
	// blankLimit is how long a first start may draw nothing. Now and then OpenCode hangs so for good.
	blankLimit = 90 * time.Second
)

// verify settles the launched jobs that the view decides.
func (r *run) verify(ctx context.Context, v *app.View) error {
	var errs []error
	for _, j := range r.in(launched) {
		s := v.Seat(j.seat.ID)
		if s == nil || s.Launch.ID != j.seat.Launch.ID {
			j.phase = watching
			continue
		}
		j.seat = s.Seat
		switch problem, lack := app.AsError(s.Problem), unprovided(v, s); {
		case s.Launch.Astray:
			errs = append(errs, Stop(ctx, r.c, s.Seat), r.fail(ctx, j, api.Failed, problem))
		case lack != nil:
			errs = append(errs, Stop(ctx, r.c, s.Seat), r.fail(ctx, j, api.Failed, lack))
		case s.State == api.NeedsYou:
			r.pace.arrived(j, s)
			r.settle(j, outcome(s.Seat, api.Held, s.Why))
		case s.Alive && s.State != api.Starting:
			r.pace.arrived(j, s)
			o := outcome(s.Seat, api.Restored, nil)
			o.Reason, o.WillWork = j.note, j.willWork
			r.settle(j, o)
		case s.Alive && j.tries == 0 && time.Since(j.since) > blankLimit && blank(s):
			errs = append(errs, Stop(ctx, r.c, s.Seat))
			j.tries++
			j.again()
		case s.Alive:
		case problem != nil && problem.Code == api.CodeSessionOpen:
			errs = append(errs, r.fail(ctx, j, api.AlreadyRunning, problem))
		case problem != nil:
			errs = append(errs, r.fail(ctx, j, api.Failed, problem))
		case s.Launch.PID != 0 || time.Since(j.since) > claimLimit || time.Since(j.since) > time.Second && paneEnded(v, s):
			errs = append(errs, r.exited(ctx, j, v))
		}
	}
	for _, j := range r.in(watching, launched) {
		// Whatever a harness shows, a restore ends.
		if s := v.Seat(j.seat.ID); s != nil && s.Alive && s.State == api.Starting && min(time.Since(s.Agent.Started), time.Since(r.began)) > app.StartLimit {
			r.settle(j, outcome(s.Seat, api.Held, api.Errorf(api.CodeDialog, "it runs, but does not show whether it is ready").Then("run: regroup attach %s", s.Target())))
		}
	}
	return errors.Join(errs...)
}

// unprovided refuses an agent whose wrapper has not given it the secrets that it ran with. It has made no model call yet.
func unprovided(v *app.View, s *app.Seen) *api.Error {
	if !s.Alive || s.State == api.Starting || len(s.Wrapper) == 0 || len(s.Secrets) == 0 {
		return nil
	}
	env := harness.Env(v.Procs.Environ(s.Agent.PID))
	missing := slices.DeleteFunc(slices.Clone(s.Secrets), func(name string) bool { return env.Get(name) != "" })
	if len(env) == 0 || len(missing) == 0 {
		return nil
	}
	return api.Errorf(api.CodeSecretMissing, "it ran with %s, which its wrapper does not set", strings.Join(missing, " and ")).
		Then("have the wrapper set it, or to go on without, run: regroup edit %s --environment", s.Target())
}

func paneEnded(v *app.View, s *app.Seen) bool {
	panes, err := v.Panes()
	pane, ok := app.PaneOf(panes, s.ID)
	return err == nil && (!ok || pane.Dead)
}

// exited fails a job whose agent ended before it was verified. Its last words
// are for the caller only: a wrapper may print anything, so they are not stored.
func (r *run) exited(ctx context.Context, j *job, v *app.View) error {
	why := api.Errorf(api.CodeExited, "its agent ended before it had opened the session").Then("read its last screen: regroup attach %s", j.seat.Target())
	o, words := outcome(j.seat, api.Failed, why), r.lastWords(ctx, v, j.seat.ID)
	if j.tries++; (clashed(words) || j.unanswered && j.seat.Launch.PID == 0) && j.tries < mostTries {
		j.again()
		return nil
	}
	if words != "" {
		o.Reason += ": " + words
	}
	r.settle(j, o)
	return r.giveUp(ctx, j, app.AsProblem(why))
}

const mostTries = 4

// again has a job whose agent has ended planned anew.
func (j *job) again() {
	j.envPipe.close()
	j.phase = watching
}

// blank reports whether an agent has opened nothing, and its pane could be read and is empty.
func blank(s *app.Seen) bool {
	screen := s.Agent.Screen()
	return !s.Launch.Verified && screen != "" && strings.TrimSpace(screen) == ""
}

// clashed reports whether a harness gave up because another process had its SQLite file at that
// instant, as OpenCode does when several start at once. It has opened nothing, so it can start again.
func clashed(words string) bool { return strings.Contains(words, "database is locked") }

func (r *run) lastWords(ctx context.Context, v *app.View, roleID int64) string {
	panes, _ := v.Panes()
	pane, ok := app.PaneOf(panes, roleID)
	server, err := r.c.Tmux()
	if !ok || err != nil {
		return ""
	}
	screen, _ := server.LastScreen(ctx, pane.ID)
	screen, _, _ = strings.Cut(screen, "Pane is dead")
	words := []rune(strings.Join(strings.Fields(screen), " "))
	return string(words[max(0, len(words)-300):])
}
