package harness

import (
	"context"
	"errors"
)

// ErrNotNow means that nothing was handed over, and that a later try may work.
var ErrNotNow = errors.New("the agent cannot take a message now")

// Courier hands messages to agents through the harness's own channel. It never
// touches a draft or a dialog, and never breaks off a turn.
type Courier interface {
	// Deliver hands a message over, and wakes an idle agent. It does not look
	// for an earlier copy: ask Receipts first.
	Deliver(ctx context.Context, ps Processes, s Setup, a Agent, m Message) error
	// Receipts tells where the message of each key is. It reads from the History
	// mark `since`, taken before the first hand-over. The agent need not be running.
	Receipts(ctx context.Context, ref Ref, since string, keys []string) ([]Receipt, error)
	// Withdraw takes a Waiting message out of the harness's queue, and reports whether it could.
	Withdraw(ctx context.Context, s Setup, key string) (bool, error)
}

// Message is text for an agent.
type Message struct {
	// Key is letters and digits, unique everywhere, and a part of Text.
	Key  string
	Text string
}

// Receipt is where a message is.
type Receipt int

// The places of a message.
const (
	// Absent: nowhere that would outlive the agent.
	Absent Receipt = iota
	// Waiting: in a queue of the harness's that outlives the agent. Sending it again would double it.
	Waiting
	// Arrived: its key is in a delivery or a hook's text in the conversation,
	// and that is safe on disk. A reply or a tool's output that quotes it does not count.
	Arrived
	// Unanswered: stored as if it had arrived, but behind a prompt that has no reply yet. The running
	// agent may take both out of its conversation, and leave no trace of that until its next turn.
	Unanswered
	// TakenBack: it was Unanswered, and the conversation went on without it.
	TakenBack
)

// Compactor shortens a session on request.
type Compactor interface {
	// Compact returns when the session is compacted, with keep as the
	// keep-instructions. Unless Info.CompactsLive, the agent has been stopped and a is zero.
	Compact(ctx context.Context, s Setup, a Agent, keep string) error
}
