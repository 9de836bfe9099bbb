package opencode

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"regroup/harness"
)

//go:embed plugin/*.js
var plugins embed.FS

// The files of a launch, beside the plugins.
const (
	launchFile       = "launch.json"
	stateFile        = "state.json"
	instructionsFile = "role.md"
	tuiConfigFile    = "tui.json"
	requestsDir      = "requests"
)

// launch is what the plugins are told.
type launch struct {
	Self    string            `json:"self"`
	Env     map[string]string `json:"env"`
	Name    string            `json:"name"`
	Session string            `json:"session"`
	Agent   string            `json:"agent,omitempty"`
	Auto    bool              `json:"auto"`
	Model   *modelRef         `json:"model,omitempty"`
}

type modelRef struct {
	Provider string `json:"providerID"`
	Model    string `json:"modelID"`
}

func (*openCode) Command(_ context.Context, s harness.Setup) (harness.Command, error) {
	line := parseArgs(s.Args)
	chosen := selected(s)

	env, err := agentEnv(s)
	if err != nil {
		return harness.Command{}, err
	}
	if err := writeLaunch(s, chosen); err != nil {
		return harness.Command{}, fmt.Errorf("prepare %s: %w", s.RunDir, err)
	}
	dropDeadLocks(s.Procs, env)
	// OpenCode makes a list of a flag that is given twice, and fails on it.
	others := line.wordsOf(func(f flag) bool { return f.name != "model" && f.name != "agent" && f.name != "auto" })
	return harness.Command{Args: s.Argv(slices.Concat([]string{"--session", s.Session}, chosen.args(), others)...), Env: env}, nil
}

// selected returns what a seat's next start is on.
func selected(s harness.Setup) selection {
	given := parseArgs(s.Args).selection()
	given.Model = cmp.Or(s.Model, given.Model)
	chosen := given.with(s.Last)
	if !s.Last.Anew {
		return chosen
	}
	// With no flag, a session keeps the agent that it had.
	if given.Agent == "" {
		given.Agent = "build"
		for _, config := range configs(s.Dir, usersEnv(s.Env)) {
			given.Agent = cmp.Or(config.get("default_agent").Str, given.Agent)
		}
	}
	if chosen.Auto = chosen.Auto && given.Auto; chosen.Agent != "plan" {
		chosen.Agent = given.Agent
	}
	return chosen
}

func writeLaunch(s harness.Setup, chosen selection) error {
	told := launch{Self: s.Self, Env: envMap(s.SelfEnv), Name: s.Name, Session: s.Session, Agent: chosen.Agent, Auto: chosen.Auto}
	if provider, model, ok := strings.Cut(chosen.Model, "/"); ok {
		told.Model = &modelRef{provider, model}
	}
	tui, err := tuiConfig(s)
	if err != nil {
		return err
	}
	files := map[string][]byte{launchFile: encode(told), instructionsFile: []byte(s.Instructions), tuiConfigFile: tui}
	scripts, err := fs.Glob(plugins, "plugin/*")
	errs := []error{err, os.MkdirAll(filepath.Join(s.RunDir, requestsDir), 0o700), os.RemoveAll(filepath.Join(s.RunDir, stateFile))}
	for _, script := range scripts {
		files[filepath.Base(script)], err = plugins.ReadFile(script)
		errs = append(errs, err)
	}
	for file, content := range files {
		errs = append(errs, os.WriteFile(filepath.Join(s.RunDir, file), content, 0o600))
	}
	return errors.Join(errs...)
}

// encode is for values of this package, none of which can fail.
func encode[T any](value T) json.RawMessage {
	text, _ := json.Marshal(value)
	return text
}
