// Package gauge reads a session's record as it grows: how full the context is,
// how often it was compacted, and the signs that the advice rests on.
package gauge

import (
	"cmp"
	"encoding/json"
	"hash/crc32"
	"regexp"
	"slices"
	"strings"
	"sync"

	"regroup/harness"
	"regroup/store"
)

const (
	// A handoff is stale after this many tool calls, or this many of the user's prompts.
	staleCalls, stalePrompts = 20, 3
	// KeptPrompts and promptBytes bound what is kept of the user's words for a briefing.
	KeptPrompts, promptBytes = 20, 1500
	keptLooks                = 40
	// stuckCompactions with no progress between them mean a wrong track.
	stuckCompactions = 3
)

// Gauge is a stored reading with its trail.
type Gauge struct {
	store.Gauge
	Trail
	// Read is the row that it was loaded from.
	Read store.Gauge
}

// Trail is the recent past of a session. Each list holds only its last entries, oldest first.
type Trail struct {
	// First is the time of its first turn.
	First   store.Time `json:"first,omitempty"`
	Prompts []Prompt   `json:"prompts,omitempty"`
	// Calls are the times of tool calls other than Regroup's own.
	Calls []store.Time `json:"calls,omitempty"`
	// Looks are the sums of the searches and reads since the last edit.
	Looks     []uint32     `json:"looks,omitempty"`
	LastEdit  store.Time   `json:"last_edit,omitempty"`
	Compacted []store.Time `json:"compacted,omitempty"`
	// Output counts the bytes of tool output since the last compaction.
	Output int `json:"output,omitempty"`
	// OtherWay is set while the user's last prompt asks to try another direction.
	OtherWay bool `json:"other_way,omitempty"`
}

// Prompt is something that the user typed.
type Prompt struct {
	At   store.Time `json:"at"`
	Text string     `json:"text"`
}

// PromptOf returns an entry as a trail keeps it.
func PromptOf(e harness.Entry) Prompt {
	text := strings.TrimSpace(e.Text)
	if len(text) > promptBytes {
		// A long prompt is often a paste, with the request before or after it.
		text = strings.ToValidUTF8(text[:promptBytes*2/3]+" […] "+text[len(text)-promptBytes/3:], "")
	}
	return Prompt{store.At(e.Time), text}
}

// Load returns a session's stored reading.
func Load(db *store.Store, sessionRow int64) (Gauge, error) {
	row, err := db.Gauge(sessionRow)
	g := Gauge{Gauge: row, Read: row}
	if err == nil && row.Trail != "" {
		err = json.Unmarshal([]byte(row.Trail), &g.Trail)
	}
	return g, err
}

// Row returns the reading as it is stored.
func (g Gauge) Row() store.Gauge {
	row := g.Gauge
	if trail, _ := json.Marshal(g.Trail); string(trail) != "{}" {
		row.Trail = string(trail)
	}
	return row
}

// Inherited returns the first row of a session that takes over from this one: what was said and done since the handoff goes along with it.
func (g Gauge) Inherited(sessionRow int64) store.Gauge {
	return Gauge{Gauge: store.Gauge{SessionRow: sessionRow, StaleBefore: g.StaleBefore}, Trail: Trail{Prompts: g.Prompts, Calls: g.Calls}}.Row()
}

// Advance takes in what the session's record has gained. With an error, it has taken in nothing.
func (g *Gauge) Advance(records harness.Records, session store.Session) error {
	next := *g
	cursor, err := records.Read(harness.Ref{Home: session.Home, Session: session.Key}, g.Cursor, func(e harness.Entry) { next.take(e, session.Since) })
	if err == nil {
		next.Cursor = cursor
		*g = next
	}
	return err
}

func (g *Gauge) take(e harness.Entry, seated store.Time) {
	at := store.At(e.Time)
	switch e.Kind {
	case harness.Usage:
		g.Tokens, g.WindowSize = e.Tokens, cmp.Or(e.Window, g.WindowSize)
	case harness.Compaction:
		g.Compactions++
		g.Tokens, g.Output, g.Compacted = e.Tokens, 0, keep(g.Compacted, at, stuckCompactions)
	case harness.Prompt:
		g.First, g.Prompts = cmp.Or(g.First, at), keep(g.Prompts, PromptOf(e), KeptPrompts)
		// A fork's record begins with the prompt that it was made for.
		g.OtherWay = at >= seated && otherWay().MatchString(e.Text)
		if n := len(g.Prompts); n >= stalePrompts {
			g.StaleBefore = max(g.StaleBefore, g.Prompts[n-stalePrompts].At)
		}
	case harness.Delivery:
		g.First = cmp.Or(g.First, at)
	case harness.ToolCall:
		g.call(e, at)
	case harness.ToolResult:
		g.Output += e.Size
	case harness.Reply:
	}
}

func (g *Gauge) call(e harness.Entry, at store.Time) {
	tool := strings.ToLower(e.Tool)
	if strings.Contains(tool, "regroup") || strings.Contains(e.Text, "mcp__regroup__") || strings.Contains(e.Text, "regroup handoff ") {
		return
	}
	if g.Calls = keep(g.Calls, at, staleCalls); len(g.Calls) == staleCalls {
		g.StaleBefore = max(g.StaleBefore, g.Calls[0])
	}
	switch search := searchCommand().FindString(e.Text); {
	case slices.Contains([]string{"edit", "multiedit", "notebookedit", "write", "patch", "apply_patch"}, tool) || editCommand().MatchString(e.Text):
		g.LastEdit, g.Looks = at, nil
	case slices.Contains([]string{"read", "grep", "glob", "list", "webfetch", "websearch"}, tool) || search != "":
		g.Looks = keep(g.Looks, crc32.ChecksumIEEE([]byte(tool+cmp.Or(search, e.Text))), keptLooks)
	}
}

// keep adds an entry to a copy of a list, and drops the oldest beyond n.
func keep[T any](list []T, entry T, n int) []T {
	return append(slices.Clip(list[max(0, len(list)+1-n):]), entry)
}

// WorkedSince reports whether the agent has used a tool since a moment.
func (t Trail) WorkedSince(moment store.Time) bool { return last(t.Calls) > moment }

// LastCompaction is when the session was last compacted, or 0.
func (t Trail) LastCompaction() store.Time { return last(t.Compacted) }

func last(times []store.Time) store.Time {
	if len(times) == 0 {
		return 0
	}
	return times[len(times)-1]
}

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

var (
	// searchCommand finds a shell tool's command that only looks, without the description that comes with it.
	searchCommand = pattern(`\b(cmd|command)"?:\s*"(cd [^&"]+&& )?(rg|grep|cat|nl|head|find|fd|ls|sed -n|git (grep|log|show|blame))\b([^"\\]|\\.)*`)
	editCommand   = pattern(`\*\*\* Begin Patch|\b(cmd|command)"?:\s*"([^"\\]|\\.)*(\bsed -i|\bgit commit|\bcat >|\btee )`)
	otherWay      = pattern(`(?i)\b(try|explore|consider|take) (out )?(an?other|a different|an alternative|a second|the other) (approach|direction|way|design|route|idea|strategy|path)\b` +
		`|\bwhat if we .{1,80}\binstead\b|换(个|一个|种|一种)(思路|方向|方案|方法)|试试?(另一|别的|其他)(个|种)?(思路|方向|方案|方法)|попроб\pL+ (друг\pL+ (подход|пут|вариант|направлени)|иначе|по-другому)`)
)
