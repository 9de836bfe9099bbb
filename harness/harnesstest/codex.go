//go:build linux

package harnesstest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Codex is the rig of that harness.
var Codex = Rig{
	Name:      "codex",
	Configure: configureCodex,
	HomeEnv:   func(home string) string { return "CODEX_HOME=" + home },
	Serve:     serveCodex,

	NewSession: func(p Pane) { loadCodexThread(p, "/new") },
	SwitchTo:   func(p Pane, session string) { loadCodexThread(p, "/resume "+session) },
	Quit:       func(p Pane) { p.Submit("/quit") },
	Lose: func(m *Machine, session string) {
		rollouts, err := filepath.Glob(m.Path(".codex/sessions/*/*/*/rollout-*" + session + "*.jsonl"))
		m.Must(err)
		for _, rollout := range rollouts {
			m.Must(os.Remove(rollout))
		}
	},

	// Without the flag Codex first copies itself, some 400 MB, to run as the shared daemon.
	Resume:     func(session string) []string { return []string{"codex", "resume", session, "--no-daemon"} },
	OneShot:    func(prompt string) []string { return []string{"codex", "exec", "--skip-git-repo-check", prompt} },
	Shell:      func(command string) string { return Tool("exec_command", codexCommand{Cmd: command, Wait: 30000}) },
	Subagent:   func(prompt string) string { return Tool("spawn_agent", map[string]string{"message": prompt}) },
	Unattended: []string{"--dangerously-bypass-approvals-and-sandbox"},
	Ask: func(command string) string {
		return Tool("exec_command", codexCommand{Cmd: command, Permissions: "require_escalated", Why: "May I?"})
	},
	Asking: []string{"--sandbox", "read-only", "--ask-for-approval", "on-request"},

	OtherModel:  "other-model",
	Ready:       "Ask Codex to do anything",
	FullContext: 250_000,
	AsksTrust:   true, // in a git repository
}

type codexCommand struct {
	Cmd         string `json:"cmd"`
	Wait        int    `json:"yield_time_ms,omitempty"`
	Permissions string `json:"sandbox_permissions,omitempty"`
	Why         string `json:"justification,omitempty"`
}

// A model that Codex does not know gets plain function tools.
const codexConfig = `model = "mock-model"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
tui.animations = false
features = {apps = false, plugins = false, daemon_updates = false, shell_snapshot = false}

[model_providers.mock]
name = "mock"
base_url = "%s/codex"
experimental_bearer_token = "made-up"
request_max_retries = 0
stream_max_retries = 0
`

func configureCodex(m *Machine, home string, trusted []string) {
	config := fmt.Sprintf(codexConfig, m.Model.URL)
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(trusted))) {
		config += fmt.Sprintf("\n[projects.%q]\ntrust_level = \"trusted\"\n", dir)
	}
	m.Write(filepath.Join(cmp.Or(home, ".codex"), "config.toml"), config)
}

// loadCodexThread submits a command, and waits for the lock file that Codex makes when it loads a thread.
func loadCodexThread(p Pane, command string) {
	p.M.T.Helper()
	locks := func() []string {
		return strings.Split(p.M.Try("", "find", ".", "-path", "*/thread-writer-locks/*.lock", "-printf", "%p %T@\n").Stdout, "\n")
	}
	title := func() string { return p.Tmux("display-message", "-p", "-t", p.ID, "#{pane_title}") }
	before, left := locks(), title()
	p.Submit(command)
	asked, refused := false, 0
	p.M.Wait("Codex to follow "+command, func() bool {
		screen := p.Screen()
		if !asked && strings.Contains(screen, "Where should the new conversation run?") {
			asked = true
			p.Keys("Enter")
		}
		// Its screen learns of a turn's end after its record does. It then keeps the command in the box.
		if n := strings.Count(screen, "is disabled while a task"); n > refused && strings.Contains(screen, "› "+command) {
			refused = n
			p.Keys("Enter")
		}
		// Until Regroup's title names the new thread, Codex takes text but drops Enter.
		if now := title(); strings.HasPrefix(left, "Ready | ") && (now == left || !strings.HasPrefix(now, "Ready | ")) {
			return false
		}
		return slices.ContainsFunc(locks(), func(lock string) bool { return !slices.Contains(before, lock) })
	})
}

// AwaitCodex waits until Codex takes keys after the turn of a short prompt. Its screen learns of a turn's end after its record does.
func AwaitCodex(p Pane, prompt string) {
	p.M.T.Helper()
	p.M.Wait("the turn's end on the screen", func() bool {
		_, after, _ := strings.Cut(p.Screen(), prompt)
		return strings.Contains(after, "Worked for")
	})
}
