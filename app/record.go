package app

import (
	"context"
	"errors"
	"time"

	"regroup/app/api"
	"regroup/app/host"
	"regroup/harness"
	"regroup/store"
)

// quitLimit is how long an agent may live on after saying that it quits. Codex says so on a rewind too.
const quitLimit = 10 * time.Second

// record stores, in one transaction, how the seats of a view differ from their rows.
func (c *Core) record(ctx context.Context, v *View) error {
	type update struct {
		seen  *Seen
		apply func(tx *store.Store, seat *store.Seat) error
	}
	var updates []update
	var ids []int64
	for _, s := range v.Seats {
		if apply := c.difference(v, s); apply != nil {
			updates, ids = append(updates, update{s, apply}), append(ids, s.ID)
		}
	}
	if len(updates) == 0 {
		return nil
	}
	return c.Store.ChangeMany(ctx, ids, func(change store.Changer) error {
		for _, u := range updates {
			seat, err := change(u.seen.ID, func(tx *store.Store, seat *store.Seat) error {
				// A hook or another command that came in between knows better.
				if seat.Launch.ID != u.seen.Launch.ID || seat.Launch.PID != u.seen.Launch.PID || seat.SessionRow != u.seen.SessionRow {
					return nil
				}
				return u.apply(tx, seat)
			})
			if errors.Is(err, store.ErrNotFound) {
				continue
			}
			if err != nil {
				return err
			}
			if seat.Launch.ID == u.seen.Launch.ID && seat.Launch.PID == u.seen.Launch.PID {
				u.seen.Seat = seat
			}
		}
		return nil
	})
}

// difference returns the change that a seat's row needs, or nil. It reads the
// harness's files first, so that no transaction waits for them.
func (c *Core) difference(v *View, s *Seen) func(*store.Store, *store.Seat) error {
	if !s.Alive {
		if s.Launch.PID == 0 || s.Launch.Ended != 0 {
			return nil
		}
		progress := c.progress(s.Session)
		return func(_ *store.Store, seat *store.Seat) error {
			ended(seat, progress)
			return nil
		}
	}
	live := s.Live
	if live.State == harness.Starting || s.Launch.Astray {
		return nil
	}
	moved := live.Session != "" && live.Session != s.Session.Key
	if moved && s.Launch.Verified {
		if _, err := c.Store.SeatOf(s.Harness, live.Session); err == nil {
			return nil
		}
	}
	// The first prompt reaches the harness's record a moment after its turn begins.
	unmarked := s.Session.Mark == "" && (live.State == harness.Working || s.Session.Talked)
	progress := progress{}
	if !moved && (unmarked || string(live.State) != s.Launch.State) {
		progress = c.progress(s.Session)
	}
	apply := func(seat *store.Seat) {
		seat.Launch.State = string(live.State)
		if seat.Launch.Verified {
			seat.Launch.AgentPID, seat.Launch.AgentStart = s.Agent.PID, v.Procs.Start(s.Agent.PID)
		}
		// What an interrupted command left must not pass, after a reboot, for a restore that never settled.
		if a := seat.Action; seat.Launch.Verified && a.Token != 0 && a == s.Action && !v.Procs.Alive(a.Boot, a.PID, a.Start) {
			seat.Action = store.Action{}
		}
		if time.Since(seat.Launch.Quit.Time()).Abs() > quitLimit {
			seat.Launch.Quit = 0
		}
		progress.apply(seat)
		c.noteSurroundings(seat, live.Dir, live.Choices)
	}
	trial := s.Seat
	apply(&trial)
	if !moved && (s.Launch.Verified || live.Session == "") && trial.Launch == s.Launch && trial.Session == s.Session &&
		trial.Action == s.Action && trial.LastModel == s.LastModel && trial.LastMode == s.LastMode {
		return nil
	}
	return func(tx *store.Store, seat *store.Seat) error {
		if moved && c.overtaken(s, *seat) {
			return nil
		}
		if err := shown(tx, seat, live.Session); err != nil || seat.Launch.Astray {
			return err
		}
		apply(seat)
		return nil
	}
}

