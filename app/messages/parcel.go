package messages

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/assets"
	"regroup/harness"
	"regroup/store"
)

// A role has one parcel on its way at a time, and the next is packed only when
// that one is found in the conversation. That keeps messages in order, and lets
// all that gathered meanwhile share one turn.

// due returns the waiting messages that may go out now, in order. It returns none while a parcel is on its way.
func due(waiting []store.Message, paused, firstOnly bool) []store.Message {
	if slices.ContainsFunc(waiting, func(m store.Message) bool { return m.ParcelID != 0 }) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(waiting), func(m store.Message) bool {
		return !mayGo(m, paused) || firstOnly && !m.First
	})
}

func mayGo(m store.Message, paused bool) bool {
	return m.State == string(api.MessageQueued) && (!paused || m.Asked)
}

// packing is how one path chooses and frames messages.
type packing struct {
	// choose is given what waits for the role, and returns what may go.
	choose func(seat store.Seat, waiting []store.Message) []store.Message
	// room is the most bytes of text. With stretch, the first message goes whatever its size.
	room    int
	stretch bool
	mark    string
}

// pack commits a parcel for a seat's launch, and returns its text, or "" if nothing is due.
// The commit comes first, so that no two paths take one message and a crash leaves a trace to look for.
func pack(ctx context.Context, c *app.Core, seat store.Seat, how packing) (p store.Parcel, text string, err error) {
	envelope := assets.Envelope{Key: rand.Text()[:12]}
	if seat.Launch.Kind == store.Found || seat.Launch.Kind == store.Shared {
		envelope.Send = shellquote.Join(c.Self, "send") + " " + seat.Team.Name + "/"
	}
	fill := func(db *store.Store, now store.Seat) ([]store.Message, error) {
		waiting, err := db.WaitingFor(seat.ID)
		chosen := how.choose(now, waiting)
		var body strings.Builder
		for i, m := range chosen {
			framed := envelope.Frame(letter(m))
			if body.Len()+len(framed)+len(envelope.Close()) > how.room && (i > 0 || !how.stretch) {
				chosen = chosen[:i]
				break
			}
			body.WriteString(framed)
		}
		text = body.String() + envelope.Close()
		return chosen, err
	}
	// Most calls find nothing, and need no write lock for that.
	if chosen, err := fill(c.Store, seat); err != nil || len(chosen) == 0 {
		return p, "", err
	}
	err = c.Store.Write(ctx, func(tx *store.Store) error {
		now, err := tx.Seat(seat.ID)
		if err != nil || now.Launch.ID != seat.Launch.ID || now.SessionRow != seat.SessionRow {
			return err
		}
		chosen, err := fill(tx, now)
		if err != nil || len(chosen) == 0 {
			return err
		}
		p = store.Parcel{RoleID: seat.ID, Key: envelope.Key, LaunchID: seat.Launch.ID, SessionRow: seat.SessionRow, Mark: how.mark}
		return tx.Pack(&p, chosen)
	})
	if err != nil || p.ID == 0 {
		return store.Parcel{}, "", err
	}
	return p, text, nil
}

// letter makes the text printable, since the harness shows it in a terminal.
func letter(m store.Message) assets.Letter {
	l := assets.Letter{ID: m.ID, Task: m.TaskID, From: m.From.Name, Note: m.Note, Text: app.Printable(m.Text)}
	switch m.From.ID {
	case store.UserID:
		l.By = assets.ByUser
	case store.RegroupID:
		l.By = assets.ByRegroup
	}
	return l
}

// WithPrompt hands over what waits for a seat, as text that joins the prompt which has just begun a turn.
func WithPrompt(ctx context.Context, c *app.Core, seat store.Seat, room int) (string, error) {
	_, text, err := pack(ctx, c, seat, packing{room: room, mark: seat.Session.Mark, choose: func(seat store.Seat, waiting []store.Message) []store.Message {
		held := len(waiting) > 0 && host.Look().Alive(seat.Action.Boot, seat.Action.PID, seat.Action.Start)
		return due(waiting, seat.Team.Paused, held)
	}})
	return text, err
}

