//go:build linux

package harnesstest

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// serveOpenCode adds the Chat Completions API.
func serveOpenCode(mux *http.ServeMux, model *Model) {
	mux.HandleFunc("POST /opencode/v1/chat/completions", func(w http.ResponseWriter, call *http.Request) {
		body, err := io.ReadAll(call.Body)
		if err != nil || !gjson.ValidBytes(body) {
			http.Error(w, "the body is not JSON", http.StatusBadRequest)
			return
		}
		r := chatRequest(gjson.ParseBytes(body))
		r.Session = call.Header.Get("X-Opencode-Session-Id")
		switch {
		case r.Compaction && strings.Contains(r.System, "title generator"):
			writeChatReply(w, Reply{Text: "A title", Tokens: 1})
		case call.Header.Get("X-Parent-Session-Id") != "":
			reply := directed(r)
			reply.Text, reply.Tokens = "ok from the subagent", 1
			writeChatReply(w, reply)
		default:
			writeChatReply(w, model.answer(call, r))
		}
	})
}

func chatRequest(body gjson.Result) Request {
	r := Request{Harness: "opencode", Model: body.Get("model").Str}
	for _, tool := range body.Get("tools.#.function.name").Array() {
		r.Tools = append(r.Tools, tool.Str)
	}
	r.Compaction = len(r.Tools) == 0
	for _, message := range body.Get("messages").Array() {
		var texts []string
		for _, part := range message.Get("content").Array() {
			texts = append(texts, part.Str+part.Get("text").Str)
		}
		for _, call := range message.Get("tool_calls.#.function").Array() {
			texts = append(texts, call.Get("name").Str+" "+call.Get("arguments").Str)
		}
		turn := Turn{Role: message.Get("role").Str, Text: strings.Join(texts, "\n")}
		switch turn.Role {
		case "system":
			r.System += turn.Text + "\n"
			continue
		case "user":
			r.Prompt, r.Calls = turn.Text, 0
		case "tool":
			r.Calls++
		}
		r.Turns = append(r.Turns, turn)
	}
	return r
}

func writeChatReply(w http.ResponseWriter, reply Reply) {
	quote := func(text string) []byte {
		quoted, _ := json.Marshal(text)
		return quoted
	}
	w.Header().Set("Content-Type", "application/json")
	switch {
	case reply.Login:
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprint(w, `{"error":{"type":"invalid_request_error","code":"invalid_api_key","message":"Incorrect API key provided"}}`)
		return
	case reply.Limit:
		// OpenCode tries five more times, and would take a minute over it.
		w.Header().Set("Retry-After-Ms", "1")
		w.WriteHeader(http.StatusTooManyRequests)
		fmt.Fprintf(w, `{"error":{"type":"usage_limit_reached","message":"The usage limit has been reached","resets_at":%d}}`, time.Now().Add(time.Hour).Unix())
		return
	}
	delta, finish := fmt.Sprintf(`"content":%s`, quote(reply.Text)), "stop"
	if reply.Tool != "" {
		delta, finish = fmt.Sprintf(`"tool_calls":[{"index":0,"id":"call_%s","type":"function","function":{"name":%s,"arguments":%s}}]`,
			rand.Text(), quote(reply.Tool), quote(reply.Input)), "tool_calls"
	}
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, `data: {"choices":[{"index":0,"delta":{"role":"assistant",%s}}]}`+"\n\n", delta)
	fmt.Fprintf(w, `data: {"choices":[{"index":0,"delta":{},"finish_reason":%q}],"usage":{"prompt_tokens":%d,"completion_tokens":1,"total_tokens":%d}}`+"\n\n",
		finish, reply.Tokens, reply.Tokens+1)
	fmt.Fprint(w, "data: [DONE]\n\n")
}
