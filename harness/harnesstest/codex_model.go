//go:build linux

package harnesstest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"
)

// serveCodex is the Responses API.
func serveCodex(mux *http.ServeMux, model *Model) {
	mux.HandleFunc("POST /codex/responses", func(w http.ResponseWriter, call *http.Request) {
		text, err := io.ReadAll(call.Body)
		if err != nil {
			return
		}
		body, meta := gjson.ParseBytes(text), gjson.Parse(call.Header.Get("X-Codex-Turn-Metadata"))
		request, tools := codexRequest(body, meta)
		reply := Reply{Text: "ok", Tokens: 1}
		if !body.Get("text.format").Exists() && call.Header.Get("X-Openai-Subagent") == "" || request.Compaction {
			reply = model.answer(call, request)
		}
		switch {
		case reply.Limit:
			reset := time.Now().Add(time.Hour).Unix()
			w.Header().Set("X-Codex-Primary-Used-Percent", "100")
			w.Header().Set("X-Codex-Primary-Window-Minutes", "300")
			w.Header().Set("X-Codex-Primary-Reset-At", strconv.FormatInt(reset, 10))
			http.Error(w, fmt.Sprintf(`{"error":{"type":"usage_limit_reached","resets_at":%d}}`, reset), http.StatusTooManyRequests)
		case reply.Login:
			http.Error(w, `{"error":{"code":"invalid_api_key","message":"Incorrect API key provided"}}`, http.StatusUnauthorized)
		default:
			streamCodex(w, reply, tools[reply.Tool])
		}
	})
}

type codexItem struct {
	Type      string      `json:"type"`
	Role      string      `json:"role,omitempty"`
	Content   []codexPart `json:"content,omitempty"`
	Call      string      `json:"call_id,omitempty"`
	Namespace string      `json:"namespace,omitempty"`
	Name      string      `json:"name,omitempty"`
	Arguments string      `json:"arguments,omitempty"`
}

type codexPart struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

func streamCodex(w http.ResponseWriter, reply Reply, tool codexItem) {
	id := uuid.NewString()
	item := codexItem{Type: "message", Role: "assistant", Content: []codexPart{{"output_text", reply.Text}}}
	if reply.Tool != "" {
		item = codexItem{Type: "function_call", Call: id, Namespace: tool.Namespace, Name: tool.Name, Arguments: reply.Input}
	}
	encoded, _ := json.Marshal(item)
	event := func(kind, fields string) { fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q,%s}\n\n", kind, fields) }
	w.Header().Set("Content-Type", "text/event-stream")
	event("response.created", fmt.Sprintf(`"response":{"id":%q}`, id))
	event("response.output_item.done", `"item":`+string(encoded))
	event("response.completed", fmt.Sprintf(`"response":{"id":%q,"usage":{"input_tokens":%d,"output_tokens":0,"total_tokens":%[2]d}}`, id, reply.Tokens))
}

// codexRequest reads a request, and the tools that it offers by their whole names.
func codexRequest(body, meta gjson.Result) (Request, map[string]codexItem) {
	r := Request{
		Harness: "codex", Session: meta.Get("thread_id").Str, Model: body.Get("model").Str,
		Compaction: meta.Get("request_kind").Str == "compaction", System: body.Get("instructions").Str,
	}
	tools := map[string]codexItem{}
	offer := func(namespace string, tool gjson.Result) {
		whole := cmp.Or(tool.Get("name").Str, tool.Get("type").Str)
		item := codexItem{Namespace: namespace, Name: whole}
		if strings.HasPrefix(namespace, "mcp__") {
			whole = namespace + "__" + whole
		}
		r.Tools, tools[whole] = append(r.Tools, whole), item
	}
	input := body.Get("input").Array()
	for _, holder := range append(slices.Clone(input), body) {
		for _, tool := range holder.Get("tools").Array() {
			if tool.Get("type").Str != "namespace" {
				offer("", tool)
			}
			for _, inner := range tool.Get("tools").Array() {
				offer(tool.Get("name").Str, inner)
			}
		}
	}
	// early is hook text that may belong to the prompt after it.
	var early string
	for i, item := range input {
		role, parts := item.Get("role").Str, codexTexts(item.Get("content"))
		text := strings.Join(parts, "\n")
		switch {
		case strings.HasSuffix(item.Get("type").Str, "_call_output"):
			r.Turns = append(r.Turns, Turn{"tool", strings.Join(codexTexts(item.Get("output")), "\n")})
			r.Calls++
		case role == "assistant":
			r.Turns, early = append(r.Turns, Turn{role, text}), ""
		case text == "":
		case slices.ContainsFunc(parts, codexContext) || role == "developer" && i <= 1 && strings.HasPrefix(text, "You are"):
			r.System += "\n" + text
		case role == "developer":
			r.Turns, r.Prompt, early = append(r.Turns, Turn{"user", text}), r.Prompt+"\n"+text, early+text+"\n"
		default:
			r.Turns, r.Prompt, r.Calls, early = append(r.Turns, Turn{"user", text}), early+text, 0, ""
		}
	}
	return r, tools
}

// codexContext tells what Codex itself adds to a conversation from prompts and hook text.
func codexContext(text string) bool {
	return slices.ContainsFunc([]string{
		"<permissions", "<skills_", "<environment_context", "<collaboration_mode", "<model_switch", "<multi_agent",
		"<command_sessions", "<turn_aborted", "<subagent_notification", "# AGENTS.md",
	}, func(start string) bool { return strings.HasPrefix(text, start) })
}

func codexTexts(content gjson.Result) []string {
	if content.Type == gjson.String {
		return []string{content.Str}
	}
	var texts []string
	for _, text := range content.Get("#.text").Array() {
		texts = append(texts, text.Str)
	}
	return texts
}
