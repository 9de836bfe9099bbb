package harness

import "time"

// Processes is one look at the machine's processes. Answers are cached for its
// life. For a process that is gone or not readable they are zero.
type Processes interface {
	// Own lists the processes of this user.
	Own() ([]int, error)
	Parent(pid int) int
	Children(pid int) []int
	// Start is the kernel's raw start time: on Linux, field 22 of /proc/PID/stat.
	Start(pid int) uint64
	StartedAt(pid int) time.Time
	Booted() time.Time
	// Name is the kernel's short name of the program.
	Name(pid int) string
	Args(pid int) []string
	Dir(pid int) string
	Environ(pid int) []string
	// OpenFiles returns the paths behind a process's descriptors, by number.
	OpenFiles(pid int) map[int]string
	// Interactive reports whether the process reads from a terminal.
	Interactive(pid int) bool
}

// Observer tells what agents are doing, from the harness's own records. It runs
// for every agent on every poll, so it starts no process.
type Observer interface {
	// Recognise reports whether pid is the harness's own process, one-shot runs
	// included. A launcher in front of it, such as npm's node script, is not.
	Recognise(ps Processes, pid int) bool
	// Observe says what a running agent shows.
	Observe(ps Processes, a Agent) (Live, error)
	// Open lists the sessions of a home that any process has open, however
	// long idle and whoever started it. The guard against opening twice rests on it.
	Open(ps Processes, home string) ([]Opened, error)
	// Inspect reads how a recognised process was started. It returns false for
	// one-shot runs, servers, subagents and teammates.
	Inspect(ps Processes, pid int) (Found, bool)
	// Signals lists the folders where a change means that Observe or Open may
	// answer differently. They need not exist yet. An agent's RunDir is watched too.
	Signals(home string) []string
	// HasDraft reports whether a pane's text shows a half-typed prompt.
	HasDraft(screen string) bool
}

// Agent is a running harness, as Regroup knows it.
type Agent struct {
	Ref // the seat's session, which the agent may since have left
	// PID is the harness's own process: the nearest recognised one at or below
	// the launch's process, or else the launch's process.
	PID     int
	Started time.Time
	// RunDir is the folder that Command was given. It is empty for an agent started by hand.
	RunDir string
	// Title and Screen read its pane, and return "" outside the managed server.
	// All titles cost one tmux call. A screen costs one each, so ask only while the agent is not ready.
	Title, Screen func() string
}

// State is what an agent is doing.
type State string

// The states of a running agent.
const (
	Starting State = "starting"
	Idle     State = "idle"
	Working  State = "working"
	NeedsYou State = "needs_you"
	Limited  State = "limited"
	// Gone means that a shared process, which lives on, has let go of the session.
	Gone State = "gone"
)

// Live is what an agent shows now.
type Live struct {
	State State
	// Session is the one that the harness itself shows open and that this agent
	// owns. It is empty during start-up and on a screen with no session.
	Session string
	// Dir is the folder that the session works in, where known.
	Dir string
	// Reason completes NeedsYou and Limited for a person: "asks whether to trust the folder".
	Reason string
	// LoginError marks a NeedsYou that would hit every agent of the account.
	LoginError bool
	// ResetAt is when a usage limit ends, where known.
	ResetAt time.Time
	Choices Choices
	// Lost says what a setting of the user's takes away: "hooks are off, so there is no briefing".
	Lost string
	// Holds is set where such a setting has the user approve each message.
	Holds bool
}

// Opened is a session that a process has open.
type Opened struct {
	PID int
	// Session is empty where it cannot be known for sure. Candidates then lists those that it may be.
	Session    string
	Candidates []string
	// Shared marks a daemon that serves several terminals. It is never signalled.
	Shared bool
}

// Found is how an interactive agent was started by hand.
type Found struct {
	Home  string
	Dir   string
	Model string
	// Args are the flags known to be safe to store and repeat: no prompt, no inline settings.
	Args []string
	// Dropped names the flags left out that could change what the agent may do. It holds no values.
	Dropped []string
}
