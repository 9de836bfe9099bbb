// Package codex is the Codex CLI as a harness.
//
// Codex calls a session a thread. Its record is a rollout, an append-only file,
// and the process that has it open holds its lock file. Each role runs its own
// process rather than the shared daemon, so that a lock names its agent.
package codex

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"regroup/harness"
)

const (
	name    = "codex"
	homeVar = "CODEX_HOME"
)

// Harness implements harness.Harness. Its fields only spare it from reading a file again.
type Harness struct {
	tails   fileCache[tail]
	loaded  fileCache[rollout]
	prompts fileCache[prompted]
	titles  fileCache[map[string]string]
}

// New returns the harness.
func New() harness.Harness { return &Harness{} }

// Info returns the fixed facts about Codex.
func (*Harness) Info() harness.Info {
	return harness.Info{
		Name: name, Title: "Codex", Tested: "0.177.4", Install: "npm install -g @openai/codex",
		Settings: []string{
			"OPENAI_BASE_URL", "OPENAI_ORGANIZATION", "OPENAI_PROJECT",
			"CODEX_SQLITE_HOME", "CODEX_CA_CERTIFICATE", "CODEX_OSS_BASE_URL", "CODEX_OSS_PORT",
		},
		Secrets: []string{"OPENAI_API_KEY", "CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "AZURE_OPENAI_API_KEY"},
		Markers: []string{
			threadVar, "CODEX_SESSION_ID", "CODEX_CI", "CODEX_SANDBOX*", "CODEX_PERMISSION_PROFILE",
			"CODEX_MANAGED_*", "CODEX_APPLY_PATCH_*", "CODEX_INTERNAL_*",
		},
		Memory:             250 << 20,
		ContextLimit:       16000,
		FrozenInstructions: true,
		ReachesFound:       true,
	}
}

func defaultHome(userHome string) string { return filepath.Join(userHome, ".codex") }

// Home returns the home that Codex uses in env.
func (*Harness) Home(env harness.Env) string {
	if home := env.Get(homeVar); home != "" {
		return filepath.Clean(home)
	}
	return defaultHome(env.Get("HOME"))
}

// Homes finds ~/.codex and the likes of ~/.codex-work.
func (*Harness) Homes(userHome string) []string {
	return slices.DeleteFunc(glob(userHome, ".codex*"), func(home string) bool {
		return !exists(filepath.Join(home, sessionsDir)) && !exists(filepath.Join(home, configFile))
	})
}

// MayRefresh reports whether the login was last written so long ago that its token may have expired.
func (*Harness) MayRefresh(home string, _ harness.Env) bool {
	if info, err := os.Stat(filepath.Join(home, "auth.json")); err == nil {
		return time.Since(info.ModTime()).Abs() > time.Hour
	}
	// A login in the keyring has no file time to judge by.
	config, _ := readConfig(filepath.Join(home, configFile))
	return config.CredentialStore == "keyring" || config.CredentialStore == "auto"
}

// homeEnv leaves the default home unnamed, since Codex refuses a named one that does not exist yet.
func homeEnv(home, userHome string) harness.Env {
	if home == defaultHome(userHome) {
		return nil
	}
	return harness.Env{homeVar + "=" + home}
}

func environment(s harness.Setup) harness.Env {
	return s.Env.Without(homeVar).With(homeEnv(s.Home, s.Env.Get("HOME"))...)
}
