package codex

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"regroup/harness"
	"regroup/harness/jsonl"
)

// List returns a home's threads, archived ones too. With an error it returns those that it could read.
func (*Harness) List(home string) ([]harness.Listed, error) {
	dirs, err := rolloutDirs(home, time.Time{})
	all, unread := rolloutsIn("", dirs...)
	var listed []harness.Listed
	seen := map[string]bool{}
	for _, r := range slices.Backward(all) {
		if seen[r.thread] {
			continue
		}
		seen[r.thread] = true
		if info, err := os.Stat(r.path); err == nil && !r.origin().attached {
			listed = append(listed, harness.Listed{Session: r.thread, Updated: info.ModTime(), Size: info.Size()})
		}
	}
	return listed, errors.Join(err, unread)
}

// Describe gives a thread's name, or else its first prompt, as the title.
func (h *Harness) Describe(ref harness.Ref) (harness.Summary, error) {
	parts, err := conversation(ref)
	if len(parts) == 0 {
		return harness.Summary{}, err
	}
	first, err := parts[len(parts)-1].header()
	if err != nil {
		return harness.Summary{}, err
	}
	summary := harness.Summary{
		Title: h.names(ref.Home)[ref.Session], Dir: first.Get("payload.cwd").Str,
		Branch: first.Get("payload.git.branch").Str, OneShot: first.Get("payload.source").Str == "exec",
	}
	_, err = read(parts, "", func(e harness.Entry) bool {
		if e.Kind == harness.Prompt {
			summary.Prompt = harness.Clip(strings.TrimSpace(e.Text), 1<<10)
		}
		// A thread that only messages drive may be long and have no prompt.
		return summary.Prompt == "" && (summary.Title == "" || e.Kind != harness.Usage)
	})
	line, _, _ := strings.Cut(summary.Prompt, "\n")
	summary.Title = cmp.Or(summary.Title, harness.Clip(line, 200))
	return summary, err
}

// names returns a home's thread names. Without them a title is only plainer.
func (h *Harness) names(home string) map[string]string {
	path := filepath.Join(home, "session_index.jsonl")
	names, _ := h.titles.get(path, func(map[string]string) (map[string]string, error) {
		f, err := jsonl.Open(path)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		names := map[string]string{}
		_, err = f.Forward(0, func(l jsonl.Line) bool {
			names[l.Field("id")] = l.Field("thread_name")
			return true
		})
		return names, err
	})
	return names
}

// Read passes on a conversation's entries, those that it was forked from first.
func (*Harness) Read(ref harness.Ref, cursor string, each func(harness.Entry)) (string, error) {
	parts, err := conversation(ref)
	if err != nil {
		return cursor, unlessUnwritten(err, parts, cursor == "")
	}
	return read(parts, cursor, func(e harness.Entry) bool {
		each(e)
		return true
	})
}

// unlessUnwritten drops the error of a thread that may simply have had no prompt yet.
func unlessUnwritten(err error, parts []part, mayBeNew bool) error {
	if mayBeNew && len(parts) == 0 && errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func read(parts []part, cursor string, each func(harness.Entry) bool) (string, error) {
	var from int64
	if id, place := splitPlace(cursor); cursor != "" {
		offset, err := strconv.ParseInt(place, 10, 64)
		if err != nil || offset < 0 {
			return cursor, fmt.Errorf("%s: %q is not a cursor", parts[0].path, cursor)
		}
		if i := slices.IndexFunc(parts, func(p part) bool { return p.id == id }); i >= 0 {
			parts, from = parts[i:], offset
		} else {
			// The user rewound to before the cursor's rollout.
			parts = parts[len(parts)-1:]
		}
	}
	more := true
	for _, p := range parts {
		f, err := p.open()
		if err != nil {
			return cursor, err
		}
		next, err := f.Forward(min(from, f.Size), func(l jsonl.Line) bool {
			if e := entryOf(l); e.Kind != "" {
				more = each(e)
			}
			return more
		})
		f.Close()
		if cursor, from = p.at(strconv.FormatInt(next, 10)), 0; err != nil || !more {
			return cursor, err
		}
	}
	return cursor, nil
}

// Recent returns the last n prompts and replies.
func (*Harness) Recent(ref harness.Ref, n int) ([]harness.Entry, error) {
	parts, err := conversation(ref)
	if err != nil {
		return nil, unlessUnwritten(err, parts, true)
	}
	var entries []harness.Entry
	for i := len(parts) - 1; i >= 0 && len(entries) < n; i-- {
		f, err := parts[i].open()
		if err != nil {
			return nil, err
		}
		err = f.Backward(func(l jsonl.Line) bool {
			if e := entryOf(l); e.Kind == harness.Prompt || e.Kind == harness.Reply {
				entries = append(entries, e)
			}
			return len(entries) < n
		})
		if f.Close(); err != nil {
			return nil, err
		}
	}
	slices.Reverse(entries)
	return entries, nil
}

// entryOf takes prompts and replies from the events that the screen shows. The
// items that the model gets also hold context that Codex wrote in the user's name.
func entryOf(l jsonl.Line) (e harness.Entry) {
	payload := l.Get("payload")
	switch kindOf(l) {
	case "item_completed":
		item := payload.Get("item")
		switch item.Get("type").Str {
		case "UserMessage":
			e.Kind = userKind(item)
		case "AgentMessage":
			e.Kind = harness.Reply
		default:
			return e
		}
		e.Text = textOf(item.Get("content"))
	case "user_message": // this and the next in threads of older versions
		e.Kind, e.Text = userKind(payload), payload.Get("message").Str
	case "agent_message":
		if l.Get("type").Str == "event_msg" {
			e.Kind, e.Text = harness.Reply, payload.Get("message").Str
		}
	case "function_call", "custom_tool_call":
		e.Kind, e.Tool, e.Text = harness.ToolCall, payload.Get("name").Str, cmp.Or(payload.Get("arguments").Str, payload.Get("input").Str)
		if namespace := payload.Get("namespace").Str; strings.HasPrefix(namespace, "mcp__") {
			e.Tool = namespace + "__" + e.Tool
		}
	case "function_call_output", "custom_tool_call_output":
		if e.Kind, e.Size = harness.ToolResult, int(l.End-l.Offset); l.Tail == nil {
			e.Size = len(textOf(payload.Get("output")))
		}
	case "compacted":
		e.Kind = harness.Compaction
	case "token_count":
		if info := payload.Get("info"); info.IsObject() {
			e.Kind = harness.Usage
			e.Tokens, e.Window = int(info.Get("last_token_usage.total_tokens").Int()), int(info.Get("model_context_window").Int())
		}
	}
	e.Time, e.Text = l.Get("timestamp").Time(), harness.Clip(e.Text, harness.EntryTextLimit)
	return e
}

func userKind(message gjson.Result) harness.EntryKind {
	if strings.HasPrefix(message.Get("client_id").Str, clientPrefix) {
		return harness.Delivery
	}
	return harness.Prompt
}

// textOf reads content, which is a string or a list of parts.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var texts []string
	for _, text := range content.Get("#.text").Array() {
		texts = append(texts, text.Str)
	}
	return strings.Join(texts, "\n")
}
