// Package opencode is the harness for OpenCode.
//
// An agent is the real TUI with two plugins (see the plugin folder). They keep a
// state file in the launch's folder, take requests through files there, and run
// Regroup's hook. Sessions are read from OpenCode's database, and written only
// by `opencode import`.
package opencode

import (
	"os"
	"path/filepath"
	"time"

	"regroup/harness"
)

const (
	name    = "opencode"
	tested  = "1.19.5"
	homeVar = "XDG_DATA_HOME"
)

type openCode struct{ trails trailCache }

// New returns the harness.
func New() harness.Harness { return &openCode{} }

func (*openCode) Info() harness.Info {
	return harness.Info{
		Name: name, Title: "OpenCode", Tested: tested, Install: "npm install -g opencode-ai",
		Settings: []string{
			"XDG_CONFIG_HOME", "OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR", "OPENCODE_DISABLE_PROJECT_CONFIG", "OPENCODE_PERMISSION",
			"AWS_PROFILE", "AWS_REGION", "AZURE_RESOURCE_NAME", "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_PROJECT", "VERTEX_LOCATION",
		},
		Secrets: []string{
			configVar, "OPENCODE_AUTH_CONTENT", "OPENCODE_API_KEY", "ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY",
			"GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "AZURE_API_KEY", "DEEPSEEK_API_KEY", "GROQ_API_KEY", "MISTRAL_API_KEY",
			"MOONSHOT_API_KEY", "XAI_API_KEY", "ZHIPU_API_KEY", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_BEARER_TOKEN_BEDROCK",
		},
		Markers:      []string{"AGENT", "OPENCODE", "OPENCODE_PID", "OPENCODE_CLIENT", "OPENCODE_TERMINAL", "OPENCODE_CONSOLE_TOKEN", "OPENCODE_ROUTE"},
		Memory:       700 << 20,
		ContextLimit: 32_000,
		CompactsLive: true,
	}
}

// Home is the data folder, since that holds the sessions and the logins.
func (*openCode) Home(env harness.Env) string { return homeIn(env) }

func homeIn(env harness.Env) string {
	if data := env.Get(homeVar); filepath.IsAbs(data) {
		return filepath.Join(data, name)
	}
	return defaultHome(env.Get("HOME"))
}

func defaultHome(userHome string) string { return filepath.Join(userHome, ".local", "share", name) }

// dataDir returns a home's data folder. OpenCode fixes that folder's name, so a
// home of any other name stands for the folder above it.
func dataDir(home string) string {
	if filepath.Base(home) == name {
		return filepath.Clean(home)
	}
	return filepath.Join(home, name)
}

func (*openCode) Homes(userHome string) []string {
	homes := []string{defaultHome(userHome)}
	if _, err := os.Stat(homes[0]); err != nil {
		homes = nil
	}
	for _, parent := range []string{userHome, filepath.Join(userHome, ".local"), filepath.Join(userHome, ".local", "share")} {
		entries, _ := os.ReadDir(parent)
		for _, entry := range entries {
			// Only hidden folders: on macOS a look into Documents asks the user for permission.
			if parent == userHome && entry.Name()[0] != '.' {
				continue
			}
			home := filepath.Join(parent, entry.Name(), name)
			if _, err := os.Stat(databasePath(home)); err == nil && home != defaultHome(userHome) {
				homes = append(homes, home)
			}
		}
	}
	return homes
}

// MayRefresh goes by the age of auth.json, which each refresh writes anew. The shortest-lived tokens last an hour.
func (*openCode) MayRefresh(home string, _ harness.Env) bool {
	info, err := os.Stat(filepath.Join(dataDir(home), "auth.json"))
	return err == nil && time.Since(info.ModTime()).Abs() > 30*time.Minute
}

func (*openCode) ResumeCommand(ref harness.Ref, userHome string) harness.Command {
	command := harness.Command{Args: []string{name, "--session", ref.Session}}
	if dir := dataDir(ref.Home); dir != defaultHome(userHome) {
		command.Env = harness.Env{homeVar + "=" + filepath.Dir(dir)}
	}
	return command
}
