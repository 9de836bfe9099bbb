package api

// The operations on teams and roles.
var (
	OpAdd     = Op[NewRole, Outcomes]{"add"}
	OpUp      = Op[TeamFile, Outcomes]{"up"}
	OpRestore = Op[Restore, Outcomes]{"restore"}
	OpRestart = Op[Target, Outcomes]{"restart"}
	OpStop    = Op[Target, None]{"stop"}
	OpRelease = Op[Target, None]{"release"}
	OpRemove  = Op[Target, None]{"remove"}
	OpRename  = Op[Rename, None]{"rename"}
	OpEdit    = Op[Edit, None]{"edit"}
	// OpAttach returns the command that attaches a terminal on the core's machine. It holds ids, no names.
	OpAttach = Op[Target, Argv]{"attach"}
	// OpScreen returns the text of a role's pane, also after its agent died.
	OpScreen = Op[ScreenQuery, Text]{"screen"}
)

// NewRole creates a role, and its team if that is new.
type NewRole struct {
	Target    string `json:"target"`
	ReportsTo string `json:"reports_to"`
	Duty      string `json:"duty"`
	Settings
}

// TeamFile is the absolute path of a regroup.toml.
type TeamFile struct {
	Path string `json:"path"`
}

// Restore brings roles back: with no Targets, all that are offline; named ones also when stopped.
type Restore struct {
	Targets []string `json:"targets"`
	// OfflineOnly leaves the stopped roles of a named team alone.
	OfflineOnly bool `json:"offline_only"`
	DryRun      bool `json:"dry_run"`
	// Paused holds messages and briefings until a restore without it.
	Paused bool `json:"paused"`
}

// Result is how one role's restore ended.
type Result string

// The results of a restore.
const (
	Restored       Result = "restored"
	AlreadyRunning Result = "running"
	LeftVacant     Result = "vacant"
	Held           Result = "needs_you"
	Failed         Result = "failed"
	// Planned is a dry run's word for a role that would be started.
	Planned Result = "would_restore"
)

// Outcomes is the answer to anything that starts agents.
type Outcomes struct {
	Roles []Outcome `json:"roles"`
}

// OK reports whether no role failed or needs the user.
func (o Outcomes) OK() bool {
	for _, r := range o.Roles {
		if r.Outcome == Failed || r.Outcome == Held {
			return false
		}
	}
	return true
}

// Outcome is one role's part of a restore.
type Outcome struct {
	Team    string `json:"team"`
	Role    string `json:"role"`
	Outcome Result `json:"outcome"`
	Session string `json:"session"`
	// Reason is the cause of a failure, or what was done besides starting.
	Reason string `json:"reason"`
	Code   Code   `json:"code,omitempty"`
	Remedy string `json:"remedy,omitempty"`
	// WillWork says why the role will start a turn, and is empty when it will not.
	WillWork string `json:"will_work,omitempty"`
}

// Rename gives a team, or a role within its team, a new name.
type Rename struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Edit changes the fields that are not nil. Launch settings apply from the next start.
type Edit struct {
	Target    string    `json:"target"`
	Duty      *string   `json:"duty,omitempty"`
	ReportsTo *string   `json:"reports_to,omitempty"`
	Model     *string   `json:"model,omitempty"`
	Args      *[]string `json:"args,omitempty"`
	Wrapper   *[]string `json:"wrapper,omitempty"`
	// Dir and Home carry the conversation along.
	Dir  *string `json:"dir,omitempty"`
	Home *string `json:"home,omitempty"`
	// Environment takes the PATH and the harness's variables anew from the caller.
	Environment bool `json:"environment,omitempty"`
	// HandoffFile is the project file that is kept in step with the handoff.
	HandoffFile *string `json:"handoff_file,omitempty"`

	// These apply to a team.
	AutoRestore      *bool `json:"auto_restore,omitempty"`
	ResumeAfterLimit *bool `json:"resume_after_limit,omitempty"`
}

// Argv is a command.
type Argv struct {
	Args []string `json:"args"`
}

// Text is plain text.
type Text struct {
	Text string `json:"text"`
}

// ScreenQuery names a role. With Colors, its pane's text keeps the terminal's escapes.
type ScreenQuery struct {
	Target string `json:"target"`
	Colors bool   `json:"colors,omitempty"`
}