// overtaken reports whether the other session that a look saw is out of date. A harness can tell
// its hook of a change before its own records, so the look may have seen the session that it left.
func (c *Core) overtaken(s *Seen, now store.Seat) bool {
	if live, err := c.Harnesses.Get(s.Harness).Observe(host.Look(), s.Agent); err == nil && live.Session != "" {
		return live.Session != s.Live.Session
	}
	// The agent has ended, and a hook that came in between knows better.
	return now.Launch.State != s.Launch.State || now.Session.Mark != s.Session.Mark
}

// shown takes in that the seat's own agent shows a session. The first one
// verifies the launch, or fails it; after that, the seat follows.
func shown(tx *store.Store, seat *store.Seat, key string) error {
	switch {
	case key == "":
		return nil
	case key == seat.Session.Key:
		seat.Launch.Verified, seat.Problem = true, store.Problem{}
		return nil
	case !seat.Launch.Verified:
		seat.Launch.Astray = true
		seat.Problem = AsProblem(api.Errorf(api.CodeWrongSession, "the harness opened session %s in place of %s", key, seat.Session.Key).
			Then("check the role's wrapper and arguments, then run: regroup restore %s", seat.Target()))
		return nil
	}
	// One session has one seat.
	if _, err := tx.SeatOf(seat.Harness, key); !errors.Is(err, store.ErrNotFound) {
		return err
	}
	// The agent goes on where it started, whatever an edit has set for its next start.
	was := seat.Session
	seat.Launch.Quit = 0
	err := tx.Sit(seat, key)
	if was.ID != 0 {
		seat.Session.Home, seat.Session.Dir = was.Home, was.Dir
	}
	return err
}

// noteSurroundings keeps what the user chose inside the agent, and the worktree that it has moved into.
func (c *Core) noteSurroundings(seat *store.Seat, dir string, choices harness.Choices) {
	if choices.Model != "" && !seat.Launch.ModelEdited {
		seat.LastModel = choices.Model
	}
	if h := c.Harnesses.Get(seat.Harness); choices.Mode != "" && h != nil {
		seat.NoteMode(choices.Mode, h.Narrower)
	}
	if dir == "" || dir == seat.WorkDir() || seat.Moved() || !host.IsDir(dir) || host.SameFile(dir, seat.WorkDir()) {
		return
	}
	if seat.Session.Worktree = host.LinkedWorktree(dir); host.SameFile(seat.Session.Worktree, host.LinkedWorktree(seat.Dir)) {
		seat.Session.Worktree = ""
	}
}

func ended(seat *store.Seat, p progress) {
	p.apply(seat)
	seat.Launch.Ended = store.Now()
	if !seat.Launch.Verified {
		return
	}
	if seat.Launch.Quit != 0 && seat.Intent == store.Run {
		seat.Intent = store.Stopped
	}
	// The record of a turn that was cut off stays so until the next one, which is why the last state counts too.
	quiet := seat.Launch.State == string(harness.Idle) && p.history.Mark == p.of.Mark
	seat.Session.CutOff = seat.Launch.Quit == 0 && (seat.Session.CutOff || p.history.CutOff && !quiet)
}

// progress is how far a session's record had come when it was read.
type progress struct {
	of      store.Session
	history harness.History
}

func (c *Core) progress(session store.Session) progress {
	p := progress{of: session}
	if h := c.Harnesses.Get(session.Harness); h != nil {
		var err error
		if p.history, err = h.History(Ref(session), session.Mark); err != nil {
			c.Log.Warn("read a session's history", "session", session.Key, "err", err)
		}
	}
	return p
}

// apply only ever moves the mark forward: a record that lost turns must not pass for whole.
func (p progress) apply(seat *store.Seat) {
	h := p.history
	if h.Found && h.Mark != "" && (h.Reaches || p.of.Mark == "") && seat.Session.ID == p.of.ID && seat.Session.Mark == p.of.Mark {
		seat.Session.Mark, seat.Session.Talked = h.Mark, true
		if h.Rewound {
			seat.Launch.Quit = 0
		}
	}
}

// Remember stores how far a seat's session has come, for an agent whose turns no hook reports.
func (c *Core) Remember(ctx context.Context, seat store.Seat) error {
	p, trial := c.progress(seat.Session), seat
	if p.apply(&trial); trial.Session == seat.Session {
		return nil
	}
	_, err := c.Store.Change(ctx, seat.ID, func(_ *store.Store, seat *store.Seat) error {
		p.apply(seat)
		return nil
	})
	return err
}
