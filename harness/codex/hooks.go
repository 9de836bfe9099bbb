package codex

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/kballard/go-shellquote"

	"regroup/harness"
)

// threadVar names the thread in the environment of the commands that it runs.
const threadVar = "CODEX_THREAD_ID"

func hookSettings(self string) options {
	// Codex would put a long text in a file, and show the model only its ends.
	const takesText = "timeout=10,additionalContextLimit=0"
	command := quote(shellquote.Join(self, "hook", name))
	var all options
	for _, hook := range []struct{ event, more string }{
		{"SessionStart", takesText}, {"UserPromptSubmit", takesText},
		{"Stop", "timeout=10"}, {"PostCompact", "timeout=10"},
		{"Interrupt", "timeout=3"}, {"SessionEnd", "timeout=3"}, // the most that Codex allows these
		// The dialog opens only after a hook that is waited for.
		{"PermissionRequest", "timeout=10,async=true"},
	} {
		all = append(all, setting("hooks."+hook.event, fmt.Sprintf(`[{hooks=[{type="command",command=%s,%s}]}]`, command, hook.more)))
	}
	return all
}

type hookInput struct {
	Event    string `json:"hook_event_name"`
	Session  string `json:"session_id"`
	Subagent string `json:"agent_id"`
	Dir      string `json:"cwd"`
	Model    string `json:"model"`
	Source   string `json:"source"`
}

// ParseHook reads one event.
func (h *Harness) ParseHook(ps harness.Processes, self int, _ harness.Env, input []byte) (harness.Event, error) {
	var in hookInput
	if err := json.Unmarshal(input, &in); err != nil {
		return harness.Event{}, fmt.Errorf("read Codex's event: %w", err)
	}
	if !isID(in.Session) {
		return harness.Event{}, errors.New("read Codex's event: it names no session")
	}
	e := harness.Event{Name: in.Event, PID: ps.Parent(self)}
	for e.PID > 0 && !h.Recognise(ps, e.PID) {
		e.PID = ps.Parent(e.PID)
	}
	if threads := heldBy(ps.OpenFiles(e.PID)); in.Subagent != "" || len(threads) > 1 && h.onScreen(threads).id != in.Session {
		// A thread in the background speaks for no seat, but its dialogs hold up the agent.
		if in.Event == "PermissionRequest" {
			e.Kind = harness.Changed
		}
		return e, nil
	}
	e.Session, e.Dir, e.Choices.Model = in.Session, in.Dir, in.Model
	switch in.Event {
	case "SessionStart":
		// It comes with the next model request, not when the thread is loaded.
		e.Kind, e.TakesText = startKind(in.Source), true
	case "UserPromptSubmit":
		e.Kind, e.TakesText = harness.Prompted, true
	case "Stop", "Interrupt":
		e.Kind, e.Background = harness.TurnEnded, background(ps, e.PID, e.Session)
	case "PostCompact":
		e.Kind = harness.Compacted
	case "PermissionRequest":
		e.Kind = harness.Changed
	case "SessionEnd":
		// No signal produces it. A rewind does, and then the process lives on.
		e.Kind = harness.Quit
	}
	return e, nil
}

func startKind(source string) harness.EventKind {
	switch source {
	case "startup", "clear":
		return harness.Cleared
	case "compact":
		return harness.Compacted
	}
	return harness.Resumed
}

// background names the commands of a thread that still run. It gives only the
// program's name, since a command line may hold a secret.
func background(ps harness.Processes, pid int, thread string) []string {
	var jobs []string
	for _, job := range ps.Children(pid) {
		if harness.Env(ps.Environ(job)).Get(threadVar) != thread {
			continue
		}
		for below := ps.Children(job); len(below) > 0; below = ps.Children(job) {
			job = below[0]
		}
		if program := ps.Name(job); program != "" {
			jobs = append(jobs, "background terminal: "+program)
		}
	}
	return jobs
}

// HookReply adds text to the conversation as a developer message.
func (*Harness) HookReply(e harness.Event, text string) []byte {
	if !e.TakesText || text == "" {
		return nil
	}
	context, _ := json.Marshal(text)
	return fmt.Appendf(nil, `{"hookSpecificOutput":{"hookEventName":%q,"additionalContext":%s}}`+"\n", e.Name, context)
}
