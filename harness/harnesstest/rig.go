//go:build linux

package harnesstest

import "net/http"

// Rig is what the tests know of one harness.
type Rig struct {
	Name string
	// Configure points a home at the machine's model mock, trusts the folders, and
	// answers every other start-up dialog. An empty home is the default one.
	Configure func(m *Machine, home string, trusted []string)
	// HomeEnv returns the NAME=value that selects a home.
	HomeEnv func(home string) string
	// Serve adds the harness's model API to the mock.
	Serve func(mux *http.ServeMux, model *Model)

	// NewSession moves an idle agent to a new session, as its user would.
	NewSession func(p Pane)
	// SwitchTo moves an idle agent to one of its earlier sessions, as its user would.
	SwitchTo func(p Pane, session string)
	// Quit ends an idle agent, as its user would.
	Quit func(p Pane)
	// Lose deletes the record of a closed session from the default home.
	Lose func(m *Machine, session string)

	// AwaitReply waits until a home holds the reply to a prompt that the model has been asked. Until then the
	// harness may look idle, and a power cut would lose the turn. It is nil where the state tells as much.
	AwaitReply func(m *Machine, home, session, prompt string)

	// Resume is the command that opens a session by hand.
	Resume func(session string) []string
	// OneShot is the command for one prompt with no terminal.
	OneShot func(prompt string) []string
	// Shell is the directive that has the model run a shell command.
	Shell func(command string) string
	// Subagent is the directive that has the model hand a prompt to a subagent. It is nil where there are none.
	Subagent func(prompt string) string
	// Unattended are the arguments under which Shell runs with no dialog and may reach the mock.
	Unattended []string
	// Ask is the directive that opens a permission dialog about a command, under the arguments Asking.
	Ask    func(command string) string
	Asking []string

	// OtherModel is a model besides the configured one.
	OtherModel string
	// Ready is on the screen when the agent takes a prompt.
	Ready string
	// FullContext is a token count that makes the harness compact by itself.
	FullContext int
	// AsksTrust is set where a folder that is not trusted opens a dialog.
	AsksTrust bool
}

// Rigs are the harnesses under test.
var Rigs = []Rig{Claude, Codex, OpenCode}
