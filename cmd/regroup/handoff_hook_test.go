//go:build linux

package main

import (
	"fmt"
	"testing"

	"regroup/app/handoff"
	"regroup/harness/harnesstest"
	"regroup/store"
)

// OpenCode's compaction is a turn, whose last hook runs beside the command that ordered it.
func TestTheEndOfACompactionDoesNotCancelTheWakeAfterIt(t *testing.T) {
	d := newDesk(t, "", "dev")
	s := shop{d.Machine, t, d.dir}
	d.Talk("shop/dev", "a long day")
	role, ticket := d.Role("shop/dev"), d.ticket("shop/dev")
	s.killWatcher()
	hook := func(fields string) string {
		event := `{"session_id":"` + role.Session + `",` + fields + `}`
		return d.Try(event, ticket, fmt.Sprint("CLAUDE_PID=", role.PID), "regroup", "hook", "claude").Stdout
	}
	db, err := store.Open(d.Data("regroup.db"), harnesstest.Patience)
	d.Must(err)
	seat, err := db.SeatNamed("shop", "dev")
	d.Must(err)
	_, err = db.ChangeRecall(t.Context(), seat.SessionRow, func(r *store.Recall) { handoff.Owe(r, handoff.Compact) })
	d.Must(err)

	d.Says(hook(`"hook_event_name":"SessionStart","source":"compact"`), "Recovery check")
	d.Must(handoff.Wake(t.Context(), db, seat, "after the compaction"))
	hook(`"hook_event_name":"Stop"`)
	state := s.sql("SELECT state FROM messages")
	d.Want(state == "queued", "the wake is %s", state)
}
