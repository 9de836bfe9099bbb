package store

import (
	"cmp"
	"strings"
)

// Team is named roles, a board and a message log.
type Team struct {
	ID               int64
	Name             string
	AutoRestore      bool
	ResumeAfterLimit bool
	// Paused holds messages and briefings until the user says so.
	Paused bool
	// Layout and Drill are JSON, in the types of the packages that write them.
	Layout string
	Drill  string
}

// Intent is whether a role should be running.
type Intent string

// The intents of a role.
const (
	Run     Intent = "run"
	Parked  Intent = "parked" // should run, and Regroup ended it on purpose
	Stopped Intent = "stopped"
	Vacant  Intent = "vacant"
)

// Role is a permanent post, with what it needs to start again.
type Role struct {
	ID          int64
	TeamID      int64
	Name        string
	Duty        string
	ReportsTo   int64 // a role's id, or 0 for the user
	HandoffFile string
	Intent      Intent
	Settings
	// SessionRow is the ID of the current Session, or 0.
	SessionRow int64
	// Problem is why the last start failed.
	Problem Problem `gorm:"embedded;embeddedPrefix:problem_"`
	Action  Action  `gorm:"embedded;embeddedPrefix:action_"`
}

// Settings are a seat's launch settings.
type Settings struct {
	Harness string
	Home    string
	Dir     string
	Model   string
	Args    Strings
	Wrapper Strings
	// Repo and Branch are set when Dir is in a worktree of the role's own. Repo is the folder that was asked for.
	Repo   string
	Branch string
	// Binary is set when the user's shell found another program than the login shell does.
	Binary string
	// Path is the PATH that it was added under, which follows the login shell's.
	Path string
	// Env holds the harness's non-secret variables, and Secrets the names of its secret ones.
	Env     Strings
	Secrets Strings
	// Stray names the secrets whose value was not the login shell's.
	Stray Strings
	// LastModel and LastMode are what the user last chose inside the agent.
	LastModel string
	LastMode  string
}

// ModeAnew begins the LastMode from an edit of the arguments until an agent that has them shows its mode.
// What follows it is a narrower one that was chosen after the edit, in the agent that ran then.
const ModeAnew = "(anew)"

// Problem is a cause and the next step.
type Problem struct {
	Code, Cause, Next string
}

// Process is one process for all time: a pid alone is reused.
type Process struct {
	Boot  string
	PID   int `gorm:"column:pid"`
	Start uint64
}

// Action is a long operation on a seat. It ends with its process at the latest.
type Action struct {
	Text  string
	Token int64
	Process
}

// Session is a conversation that a seat has, or had.
type Session struct {
	ID      int64
	RoleID  int64
	Harness string
	Home    string
	Key     string // the harness's id
	Dir     string // the folder that it was launched in
	// Worktree is the linked worktree that it has since moved into, if any.
	Worktree string
	ForkOf   string
	// Mark stands for the last turn that Regroup knows of. Talked is set once there was one.
	Mark   string
	Talked bool
	// CutOff is set when its agent ended in the middle of a turn, until the next one begins.
	CutOff bool
	// Turn orders a seat's sessions, whatever the clock does: the highest was taken up last.
	Turn  int64
	Since Time
}

// LaunchKind is who started an agent, and where.
type LaunchKind string

// The kinds of launch.
const (
	Managed  LaunchKind = "managed"  // by Regroup, in its tmux server
	Terminal LaunchKind = "terminal" // by Regroup, in the user's terminal
	Found    LaunchKind = "found"    // by hand: it has no hooks or tools
	Shared   LaunchKind = "shared"   // by hand, on a daemon that serves other sessions too
)

// Launch is the latest start of a seat.
type Launch struct {
	ID      int64
	RoleID  int64
	Kind    LaunchKind
	Created Time
	// Process has only its Boot until the launch is claimed.
	Process
	// AgentPID and AgentStart are the harness's own process, which a wrapper may be in front of.
	AgentPID   int `gorm:"column:agent_pid"`
	AgentStart uint64
	Pane       string
	// Verified is set once the harness has shown the seat's session. Astray is set if it showed another first.
	Verified bool
	Astray   bool
	// State is the last that was seen while it ran.
	State string
	// Quit is when it raised an event that no signal can produce.
	Quit  Time
	Ended Time
	// ModelEdited and ModeEdited are set once the seat has been given another, which what this agent shows must not undo.
	ModelEdited, ModeEdited bool
	// ModeAtEdit is the mode that it had then.
	ModeAtEdit string
}

// Seat is a role with its team, current session and latest launch. A part that it lacks has ID 0.
type Seat struct {
	Role
	Team    Team
	Session Session
	Launch  Launch
}

// Target returns team/role.
func (s Seat) Target() string { return s.Team.Name + "/" + s.Name }

// SetModel gives the next start a model. A setting that the user writes anew wins over what they chose inside the agent.
func (s *Seat) SetModel(model string) {
	s.Model, s.LastModel, s.Launch.ModelEdited = model, "", true
}

// SetArgs is SetModel for the arguments, which may hold a model.
func (s *Seat) SetArgs(args []string) {
	s.SetModel(s.Model)
	s.Args = args
}

// ForgetMode is for arguments that give other permissions than those before them.
func (s *Seat) ForgetMode() {
	s.Launch.ModeAtEdit = cmp.Or(strings.TrimPrefix(s.LastMode, ModeAnew), s.Launch.ModeAtEdit)
	s.LastMode, s.Launch.ModeEdited = ModeAnew, true
}

// NoteMode takes in the mode that the seat's agent shows. After an edit only a step to a narrower one counts.
func (s *Seat) NoteMode(mode string, narrower func(mode, than string) bool) {
	if !s.Launch.ModeEdited {
		s.LastMode = mode
		return
	}
	if s.LastMode, s.Launch.ModeAtEdit = ModeAnew, cmp.Or(s.Launch.ModeAtEdit, mode); narrower(mode, s.Launch.ModeAtEdit) {
		s.LastMode += mode
	}
}

// WorkDir returns the folder that the seat's agent works in.
func (s Seat) WorkDir() string {
	if s.Session.Worktree != "" {
		return s.Session.Worktree
	}
	return s.Dir
}

// Moved reports whether an edit has set a folder or home that the session has not been carried to yet.
func (s Seat) Moved() bool {
	return s.Session.ID != 0 && (s.Session.Home != s.Home || s.Session.Dir != s.Dir)
}
