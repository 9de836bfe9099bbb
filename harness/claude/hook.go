package claude

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"regroup/harness"
)

// hookEvents are those that a launch asks for. None fires for each tool call.
const hookEvents = "SessionStart UserPromptSubmit Stop StopFailure PermissionRequest PostModelSwitch PreCompact SessionEnd"

// ParseHook implements harness.Hooks.
func (h *Harness) ParseHook(ps harness.Processes, self int, env harness.Env, input []byte) (harness.Event, error) {
	in := gjson.ParseBytes(input)
	e := harness.Event{
		Name: in.Get("hook_event_name").Str, Session: in.Get("session_id").Str, Dir: in.Get("cwd").Str,
		Choices: harness.Choices{Mode: in.Get("permission_mode").Str},
		Window:  int(in.Get("context_window.context_window_size").Int()),
	}
	if e.Name == "" || !gjson.ValidBytes(input) {
		return harness.Event{}, errors.New("the input is not a Claude Code hook event")
	}
	if in.Get("agent_id").Str != "" || !isSession(e.Session) {
		return harness.Event{}, nil
	}
	if e.PID, _ = strconv.Atoi(env.Get("CLAUDE_PID")); e.PID == 0 {
		for e.PID = ps.Parent(self); e.PID > 0 && !h.Recognise(ps, e.PID); {
			e.PID = ps.Parent(e.PID)
		}
	}

	source := in.Get("source").Str
	switch e.Name {
	case "SessionStart":
		e.Kind, e.TakesText = harness.Resumed, true
		switch source {
		case "clear":
			e.Kind = harness.Cleared
		case "compact":
			e.Kind = harness.Compacted
		}
	case "UserPromptSubmit":
		e.Kind, e.TakesText, e.Unread = harness.Prompted, true, unread(in.Get("transcript_path").Str)
	case "Stop", "StopFailure":
		e.Kind, e.Background = harness.TurnEnded, background(in.Get("background_tasks"))
	case "PreCompact":
		e.Kind, e.TakesText = harness.Compacting, true
	case "PostModelSwitch":
		e.Kind = harness.Changed
		// The user's own word keeps an alias or a [1m] that the resolved id would lose. A fallback is no choice.
		if source != "auto" && source != "resume" {
			e.Choices.Model = cmp.Or(in.Get("requested_model").Str, in.Get("to_model").Str)
		}
	case "PermissionRequest":
		e.Kind = harness.Changed
	case "SessionEnd":
		// Any other reason is a switch of session, whose start follows, or a signal.
		if in.Get("reason").Str == "prompt_input_exit" {
			e.Kind = harness.Quit
		}
	}
	return e, nil
}

func background(tasks gjson.Result) (jobs []string) {
	for _, task := range tasks.Array() {
		what := cmp.Or(task.Get("description").Str, task.Get("command").Str, task.Get("id").Str)
		jobs = append(jobs, strings.TrimPrefix(task.Get("type").Str+": "+harness.Clip(what, 200), ": "))
	}
	return jobs
}

// HookReply implements harness.Hooks.
func (*Harness) HookReply(e harness.Event, text string) []byte {
	switch {
	case text == "":
		return nil
	case e.Kind == harness.Compacting:
		// Plain text, behind a line that keeps it from being read as JSON.
		return []byte("From Regroup:\n" + text)
	}
	return []byte(`{"hookSpecificOutput":{"hookEventName":` + string(encode(e.Name)) + `,"additionalContext":` + string(encode(text)) + "}}")
}
