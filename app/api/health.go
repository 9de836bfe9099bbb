package api

import "time"

// The operations that check, or prove, that a restore would work.
var (
	OpDoctor = Op[None, Findings]{"doctor"}
	OpDrill  = Op[Target, Drill]{"drill"}
	// OpHarnesses tells which harnesses are installed.
	OpHarnesses = Op[None, Harnesses]{"harnesses"}
	// OpMendWorktree makes a role's deleted worktree again from its branch.
	OpMendWorktree = Op[Target, None]{"mend_worktree"}
)

// Level is how much a finding matters.
type Level string

// The levels of a finding.
const (
	Fine    Level = "ok"
	Noted   Level = "note"
	Warning Level = "warning"
	Fault   Level = "fault"
)

// Findings answer whether each role would come back if the power went now.
type Findings struct {
	Findings []Finding `json:"findings"`
}

// Finding is the result of one check.
type Finding struct {
	Check  string `json:"check"`
	Role   string `json:"role,omitempty"` // team/role; empty for the machine
	Level  Level  `json:"level"`
	Text   string `json:"text"`
	Remedy string `json:"remedy,omitempty"`
}

// Drill is a stop and a restore, with what was there before and after.
type Drill struct {
	At      time.Time   `json:"at"`
	Seconds float64     `json:"seconds"`
	Passed  bool        `json:"passed"`
	Roles   []DrillRole `json:"roles"`
}

// DrillRole is one role in a drill.
type DrillRole struct {
	Role   string    `json:"role"`
	Before DrillSide `json:"before"`
	After  DrillSide `json:"after"`
	// Note says why it was left out, or what went wrong.
	Note string `json:"note,omitempty"`
}

// DrillSide is a role at one end of a drill.
type DrillSide struct {
	State   State  `json:"state"`
	Session string `json:"session"`
	Dir     string `json:"dir"`
}

// Harnesses lists the harnesses that Regroup knows.
type Harnesses struct {
	Harnesses []Harness `json:"harnesses"`
}

// Harness is an agent CLI. Path is empty when it is not installed.
type Harness struct {
	Name    string `json:"name"`
	Title   string `json:"title"`
	Path    string `json:"path"`
	Version string `json:"version"`
	Install string `json:"install"`
}
