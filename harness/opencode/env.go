package opencode

import (
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"strings"

	"regroup/harness"
)

const (
	configVar    = "OPENCODE_CONFIG_CONTENT"
	tuiConfigVar = "OPENCODE_TUI_CONFIG"
	databaseVar  = "OPENCODE_DB"
	pureVar      = "OPENCODE_PURE"
	// savedVar holds the user's own values of the variables that a launch sets, as
	// JSON, so that the agent's children get them back. They may be secret, and stay off the disk.
	savedVar = "OPENCODE_REGROUP_SAVED"
)

// usersEnv undoes what Regroup set for another agent, whose child env may be.
func usersEnv(env harness.Env) harness.Env {
	var saved map[string]string
	_ = json.Unmarshal([]byte(env.Get(savedVar)), &saved)
	for key, value := range saved {
		if env = env.Without(key); value != "" {
			env = env.With(key + "=" + value)
		}
	}
	return env.Without(savedVar)
}

// runVars returns what any run of OpenCode for a seat needs on top of the user's environment.
func runVars(users harness.Env, home string) (harness.Env, error) {
	if users.Get(databaseVar) != "" {
		return nil, errors.New(databaseVar + " is set, and Regroup reads only a home's own opencode.db; unset it, and give the role a home of its own instead")
	}
	// OpenCode waits for an npm install at each start until one succeeds: two minutes with no network.
	vars := harness.Env{"OPENCODE_DISABLE_AUTOUPDATE=1", "npm_config_fetch_retries=0", "npm_config_fetch_timeout=3000"}
	if dir := dataDir(home); dir != homeIn(users) {
		vars = append(vars, homeVar+"="+filepath.Dir(dir))
	}
	return vars, nil
}

// agentEnv returns the whole environment of an agent.
func agentEnv(s harness.Setup) (harness.Env, error) {
	users := usersEnv(s.Env)
	vars, err := runVars(users, s.Home)
	if err != nil {
		return nil, err
	}
	vars = append(vars, tuiConfigVar+"="+filepath.Join(s.RunDir, tuiConfigFile))
	saved := map[string]string{configVar: users.Get(configVar)}
	for key := range envMap(vars) {
		saved[key] = users.Get(key)
	}

	// The MCP server inherits the rest. It gets no inline config, which OpenCode would expand a second time.
	forMCP := maps.Clone(saved)
	forMCP[configVar], forMCP[savedVar] = "", ""
	maps.Copy(forMCP, envMap(s.SelfEnv))
	config, err := serverConfig(s, users.Get(configVar), forMCP)
	if err != nil {
		return nil, err
	}
	return users.With(append(vars, configVar+"="+config, savedVar+"="+string(encode(saved)))...), nil
}

// runDirIn returns the folder of the launch that a process's environment stems from, or "".
func runDirIn(env harness.Env) string {
	if env.Get(savedVar) == "" {
		return ""
	}
	return filepath.Dir(env.Get(tuiConfigVar))
}

func envMap(env harness.Env) map[string]string {
	values := make(map[string]string, len(env))
	for _, entry := range env {
		key, value, _ := strings.Cut(entry, "=")
		values[key] = value
	}
	return values
}
