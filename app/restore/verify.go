package restore

import (
	"context"
	"errors"
	"strings"
	"time"

	"regroup/app"
	"regroup/app/api"
)

// claimLimit is how long a pane may take to claim its launch.
const claimLimit = 45 * time.Second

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
		switch problem := app.AsError(s.Problem); {
		case s.Launch.Astray:
			errs = append(errs, Stop(ctx, r.c, s.Seat), r.fail(ctx, j, api.Failed, problem))
		case s.State == api.NeedsYou:
			r.pace.arrived(j, s)
			r.settle(j, outcome(s.Seat, api.Held, s.Why))
		case s.Alive && s.State != api.Starting:
			r.pace.arrived(j, s)
			o := outcome(s.Seat, api.Restored, nil)
			o.Reason, o.WillWork = j.note, j.willWork
			r.settle(j, o)
		case s.Alive:
		case problem != nil && problem.Code == api.CodeSessionOpen:
			errs = append(errs, r.fail(ctx, j, api.AlreadyRunning, problem))
		case problem != nil:
			errs = append(errs, r.fail(ctx, j, api.Failed, problem))
		case s.Launch.PID != 0 || time.Since(j.since) > claimLimit || time.Since(j.since) > time.Second && paneEnded(v, s):
			errs = append(errs, r.exited(ctx, j, v))
		}
	}
	return errors.Join(errs...)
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
	o := outcome(j.seat, api.Failed, why)
	if words := r.lastWords(ctx, v, j.seat.ID); words != "" {
		o.Reason += ": " + words
	}
	r.settle(j, o)
	return r.giveUp(ctx, j, app.AsProblem(why))
}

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
