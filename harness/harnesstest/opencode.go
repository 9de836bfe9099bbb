//go:build linux

package harnesstest

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	_ "github.com/glebarez/go-sqlite" // OpenCode keeps its sessions in SQLite
)

// OpenCode is the rig of that harness.
var OpenCode = Rig{
	Name:      "opencode",
	Configure: configureOpenCode,
	// This moves Regroup's own data as well, so it is for the harness's commands only.
	HomeEnv: func(home string) string { return "XDG_DATA_HOME=" + strings.TrimSuffix(home, "/opencode") },
	Serve:   serveOpenCode,

	// The new session exists only from its first prompt on.
	NewSession: func(p Pane) {
		openCodeCommand(p, "/new", "New session")
		p.Await("Ask anything")
	},
	SwitchTo: switchOpenCode,
	Quit:     func(p Pane) { openCodeCommand(p, "/exit", "Exit the app") },
	Lose: func(m *Machine, session string) {
		db := OpenCodeDatabase(m)
		defer db.Close()
		_, err := db.Exec(`DELETE FROM session WHERE ?1 IN (id, parent_id); DELETE FROM event_sequence WHERE aggregate_id = ?1`, session)
		m.Must(err)
	},
	AwaitReply: func(m *Machine, home, session, _ string) {
		m.Wait("the reply to be stored", func() bool {
			return m.Try("", "sqlite3", "-readonly", "-cmd", ".timeout 30000", home+"/opencode.db",
				"SELECT data->>'$.time.completed' IS NULL FROM message WHERE session_id = '"+session+"' ORDER BY time_created DESC LIMIT 1").Stdout != "1\n"
		})
	},

	Resume: func(session string) []string { return []string{"opencode", "--session", session} },
	OneShot: func(prompt string) []string {
		return append([]string{"opencode", "run"}, strings.Split(prompt, " ")...)
	},
	Shell: openCodeShell,
	Subagent: func(prompt string) string {
		// Escaped, so that the directives in prompt are the subagent's own.
		input, _ := json.Marshal(map[string]string{"description": "An errand", "prompt": prompt, "subagent_type": "general"})
		return Tool("task", json.RawMessage(bytes.ReplaceAll(input, []byte("@"), []byte(`\u0040`))))
	},
	Unattended: []string{"--auto"},
	Ask:        openCodeShell,
	Asking:     []string{"--agent", "careful"},

	OtherModel:  "mock/other",
	Ready:       "ctrl+p commands",
	FullContext: 195_000,
}

const openCodeConfig = `{
  "$schema": "https://opencode.ai/config.json",
  "autoupdate": false, "lsp": false, "formatter": false, "snapshot": false,
  "enabled_providers": ["mock"], "model": "mock/main", "small_model": "mock/main",
  "agent": {"careful": {"mode": "primary", "permission": {"bash": "ask"}}},
  "provider": {"mock": {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": "%s/opencode/v1", "apiKey": "made-up"},
    "models": {
      "main": {"limit": {"context": 200000, "output": 8000}},
      "other": {"limit": {"context": 200000, "output": 8000}}
    }
  }}
}
`

// configureOpenCode has no folder to trust, and all homes share the one config.
func configureOpenCode(m *Machine, home string, _ []string) {
	m.Write(".config/opencode/opencode.json", fmt.Sprintf(openCodeConfig, m.Model.URL))
	// With these two, OpenCode takes its plugin package for installed, and does not load npm.
	m.Write(".config/opencode/package-lock.json", `{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}`)
	m.Must(os.MkdirAll(m.Path(".config/opencode/node_modules"), 0o700))
	// Half of a start's time and memory goes into the catalogue of all providers' models. This one is empty, and never due for a refresh.
	tomorrow := time.Now().Add(24 * time.Hour)
	m.Must(os.Chtimes(m.Write(".cache/opencode/models.json", "{}"), tomorrow, tomorrow))
	if home != "" {
		m.Must(os.MkdirAll(m.Path(home), 0o700))
	}
}

// OpenCodeDatabase opens the database of the default home, for a test to damage.
func OpenCodeDatabase(m *Machine) *sql.DB {
	db, err := sql.Open("sqlite", m.Path(".local/share/opencode/opencode.db")+"?_pragma=foreign_keys(1)&_pragma=busy_timeout(30000)")
	m.Must(err)
	return db
}

func openCodeShell(command string) string {
	return Tool("bash", map[string]string{"command": command, "description": "Run it"})
}

// openCodeCommand runs a slash command. Before the menu offers it, Enter would send it as a prompt.
func openCodeCommand(p Pane, command, offered string) {
	p.M.T.Helper()
	p.Keys("-l", command)
	p.M.Wait(command+" in the menu", func() bool {
		screen := p.Screen()
		return strings.Count(screen, command) >= 2 && strings.Contains(screen, offered)
	})
	p.Keys("Enter")
}

// switchOpenCode goes by the place in the list, since a seat's sessions have the same title.
// The order can change under its keys, so it picks again until the session's last prompt shows.
func switchOpenCode(p Pane, session string) {
	p.M.T.Helper()
	db := OpenCodeDatabase(p.M)
	defer db.Close()
	var prompt string
	p.M.Must(db.QueryRow(`SELECT p.data->>'text' FROM part p JOIN message m ON m.id = p.message_id WHERE m.session_id = ?
		AND m.data->>'role' = 'user' AND p.data->>'type' = 'text' AND NOT ifnull(p.data->>'synthetic', 0) ORDER BY p.id DESC`, session).Scan(&prompt))
	var picked time.Time
	p.M.Wait("the session with "+prompt, func() bool {
		switch screen := p.Screen(); {
		case strings.Contains(screen, "Today"):
			return false
		case strings.Contains(screen, prompt):
			return true
		case time.Since(picked) < 10*time.Second:
			return false
		}
		openCodeCommand(p, "/sessions", "Switch session")
		p.Await("Today")
		var place int
		p.M.Must(db.QueryRow(`SELECT count(*) FROM session s, session want WHERE want.id = ? AND s.parent_id IS NULL
			AND s.directory = want.directory AND s.time_updated > want.time_updated`, session).Scan(&place))
		p.Keys(slices.Concat([]string{"Home"}, slices.Repeat([]string{"Down"}, place), []string{"Enter"})...)
		picked = time.Now()
		return false
	})
}
