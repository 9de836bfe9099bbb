package claude

import (
	"cmp"
	"context"
	"strings"

	"regroup/harness"
	"regroup/harness/jsonl"
)

// Esc before the first reply puts the user's prompt back into the prompt box. All that has joined the
// conversation since goes with it, but stays in the transcript: the next step only has the same parent.

// Receipts implements harness.Courier. The inbox's queue dies with the agent, so nothing is ever Waiting.
func (h *Harness) Receipts(ctx context.Context, ref harness.Ref, since string, keys []string) ([]harness.Receipt, error) {
	receipts := make([]harness.Receipt, len(keys))
	file, err := h.open(ref)
	if file == nil {
		return receipts, err
	}
	defer file.Close()
	from, _, err := file.Find(since)
	if err != nil {
		return nil, err
	}
	ends, found := make([]int64, len(keys)), 0
	if _, err := file.Forward(from, func(l jsonl.Line) bool {
		if r := parse(l); r.kind == delivery || r.kind == hookText {
			for i, key := range keys {
				if ends[i] == 0 && strings.Contains(r.content.Raw, key) {
					ends[i] = l.End
					found++
				}
			}
		}
		return found < len(keys) && ctx.Err() == nil
	}); err != nil || found == 0 {
		return receipts, cmp.Or(err, ctx.Err())
	}
	for i, end := range ends {
		if end != 0 && err == nil {
			receipts[i], err = fate(file, end)
		}
	}
	return receipts, cmp.Or(err, ctx.Err(), file.Sync())
}

// fate tells what became of the message whose line has that end.
func fate(file *jsonl.File, end int64) (harness.Receipt, error) {
	asked, err := unanswered(file.Until(end))
	if !asked.found {
		return harness.Arrived, err
	}
	receipt := harness.Unanswered
	_, err = file.Forward(end, func(l jsonl.Line) bool {
		switch r := parse(l); {
		case asked.parent != "" && r.parent() == asked.parent && r.Get("type").Str != "progress" && !r.Get("isSidechain").Bool():
			receipt = harness.TakenBack
		case r.answers() || r.kind == interrupt:
			receipt = harness.Arrived
		}
		return receipt == harness.Unanswered
	})
	return receipt, err
}

// question is a prompt of the user's that has no reply.
type question struct {
	found, interrupted bool
	parent             string
	// added is the text of the hooks since.
	added string
}

func unanswered(file *jsonl.File) (q question, err error) {
	err = file.Backward(func(l jsonl.Line) bool {
		r := parse(l)
		switch r.kind {
		case prompt:
			q.found, q.parent = true, r.parent()
		case hookText:
			q.added += textOf(r.content)
		case interrupt:
			q.interrupted = true
		default:
		}
		return !q.found && !r.answers()
	})
	return q, err
}

// answers reports whether Esc no longer reaches past the record.
func (r record) answers() bool {
	return r.kind == reply || r.kind == toolResult || r.kind == failure || r.kind == turnEnd || r.kind == boundary
}

// parent is raw, since that of the first step is null.
func (r record) parent() string {
	return cmp.Or(r.Get("logicalParentUuid").Raw, r.Get("parentUuid").Raw)
}

// unread returns what hooks added to the prompt that a transcript ends in. It is asked when
// another prompt comes, which means that the user took that one back.
func unread(transcript string) string {
	file, err := jsonl.Open(transcript)
	if err != nil {
		return ""
	}
	defer file.Close()
	if q, _ := unanswered(file); q.found && !q.interrupted {
		return q.added
	}
	return ""
}
