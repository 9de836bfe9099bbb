//go:build linux

package harnesstest

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// serveClaude is as much of the Messages API as Claude Code needs.
func serveClaude(mux *http.ServeMux, model *Model) {
	mux.HandleFunc("POST /v1/messages/count_tokens", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"input_tokens":100}`)
	})
	mux.HandleFunc("POST /v1/messages", func(w http.ResponseWriter, call *http.Request) {
		text, err := io.ReadAll(call.Body)
		if err != nil {
			return
		}
		body := gjson.ParseBytes(text)
		r := claudeRequest(body)
		r.Session = call.Header.Get("X-Claude-Code-Session-Id")
		reply := Reply{Text: "ok", Tokens: 100}
		// Titles have no tools, and subagents have an id.
		if (len(r.Tools) > 0 || r.Compaction) && call.Header.Get("X-Claude-Code-Agent-Id") == "" && !strings.Contains(r.Prompt, "[SUGGESTION MODE") {
			reply = model.answer(call, r)
		}
		// The stand-in starts an MCP server only to call it, so it cannot offer that server's tools.
		if name, missing := strings.CutPrefix(reply.Text, "no tool "); missing && call.Header.Get("X-Stand-In") != "" {
			reply.Tool = name
		}
		if r.Compaction {
			// Without the tags Claude Code asks again.
			reply.Text = "<summary>" + reply.Text + "</summary>"
		}
		switch {
		case reply.Limit:
			// Only a subscription's login heeds these headers.
			w.Header().Set("Anthropic-Ratelimit-Unified-Status", "rejected")
			w.Header().Set("Anthropic-Ratelimit-Unified-Representative-Claim", "five_hour")
			w.Header().Set("Anthropic-Ratelimit-Unified-Reset", strconv.FormatInt(time.Now().Add(time.Hour).Unix(), 10))
			refuseClaude(w, http.StatusTooManyRequests, "rate_limit_error", "This request would exceed your account's rate limit.")
		case reply.Login:
			refuseClaude(w, http.StatusUnauthorized, "authentication_error", "invalid x-api-key")
		default:
			answerClaude(w, r.Model, reply, body.Get("stream").Bool())
		}
	})
}

func claudeRequest(body gjson.Result) Request {
	r := Request{Harness: "claude", Model: body.Get("model").Str, System: claudeText(body.Get("system"))}
	for _, tool := range body.Get("tools.#.name").Array() {
		r.Tools = append(r.Tools, tool.Str)
	}
	for _, message := range body.Get("messages").Array() {
		role := message.Get("role").Str
		for _, block := range message.Get("content").Array() {
			turn := Turn{Role: "user", Text: claudeText(block)}
			switch {
			case role == "assistant":
				turn.Role = role
			case block.Get("type").Str == "tool_result":
				turn = Turn{Role: "tool", Text: claudeText(block.Get("content"))}
				r.Calls++
			case claudeIsPrompt(role, turn.Text):
				r.Prompt, r.Calls = turn.Text, 0
			}
			r.Turns = append(r.Turns, turn)
		}
	}
	r.Compaction = strings.Contains(r.Prompt, "Respond with TEXT ONLY")
	return r
}

// claudeIsPrompt tells a prompt or a message from the reminders around it.
func claudeIsPrompt(role, text string) bool {
	if strings.Contains(text, "Another Claude session sent a message") {
		return true
	}
	return role == "user" && !slices.ContainsFunc([]string{"<system-reminder>", "<total_tokens>"}, func(tag string) bool {
		return strings.HasPrefix(strings.TrimSpace(text), tag)
	})
}

// claudeText returns the text of a string, a block or a list of blocks.
func claudeText(content gjson.Result) string {
	var texts []string
	for _, block := range content.Array() {
		text := block.Str + block.Get("text").Str
		if block.Get("type").Str == "tool_use" {
			text = block.Get("name").Str + " " + block.Get("input").Raw
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, "\n")
}

func refuseClaude(w http.ResponseWriter, status int, kind, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Should-Retry", "false")
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"type":"error","error":{"type":%q,"message":%q}}`, kind, message)
}

func answerClaude(w http.ResponseWriter, model string, reply Reply, stream bool) {
	quoted := func(text string) string {
		out, _ := json.Marshal(text)
		return string(out)
	}
	// Each block has a hole for its content, which a stream sends apart.
	block, empty, whole := `{"type":"text","text":%s}`, `""`, quoted(reply.Text)
	stop, delta := `"end_turn"`, `{"type":"text_delta","text":`+whole+`}`
	if reply.Tool != "" {
		block, empty, whole = `{"type":"tool_use","id":"toolu_`+rand.Text()+`","name":`+quoted(reply.Tool)+`,"input":%s}`, "{}", reply.Input
		stop, delta = `"tool_use"`, `{"type":"input_json_delta","partial_json":`+quoted(whole)+`}`
	}
	usage := fmt.Sprintf(`{"input_tokens":%d,"output_tokens":1,"cache_creation_input_tokens":0,"cache_read_input_tokens":0}`, reply.Tokens)
	message := func(content, stop string) string {
		return fmt.Sprintf(`{"id":"msg_%s","type":"message","role":"assistant","model":%s,"content":[%s],"stop_reason":%s,"stop_sequence":null,"usage":%s}`,
			rand.Text(), quoted(model), content, stop, usage)
	}
	if !stream {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, message(fmt.Sprintf(block, whole), stop))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range [][2]string{
		{"message_start", `,"message":` + message("", "null")},
		{"content_block_start", `,"index":0,"content_block":` + fmt.Sprintf(block, empty)},
		{"content_block_delta", `,"index":0,"delta":` + delta},
		{"content_block_stop", `,"index":0`},
		{"message_delta", `,"delta":{"stop_reason":` + stop + `,"stop_sequence":null},"usage":` + usage},
		{"message_stop", ""},
	} {
		fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", event[0], event[1])
	}
}
