// Package harness is the one interface to the agent CLIs. All that is particular
// to a harness lives in its own package below this one.
//
// Implementations keep no state that matters between calls: any Regroup process
// may call any method, from several goroutines. They never read a credential
// store, edit the user's config or type into a pane. An error means "unknown",
// never "none", and names the file concerned.
package harness

// Harness is an agent CLI.
type Harness interface {
	Info() Info
	Launcher
	Permissions
	Observer
	Hooks
	Records
	Keeper
	Courier
	Compactor
}

// Info holds the fixed facts about a harness.
type Info struct {
	Name   string // on the command line and in the store; also its program's name
	Title  string // for people: "Claude Code"
	Tested string // the version that the conformance suite ran against
	// Install is the command that installs it.
	Install string

	// Settings are the non-secret variables that choose a provider, model or
	// account. A seat records their values. The home's variable is not among them.
	Settings []string
	// Secrets are the variables that hold keys. A seat records only their names.
	Secrets []string
	// Markers are the variables that an agent sets for its children, and that
	// must not reach another agent. A trailing * matches any ending.
	Markers []string

	// Memory is roughly what one agent takes, in bytes.
	Memory uint64
	// ContextLimit is the most text, in characters, that one hook reply carries.
	ContextLimit int
	// FrozenInstructions is set where a resumed session ignores changed instructions.
	FrozenInstructions bool
	// CompactsLive is set where Compact works on a running agent.
	CompactsLive bool
	// ReachesFound is set where Deliver works on an agent that was started by hand.
	ReachesFound bool
}

// Ref names one session.
type Ref struct {
	Home    string // absolute, never empty
	Session string
}

// Choices are what a user can change inside a running agent. Empty means not seen.
type Choices struct {
	Model string
	Mode  string // permission mode or the like, in the harness's own words
	// Anew is set after an edit of the arguments: the permissions are those of a new session, or Mode where that is narrower.
	Anew bool
}

// Set is the harnesses that a build knows.
type Set []Harness

// Get returns the harness of that name, or nil.
func (s Set) Get(name string) Harness {
	for _, h := range s {
		if h.Info().Name == name {
			return h
		}
	}
	return nil
}

// Names lists the harnesses in order.
func (s Set) Names() []string {
	names := make([]string, len(s))
	for i, h := range s {
		names[i] = h.Info().Name
	}
	return names
}

// Of returns the harness whose own process pid is, or nil.
func (s Set) Of(ps Processes, pid int) Harness {
	for _, h := range s {
		if h.Recognise(ps, pid) {
			return h
		}
	}
	return nil
}
