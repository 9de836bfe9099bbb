package harness

import (
	"context"
	"os/exec"
)

// Launcher starts agents.
type Launcher interface {
	// Home returns the home that the harness uses in env.
	Home(env Env) string
	// Homes finds the homes in the user's folder: the default one, and the likes of ~/.claude-work.
	Homes(userHome string) []string
	// CheckArgs refuses the arguments that a seat cannot keep: those that pick
	// a session, make a one-shot run or would be replayed as a prompt.
	CheckArgs(args []string) error
	// MoreSecrets names the variables, besides Info.Secrets, that this home, folder and environment take keys from.
	MoreSecrets(home, dir string, env Env) []string
	// MayRefresh reports whether a start may have to refresh the home's login.
	// It judges by file times and variables, and opens no credential store.
	MayRefresh(home string, env Env) bool

	// Create returns the id of an empty session named s.Name that Command can
	// open. It makes no model call. When s.Session is set, that session never
	// had a prompt and has no record; Create keeps its id where it can.
	Create(ctx context.Context, s Setup) (string, error)
	// Fork returns the id of a new session that continues s.Session. Where the
	// harness stores it only at its first prompt, Command gets the parent as s.ForkOf.
	Fork(ctx context.Context, s Setup) (string, error)
	// Command returns what opens s.Session in this terminal, with Regroup's
	// hooks and tools and with no prompt. It runs in s.Dir, just before the exec.
	Command(ctx context.Context, s Setup) (Command, error)
	// ResumeCommand is what a person would type to resume a session without
	// Regroup. Its Env holds only what must be added.
	ResumeCommand(ref Ref, userHome string) Command
}

// Setup is all that is needed to run a harness for one seat.
type Setup struct {
	Ref
	Dir          string
	Name         string // team/role
	Instructions string // role, duty, reporting line and standing instructions
	Model        string // from the seat; may be empty
	Args         []string
	// Last is what the user last chose inside the agent. It wins over Model and Args.
	Last Choices
	// ForkOf is the parent of a fork that has no record of its own yet.
	ForkOf string
	// Paused is set while the agent must start no turn of its own accord.
	Paused bool

	// Program is the start of the argv: the binary, or the user's wrapper
	// command. Its first word is an absolute path.
	Program []string
	// Env is the agent's whole environment, but for the home, which the harness sets.
	Env Env

	// Self is Regroup's path. The hook is `Self hook NAME` and the MCP server `Self mcp`.
	Self string
	// SelfEnv is the part of Env that both need, for harnesses that scrub it.
	SelfEnv Env
	// RunDir is a private folder of this launch. Its path may be too long for a socket.
	// It is empty outside Command, as Procs is.
	RunDir string
	Procs  Processes
	// CacheDir is a private folder of this harness that all launches share.
	CacheDir string
}

// Command is a program to run.
type Command struct {
	Args []string
	Env  Env
}

// Cmd prepares a run of the seat's program in its folder.
func (s Setup) Cmd(ctx context.Context, env Env, args ...string) *exec.Cmd {
	argv := s.Argv(args...)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = s.Dir, env
	return cmd
}

// Argv puts the seat's program before args.
func (s Setup) Argv(args ...string) []string {
	return append(s.Program[:len(s.Program):len(s.Program)], args...)
}