// trail is a parcel with the session that it was handed to.
type trail struct {
	store.Parcel
	c *app.Core
	h harness.Harness
	// seat is the role's as it was then, and now as it is.
	seat, now store.Seat
}

// trailOf returns the trail of a role's parcel, or nil if it has none.
func trailOf(c *app.Core, seat store.Seat) (*trail, error) {
	p, err := c.Store.ParcelOf(seat.ID)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	t := &trail{Parcel: p, c: c, seat: seat, now: seat}
	if p.SessionRow != seat.SessionRow {
		sessions, err := c.Store.Sessions(seat.ID)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(sessions, func(s store.Session) bool { return s.ID == p.SessionRow }); i >= 0 {
			t.seat.Session = sessions[i]
		}
		if s := t.seat.Session; s.Harness != seat.Harness {
			t.seat.Settings = store.Settings{Harness: s.Harness, Dir: seat.Dir, Path: seat.Path}
		}
	}
	t.h, err = c.Harness(t.seat.Harness)
	return t, err
}

// orphaned reports whether the agent that was given the parcel has ended or left that session.
func (t *trail) orphaned() bool {
	return t.LaunchID != t.now.Launch.ID || t.SessionRow != t.now.SessionRow
}

// find looks for the parcel in the harness's records, and marks its messages delivered if it has arrived.
func (t *trail) find(ctx context.Context) (harness.Receipt, error) {
	found, err := t.h.Receipts(ctx, app.Ref(t.seat.Session), t.Mark, []string{t.Key})
	switch {
	case err != nil:
	// An agent that changes session takes along what it had not read yet.
	case found[0] == harness.Absent && t.LaunchID == t.now.Launch.ID && t.orphaned():
		found, err = t.h.Receipts(ctx, app.Ref(t.now.Session), "", []string{t.Key})
	// A vacant role may get the same session back.
	case found[0] != harness.Unanswered || t.now.SessionRow == 0:
	case t.SessionRow != t.now.SessionRow:
		found[0] = harness.TakenBack
	// A new start reads all that is stored.
	case t.orphaned():
		found[0] = harness.Arrived
	}
	if err != nil {
		return harness.Absent, err
	}
	if found[0] == harness.Arrived {
		err = t.c.Store.Unpack(ctx, t.Parcel, string(api.MessageDelivered))
	}
	return found[0], err
}

// withdraw takes the parcel out of the harness's queue, and reports whether it could.
func (t *trail) withdraw(ctx context.Context, env harness.Env) (bool, error) {
	setup, err := t.c.Setup(t.seat, env)
	if err != nil {
		return false, err
	}
	setup.Ref = app.Ref(t.seat.Session)
	if !host.IsDir(setup.Dir) {
		setup.Dir = t.c.Paths.Home
	}
	return t.h.Withdraw(ctx, setup, t.Key)
}

func (t *trail) requeue(ctx context.Context) error {
	return t.c.Store.Unpack(ctx, t.Parcel, string(api.MessageQueued))
}

// Recall settles the parcel of a seat whose agent is not running: its messages are delivered, or queued again.
// Left in the harness's own queue, they would start a turn at the next launch, even in a paused team and
// ahead of a briefing. Only an unanswered parcel waits, to see which session starts next.
func Recall(ctx context.Context, c *app.Core, seat store.Seat, login func() harness.Env) error {
	t, err := trailOf(c, seat)
	if t == nil || err != nil {
		return err
	}
	if where, err := t.find(ctx); err != nil || where == harness.Arrived || where == harness.Unanswered {
		return err
	}
	// Absent is asked about too: the harness may keep its queue where Receipts cannot see it.
	if _, err := t.withdraw(ctx, login()); err != nil {
		return err
	}
	if where, err := t.find(ctx); err != nil || where != harness.Absent && where != harness.TakenBack {
		return err
	}
	return t.requeue(ctx)
}
