package claude

import (
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"regroup/harness"
	"regroup/harness/jsonl"
)

// kind is what a transcript's line is to the conversation.
type kind int

const (
	// other is metadata, a subagent's line or something unknown.
	other kind = iota
	// aside is written in the user's or the model's name by Claude Code itself, and neither begins nor ends a turn.
	aside
	prompt
	delivery
	hookText
	toolResult
	interrupt
	reply
	failure
	turnEnd
	boundary
	modeChange
)

// record is one line of a transcript.
type record struct {
	jsonl.Line
	kind kind
	// content is the message's: a string, or a list of blocks.
	content gjson.Result
}

func parse(l jsonl.Line) record {
	r := record{Line: l}
	name := l.Get("type").Str
	if name == "" && l.Tail != nil {
		// The type comes after the bulk.
		if name = l.Get("message.role").Str; name == "" {
			name = "attachment"
		}
	}
	switch name {
	case "user":
		r.content = l.Get("message.content")
		r.kind = r.userKind()
	case "assistant":
		r.content, r.kind = l.Get("message.content"), reply
		if l.Get("message.model").Str == "<synthetic>" {
			if r.kind = aside; l.Get("isApiErrorMessage").Bool() {
				r.kind = failure
			}
		}
	case "attachment":
		r.kind, r.content = attached(l.Get("attachment"))
	case "system":
		switch l.Get("subtype").Str {
		case "turn_duration":
			r.kind = turnEnd
		case "compact_boundary":
			r.kind = boundary
		}
	case "permission-mode":
		r.kind = modeChange
		return r
	}
	if r.kind != other && l.Get("isSidechain").Bool() {
		r.kind = other
	}
	return r
}

// foreign reports whether a line of no known kind may be a step of a conversation. Metadata has a type and no id.
func (r record) foreign() bool {
	switch r.Get("type").Str {
	case "":
		return true
	case "user", "assistant", "attachment", "system", "progress":
		return false
	}
	return r.Field("uuid") != ""
}

func (r record) userKind() kind {
	if r.content.Get(`#(type=="tool_result")`).Exists() || r.content.Get("0.tool_use_id").Exists() {
		return toolResult
	}
	text := textOf(r.content)
	switch origin := r.Get("origin.kind").Str; {
	case origin == "peer":
		return delivery
	case origin == "human":
		return prompt
	case strings.HasPrefix(text, "[Request interrupted by user"):
		return interrupt
	case origin != "", r.Get("isMeta").Bool(), r.Get("isCompactSummary").Bool():
		return aside
	}
	for _, tag := range []string{"<command-name>", "<local-command-", "<bash-", "<task-notification>"} {
		if strings.HasPrefix(text, tag) {
			return aside
		}
	}
	return prompt
}

// attached reads what joins a turn that is under way.
func attached(a gjson.Result) (kind, gjson.Result) {
	switch a.Get("type").Str {
	case "hook_additional_context":
		return hookText, a.Get("content")
	case "queued_command":
		switch origin := a.Get("origin.kind").Str; {
		case origin == "peer":
			return delivery, a.Get("prompt")
		case origin == "human", origin == "" && a.Get("commandMode").Str == "prompt":
			return prompt, a.Get("prompt")
		}
	}
	return other, gjson.Result{}
}

func (r record) time() time.Time {
	at, _ := time.Parse(time.RFC3339Nano, r.Field("timestamp"))
	return at
}

// textOf joins the text of a message's or a tool result's content.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var texts []string
	for _, block := range content.Array() {
		if text := block.Str + block.Get("text").Str; text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

// entries returns what a record shows of the conversation.
func (r record) entries() (entries []harness.Entry) {
	add := func(e harness.Entry) {
		e.Time, e.Text, e.Tool = r.time(), harness.Clip(e.Text, harness.EntryTextLimit), strings.Clone(e.Tool)
		entries = append(entries, e)
	}
	switch r.kind {
	case prompt:
		add(harness.Entry{Kind: harness.Prompt, Text: textOf(r.content)})
	case delivery:
		// Without the frame that Claude Code puts around it.
		text := strings.TrimPrefix(textOf(r.content), "Another Claude session sent a message:\n")
		if end := strings.LastIndex(text, "\n\nThis came from another Claude session"); end >= 0 {
			text = text[:end]
		}
		add(harness.Entry{Kind: harness.Delivery, Text: text})
	case toolResult:
		size := int(r.End - r.Offset)
		if r.Tail == nil {
			size = 0
			for _, block := range r.content.Array() {
				size += len(textOf(block.Get("content")))
			}
		}
		add(harness.Entry{Kind: harness.ToolResult, Size: size})
	case reply:
		if text := textOf(r.content); text != "" {
			add(harness.Entry{Kind: harness.Reply, Text: text})
		}
		for _, call := range r.content.Get(`#(type=="tool_use")#`).Array() {
			add(harness.Entry{Kind: harness.ToolCall, Tool: call.Get("name").Str, Text: call.Get("input").Raw})
		}
		usage := r.Get("message.usage")
		if tokens := usage.Get("input_tokens").Int() + usage.Get("cache_creation_input_tokens").Int() + usage.Get("cache_read_input_tokens").Int(); tokens > 0 {
			add(harness.Entry{Kind: harness.Usage, Tokens: int(tokens)})
		}
	case boundary:
		add(harness.Entry{Kind: harness.Compaction})
		add(harness.Entry{Kind: harness.Usage, Tokens: int(r.Get("compactMetadata.postTokens").Int())})
	default:
	}
	return entries
}
