//go:build linux

package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"
)

// fullContext is the token count at which it compacts by itself.
const fullContext = 950_000

func message(role string, content any) fields {
	return fields{"type": role, "message": fields{"role": role, "content": content}}
}

func (in input) origin() fields {
	if in.peer {
		return fields{"kind": "peer"}
	}
	return fields{"kind": "human"}
}

// take runs a command or a turn.
func (a *agent) take(in input) {
	a.show("❯ " + in.text)
	command, argument, _ := strings.Cut(strings.TrimSpace(in.text), " ")
	if in.peer {
		command = ""
	}
	switch command {
	case "/exit":
		a.exit("prompt_input_exit", 0)
	case "/clear":
		a.hook("SessionEnd", fields{"reason": "clear"})
		a.messages, a.tokens = nil, 0
		a.create(uuid.NewString(), nil)
		a.record(message("user", "<command-name>/clear</command-name>"), true)
		a.hook("SessionStart", fields{"source": "clear"})
	case "/resume":
		if _, ok := a.resume(argument); ok {
			a.hook("SessionStart", fields{"source": "resume"})
		}
	case "/model":
		a.mu.Lock()
		a.model = argument
		a.mu.Unlock()
		a.hook("PostModelSwitch", fields{"source": "command", "requested_model": argument, "to_model": argument})
	case "/compact":
		a.setStatus("busy", "")
		a.compact(context.Background(), "manual", argument)
	default:
		a.turn(in)
	}
	a.setStatus("idle", "")
}

func (a *agent) turn(in input) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	a.mu.Lock()
	a.interrupt = cancel
	a.mu.Unlock()
	a.setStatus("busy", "")
	if a.tokens >= fullContext {
		a.compact(ctx, "auto", "")
	}
	prompt := message("user", in.text)
	if in.peer {
		prompt = message("user", "Another Claude session sent a message:\n"+in.text+"\n\nThis came from another Claude session.")
	}
	_, _, prompt["permissionMode"] = a.choices()
	prompt["origin"] = in.origin()
	// Claude Code writes in batches, and a quick turn can end before any of it is written.
	a.lagging = strings.Contains(in.text, "@@lag@@")
	a.submit(in, prompt)

	for {
		reply, status := a.call(ctx, "")
		switch {
		case ctx.Err() != nil:
			a.record(message("user", "[Request interrupted by user]"), true)
			return
		case status != http.StatusOK:
			a.failed(status)
			return
		}
		a.record(fields{"type": "assistant", "message": reply.Value()}, true)
		block := reply.Get("content.0")
		if block.Get("type").Str != "tool_use" {
			if a.show("● " + block.Get("text").Str); a.oneShot {
				fmt.Println(block.Get("text").Str)
			}
			a.hook("Stop", fields{"background_tasks": a.background, "context_window": fields{"context_window_size": 1_000_000}})
			a.lagging = false
			a.record(fields{"type": "system", "subtype": "turn_duration"}, true)
			return
		}
		result := a.useTool(ctx, block.Get("name").Str, block.Get("input"))
		a.record(message("user", []fields{{"type": "tool_result", "tool_use_id": block.Get("id").Str, "content": result}}), true)
		if ctx.Err() != nil {
			continue
		}
		if a.tokens >= fullContext {
			a.compact(ctx, "auto", "")
		}
		for next, ok := a.dequeue(true); ok; next, ok = a.dequeue(true) {
			a.submit(next, fields{"type": "attachment", "attachment": fields{"type": "queued_command", "prompt": next.text, "origin": next.origin()}})
		}
	}
}

// submit records an input after its hook has run, and before what the hook added.
func (a *agent) submit(in input, record fields) {
	added := a.runHooks("UserPromptSubmit", fields{"prompt": in.text})
	a.record(record, true)
	a.addContext(added, true)
}

func (a *agent) failed(status int) {
	cause := map[int]string{http.StatusTooManyRequests: "rate_limit", http.StatusUnauthorized: "authentication_failed"}[status]
	text := fmt.Sprint("API Error: ", status)
	a.show(text)
	a.record(fields{
		"type": "assistant", "isApiErrorMessage": true, "error": cause,
		"message": fields{"role": "assistant", "model": "<synthetic>", "content": []fields{{"type": "text", "text": text}}},
	}, true)
	a.hook("StopFailure", fields{"error": cause})
}

func (a *agent) compact(ctx context.Context, trigger, keep string) {
	keep += "\n" + strings.Join(a.runHooks("PreCompact", fields{"trigger": trigger, "custom_instructions": keep}), "\n")
	reply, status := a.call(ctx, "Respond with TEXT ONLY: a summary.\n"+keep)
	if status != http.StatusOK {
		return
	}
	a.record(fields{"type": "system", "subtype": "compact_boundary", "compactMetadata": fields{"trigger": trigger, "postTokens": 50}}, true)
	summary := message("user", "Summary: "+reply.Get("content.0.text").Str)
	summary["isCompactSummary"] = true
	a.record(summary, true)
	a.addContext(a.runHooks("SessionStart", fields{"source": "compact"}), true)
}

// call shows the model the conversation, and after it any instruction. The status is 0 where there is no answer.
func (a *agent) call(ctx context.Context, instruction string) (gjson.Result, int) {
	session, model, _ := a.choices()
	url := a.setting("env.ANTHROPIC_BASE_URL")
	if url == "" {
		return gjson.ParseBytes(encode(fields{
			"role": "assistant", "model": model, "stop_reason": "end_turn", "content": []fields{{"type": "text", "text": "ok"}},
		})), http.StatusOK
	}
	messages := a.messages
	if instruction != "" {
		messages = append(messages[:len(messages):len(messages)], fields{"role": "user", "content": instruction})
	}
	system, _ := os.ReadFile(a.flag("--append-system-prompt-file"))
	body := encode(fields{"model": model, "system": string(system) + a.flag("--append-system-prompt"), "messages": messages, "tools": a.tools()})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url+"/v1/messages", bytes.NewReader(body))
	if err != nil {
		return gjson.Result{}, 0
	}
	request.Header.Set("X-Claude-Code-Session-Id", session)
	request.Header.Set("X-Stand-In", "1")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return gjson.Result{}, 0
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return gjson.ParseBytes(text), response.StatusCode
}
