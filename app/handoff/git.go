package handoff

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"regroup/app"
	"regroup/app/board"
	"regroup/app/handoff/gauge"
	"regroup/app/handoff/markdown"
	"regroup/app/handoff/repo"
	"regroup/store"
)

// How long git may take. An agent waits for its hook, and the harness would drop a late briefing whole.
const (
	hookPatience    = 2 * time.Second
	commandPatience = 20 * time.Second
)

// sight is what git says of a seat's folder now.
type sight struct {
	repo.State
	// compared is set when the handoff has a git record. drift is what has changed since.
	compared bool
	drift    []string
	err      error
}

// look begins to ask git, and returns the function that waits for the answer.
func look(ctx context.Context, c *app.Core, seat store.Seat, since store.Handoff, patience time.Duration) func() sight {
	ctx, cancel := context.WithTimeout(ctx, patience)
	seen := make(chan sight, 1)
	go func() {
		var s sight
		var then repo.State
		own, _ := filePath(c, seat)
		if s.State, s.err = repo.Look(ctx, seat.WorkDir(), own); s.err == nil && json.Unmarshal([]byte(since.Git), &then) == nil {
			s.compared, s.drift = true, s.Drift(ctx, then, own)
		}
		for i, line := range s.drift {
			s.drift[i] = app.Printable(line)
		}
		seen <- s
	}()
	return func() sight {
		defer cancel()
		select {
		case s := <-seen:
			if !errors.Is(s.err, context.DeadlineExceeded) {
				return s
			}
		case <-ctx.Done():
		}
		return sight{err: fmt.Errorf("git took longer than %s", patience)}
	}
}

// review lists what is weak in a version: in its text, and against git.
func review(ctx context.Context, c *app.Core, seat store.Seat, h store.Handoff, sight sight, fileErr error) []string {
	doc := markdown.Parse(h.Markdown)
	weak := append([]string{}, doc.Review()...)
	if claimed := doc.Changed(); len(claimed) > 0 && !errors.Is(sight.err, repo.ErrNoRepo) {
		ctx, cancel := context.WithTimeout(ctx, commandPatience)
		defer cancel()
		if changed, _, err := changedInTask(ctx, c, seat, h, sight); err != nil {
			weak = append(weak, app.Printable(fmt.Sprintf("Done: its files could not be compared with git: %v.", err)))
		} else if wrong, _ := sight.Match(ctx, seat.WorkDir(), claimed, changed); len(wrong) > 0 {
			weak = append(weak, "Done: git shows no change since the task began in "+repo.List(wrong)+".")
		}
	}
	if fileErr != nil {
		weak = append(weak, fileRemark(fileErr))
	}
	return weak
}

// changedInTask lists the files that git shows as changed since a handoff's work began, and returns that moment.
func changedInTask(ctx context.Context, c *app.Core, seat store.Seat, h store.Handoff, sight sight) ([]string, time.Time, error) {
	began, err := workBegan(c, seat, h)
	if err := errors.Join(sight.err, err); err != nil {
		return nil, began, err
	}
	changed, err := sight.ChangedSince(ctx, began)
	return changed, began, err
}

// workBegan is when a handoff's task was started. Without one, it is when the role was last free of earlier work.
func workBegan(c *app.Core, seat store.Seat, h store.Handoff) (time.Time, error) {
	if h.TaskID != 0 {
		task, err := board.Get(c.Store, h.TaskID)
		return task.Started, err
	}
	versions, err := c.Store.Handoffs(seat.ID)
	if err != nil {
		return time.Time{}, err
	}
	for _, v := range versions {
		if v.Archived && (h.Version == 0 || v.Version < h.Version) {
			return v.At.Time(), nil
		}
	}
	sessions, err := c.Store.Sessions(seat.ID)
	began := store.Now()
	for _, session := range sessions {
		// An adopted session, or a fork, was at work before it had this seat.
		g, loadErr := gauge.Load(c.Store, session.ID)
		if began, err = min(began, session.Since), errors.Join(err, loadErr); g.First != 0 {
			began = min(began, g.First)
		}
	}
	return began.Time(), err
}
