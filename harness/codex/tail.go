package codex

import (
	"time"

	"github.com/tidwall/gjson"

	"regroup/harness"
	"regroup/harness/jsonl"
)

// The events that begin and end a turn.
const (
	turnStarted = "task_started"
	turnDone    = "task_complete"
	turnAborted = "turn_aborted"
)

func isTurn(kind string) bool { return kind == turnStarted || kind == turnDone || kind == turnAborted }

// tail is what the end of a rollout says about its thread.
type tail struct {
	// end is how far the rollout was read.
	end int64

	// turn is the last event that began or ended a turn, with its time.
	turn               string
	at                 time.Time
	limited, loggedOut bool
	resetAt            time.Time

	// These come from the last settings.
	model, dir string
	mode       mode
	chosenAt   time.Time
}

func (h *Harness) tailOf(ref harness.Ref) (tail, error) {
	r, err := current(ref)
	if err != nil {
		return tail{}, err
	}
	return h.tail(r)
}

func (h *Harness) tail(r rollout) (tail, error) {
	return h.tails.get(r.path, func(earlier tail) (tail, error) { return readTail(r.path, earlier) })
}

// readTail reads back as far as the last turn's start, or to where an earlier reading ended.
func readTail(path string, earlier tail) (tail, error) {
	f, err := jsonl.Open(path)
	if err != nil {
		return tail{}, err
	}
	defer f.Close()
	t := earlier
	var sawTurn, sawSettings, wantsReset bool
	err = f.Backward(func(l jsonl.Line) bool {
		t.end = max(t.end, l.End)
		kind, fresh := kindOf(l), l.End > earlier.end
		switch {
		case wantsReset && (kind == "token_count" || kind == turnStarted):
			t.resetAt, wantsReset = resetOf(l.Get("payload.rate_limits")), false
		case !fresh:
		case !sawTurn && isTurn(kind):
			t.setTurn(kind, l)
			sawTurn, wantsReset = true, t.limited
		case !sawSettings && (kind == "thread_settings_applied" || kind == "turn_context"):
			t.setSettings(l.Get("payload"))
			t.chosenAt, sawSettings = l.Get("timestamp").Time(), true
		}
		return wantsReset || fresh && (!sawTurn || !sawSettings)
	})
	return t, err
}

// kindOf returns a line's type, or that of the event or item in it.
func kindOf(l jsonl.Line) string {
	kind := l.Get("type").Str
	if kind == "event_msg" || kind == "response_item" {
		return l.Get("payload.type").Str
	}
	return kind
}

func (t *tail) setTurn(kind string, l jsonl.Line) {
	failure := l.Get("payload.error.codex_error_info")
	t.turn, t.at, t.resetAt = kind, l.Get("timestamp").Time(), time.Time{}
	t.limited = failure.Str == "usage_limit_exceeded"
	t.loggedOut = failure.Str == "unauthorized" || failure.Get("*.http_status_code").Int() == 401
}

func (t *tail) setSettings(payload gjson.Result) {
	if settings := payload.Get("thread_settings"); settings.Exists() {
		payload = settings
	}
	t.model, t.dir, t.mode = payload.Get(keyModel).Str, payload.Get("cwd").Str, modeOf(payload)
}

// resetOf returns when the last of the spent limits ends.
func resetOf(limits gjson.Result) (at time.Time) {
	for _, window := range []gjson.Result{limits.Get("primary"), limits.Get("secondary")} {
		if ends := window.Get("resets_at").Int(); window.Get("used_percent").Float() >= 100 && ends > 0 && time.Unix(ends, 0).After(at) {
			at = time.Unix(ends, 0)
		}
	}
	return at
}
