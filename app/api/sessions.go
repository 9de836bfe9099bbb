package api

import "time"

// The operations on sessions, seated or not.
var (
	OpSessions = Op[SessionQuery, Sessions]{"sessions"}
	// OpTurns returns the last prompts and replies of a session.
	OpTurns = Op[SessionRef, Turns]{"turns"}
	// OpHistory returns the sessions of a role's seat, the current one first.
	// For a role whose session cannot be known, it returns the candidates.
	OpHistory = Op[Target, Sessions]{"history"}
	OpAdopt   = Op[Adopt, None]{"adopt"}
	// OpDismiss drops a role of the unseated team, or all of its offline ones.
	OpDismiss = Op[Target, None]{"dismiss"}
	// OpConfirm lets an unseated role be restored without the flags that were left out.
	OpConfirm = Op[Target, None]{"confirm"}
	// OpNativeTeams returns the kept copies of Claude Code's own agent teams.
	OpNativeTeams = Op[None, NativeTeams]{"native_teams"}
	// OpImport makes a team of one of them. Its roles that are not running are then offline.
	OpImport = Op[Import, None]{"import"}
)

// ByHand describes a role whose agent was started by hand.
type ByHand struct {
	Title        string    `json:"title,omitempty"`
	Branch       string    `json:"branch,omitempty"`
	LastActivity time.Time `json:"last_activity,omitzero"`
	// Candidates are the newest of the sessions that it may hold, when that cannot be known. OpHistory returns all.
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
	// PastRole is the role whose seat had it before another session.
	PastRole string `json:"past_role,omitempty"`
	Open     bool   `json:"open"`
	// MaybeOpen is set where a process may have it open, and Regroup cannot tell.
	MaybeOpen bool `json:"maybe_open,omitempty"`
	// OneShot marks the session of a run with no terminal.
	OneShot bool `json:"one_shot,omitempty"`
	// Missing marks a seat's session that the harness has no record of.
	Missing bool   `json:"missing,omitempty"`
	Resume  string `json:"resume"`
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
	Target string `json:"target"`
	// Session is an id, or the start of one. Home chooses between copies in several homes.
	Session   string `json:"session"`
	Home      string `json:"home,omitempty"`
	ReportsTo string `json:"reports_to"`
	Duty      string `json:"duty"`
	// Force restarts a role that runs on another session. Without it that fails with CodeConfirm.
	Force bool `json:"force,omitempty"`
}

// NativeTeams are Claude Code's own agent teams, the one that changed last first.
type NativeTeams struct {
	Teams []NativeTeam `json:"teams"`
	// Problems names the files that could not be read.
	Problems []string `json:"problems,omitempty"`
}

// NativeTeam is the kept copy of one.
type NativeTeam struct {
	Name    string    `json:"name"`
	Dir     string    `json:"dir"`
	Members []string  `json:"members"` // the lead first
	Tasks   int       `json:"tasks"`
	Saved   time.Time `json:"saved"`
}

// Import makes the team Team of the native team Name.
type Import struct {
	Name string `json:"name"`
	Team string `json:"team"`
}
