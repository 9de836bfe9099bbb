package handoff

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/messages"
	"regroup/assets"
	"regroup/harness"
	"regroup/store"
)

// Moment is why an agent is owed a briefing.
type Moment string

// The moments.
const (
	cleared   Moment = "cleared"
	compacted Moment = "compacted"
	lostJobs  Moment = "lost_jobs"
	Forked    Moment = "forked"
	Fresh     Moment = "fresh"
	// Compact is a compaction on the user's order, which ends with the recovery check.
	Compact Moment = "compact"
	cutOff  Moment = "cut_off"
	Rotated Moment = "rotated"
)

// weight orders the moments: a briefing that is still due is not replaced by a lighter one.
func (m Moment) weight() int {
	return slices.Index([]Moment{cleared, compacted, lostJobs, Forked, Fresh, Compact, cutOff, Rotated}, m)
}

func (m Moment) lead(r store.Recall) string {
	switch m {
	case compacted, Compact:
		return assets.BriefCompacted
	case lostJobs:
		return assets.BriefLostJobs
	case Forked:
		return fmt.Sprintf(assets.BriefForked, r.Parent)
	case Fresh:
		return assets.BriefFresh
	case cutOff:
		return assets.BriefCutOff
	case Rotated:
		return assets.BriefRotated
	default:
		return ""
	}
}

// Owe notes that the session's next hook must give a briefing.
func Owe(r *store.Recall, m Moment) {
	if r.GivenIn != 0 || m.weight() >= Moment(r.Owed).weight() {
		r.Owed, r.GivenIn = string(m), 0
	}
	if m == compacted || m == Compact {
		r.CompactedAt = store.Now()
	}
	if m == Compact || m == cutOff || m == Rotated {
		r.Check = store.Check{State: string(api.CheckPending), At: store.Now()}
	}
}

// Wake queues the short message that starts a turn on the user's order. The briefing comes with it
// through the hook, where it is as fresh as can be and does not pass for another agent's words.
func Wake(ctx context.Context, tx *store.Store, seat store.Seat, text string) error {
	return wake(ctx, tx, seat, messages.Own{Text: text, Asked: true})
}

func wake(ctx context.Context, tx *store.Store, seat store.Seat, m messages.Own) error {
	if err := Unwake(ctx, tx, seat.SessionRow); err != nil {
		return err
	}
	m.First = true
	id, err := messages.Post(ctx, tx, seat, m)
	if err == nil {
		_, err = tx.ChangeRecall(ctx, seat.SessionRow, func(r *store.Recall) { r.Wake = id })
	}
	return err
}

// Unwake withdraws a session's waking message, which a prompt, a newer one or a rotation has overtaken.
func Unwake(ctx context.Context, db *store.Store, sessionRow int64) error {
	return db.Write(ctx, func(tx *store.Store) error {
		r, err := tx.Recall(sessionRow)
		if err != nil || r.Wake == 0 {
			return err
		}
		if err := unlessGone(messages.Drop(ctx, tx, r.Wake)); err != nil {
			return err
		}
		_, err = tx.ChangeRecall(ctx, sessionRow, func(r *store.Recall) { r.Wake = 0 })
		return err
	})
}

// launchedOn reports whether the agent was started on its session, rather than switched to it.
func launchedOn(seat store.Seat) bool {
	// A new session is seated in the same transaction as its launch, but not in the same millisecond.
	return seat.Session.Since < seat.Launch.Created+1000
}

// noteLaunch takes in that the seat's launch may be a new one, whose predecessor's jobs are gone.
func noteLaunch(r *store.Recall, seat store.Seat, info harness.Info, post string) {
	if r.LaunchID == seat.Launch.ID {
		return
	}
	if r.LaunchID = seat.Launch.ID; !info.FrozenInstructions && launchedOn(seat) {
		r.Told = post
	}
	if len(r.Jobs) > 0 {
		r.LostJobs, r.Jobs = r.Jobs, nil
		Owe(r, lostJobs)
	}
}

