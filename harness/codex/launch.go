package codex

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"regroup/harness"
	"regroup/harness/jsonl"
)

// lostFile, in a launch's folder, holds Live.Lost.
const lostFile = "lost"

// Create stores an empty thread. Codex picks the id, so one that has no rollout cannot be kept.
func (h *Harness) Create(ctx context.Context, s harness.Setup) (string, error) {
	if history, err := h.History(s.Ref, ""); err == nil && history.Found {
		return s.Session, nil
	}
	return newThread(ctx, s, "thread/start", threadParams{})
}

// Fork stores a thread that continues s.Session.
func (h *Harness) Fork(ctx context.Context, s harness.Setup) (string, error) {
	parent, err := h.tailOf(s.Ref)
	if err := cmp.Or(err, checkIndex(ctx, s)); err != nil {
		return "", err
	}
	// Left alone, a fork would take the configured model.
	return newThread(ctx, s, "thread/fork", threadParams{Thread: s.Session, Model: parent.model, ExcludeTurns: true})
}

// newThread names no folder but runs in it: asked for a folder, Codex may record it as trusted.
func newThread(ctx context.Context, s harness.Setup, method string, params threadParams) (id string, err error) {
	params.Model = cmp.Or(chosenModel(s), params.Model)
	if params.Config, err = threadConfig(s); err != nil {
		return "", err
	}
	var path string
	err = serve(ctx, s, lean("hooks"), func(c *server) error {
		if err := c.withoutServers(s, params.Config); err != nil {
			return err
		}
		started, err := c.call(method, params)
		if err != nil {
			return err
		}
		if id, path = started.Get("thread.id").Str, started.Get("thread.path").Str; !isID(id) {
			return fmt.Errorf("codex's answer to %s names no thread", method)
		}
		// It is the name that makes Codex write the rollout.
		_, err = c.call("thread/name/set", threadParams{Thread: id, Name: cmp.Or(s.Name, filepath.Base(s.Dir))})
		return err
	})
	if err != nil {
		return "", err
	}
	return id, errors.Join(jsonl.SyncPath(path), jsonl.SyncPath(filepath.Dir(path)))
}

// configuredMode asks what a new thread would be allowed. A resumed one keeps what no flag overrules.
func (h *Harness) configuredMode(ctx context.Context, s harness.Setup) (m mode, err error) {
	params := threadParams{Ephemeral: true}
	if params.Config, err = threadConfig(s); err != nil {
		return m, err
	}
	err = serve(ctx, s, lean("hooks"), func(c *server) error {
		if err := c.withoutServers(s, params.Config); err != nil {
			return err
		}
		started, err := c.call("thread/start", params)
		stored, _ := h.tailOf(s.Ref)
		m = startedMode(started, stored.mode)
		return err
	})
	return m, err
}

// withoutServers keeps a thread that takes no turn from starting the user's MCP servers.
func (c *server) withoutServers(s harness.Setup, overrides table) error {
	maps.DeleteFunc(overrides, func(key string, _ any) bool {
		return strings.HasPrefix(key, keyServers) || strings.HasPrefix(key, "features.") && key != keyGoals
	})
	read, err := c.call("config/read", folderParams{Dir: s.Dir})
	for server := range read.Get("config." + keyServers).Map() {
		// A key's path has no way to quote a dot.
		if !strings.Contains(server, ".") {
			overrides[keyServers+"."+server+".enabled"] = false
		}
	}
	return err
}

func chosenModel(s harness.Setup) string {
	return cmp.Or(s.Last.Model, s.Model, parse(s.Args).value(flagModel))
}

// Command returns what resumes the thread in a process of its own.
func (h *Harness) Command(ctx context.Context, s harness.Setup) (harness.Command, error) {
	user, err := learn(ctx, s)
	if err := cmp.Or(err, checkIndex(ctx, s)); err != nil {
		return harness.Command{}, err
	}
	all, err := h.permitted(ctx, s, parse(s.Args).without(func(o option) bool { return o.is(flagModel, flagNoDaemon) }))
	if err != nil {
		return harness.Command{}, err
	}
	if model := chosenModel(s); model != "" {
		all = append(all, valued(flagModel, model))
	}
	all = append(all, option{flag: flagNoDaemon}, valued(flagDir, s.Dir),
		setting("check_for_update_on_startup", "false"), user.declined(s.Home),
		setting("tui.terminal_title", `["activity","run-state","thread-id"]`),
		mcpServer(s),
	)
	if !user.OwnGrace {
		// After its usual second, a message that waited in the queue would get a turn without Regroup's tools.
		all = append(all, setting(keyGrace, "10000"))
	}
	if text := user.instructions(s); text != "" {
		all = append(all, setting("developer_instructions", quote(text)))
	}
	var lost []string
	if user.Trust != "" {
		all = append(append(all, hookSettings(s.Self)...), setting("hooks.state", user.Trust))
	} else {
		lost = append(lost, "hooks are off in Codex's settings, so no briefing follows an automatic compaction, and a quit counts as offline")
	}
	if s.Paused && pursuesGoal(ctx, s.Ref) {
		all = append(all, setting(keyGoals, "false"))
		lost = append(lost, "it was restored paused, so its goal rests until its next start")
	}
	if len(lost) > 0 && s.RunDir != "" {
		if err := os.WriteFile(filepath.Join(s.RunDir, lostFile), []byte(strings.Join(lost, "; ")), 0o600); err != nil {
			return harness.Command{}, err
		}
	}
	return harness.Command{Args: s.Argv(append([]string{"resume", s.Session}, all.args()...)...), Env: environment(s)}, nil
}

// permitted returns the options with the mode that the thread is to have.
func (h *Harness) permitted(ctx context.Context, s harness.Setup, all options) (options, error) {
	last := h.lastMode(s)
	// The effort is chosen with the model, and an edit overrules both.
	if s.Last.Model == "" {
		last.effort = ""
	}
	if !s.Last.Anew {
		return last.applyTo(all), nil
	}
	configured, err := h.configuredMode(ctx, s)
	if last != (mode{}) && last.width() < configured.under(all).width() {
		return last.applyTo(all), err
	}
	return append(all, configured.unlessIn(all).applyTo(nil)...), err
}

// lastMode is the mode last seen, unless the user narrowed it after Regroup's last look.
func (h *Harness) lastMode(s harness.Setup) mode {
	seen := parseMode(s.Last.Mode)
	if stored, err := h.tailOf(s.Ref); err == nil && seen != (mode{}) && stored.mode != (mode{}) && stored.mode.width() < seen.width() {
		return stored.mode
	}
	return seen
}

// mcpServer approves Regroup's own tools, and keeps them in the model's sight.
// Variables go by name, since a command line is no place for their values.
func mcpServer(s harness.Setup) option {
	names := make([]string, len(s.SelfEnv))
	for i, entry := range s.SelfEnv {
		variable, _, _ := strings.Cut(entry, "=")
		names[i] = quote(variable)
	}
	return setting(keyServers+".regroup", fmt.Sprintf(
		`{command=%s,args=["mcp"],env_vars=[%s],default_tools_approval_mode="approve",omit_tools_from=["deferred"]}`,
		quote(s.Self), strings.Join(names, ",")))
}

// ResumeCommand is what a person would type to resume a thread.
func (*Harness) ResumeCommand(ref harness.Ref, userHome string) harness.Command {
	return harness.Command{Args: []string{name, "resume", ref.Session}, Env: homeEnv(ref.Home, userHome)}
}
