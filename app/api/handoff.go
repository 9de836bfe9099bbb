package api

import "time"

// The operations that carry a long task on.
var (
	OpHandoff        = Op[HandoffQuery, Handoff]{"handoff"}
	OpWriteHandoff   = Op[NewHandoff, Handoff]{"write_handoff"}
	OpHandoffHistory = Op[Target, HandoffVersions]{"handoff_history"}
	OpRequestHandoff = Op[Target, None]{"request_handoff"}
	OpBrief          = Op[Target, Text]{"brief"}
	OpCompact        = Op[Action, None]{"compact"}
	OpRotate         = Op[Action, None]{"rotate"}
	OpFork           = Op[Action, None]{"fork"}
	OpPark           = Op[Action, None]{"park"}
)

// Memory is how a role's context and handoff stand.
type Memory struct {
	Tokens      int `json:"context_tokens,omitempty"`
	Window      int `json:"context_window,omitempty"` // 0 where unknown
	Compactions int `json:"compactions,omitempty"`
	// HandoffAt is when the handoff was last written.
	HandoffAt    time.Time `json:"handoff_at,omitzero"`
	HandoffStale bool      `json:"handoff_stale,omitempty"`
	HandoffFile  string    `json:"handoff_file,omitempty"`
	Check        *Check    `json:"recovery_check,omitempty"`
	Advice       *Advice   `json:"advice,omitempty"`
}

// CheckState is how a recovery check stands.
type CheckState string

// The states of a recovery check.
const (
	CheckPending  CheckState = "pending"
	CheckAnswered CheckState = "answered"
	CheckAtOdds   CheckState = "at_odds"
)

// Check is a role's recovery check.
type Check struct {
	State CheckState `json:"state"`
	// Detail says where the answers and git differ.
	Detail string    `json:"detail,omitempty"`
	At     time.Time `json:"at"`
}

// AdviceKind is a row of the advice table.
type AdviceKind string

// The kinds of advice.
const (
	AdviseTrim        AdviceKind = "trim"
	AdviseCompact     AdviceKind = "compact"
	AdviseHandoff     AdviceKind = "handoff_then_compact"
	AdviseRotate      AdviceKind = "rotate"
	AdviseRotateFresh AdviceKind = "rotate_fresh"
	AdviseFork        AdviceKind = "fork"
)

// Advice is a suggestion. Nothing acts on it by itself.
type Advice struct {
	Kind AdviceKind `json:"kind"`
	Why  string     `json:"why"`
}

// HandoffQuery names a version of a role's handoff; 0 is the current one.
type HandoffQuery struct {
	Target  string `json:"target"`
	Version int    `json:"version"`
}

// NewHandoff is a whole handoff as Markdown.
type NewHandoff struct {
	Target   string `json:"target"`
	Markdown string `json:"markdown"`
}

// Handoff is one version of a handoff. For a role with none, Version is 0 and Markdown the template.
type Handoff struct {
	HandoffVersion
	Markdown string   `json:"markdown"`
	Weak     []string `json:"weak"`
	// Drift says what changed in git since it was written, a line each.
	Drift []string `json:"drift"`
}

// HandoffVersion says who wrote a version, and when.
type HandoffVersion struct {
	Version  int       `json:"version"`
	At       time.Time `json:"at"`
	By       string    `json:"by"`
	Task     int64     `json:"task,omitempty"`
	Archived bool      `json:"archived,omitempty"`
}

// HandoffVersions lists versions, newest first.
type HandoffVersions struct {
	Versions []HandoffVersion `json:"versions"`
}

// Action is a compact, rotate, fork or park. Its progress shows as Role.Action.
type Action struct {
	Target string `json:"target"`
	// NoRefresh uses the stored handoff as it is.
	NoRefresh bool `json:"no_refresh"`
	// Force goes ahead although a draft or a background job would be lost.
	Force bool `json:"force"`
	// Harness and Fresh belong to rotate: another harness, and leaving the old handoff behind.
	Harness string `json:"harness"`
	Fresh   bool   `json:"fresh"`
	// NewRole belongs to fork.
	NewRole string `json:"new_role"`
	// Timeout is in seconds; 0 means the default.
	Timeout int `json:"timeout"`
}