// Hook takes in a harness's event, and returns the text that is due to the model: a briefing,
// keep-instructions, or a changed role. It is at most room characters long.
func Hook(ctx context.Context, c *app.Core, seat store.Seat, e harness.Event, room int) (string, error) {
	switch {
	case seat.SessionRow == 0 || e.Kind == harness.Changed:
		return "", nil
	case seat.Team.Name == api.Unseated:
		_, err := c.Store.ChangeRecall(ctx, seat.SessionRow, func(r *store.Recall) { noteWindow(r, e) })
		return "", err
	case e.Kind == harness.Compacting:
		return Keep(ctx, c, seat)
	}
	post, err := c.Post(seat)
	if err != nil {
		return "", err
	}
	info := c.Harnesses.Get(seat.Harness).Info()
	// At a start it waits for the first prompt, when git may have more to say.
	speaks := e.TakesText && e.Kind != harness.Resumed
	var due store.Recall
	var was Moment
	r, err := c.Store.ChangeRecall(ctx, seat.SessionRow, func(r *store.Recall) {
		was = Moment(r.Owed)
		noteLaunch(r, seat, info, post.Describe())
		noteEvent(r, seat, e)
		if due = *r; speaks {
			if r.Told = post.Describe(); r.Owed != "" {
				r.GivenIn = seat.Launch.ID
			}
		}
	})
	if err != nil {
		// A full disk must not cost the agent its briefing.
		c.Log.Warn("note a briefing", "err", err)
	}
	if e.Kind == harness.TurnEnded && r.Wake != 0 && r.Owed == "" {
		// A compaction can be a turn of its own, whose end is told after the wake that follows it.
		if m, _ := c.Store.Message(r.Wake); was == Compact && m.State == string(api.MessageQueued) && m.ParcelID == 0 {
			return "", nil
		}
		return "", Unwake(ctx, c.Store, seat.SessionRow)
	}
	owed := Moment(due.Owed)
	switch {
	case !speaks:
		return "", nil
	case owed == cleared && due.GivenIn != seat.Launch.ID:
		return fit(post.Describe(), room-len(assets.HandoffPointer)-1) + "\n" + assets.HandoffPointer, nil
	case owed != "" && due.GivenIn != seat.Launch.ID:
		b, err := gather(ctx, c, seat, due, hookPatience)
		return b.render(owed.lead(due), room), err
	case due.Told == "" && seat.Session.Mark != "":
		// Its first turn was not Regroup's, so the session never got the standing instructions.
		return fit(assets.PostChanged+"\n"+post.Instructions(), room), nil
	case due.Told != post.Describe():
		return fit(assets.PostChanged+"\n"+post.Describe(), room), nil
	}
	return "", nil
}

func noteWindow(r *store.Recall, e harness.Event) {
	if e.Window != 0 {
		r.WindowSize = e.Window
	}
}

func noteEvent(r *store.Recall, seat store.Seat, e harness.Event) {
	noteWindow(r, e)
	switch e.Kind {
	case harness.Resumed:
		// The first prompt clears CutOff, and it may be the user's.
		if seat.Session.CutOff {
			Owe(r, cutOff)
		}
	case harness.Prompted:
		if e.Unread != "" {
			r.GivenIn = 0
		}
		if strings.Contains(e.Unread, assets.PostChanged) {
			r.Told = ""
		}
	case harness.Cleared:
		Owe(r, cleared)
	case harness.Compacted:
		Owe(r, compacted)
	case harness.TurnEnded:
		if r.Jobs = nil; len(e.Background) > 0 {
			r.Jobs = e.Background
		}
		if r.GivenIn == seat.Launch.ID {
			r.Owed, r.GivenIn, r.LostJobs = "", 0, nil
		}
	case harness.Quit:
		r.Jobs = nil
	default:
	}
}

// goOn wakes an agent that is back, if its last turn was cut off or it may wait for jobs that are gone. Any other stays idle.
func goOn(ctx context.Context, c *app.Core, s *app.Seen) error {
	post, err := c.Post(s.Seat)
	if err != nil {
		return err
	}
	info := c.Harnesses.Get(s.Harness).Info()
	_, err = c.Store.Change(ctx, s.ID, func(tx *store.Store, seat *store.Seat) error {
		if seat.Launch.ID != s.Launch.ID || seat.SessionRow != s.SessionRow {
			return nil
		}
		r, err := tx.ChangeRecall(ctx, seat.SessionRow, func(r *store.Recall) {
			if noteLaunch(r, *seat, info, post.Describe()); seat.Session.CutOff {
				Owe(r, cutOff)
			}
		})
		switch {
		case err != nil:
			return err
		case seat.Session.CutOff:
			// From here on the message stands for it, also where no hook reports the next turn.
			seat.Session.CutOff = false
			return wake(ctx, tx, *seat, messages.Own{Text: assets.WakeCutOff, Topic: messages.CutOffTopic})
		case len(r.LostJobs) > 0 && r.Wake == 0 && r.GivenIn != seat.Launch.ID:
			return wake(ctx, tx, *seat, messages.Own{Text: fmt.Sprintf(assets.WakeLostJobs, strings.Join(r.LostJobs, "; "))})
		}
		return nil
	})
	return unlessGone(err)
}
