package app

import (
	"context"
	"math/rand/v2"
	"os"
	"sync"

	"regroup/app/api"
	"regroup/app/host"
	"regroup/store"
)

// The texts of a restore's hold.
const (
	WaitingToStart = "waiting to start"
	BeingStarted   = "starting"
)

// Hold is one long operation's claim on some seats. It keeps other operations
// off them, shows on their cards, and ends with its process at the latest.
type Hold struct {
	core   *Core
	action store.Action
	// intents has each seat's intent as of its last claim.
	intents sync.Map
}

// NewHold returns a hold on no seat yet.
func (c *Core) NewHold() *Hold {
	return &Hold{core: c, action: store.Action{Token: rand.Int64() | 1, Process: Identity(host.Look(), os.Getpid())}}
}

// A suspended command holds nothing, or Ctrl-Z would block every other.
func acting(ps *host.Procs, a store.Action) bool {
	return ps.Alive(a.Boot, a.PID, a.Start) && !ps.Suspended(a.PID)
}

// Has reports whether the seat, as it was read, is under this hold.
func (h *Hold) Has(seat store.Seat) bool { return seat.Action.Token == h.action.Token }

// Claim takes a seat inside Store.Change, or sets the text of one that it has.
// It fails with CodeBusy while another operation holds the seat, and with CodeStopped once the user has stopped it.
func (h *Hold) Claim(seat *store.Seat, text string) error {
	if !h.Has(*seat) && acting(host.Look(), seat.Action) {
		return api.Errorf(api.CodeBusy, "%s is busy: %s", seat.Target(), seat.Action.Text).Then("try again when that has ended")
	}
	if was, known := h.intents.Load(seat.ID); known && was != seat.Intent && (seat.Intent == store.Stopped || seat.Intent == store.Vacant) {
		return api.Errorf(api.CodeStopped, "%s was stopped meanwhile", seat.Target())
	}
	h.intents.Store(seat.ID, seat.Intent)
	seat.Action = h.action
	seat.Action.Text = text
	return nil
}

// ClaimToRun is Claim for a seat that is to run from now on.
func (h *Hold) ClaimToRun(seat *store.Seat, text string) error {
	if err := h.Claim(seat, text); err != nil {
		return err
	}
	seat.Intent = store.Run
	h.intents.Store(seat.ID, seat.Intent)
	return nil
}

// Take is Claim in a transaction of its own.
func (h *Hold) Take(ctx context.Context, roleID int64, text string) (store.Seat, error) {
	return h.core.Store.Change(ctx, roleID, func(_ *store.Store, seat *store.Seat) error { return h.Claim(seat, text) })
}

// Drop lets a seat go inside Store.Change.
func (h *Hold) Drop(seat *store.Seat) {
	if h.Has(*seat) {
		seat.Action = store.Action{}
	}
}

// End lets all its seats go. A failure is logged: the hold then ends with the process.
func (h *Hold) End(ctx context.Context) {
	if err := h.core.Store.EndAction(ctx, h.action.Token); err != nil {
		h.core.Log.Error("end an operation", "err", err)
	}
}
