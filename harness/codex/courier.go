package codex

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"regroup/harness"
	"regroup/harness/jsonl"
)

// clientPrefix and a message's key make the id that Codex keeps with it, in the queue and the rollout.
const clientPrefix = "regroup-"

type queueParams struct {
	Thread string      `json:"threadId"`
	Client string      `json:"clientUserMessageId,omitempty"`
	Input  []textInput `json:"input,omitempty"`
	Item   string      `json:"queuedSubmissionId,omitempty"`
	Cursor string      `json:"cursor,omitempty"`
}

type textInput struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// Deliver puts a message in Codex's own queue, where an agent looks when a turn ends and every ten seconds.
func (h *Harness) Deliver(ctx context.Context, _ harness.Processes, s harness.Setup, _ harness.Agent, m harness.Message) error {
	switch t, err := h.tailOf(s.Ref); {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w: Codex takes none in a new session until your first prompt", harness.ErrNotNow)
	case err != nil:
		return err
	case t.turn == turnAborted:
		// It would be stuck in the queue, while the hook of the next prompt can carry it.
		return fmt.Errorf("%w: Codex takes none after an interrupted turn until your next prompt", harness.ErrNotNow)
	}
	return serve(ctx, s, lean(), func(c *server) error {
		// Receipts cannot see a queue that CODEX_SQLITE_HOME has moved.
		items, err := c.queue(s.Session)
		if err != nil || slices.ContainsFunc(items, func(item queued) bool { return item.client == clientPrefix+m.Key }) {
			return err
		}
		_, err = c.call("thread/queue/add", queueParams{Thread: s.Session, Client: clientPrefix + m.Key, Input: []textInput{{"text", m.Text}}})
		return err
	})
}

// Withdraw takes a message out of Codex's queue.
func (*Harness) Withdraw(ctx context.Context, s harness.Setup, key string) (taken bool, err error) {
	if _, err := current(s.Ref); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	err = serve(ctx, s, lean(), func(c *server) error {
		items, err := c.queue(s.Session)
		if i := slices.IndexFunc(items, func(item queued) bool { return item.client == clientPrefix+key }); i >= 0 {
			taken, err = c.unqueue(s.Session, items[i])
		}
		return err
	})
	return taken, err
}

type queued struct{ id, client string }

func (c *server) queue(thread string) (items []queued, err error) {
	for params := (queueParams{Thread: thread}); ; {
		page, err := c.call("thread/queue/list", params)
		for _, item := range page.Get("data").Array() {
			items = append(items, queued{item.Get("id").Str, item.Get("clientUserMessageId").Str})
		}
		if params.Cursor = page.Get("nextCursor").Str; params.Cursor == "" {
			return items, err
		}
	}
}

func (c *server) unqueue(thread string, item queued) (bool, error) {
	result, err := c.call("thread/queue/delete", queueParams{Thread: thread, Item: item.id})
	return result.Get("deleted").Bool(), err
}

// Receipts looks in the queue before the rollout, which is the way that a message goes.
func (*Harness) Receipts(ctx context.Context, ref harness.Ref, since string, keys []string) ([]harness.Receipt, error) {
	receipts := make([]harness.Receipt, len(keys))
	note := func(place harness.Receipt, holds func(key string) bool) {
		for i, key := range keys {
			if holds(key) {
				receipts[i] = place
			}
		}
	}
	database, err := databaseIn(ref.Home, "queue")
	if err != nil {
		return nil, err
	}
	waiting, err := column(ctx, database, "SELECT payload_json FROM queued_items WHERE thread_id = ?", ref.Session)
	if err != nil {
		return nil, err
	}
	note(harness.Waiting, func(key string) bool {
		return slices.ContainsFunc(waiting, func(payload string) bool {
			return strings.Contains(payload, `"`+clientPrefix) && strings.Contains(payload, key)
		})
	})
	if err := linesSince(ref, since, func(l jsonl.Line) {
		note(harness.Arrived, func(key string) bool { return bytes.Contains(l.Head, []byte(key)) && carries(l, key) })
	}); err != nil {
		return nil, err
	}
	if database != "" && slices.Contains(receipts, harness.Arrived) {
		// If a power cut undid its removal from the queue, Codex would run the message again.
		if err := jsonl.SyncPath(database + "-wal"); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return receipts, nil
}

// carries reports whether a line that mentions a key is a delivery or a hook's text.
func carries(l jsonl.Line, key string) bool {
	if kindOf(l) == "message" {
		return l.Get("payload.role").Str == "developer" && strings.Contains(textOf(l.Get("payload.content")), key)
	}
	return entryOf(l).Kind == harness.Delivery
}

// linesSince passes on a thread's lines after a mark, those since rewound too, and syncs them.
func linesSince(ref harness.Ref, since string, each func(jsonl.Line)) error {
	own, err := ownRollouts(ref)
	if err != nil {
		return err
	}
	id, mark := splitPlace(since)
	for _, r := range own[max(0, slices.IndexFunc(own, func(r rollout) bool { return r.id == id })):] {
		f, err := jsonl.Open(r.path)
		if err != nil {
			return err
		}
		var from int64
		if r.id == id {
			from, _, err = f.Find(mark)
		}
		if err == nil {
			_, err = f.Forward(from, func(l jsonl.Line) bool {
				each(l)
				return true
			})
		}
		err = errors.Join(err, f.Sync())
		if f.Close(); err != nil {
			return err
		}
	}
	return nil
}
