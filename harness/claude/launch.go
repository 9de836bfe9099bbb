package claude

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/uuid"

	"regroup/harness"
	"regroup/harness/jsonl"
)

// Create implements harness.Launcher. Claude Code stores nothing before the
// first prompt, and takes the id and the name on its command line.
func (h *Harness) Create(_ context.Context, s harness.Setup) (string, error) {
	if isSession(s.Session) {
		// --session-id refuses an id that has a file, however empty.
		if path, err := h.locate(s.Ref); err != nil || path == "" {
			return s.Session, err
		}
	}
	return uuid.NewString(), nil
}

// Fork implements harness.Launcher. Claude Code would store a fork only at its
// first prompt, and each start until then would branch from the parent's latest turn.
func (h *Harness) Fork(_ context.Context, s harness.Setup) (string, error) {
	path, err := h.stored(s.Ref)
	if err != nil {
		return "", err
	}
	parent, err := jsonl.Open(path)
	if err != nil {
		return "", err
	}
	defer parent.Close()
	owner := func() string { return `"sessionId":"` + s.Session + `"` }
	old := owner()
	s.Session = uuid.NewString()
	// The conversation alone: the parent's title, queue, worktree and remote link stay its own.
	return s.Session, parent.Extract(place(s), strings.NewReplacer(old, owner()), func(l jsonl.Line) bool {
		return l.Field("uuid") != "" || l.Get("type").Str == "content-replacement"
	})
}

// Command implements harness.Launcher.
func (h *Harness) Command(_ context.Context, s harness.Setup) (harness.Command, error) {
	path, err := h.locate(s.Ref)
	if err != nil {
		return harness.Command{}, err
	}
	args := []string{"--resume", s.Session}
	if path == "" {
		args[0] = "--session-id"
		if s.ForkOf != "" {
			args = append(args, "--resume", s.ForkOf, "--fork-session")
			if path, err = h.stored(harness.Ref{Home: s.Home, Session: s.ForkOf}); err != nil {
				return harness.Command{}, err
			}
		}
	}
	if s.Name != "" {
		args = append(args, "--name="+s.Name)
	}
	own, err := h.chosen(s, path)
	if err != nil {
		return harness.Command{}, err
	}
	ours, err := h.launchFiles(s, own)
	if !own.has("--system-prompt-snapshot") {
		// Otherwise a changed duty or reporting line is ignored until the next compaction.
		ours = append(ours, "--system-prompt-snapshot", "off")
	}
	own = own.without("--name", "--settings", "--append-system-prompt", "--append-system-prompt-file")
	return harness.Command{Args: s.Argv(append(append(args, own.words()...), ours...)...), Env: h.environment(s)}, err
}

// chosen returns the seat's arguments with the model and mode last seen in place of their own.
func (h *Harness) chosen(s harness.Setup, transcript string) (flags, error) {
	own := parseArgs(s.Args)
	var end ending
	if transcript != "" {
		var err error
		if end, err = h.ending(transcript); err != nil {
			return nil, err
		}
	}
	model := cmp.Or(s.Last.Model, s.Model, own.value("--model"))
	if model == "" && !own.has("--agent") {
		model = end.modelUnless(cmp.Or(s.Env.Get("ANTHROPIC_MODEL"), h.effective(s.Home, s.Dir, own).model))
	}
	if model != "" {
		own = append(own.without("--model"), parseArgs([]string{"--model", model})...)
	}
	// An orderly exit writes the mode down, which may be before or after Regroup's last look.
	mode := narrower(s.Last.Mode, end.modeSinceTurn)
	switch {
	case s.Last.Anew && own.has("--dangerously-skip-permissions"):
		mode = narrower(bypass, s.Last.Mode)
	case s.Last.Anew:
		// With no flag, a session keeps the mode that it had.
		mode = narrower(cmp.Or(own.value("--permission-mode"), h.effective(s.Home, s.Dir, own).mode, "default"), s.Last.Mode)
	case s.Last.Mode == "":
		return own, nil
	}
	words := []string{"--permission-mode", mode}
	if own.has("--dangerously-skip-permissions") || own.value("--permission-mode") == bypass {
		// The first of these would win over any mode. This keeps bypass on offer.
		words = append(words, "--allow-dangerously-skip-permissions")
	}
	return append(own.without("--permission-mode", "--dangerously-skip-permissions"), parseArgs(words)...), nil
}

// modelUnless returns the session's model if the configured one is another.
// /model in any one agent changes the default of all that start later.
func (e ending) modelUnless(configured string) string {
	family, _, _ := strings.Cut(configured, "[")
	if family == "default" || family == "opusplan" || family == "best" || strings.Contains(e.model, family) {
		return ""
	}
	return e.model
}

// launchFiles writes the settings, tools and instructions, and returns the flags
// that name them. In files they stay out of the process list.
func (h *Harness) launchFiles(s harness.Setup, own flags) ([]string, error) {
	var settings, instructions []byte
	var err error
	if value := own.value("--settings"); value != "" {
		settings, err = settingsText(s.Dir, value)
	}
	if err == nil {
		settings, err = launchSettings(settings, s.Self, h.effective(s.Home, s.Dir, own).inbound == "")
	}
	if err != nil {
		return nil, fmt.Errorf("read the seat's --settings: %w", err)
	}
	if path := own.value("--append-system-prompt-file"); path != "" {
		if instructions, err = os.ReadFile(absolute(s.Dir, path)); err != nil {
			return nil, fmt.Errorf("read the seat's --append-system-prompt-file: %w", err)
		}
	}
	text := strings.Join([]string{string(instructions), own.value("--append-system-prompt"), s.Instructions}, "\n\n")

	var args []string
	for _, f := range []struct {
		flag, name string
		text       []byte
	}{
		{"--settings", "settings.json", settings},
		{"--mcp-config", "mcp.json", mcpConfig(s)},
		{"--append-system-prompt-file", "instructions.md", []byte(strings.TrimSpace(text))},
	} {
		path := filepath.Join(s.RunDir, f.name)
		args, err = append(args, f.flag, path), errors.Join(err, os.WriteFile(path, f.text, 0o600))
	}
	return args, err
}

// mcpConfig names no variables: the server inherits the agent's, and values here would have ${…} expanded.
func mcpConfig(s harness.Setup) []byte {
	return []byte(`{"mcpServers":{"regroup":{"type":"stdio","args":["mcp"],"alwaysLoad":true,"command":` + string(encode(s.Self)) + `}}}`)
}

func (h *Harness) environment(s harness.Setup) harness.Env {
	// With these a large, old session opens as it was, with no offer of a summary, and starts no turn.
	env := s.Env.Without("CLAUDE_CODE_RESUME_INTERRUPTED_TURN").
		With("CLAUDE_CODE_RESUME_THRESHOLD_MINUTES=999999999", "CLAUDE_CODE_RESUME_TOKEN_THRESHOLD=999999999")
	if h.Home(env) == s.Home {
		return env
	}
	return env.Without(homeVar).With(homeEnv(s.Home, env.Get("HOME"))...)
}

// homeEnv is empty for the default home: naming it moves ~/.claude.json, and with that the login and trust.
func homeEnv(home, userHome string) harness.Env {
	if home == defaultHome(userHome) {
		return nil
	}
	return harness.Env{homeVar + "=" + home}
}

// ResumeCommand implements harness.Launcher.
func (*Harness) ResumeCommand(ref harness.Ref, userHome string) harness.Command {
	return harness.Command{Args: []string{program, "--resume", ref.Session}, Env: homeEnv(ref.Home, userHome)}
}
