package codex

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"regroup/harness"
)

const configFile = "config.toml"

// config is what Regroup reads of one of the user's config files.
type config struct {
	Instructions    string `toml:"developer_instructions"`
	CompactPrompt   string `toml:"compact_prompt"`
	CredentialStore string `toml:"cli_auth_credentials_store"`
	SQLiteHome      string `toml:"sqlite_home"`
	OSSProvider     string `toml:"oss_provider"`
	Grace           *int   `toml:"mcp_optional_startup_grace_ms"`
	Features        struct {
		Hooks *bool `toml:"hooks"`
	} `toml:"features"`
	Providers map[string]struct {
		Key     string            `toml:"env_key"`
		Headers map[string]string `toml:"env_http_headers"`
	} `toml:"model_providers"`
}

// table is config that is passed on unread.
type table map[string]any

// add takes another table in by dotted keys, since a whole table would replace what flags set in it.
func (t table) add(prefix string, other table) {
	for key, value := range other {
		inner, nested := value.(map[string]any)
		for innerKey := range inner {
			nested = nested && !strings.Contains(innerKey, ".")
		}
		if nested {
			t.add(prefix+key+".", inner)
		} else {
			t[prefix+key] = value
		}
	}
}

func readTOML[T any](path string) (value T, err error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return value, nil
	} else if err != nil {
		return value, err
	}
	if err := toml.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &value); err != nil {
		return value, fmt.Errorf("%s: %w", path, err)
	}
	return value, nil
}

func readConfig(path string) (config, error) { return readTOML[config](path) }

// MoreSecrets implements harness.Launcher. A config that cannot be read stops Codex itself.
func (*Harness) MoreSecrets(home, _ string, _ harness.Env) (names []string) {
	c, _ := readConfig(filepath.Join(home, configFile))
	for _, provider := range c.Providers {
		names = slices.AppendSeq(append(names, provider.Key), maps.Values(provider.Headers))
	}
	return names
}

// profileFile returns the file that the seat's --profile names, or "".
func profileFile(s harness.Setup) string {
	if profile := parse(s.Args).value(flagProfile); profile != "" {
		return filepath.Join(s.Home, profile+"."+configFile)
	}
	return ""
}

// threadConfig stands in for the flags that the app server lacks. It matters
// most for the provider, which a thread keeps for life.
func threadConfig(s harness.Setup) (table, error) {
	profile, err := readTOML[table](profileFile(s))
	if err != nil {
		return nil, err
	}
	overrides := table{}
	overrides.add("", profile)
	all := parse(s.Args)
	for _, o := range all {
		delete(overrides, o.key())
	}
	if all.has(flagOSS) {
		base, err := readConfig(filepath.Join(s.Home, configFile))
		if err != nil {
			return nil, err
		}
		inProfile, _ := overrides["oss_provider"].(string)
		provider := cmp.Or(all.value(flagProvider), inProfile, base.OSSProvider)
		if provider == "" {
			return nil, fmt.Errorf("%s names no provider: add %s", flagOSS, flagProvider)
		}
		overrides[keyProvider] = provider
	}
	// An open goal would start a turn as soon as the thread is loaded.
	overrides[keyGoals] = false
	return overrides, nil
}

// configOptions are the seat's options that the app server takes too.
func configOptions(s harness.Setup) options {
	return parse(s.Args).without(func(o option) bool { return !o.is(flagConfig, flagEnable, flagDisable) })
}

// layers lists the files that may hold config for a seat.
func layers(s harness.Setup) []string {
	files := []string{
		"/etc/codex/config.toml", "/etc/codex/managed_config.toml", "/etc/codex/requirements.toml",
		filepath.Join(s.Home, configFile), profileFile(s),
	}
	for dir := s.Dir; ; dir = filepath.Dir(dir) {
		if file := filepath.Join(dir, ".codex", configFile); !slices.Contains(files, file) {
			files = append(files, file)
		}
		if dir == filepath.Dir(dir) {
			return files
		}
	}
}

// quote writes a TOML string. JSON's escapes are a subset of TOML's, but JSON leaves DEL as it is.
func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return strings.ReplaceAll(string(quoted), "\x7f", `\u007f`)
}
