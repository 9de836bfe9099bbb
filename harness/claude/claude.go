// Package claude is all that is particular to Claude Code. Its registry,
// transcripts and inbox are internal formats, so unknown fields and records are
// passed over.
package claude

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"regroup/harness"
)

const (
	program = "claude"
	homeVar = "CLAUDE_CONFIG_DIR"
)

// Harness is Claude Code. Its fields only save work and pace deliveries.
type Harness struct {
	paths     sync.Map // harness.Ref to its transcript's path
	teammates sync.Map // teammate to its session
	endings   fileCache[ending]
	settings  fileCache[userSettings]
	inboxes   pacer
}

var _ harness.Harness = (*Harness)(nil)

// New returns the harness.
func New() *Harness { return &Harness{} }

// Info implements harness.Harness.
func (*Harness) Info() harness.Info {
	return harness.Info{
		Name: program, Title: "Claude Code", Tested: "2.1.358",
		Install: "npm install -g @anthropic-ai/claude-code",
		Settings: []string{
			"ANTHROPIC_BASE_URL", "ANTHROPIC_MODEL", "ANTHROPIC_SMALL_FAST_MODEL", "ANTHROPIC_DEFAULT_FABLE_MODEL",
			"ANTHROPIC_DEFAULT_OPUS_MODEL", "ANTHROPIC_DEFAULT_SONNET_MODEL", "ANTHROPIC_DEFAULT_HAIKU_MODEL",
			"CLAUDE_CODE_SUBAGENT_MODEL", "CLAUDE_CODE_EFFORT_LEVEL", "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS",
			"CLAUDE_CODE_USE_BEDROCK", "ANTHROPIC_BEDROCK_BASE_URL", "AWS_PROFILE", "AWS_REGION",
			"CLAUDE_CODE_USE_VERTEX", "ANTHROPIC_VERTEX_BASE_URL", "ANTHROPIC_VERTEX_PROJECT_ID", "CLOUD_ML_REGION",
			"CLAUDE_CODE_USE_FOUNDRY", "ANTHROPIC_FOUNDRY_BASE_URL", "ANTHROPIC_FOUNDRY_RESOURCE",
		},
		Secrets: []string{
			"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS", "CLAUDE_CODE_OAUTH_TOKEN",
			"ANTHROPIC_FOUNDRY_API_KEY", "AWS_BEARER_TOKEN_BEDROCK",
		},
		Markers: []string{
			"CLAUDECODE", "CLAUDE_PID", "CLAUDE_PROJECT_DIR", "CLAUDE_ENV_FILE", "CLAUDE_EFFORT", "CLAUDE_CODE_ENTRYPOINT",
			"CLAUDE_CODE_EXECPATH", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_SESSION_*", "CLAUDE_CODE_MESSAGING_*",
		},
		Memory: 200 << 20, ContextLimit: 10_000, ReachesFound: true,
	}
}

func defaultHome(userHome string) string { return filepath.Join(userHome, ".claude") }

// Home implements harness.Launcher.
func (*Harness) Home(env harness.Env) string {
	if home := env.Get(homeVar); home != "" {
		return absolute(env.Get("PWD"), home)
	}
	return defaultHome(env.Get("HOME"))
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Homes implements harness.Launcher.
func (*Harness) Homes(userHome string) []string {
	homes := []string{defaultHome(userHome)}
	for _, parent := range []struct{ dir, prefix string }{{userHome, ".claude"}, {filepath.Join(userHome, ".config"), "claude"}} {
		entries, _ := os.ReadDir(parent.dir)
		for _, entry := range entries {
			home := filepath.Join(parent.dir, entry.Name())
			if strings.HasPrefix(entry.Name(), parent.prefix) && exists(projects(home)) && !harness.SameFile(home, homes[0]) {
				homes = append(homes, home)
			}
		}
	}
	return homes
}

// MoreSecrets implements harness.Launcher.
func (*Harness) MoreSecrets(_, _ string, env harness.Env) (names []string) {
	if env.Get("CLAUDE_CODE_USE_BEDROCK") != "" {
		names = append(names, "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
	}
	if env.Get("CLAUDE_CODE_USE_VERTEX") != "" {
		names = append(names, "GOOGLE_APPLICATION_CREDENTIALS")
	}
	return names
}

// MayRefresh implements harness.Launcher. A subscription's token lasts some
// hours, and each refresh rewrites its file.
func (*Harness) MayRefresh(home string, env harness.Env) bool {
	for _, name := range []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"} {
		if env.Get(name) != "" {
			return false
		}
	}
	info, err := os.Stat(filepath.Join(home, ".credentials.json"))
	if err != nil {
		return runtime.GOOS == "darwin" // where the login is in the keychain
	}
	return time.Since(info.ModTime()).Abs() > time.Hour
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// fileCache keeps what was read from files until they change, so that a poll of
// an idle agent costs a few stat calls.
type fileCache[T any] struct{ files sync.Map }

type cachedFile[T any] struct {
	info  os.FileInfo
	value T
}

func (c *fileCache[T]) get(path string, read func(string) (T, error)) (value T, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return value, err
	}
	if entry, ok := c.files.Load(path); ok {
		old := entry.(cachedFile[T])
		if os.SameFile(old.info, info) && old.info.Size() == info.Size() && old.info.ModTime().Equal(info.ModTime()) {
			return old.value, nil
		}
	}
	if value, err = read(path); err == nil {
		c.files.Store(path, cachedFile[T]{info, value})
	}
	return value, err
}
