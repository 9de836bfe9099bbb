package opencode

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"regroup/harness"
)

// object is a JSON object that keeps its order, since the last permission rule that matches wins.
type object []member

type member struct{ key, raw string }

func objectOf(value gjson.Result) object {
	var o object
	if value.IsObject() {
		for key, item := range value.ForEach {
			o = append(o, member{key.String(), item.Raw})
		}
	}
	return o
}

// parseConfig reads a config of the user's, which may have comments and trailing commas.
func parseConfig(text []byte) (object, error) {
	text = bytes.TrimSpace(pretty.Spec(bytes.TrimPrefix(text, []byte("\ufeff"))))
	if len(text) > 0 && (text[0] != '{' || !gjson.ValidBytes(text)) {
		return nil, errors.New("it is not a JSON object")
	}
	return objectOf(gjson.ParseBytes(text)), nil
}

func (o object) get(key string) gjson.Result {
	for _, m := range slices.Backward(o) {
		if m.key == key {
			return gjson.Parse(m.raw)
		}
	}
	return gjson.Result{}
}

// with puts a member last.
func (o object) with(key, raw string) object {
	return append(slices.DeleteFunc(slices.Clone(o), func(m member) bool { return m.key == key }), member{key, raw})
}

// adding appends an item to the list under key.
func (o object) adding(key, raw string) object {
	var items []string
	for _, item := range o.get(key).Array() {
		items = append(items, item.Raw)
	}
	return o.with(key, list(append(items, raw)))
}

func (o object) String() string {
	members := make([]string, len(o))
	for i, m := range o {
		members[i] = string(encode(m.key)) + ":" + m.raw
	}
	return "{" + strings.Join(members, ",") + "}"
}

func list(items []string) string { return "[" + strings.Join(items, ",") + "]" }

// literal is value as JSON in which OpenCode finds no {env:…} or {file:…} to expand.
func literal[T any](value T) string {
	return strings.NewReplacer("{env:", `\u007benv:`, "{file:", `\u007bfile:`).Replace(string(encode(value)))
}

func fileURL(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() }

type mcpServer struct {
	Type        string            `json:"type"`
	Command     []string          `json:"command"`
	Environment map[string]string `json:"environment"`
}

// serverConfig adds Regroup's plugin, instructions and tools to the user's inline config.
func serverConfig(s harness.Setup, users string, mcpEnv map[string]string) (string, error) {
	config, err := parseConfig([]byte(users))
	if err != nil {
		return "", fmt.Errorf("add to %s: %w", configVar, err)
	}
	permission := objectOf(config.get("permission"))
	if all := config.get("permission"); all.Type == gjson.String {
		permission = object{{"*", all.Raw}}
	}
	if parseArgs(s.Args).value("agent") == askFirst && !config.get("agent").Get(askFirst).Exists() {
		config = config.with("agent", objectOf(config.get("agent")).with(askFirst, askingAgent(s)).String())
	}
	mcp := literal(mcpServer{"local", []string{s.Self, "mcp"}, mcpEnv})
	return config.
		adding("plugin", literal(fileURL(filepath.Join(s.RunDir, "server.js")))).
		adding("instructions", literal(filepath.Join(s.RunDir, instructionsFile))).
		with("mcp", objectOf(config.get("mcp")).with("regroup", mcp).String()).
		with("permission", permission.with("regroup_*", `"allow"`).String()).
		String(), nil
}

// tuiConfig adds Regroup's plugin to a copy of the file that the user's OPENCODE_TUI_CONFIG names.
func tuiConfig(s harness.Setup) ([]byte, error) {
	var config object
	if path := usersEnv(s.Env).Get(tuiConfigVar); path != "" {
		if !filepath.IsAbs(path) {
			path = filepath.Join(s.Dir, path)
		}
		text, err := os.ReadFile(path)
		if err == nil {
			config, err = parseConfig(text)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("add to %s: %w", path, err)
		}
		config = anchorPlugins(config, filepath.Dir(path))
	}
	return []byte(config.adding("plugin", literal(fileURL(filepath.Join(s.RunDir, "tui.js")))).String()), nil
}

// anchorPlugins makes the paths of plugins absolute, since they are relative to their config file.
func anchorPlugins(config object, dir string) object {
	var entries []string
	for _, entry := range config.get("plugin").Array() {
		// An entry is a name, or a name and its options.
		if spec := entry.Array(); len(spec) > 0 && strings.HasPrefix(spec[0].Str, ".") {
			entry.Raw = strings.Replace(entry.Raw, spec[0].Raw, literal(fileURL(filepath.Join(dir, spec[0].Str))), 1)
		}
		entries = append(entries, entry.Raw)
	}
	return config.with("plugin", list(entries))
}

// configs reads the user's configs that apply in a folder. One that cannot be read stops OpenCode itself.
func configs(dir string, env harness.Env) []object {
	global := filepath.Join(cmp.Or(env.Get("XDG_CONFIG_HOME"), filepath.Join(env.Get("HOME"), ".config")), "opencode")
	files := []string{env.Get("OPENCODE_CONFIG")}
	folders := []string{global}
	if own := env.Get("OPENCODE_CONFIG_DIR"); own != "" {
		folders = append(folders, own)
	}
	// A project's config is looked for up to the top of its repository.
	for ; ; dir = filepath.Dir(dir) {
		folders = append(folders, dir, filepath.Join(dir, ".opencode"))
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			break
		}
	}
	for _, folder := range folders {
		files = append(files, filepath.Join(folder, "opencode.json"), filepath.Join(folder, "opencode.jsonc"))
	}
	inline, _ := parseConfig([]byte(env.Get(configVar)))
	all := []object{inline}
	for _, file := range files {
		text, _ := os.ReadFile(file)
		config, _ := parseConfig(text)
		all = append(all, config)
	}
	return all
}

// MoreSecrets implements harness.Launcher: the variables that a provider's settings name as {env:NAME}.
func (*openCode) MoreSecrets(_, dir string, env harness.Env) (names []string) {
	for _, config := range configs(dir, env) {
		for _, rest := range strings.Split(config.get("provider").Raw, "{env:")[1:] {
			name, _, _ := strings.Cut(rest, "}")
			names = append(names, name)
		}
	}
	return names
}
