package claude

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/tidwall/gjson"
)

// userSettings is what Regroup must know of the user's own settings.
type userSettings struct {
	// hooksOff is "true", "false" or unset.
	hooksOff string
	// inbound is "accept", "hold", "refuse" or unset.
	inbound string
	model   string
	mode    string
	// denies and asks are set where a permission rule does so.
	denies, asks bool
}

func parseSettings(text []byte) userSettings {
	get := func(path string) string { return gjson.GetBytes(text, path).String() }
	s := userSettings{hooksOff: get("disableAllHooks"), inbound: get("crossSessionInbound"), model: cmp.Or(get("env.ANTHROPIC_MODEL"), get("model"))}
	s.mode = get("permissions.defaultMode")
	s.denies, s.asks = get("permissions.deny.0") != "", get("permissions.ask.0") != ""
	if get("allowManagedHooksOnly") == "true" {
		s.hooksOff = "true"
	}
	return s
}

// settingsText returns what a --settings value stands for.
func settingsText(dir, value string) ([]byte, error) {
	if inline(value) {
		return []byte(value), nil
	}
	text, err := os.ReadFile(absolute(dir, value))
	return bytes.TrimPrefix(text, []byte("\ufeff")), err
}

// effective merges the settings that apply to an agent. A file that cannot be
// read sets nothing, as for Claude Code itself.
func (h *Harness) effective(home, dir string, args flags) userSettings {
	managed := "/etc/claude-code/managed-settings.json"
	if runtime.GOOS == "darwin" {
		managed = "/Library/Application Support/ClaudeCode/managed-settings.json"
	}
	var merged userSettings
	for _, source := range []struct{ name, value string }{
		{"user", filepath.Join(home, "settings.json")},
		{"project", filepath.Join(dir, ".claude", "settings.json")},
		{"local", filepath.Join(dir, ".claude", "settings.local.json")},
		{"", args.value("--settings")},
		{"", managed},
	} {
		if source.value == "" || args.has("--setting-sources") && !strings.Contains(args.value("--setting-sources"), source.name) {
			continue
		}
		var s userSettings
		if inline(source.value) {
			s = parseSettings([]byte(source.value))
		} else {
			s, _ = h.settings.get(absolute(dir, source.value), func(path string) (userSettings, error) {
				text, err := settingsText(dir, path)
				return parseSettings(text), err
			})
		}
		merged.hooksOff, merged.model = cmp.Or(s.hooksOff, merged.hooksOff), cmp.Or(s.model, merged.model)
		merged.denies, merged.asks = merged.denies || s.denies, merged.asks || s.asks
		// A clone must not be able to widen the mode.
		if (source.name == "project" || source.name == "local") && s.mode != "" {
			s.mode = narrower(cmp.Or(merged.mode, "default"), s.mode)
		}
		merged.mode = cmp.Or(s.mode, merged.mode)
		// A project can only tighten, and Regroup's own "accept" must not hide its "hold".
		if s.inbound != "" && (s.inbound != "accept" || merged.inbound == "") {
			merged.inbound = s.inbound
		}
	}
	if args.has("--bare", "--safe-mode") {
		merged.hooksOff = "true"
	}
	return merged
}

// holds reports whether each message waits in the pane for the user's approval.
func (s userSettings) holds(seated bool, mode string) bool {
	return !slices.Contains([]string{"", "accept", "refuse"}, s.inbound) || s.inbound == "" && !seated && mode == bypass
}

// lost says what the settings take from a role.
func (s userSettings) lost(seated bool, mode string) string {
	var parts []string
	if s.hooksOff == "true" && seated {
		parts = append(parts, "hooks are off, so there is no briefing after a compaction, and /exit reads as offline")
	}
	switch {
	case s.inbound == "refuse":
		parts = append(parts, "crossSessionInbound is refuse, so messages wait until the agent reads them")
	case !s.holds(seated, mode):
	case s.inbound != "":
		parts = append(parts, "crossSessionInbound is hold, so messages are held in the pane for your approval")
	default:
		parts = append(parts, "it bypasses permissions, so messages are held in the pane for your approval")
	}
	return strings.Join(parts, "; ")
}

// object is a JSON object whose other members pass through untouched.
type object map[string]json.RawMessage

// add appends a value to the list at o[section][key].
func (o object) add(section, key string, value json.RawMessage) error {
	var inner map[string]json.RawMessage
	var list []json.RawMessage
	if o[section] != nil {
		if err := json.Unmarshal(o[section], &inner); err != nil {
			return fmt.Errorf("%s: %w", section, err)
		}
	}
	if inner == nil {
		inner = object{}
	}
	if inner[key] != nil {
		if err := json.Unmarshal(inner[key], &list); err != nil {
			return fmt.Errorf("%s.%s: %w", section, key, err)
		}
	}
	inner[key] = encode(append(list, value))
	o[section] = encode(inner)
	return nil
}

// encode is for values that always have a JSON form.
func encode[T any](value T) json.RawMessage {
	text, _ := json.Marshal(value)
	return text
}

// launchSettings adds Regroup's hooks and its one allow rule to the user's own
// --settings, since Claude Code reads only the last that it is given.
func launchSettings(own []byte, self string, accept bool) ([]byte, error) {
	settings := object{}
	if len(bytes.TrimSpace(own)) > 0 {
		if err := json.Unmarshal(own, &settings); err != nil || settings == nil {
			return nil, cmp.Or(err, fmt.Errorf("%s is not an object", own))
		}
	}
	if accept {
		settings["crossSessionInbound"] = encode("accept")
	}
	command := encode(shellquote.Join(self, "hook", program))
	hook := json.RawMessage(`{"hooks":[{"type":"command","timeout":10,"command":` + string(command) + `}]}`)
	for event := range strings.FieldsSeq(hookEvents) {
		if err := settings.add("hooks", event, hook); err != nil {
			return nil, err
		}
	}
	err := settings.add("permissions", "allow", encode("mcp__regroup"))
	return encode(settings), err
}
