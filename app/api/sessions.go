package api

import "time"

// The operations on sessions, seated or not.
var (
	OpSessions = Op[SessionQuery, Sessions]{"sessions"}
	// OpTurns returns the last prompts and replies of a session.
	OpTurns = Op[SessionRef, Turns]{"turns"}
	// OpHistory returns the sessions of a role's seat, the current one first.
	OpHistory = Op[Target, Sessions]{"history"}
	OpAdopt   = Op[Adopt, None]{"adopt"}
	// OpDismiss drops a role of the unseated team, or all of its offline ones.
	OpDismiss = Op[Target, None]{"dismiss"}
	// OpConfirm lets an unseated role be restored without the flags that were left out.
	OpConfirm = Op[Target, None]{"confirm"}
)

// ByHand describes a role whose agent was started by hand.
type ByHand struct {
	Title        string    `json:"title,omitempty"`
	Branch       string    `json:"branch,omitempty"`
	LastActivity time.Time `json:"last_activity,omitzero"`
	// Candidates are the sessions that it may hold, when that cannot be known.
	Candidates []string `json:"candidates,omitempty"`
	// Dropped names the flags that were not stored. The user confirms before a restore.
	Dropped []string `json:"dropped,omitempty"`
	// Unticked marks one that was idle for long, and is restored only when named.
	Unticked bool `json:"unticked,omitempty"`
}

// SessionQuery filters sessions. A zero Limit means all.
type SessionQuery struct {
	Words   string `json:"words"`
	Dir     string `json:"dir"`
	Harness string `json:"harness"`
	Offset  int    `json:"offset"`
	Limit   int    `json:"limit"`
}

// Sessions is a page of sessions, newest first.
type Sessions struct {
	Sessions []Session `json:"sessions"`
	More     bool      `json:"more,omitempty"`
	// Problems names the files that could not be read.
	Problems []string `json:"problems,omitempty"`
}

// SessionRef names a session.
type SessionRef struct {
	Harness string `json:"harness"`
	Home    string `json:"home"`
	Session string `json:"session"`
}

// Session is one conversation of a harness.
type Session struct {
	SessionRef
	Dir          string    `json:"dir"`
	Title        string    `json:"title"`
	Branch       string    `json:"branch"`
	LastActivity time.Time `json:"last_activity"`
	Role         string    `json:"role"` // team/role, or empty
	Open         bool      `json:"open"`
	Resume       string    `json:"resume"`
	// EndedTogether is when it and others ended at once, as in a reboot.
	EndedTogether time.Time `json:"ended_together,omitzero"`
}

// Turns are prompts and replies, oldest first.
type Turns struct {
	Turns []Turn `json:"turns"`
}

// Turn is a prompt or a reply.
type Turn struct {
	Reply bool      `json:"reply"`
	Text  string    `json:"text"`
	Time  time.Time `json:"time"`
}

// Adopt seats a session, running or not, and creates the role if it is new.
type Adopt struct {
	Target    string `json:"target"`
	Session   string `json:"session"`
	ReportsTo string `json:"reports_to"`
	Duty      string `json:"duty"`
}
