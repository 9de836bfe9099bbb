package handoff

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/store"
)

// Waker returns the watcher's duty that lets restored agents go on.
func Waker(c *app.Core) func(context.Context, *app.View) (time.Duration, error) {
	// seen holds each role's launch that has been dealt with.
	seen := map[int64]int64{}
	return func(ctx context.Context, v *app.View) (time.Duration, error) {
		var errs []error
		for _, s := range v.Seats {
			if !s.Ready() || s.Team.Paused || seen[s.ID] == s.Launch.ID {
				continue
			}
			// An agent that the user started, or a session that the user switched to, waits for the user.
			ours := s.Agent.RunDir != "" && s.Team.Name != api.Unseated && launchedOn(s.Seat)
			if ours && (s.Session.CutOff || c.Store.HadJobs(s.SessionRow)) {
				if err := goOn(ctx, c, s); err != nil {
					errs = append(errs, err)
					continue
				}
			}
			seen[s.ID] = s.Launch.ID
		}
		return 0, errors.Join(errs...)
	}
}

// FileKeeper returns the watcher's duty that notices an edit of a role's handoff file.
func FileKeeper(c *app.Core) func(context.Context, *app.View) (time.Duration, error) {
	stamps := map[int64]string{}
	return func(ctx context.Context, v *app.View) (time.Duration, error) {
		var errs []error
		for _, s := range v.Seats {
			if s.HandoffFile == "" {
				continue
			}
			stamp := c.Paths.Abs(s.WorkDir(), s.HandoffFile)
			if info, err := os.Stat(stamp); err == nil {
				stamp += fmt.Sprint(" ", info.Size(), " ", info.ModTime().UnixNano())
			}
			if stamps[s.ID] != stamp {
				stamps[s.ID], errs = stamp, append(errs, SyncFile(ctx, c, s.Seat))
			}
		}
		return 0, errors.Join(errs...)
	}
}

// progress holds a number for each role that changes with its open tasks and its handoff.
type progress struct {
	all   int64
	roles map[int64]int64
}

func (p *progress) update(db *store.Store) error {
	all, err := db.Progress()
	if err == nil && all != p.all {
		if p.roles, err = db.ProgressByRole(); err == nil {
			p.all = all
		}
	}
	return err
}

// readPause is the least time between two readings of a session while nothing but its record changes.
const readPause = 3 * time.Second

// Reader returns the watcher's duty that keeps each running agent's gauge and advice.
func Reader(c *app.Core) func(context.Context, *app.View) (time.Duration, error) {
	// sign is what tells that an idle agent's record or advice may have changed.
	type sign struct {
		session, launch, progress int64
		state                     api.State
		mark                      string
	}
	type reading struct {
		sign
		at time.Time
		// again is set for one more reading, since a harness writes the end of a turn a moment after it reports it.
		again bool
	}
	last, board := map[int64]reading{}, progress{}
	return func(ctx context.Context, v *app.View) (next time.Duration, err error) {
		if err := board.update(c.Store); err != nil {
			return 0, err
		}
		for _, s := range v.Seats {
			if !s.Ready() || !s.Session.Talked && s.State != api.Working {
				delete(last, s.ID)
				continue
			}
			now, before := sign{session: s.SessionRow, launch: s.Launch.ID, progress: board.roles[s.ID], state: s.State, mark: s.Session.Mark}, last[s.ID]
			if changed := now != before.sign; changed || time.Since(before.at) >= readPause && (before.again || s.State == api.Working) {
				err = errors.Join(err, Measure(ctx, c, s.Seat))
				last[s.ID] = reading{now, time.Now(), changed && (now.mark != before.mark || now.state != before.state)}
			}
			// Only its record tells of a compaction in the turn of an agent that has no hooks.
			if last[s.ID].again || s.State == api.Working && !hasTools(s.Seat) {
				next = readPause
			}
		}
		return next, err
	}
}
