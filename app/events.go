package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"regroup/app/host"
	"regroup/harness"
	"regroup/store"
)

// Event is a harness's event, with what is needed to judge later where it came from.
type Event struct {
	harness.Event
	Ticket Ticket
	// Lineage is the process that raised it and those above, up to the next harness's process.
	Lineage []store.Process
}

// NewEvent notes where an event came from. A one-off run inside an agent has
// that agent above it, so its lineage stops short of the launch.
func NewEvent(ps *host.Procs, harnesses harness.Set, ticket Ticket, e harness.Event) Event {
	event := Event{Event: e, Ticket: ticket}
	for i, pid := range ps.Ancestors(e.PID) {
		if i > 0 && harnesses.Of(ps, pid) != nil {
			break
		}
		event.Lineage = append(event.Lineage, Identity(ps, pid))
	}
	return event
}

func (e Event) from(seat store.Seat) bool {
	return seat.Launch.ID == e.Ticket.Launch && !seat.Launch.Astray && slices.Contains(e.Lineage, seat.Launch.Process)
}

// Concerned returns the seat of an event that could not be stored, and whether the event would have counted.
func (c *Core) Concerned(e Event) (store.Seat, bool) {
	seat, err := c.Store.Seat(e.Ticket.Role)
	return seat, err == nil && e.from(seat) && seat.Launch.Verified && e.Session == seat.Session.Key
}

// Apply stores an event, and returns its seat. It returns false for one that
// does not count: a child's, a predecessor's, or one about a session that the agent has left.
func (c *Core) Apply(ctx context.Context, e Event) (store.Seat, bool, error) {
	var p progress
	if e.Kind == harness.TurnEnded || e.Kind == harness.Quit || e.Kind == harness.Compacted {
		seat, err := c.Store.Seat(e.Ticket.Role)
		if err != nil || !e.from(seat) {
			return seat, false, ignoreGone(err)
		}
		p = c.progress(seat.Session)
	}
	counts := false
	seat, err := c.Store.Change(ctx, e.Ticket.Role, func(tx *store.Store, seat *store.Seat) error {
		if !e.from(*seat) {
			return nil
		}
		if e.names() {
			if err := shown(tx, seat, e.Session); err != nil {
				return err
			}
		}
		if counts = !seat.Launch.Astray && (e.Session == seat.Session.Key || e.Session == ""); counts {
			p.apply(seat)
			c.noteSurroundings(seat, e.Dir, e.Choices)
			e.note(seat)
			// A hook may run before the turn's end, or any of the turn, is recorded. The look that then finds it idle moves the mark.
			if e.Kind == harness.TurnEnded && (p.history.CutOff || p.history.Mark == p.of.Mark) {
				seat.Launch.State = string(harness.Working)
			}
		}
		return nil
	})
	return seat, counts && err == nil, ignoreGone(err)
}

func (e Event) note(seat *store.Seat) {
	switch e.Kind {
	case harness.Prompted:
		seat.Launch.State, seat.Launch.Quit, seat.Session.CutOff = string(harness.Working), 0, false
	case harness.TurnEnded:
		seat.Launch.State, seat.Session.Talked = string(harness.Idle), true
	case harness.Quit:
		seat.Launch.Quit = store.Now()
	default:
	}
}

func ignoreGone(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

// EventsDir holds the events that a hook could not commit.
func EventsDir(paths host.Paths) string { return paths.In("events") }

// Leave keeps an event in a synced file, for the next process that reads a seat.
func Leave(paths host.Paths, e Event) error {
	text, err := json.Marshal(e)
	if err != nil {
		return err
	}
	path := filepath.Join(EventsDir(paths), fmt.Sprintf("%020d-%d.json", time.Now().UnixNano(), os.Getpid()))
	if err = host.WriteFile(path, text); err != nil && e.names() && len(text) <= spareSize {
		return errors.Join(err, leaveInSpare(sparePath(paths, e.Ticket), path, text))
	}
	return err
}

// names reports whether the event tells which session its agent is on.
func (e Event) names() bool {
	return e.Kind == harness.Resumed || e.Kind == harness.Cleared || e.Kind == harness.Prompted
}

const spareSize = 4096

func sparePath(paths host.Paths, t Ticket) string { return paths.In("run", t.String(), "spare") }

// KeepSpare sets a block aside for a launch, so that a full disk cannot hide a change of session.
func KeepSpare(paths host.Paths, t Ticket) error {
	return errors.Join(host.MakeDir(EventsDir(paths)), os.WriteFile(sparePath(paths, t), make([]byte, spareSize), 0o600))
}

// leaveInSpare takes no new block. The events that were left this way before all become this one, which is the newest.
func leaveInSpare(spare, path string, text []byte) error {
	f, err := os.OpenFile(spare, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(f, "%s%s", text, strings.Repeat(" ", spareSize-len(text)))
	return errors.Join(err, f.Sync(), f.Close(), os.Link(spare, path), host.SyncDir(filepath.Dir(path)))
}

func (c *Core) leftEvents() []string {
	files, _ := os.ReadDir(EventsDir(c.Paths))
	var paths []string
	for _, f := range files {
		if strings.HasSuffix(f.Name(), ".json") {
			paths = append(paths, filepath.Join(EventsDir(c.Paths), f.Name()))
		}
	}
	return paths
}

// applyLeftEvents applies them in order. After a crash the last may be applied again, which changes nothing.
func (c *Core) applyLeftEvents(ctx context.Context) error {
	if len(c.leftEvents()) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, c.patience)
	defer cancel()
	unlock, err := host.Lock(ctx, c.Paths.In("events.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	for _, path := range c.leftEvents() {
		var e Event
		text, err := os.ReadFile(path)
		if err == nil && json.Unmarshal(text, &e) == nil {
			_, _, err = c.Apply(ctx, e)
		}
		if err != nil {
			return fmt.Errorf("apply the event in %s: %w", path, err)
		}
		// One that came back after a power cut would undo what has happened since.
		if err := errors.Join(os.Remove(path), host.SyncDir(EventsDir(c.Paths))); err != nil {
			return err
		}
	}
	return nil
}
