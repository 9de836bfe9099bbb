package api

import "time"

// OpStatus returns what should run beside what does. An empty Target means all teams.
var OpStatus = Op[Target, Status]{"status"}

// Unseated is the built-in team of the agents that were started by hand.
const Unseated = "unseated"

// State is a role's state.
type State string

// The states of a role.
const (
	Vacant   State = "vacant"
	Starting State = "starting"
	Working  State = "working"
	Idle     State = "idle"
	NeedsYou State = "needs_you"
	Limited  State = "limited"
	Offline  State = "offline"
	Stopped  State = "stopped"
)

// Running reports whether an agent holds the role now.
func (s State) Running() bool { return s != Vacant && s != Offline && s != Stopped }

// Status is every team, as of now.
type Status struct {
	Teams []Team `json:"teams"`
	// Watcher is set while the watcher runs.
	Watcher bool `json:"watcher"`
	// Notices are those that the user has not been shown.
	Notices []Notice `json:"notices,omitempty"`
}

// Team is a team and its roles.
type Team struct {
	Name string `json:"name"`
	// Roles are in the order of the reporting tree: each follows the one it reports to.
	Roles       []Role `json:"roles"`
	AutoRestore bool   `json:"auto_restore,omitempty"`
	// ResumeAfterLimit has roles go on when their usage limit resets.
	ResumeAfterLimit bool `json:"resume_after_limit,omitempty"`
	// Paused is set while messages and briefings wait for the user, after restore --paused.
	Paused    bool   `json:"paused,omitempty"`
	LastDrill *Drill `json:"last_drill,omitempty"`
}

// Role is a role, its seat and its agent.
type Role struct {
	Name      string `json:"name"`
	ReportsTo string `json:"reports_to"` // empty for a lead
	Depth     int    `json:"depth"`      // in the reporting tree
	Duty      string `json:"duty,omitempty"`
	Settings

	State State `json:"state"`
	// Reason says why the role is in that state, and Remedy what to do about it.
	Reason string `json:"reason"`
	Code   Code   `json:"code,omitempty"`
	Remedy string `json:"remedy,omitempty"`
	// Alarm marks an offline role whose end Regroup did not plan, or that a reboot has passed over.
	Alarm bool `json:"alarm,omitempty"`
	// Action is the long operation under way: "waiting to start", "compacting".
	Action  string    `json:"action,omitempty"`
	ResetAt time.Time `json:"reset_at,omitzero"`
	// CutOff is set when its last turn did not end, so that a restore will set it working.
	CutOff bool `json:"cut_off,omitempty"`
	// Lacks says what this agent cannot do, and why: "tools at its next start".
	Lacks string `json:"lacks,omitempty"`

	Session      string   `json:"session"`
	PastSessions []string `json:"past_sessions"` // newest first
	// Launch changes with every start.
	Launch int64 `json:"launch,omitempty"`
	PID    int   `json:"pid,omitempty"`
	Tmux   *Pane `json:"tmux,omitempty"`

	ByHand
	Work
	Memory
}

// Settings are a seat's launch settings.
type Settings struct {
	Harness string   `json:"harness"`
	Dir     string   `json:"dir"`
	Home    string   `json:"home,omitempty"`
	Model   string   `json:"model,omitempty"`
	Args    []string `json:"args,omitempty"`
	// Wrapper starts the harness in place of its bare name: direnv exec . claude.
	Wrapper  []string `json:"wrapper,omitempty"`
	Worktree bool     `json:"worktree,omitempty"`
}

// Pane is where an agent runs in the managed server.
type Pane struct {
	Socket string `json:"socket"`
	Pane   string `json:"pane"`
}
