package opencode

import (
	"encoding/json"
	"errors"
	"fmt"

	"regroup/harness"
)

// facts are what the TUI plugin says in each event and in its state file.
type facts struct {
	Session string `json:"session"`
	Dir     string `json:"dir"`
	Window  int    `json:"window"`
	selection
}

func (o *openCode) ParseHook(ps harness.Processes, self int, _ harness.Env, input []byte) (harness.Event, error) {
	var in struct {
		Event      string   `json:"event"`
		Background []string `json:"background"`
		facts
	}
	if err := json.Unmarshal(input, &in); err != nil {
		return harness.Event{}, fmt.Errorf("read OpenCode's event: %w", err)
	}
	e := harness.Event{
		Kind: harness.EventKind(in.Event), Name: in.Event, Session: in.Session, Dir: in.Dir,
		Choices: in.choices(), Window: in.Window, Background: in.Background,
	}
	switch e.Kind {
	case harness.Prompted, harness.Compacting, harness.Compacted:
		e.TakesText = true
	case harness.Resumed, harness.Cleared, harness.TurnEnded, harness.Changed, harness.Quit:
	default:
		return harness.Event{Name: in.Event}, nil
	}
	for e.PID = ps.Parent(self); e.PID > 0; e.PID = ps.Parent(e.PID) {
		if o.Recognise(ps, e.PID) {
			return e, nil
		}
	}
	return harness.Event{}, errors.New("the hook was not started by OpenCode")
}

// HookReply is the text itself, since the reader is Regroup's own plugin.
func (*openCode) HookReply(_ harness.Event, text string) []byte { return []byte(text) }
