package codex

import (
	"bytes"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"regroup/harness"
	"regroup/harness/jsonl"
)

// origin is what a thread is to the user.
type origin struct {
	// attached marks a part of another thread: a subagent, or a /side chat.
	attached bool
	// byAgent also covers the top-level threads that an agent starts through Codex's tools.
	byAgent bool
}

// origin reads only the start of the first line, whose bulk is the system prompt.
func (r rollout) origin() origin {
	// Plain system calls: List runs this for every rollout of a home.
	fd, err := syscall.Open(r.path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return origin{}
	}
	var buffer [4 << 10]byte
	n, _ := syscall.Read(fd, buffer[:])
	_ = syscall.Close(fd)
	start, _, _ := bytes.Cut(buffer[:max(n, 0)], []byte(`,"base_instructions":`))
	meta := gjson.GetBytes(start, "payload")
	attached := meta.Get("attached_thread").Bool() || meta.Get("source").IsObject() && !meta.Get("source.custom").Exists()
	return origin{attached: attached, byAgent: attached || strings.Contains(meta.Get("thread_source").Str, "agent")}
}

// headerLag is how long after its lock an attached thread may still have no first line.
const headerLag = 750 * time.Millisecond

// onScreen picks the thread that the user last went to or wrote in. Codex keeps
// one that was left for another minute, and loads the attached ones beside it.
func (h *Harness) onScreen(threads []held) held {
	if len(threads) == 1 {
		return threads[0]
	}
	own := slices.DeleteFunc(slices.Clone(threads), func(t held) bool { return t.rollout.origin().byAgent })
	if len(own) > 1 && sizeOf(own[0].rollout.path) == 0 {
		// So far it looks like a /new. One that is born in a turn is more likely a subagent.
		before, _ := h.live(own[1])
		if age := time.Since(own[0].loaded).Abs(); age < headerLag || age < titleLag && before.State == harness.Working {
			own = own[1:]
		}
	}
	if len(own) == 0 {
		return threads[len(threads)-1]
	}
	return slices.MaxFunc(own, func(a, b held) int { return h.visited(a).Compare(h.visited(b)) })
}

// prompted is when the user last began a turn, in a rollout that was read up to end.
type prompted struct {
	at  time.Time
	end int64
}

// visited is when a thread was loaded or last prompted. The command center goes back to a loaded one without a trace.
func (h *Harness) visited(thread held) time.Time {
	last, _ := h.prompts.get(thread.rollout.path, func(earlier prompted) (prompted, error) {
		f, err := jsonl.Open(thread.rollout.path)
		if err != nil {
			return earlier, err
		}
		defer f.Close()
		last := earlier
		err = f.Backward(func(l jsonl.Line) bool {
			last.end = max(last.end, l.End)
			at := l.Get("timestamp").Time()
			if kindOf(l) == turnStarted && l.Get("payload.turn_attribution.turn_trigger").Str == "user" {
				last.at = at
				return false
			}
			return l.Offset > earlier.end && at.After(thread.loaded)
		})
		return last, err
	})
	if last.at.After(thread.loaded) {
		return last.at
	}
	return thread.loaded
}
