package harness

// Hooks reads the events that a harness sends to `regroup hook NAME`.
type Hooks interface {
	// ParseHook reads one event. self is the hook's process, and env its environment.
	// What is of no interest, a subagent's event for one, has the zero Kind.
	ParseHook(ps Processes, self int, env Env, input []byte) (Event, error)
	// HookReply is what the hook prints to pass text on, for an event that TakesText.
	HookReply(e Event, text string) []byte
}

// EventKind is what happened.
type EventKind string

// The kinds of event.
const (
	Resumed    EventKind = "resumed"    // a session is open: at launch, or after a switch
	Cleared    EventKind = "cleared"    // the user moved to a new, empty session
	Prompted   EventKind = "prompted"   // a turn begins
	TurnEnded  EventKind = "turn_ended" // in any way: done, interrupted or failed
	Changed    EventKind = "changed"    // anything else that may change Observe's answer
	Compacting EventKind = "compacting" // its text is the keep-instructions
	Compacted  EventKind = "compacted"  // its text is the briefing
	// Quit is a deliberate exit, which no signal can produce.
	Quit EventKind = "quit"
)

// Event is one call of the hook.
type Event struct {
	Kind EventKind
	// Name is the harness's own name for it.
	Name string
	// PID is the harness process that raised it.
	PID     int
	Session string
	Dir     string
	Choices Choices
	// TakesText is set when a reply reaches the model before its next action, and starts no turn.
	TakesText bool
	// Window is the size of the context window in tokens, where the event tells.
	Window int
	// Background describes the jobs that run on after a TurnEnded.
	Background []string
	// Unread is what hooks added to the prompt before a Prompted, if the user took that prompt back.
	Unread string `json:"-"`
}
