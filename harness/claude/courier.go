package claude

import (
	"context"
	"fmt"
	"net"
	"sync"
	"time"

	"regroup/harness"
)

// Deliver implements harness.Courier, through the agent's inbox socket. Nothing is ever sent back.
func (h *Harness) Deliver(ctx context.Context, ps harness.Processes, _ harness.Setup, a harness.Agent, m harness.Message) error {
	e, err := h.registered(ps, a.Home, a.PID)
	if err != nil {
		return fmt.Errorf("%w: %w", harness.ErrNotNow, err)
	}
	words, _ := commandLine(ps, a.PID)
	var obstacle string
	switch {
	case e.Session != a.Session:
		obstacle = "it does not have the session open"
	case e.Socket == "":
		obstacle = "it has no inbox"
	case e.Status == "waiting":
		obstacle = "it shows a dialog"
	case h.effective(a.Home, ps.Dir(a.PID), parseArgs(words)).inbound == "refuse":
		obstacle = "crossSessionInbound is refuse"
	// A lead is busy for as long as a teammate is, but between its own turns nothing queues.
	case !h.inboxes.admit(e, e.Status == "busy" && h.settled(a.Ref, e).open, time.Now()):
		obstacle = "its inbox is full"
	}
	if obstacle != "" {
		return fmt.Errorf("%w: %s", harness.ErrNotNow, obstacle)
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "unix", e.Socket)
	if err == nil {
		defer conn.Close()
		defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
		// With the id, a frame that meets another session is dropped. "next" breaks off nothing.
		_, err = fmt.Fprintf(conn, `{"type":"user","session_id":%s,"priority":"next","message":{"role":"user","content":%s}}`+"\n",
			encode(a.Session), encode(m.Text))
	}
	if err != nil {
		// A frame that is cut short is not JSON, and is dropped.
		return fmt.Errorf("%w: %w", harness.ErrNotNow, err)
	}
	return nil
}

// An inbox silently drops what passes a burst of 30, or what finds its queue full. These stay below both.
const (
	burst       = 24
	refill      = 2500 * time.Millisecond
	mostPerTurn = 40
)

// pacer keeps deliveries within what an inbox takes.
type pacer struct {
	mu      sync.Mutex
	inboxes map[string]*pace
}

type pace struct {
	// full is when the whole burst is available again.
	full time.Time
	// sent counts since the agent's status last changed, at turn.
	sent int
	turn int64
}

func (p *pacer) admit(e entry, inTurn bool, now time.Time) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.inboxes == nil {
		p.inboxes = map[string]*pace{}
	}
	inbox := p.inboxes[e.Socket]
	if inbox == nil {
		inbox = &pace{}
		p.inboxes[e.Socket] = inbox
	}
	if inbox.turn != e.StatusAt || !inTurn {
		inbox.turn, inbox.sent = e.StatusAt, 0
	}
	if inbox.full.Before(now) {
		inbox.full = now
	}
	if inbox.sent >= mostPerTurn || inbox.full.Sub(now) > (burst-1)*refill {
		return false
	}
	inbox.full, inbox.sent = inbox.full.Add(refill), inbox.sent+1
	return true
}

// Withdraw implements harness.Courier. Claude Code has no way to take a message back.
func (*Harness) Withdraw(context.Context, harness.Setup, string) (bool, error) { return false, nil }
