//go:build linux

package harnesstest

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Claude is the rig of that harness.
var Claude = Rig{
	Name:      "claude",
	Configure: configureClaude,
	HomeEnv:   func(home string) string { return "CLAUDE_CONFIG_DIR=" + home },
	Serve:     serveClaude,

	NewSession: func(p Pane) { switchClaude(p, "/clear") },
	SwitchTo:   func(p Pane, session string) { switchClaude(p, "/resume "+session) },
	Quit:       func(p Pane) { p.Submit("/exit") },
	Lose:       func(m *Machine, session string) { m.Must(os.Remove(ClaudeTranscript(m, session))) },
	AwaitReply: awaitClaudeReply,

	Resume:  func(session string) []string { return []string{"claude", "--resume", session} },
	OneShot: func(prompt string) []string { return []string{"claude", "-p", prompt} },
	Shell:   claudeShell,
	Subagent: func(prompt string) string {
		return Tool("Agent", map[string]string{"description": "An errand", "prompt": prompt, "subagent_type": "general-purpose"})
	},
	Unattended: []string{"--allowedTools", "Bash"},
	// Only a command that writes is asked about.
	Ask:    func(command string) string { return claudeShell(command + " && touch .asked") },
	Asking: []string{"--permission-mode", "manual"},

	OtherModel: "claude-sonnet-5-6",
	// The prompt mark and a no-break space. Dialogs and past prompts have a plain one.
	Ready:       "❯\u00a0",
	FullContext: 990_000,
	AsksTrust:   true,
}

func claudeShell(command string) string {
	return Tool("Bash", map[string]string{"command": command})
}

// ClaudeTranscript returns the path of a session's transcript in the default home, once it exists.
func ClaudeTranscript(m *Machine, session string) string {
	m.T.Helper()
	var paths []string
	m.Wait("the transcript of "+session, func() bool {
		paths, _ = filepath.Glob(m.Path(".claude/projects/*/" + session + ".jsonl"))
		return len(paths) > 0
	})
	return paths[0]
}

// switchClaude submits a command, and waits until the prompt box has let go of it.
func switchClaude(p Pane, command string) {
	p.M.T.Helper()
	p.Submit(command)
	p.M.Wait(command+" to be taken", func() bool {
		screen := p.Screen()
		return strings.Contains(screen, "❯\u00a0") && !strings.Contains(screen, "❯\u00a0"+command)
	})
}

func configureClaude(m *Machine, home string, trusted []string) {
	m.T.Helper()
	const key = "made-up-key-for-the-loopback-mock"
	state := filepath.Join(home, ".claude.json")
	if home == "" {
		home = ".claude"
	}
	m.Write(filepath.Join(home, "settings.json"), `{
  "env": {
    "ANTHROPIC_BASE_URL": "`+m.Model.URL+`",
    "ANTHROPIC_API_KEY": "`+key+`",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "ENABLE_TOOL_SEARCH": "false"
  },
  "permissions": {"defaultMode": "default"},
  "skipDangerousModePermissionPrompt": true,
  "promptSuggestionEnabled": false
}
`)
	projects := map[string]json.RawMessage{}
	for _, dir := range trusted {
		projects[dir] = json.RawMessage(`{"hasTrustDialogAccepted": true}`)
	}
	text, err := json.Marshal(projects)
	m.Must(err)
	m.Write(state, `{"hasCompletedOnboarding": true, "hasSeenAutoDefaultNudge": true,
"customApiKeyResponses": {"approved": ["`+key[len(key)-20:]+`"], "rejected": []}, "projects": `+string(text)+"}\n")
}

// awaitClaudeReply gives up where a test has taken the transcript away.
func awaitClaudeReply(m *Machine, home, session, prompt string) {
	plain := regexp.QuoteMeta(prompt[:strings.IndexAny(prompt+`"`, "\"\\<>&\n\t")])
	// Lines about the queue and the last prompt quote it too, and sooner.
	turn := regexp.MustCompile(`"(content|prompt|text)":"[^"]*` + plain + `.*\n(?s:.*)"subtype":"turn_duration"`)
	quotes := regexp.MustCompile(`(?m)^\{"type":"(queue-operation|api-request-blob)".*$`)
	deadline := time.Now().Add(20 * time.Second)
	m.Wait("the turn to be recorded", func() bool {
		paths, _ := filepath.Glob(filepath.Join(m.Inside(home), "projects", "*", session+".jsonl"))
		if time.Now().After(deadline) {
			m.T.Logf("no record of the turn %.40q", prompt)
			return true
		}
		return slices.ContainsFunc(paths, func(path string) bool {
			end, _ := exec.Command("tail", "-c", "1000000", path).Output()
			return turn.Match(quotes.ReplaceAll(end, nil))
		})
	})
}
