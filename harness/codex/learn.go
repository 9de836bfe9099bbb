package codex

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/tidwall/gjson"

	"regroup/harness"
)

// learned is what only Codex can tell about the user's set-up.
type learned struct {
	// Trust is the hooks.state that vouches for Regroup's hooks by their hashes,
	// and for no others. It is empty where the user has turned hooks off.
	Trust string
	// Instructions and CompactPrompt are the user's own, which Regroup's would replace.
	Instructions, CompactPrompt string
	// OwnGrace is set where the user has said how long a turn waits for MCP servers.
	OwnGrace bool
	// Upgrades maps a model to the newer one that Codex offers in its place.
	Upgrades map[string]string
}

// declined marks each offer of a newer model as seen, since it would hold up a
// start. Codex's catalogue on disk may be newer than what was learned.
func (l learned) declined(home string) option {
	upgrades := map[string]string{}
	maps.Copy(upgrades, l.Upgrades)
	catalogue, _ := os.ReadFile(filepath.Join(home, "models_cache.json"))
	noteUpgrades(upgrades, gjson.GetBytes(catalogue, "models"), "slug", "upgrade.model")
	var pairs []string
	for _, model := range slices.Sorted(maps.Keys(upgrades)) {
		pairs = append(pairs, quote(model)+"="+quote(upgrades[model]))
	}
	return setting("notice.model_migrations", "{"+strings.Join(pairs, ",")+"}")
}

func noteUpgrades(upgrades map[string]string, models gjson.Result, from, to string) {
	for _, model := range models.Array() {
		if newer := model.Get(to).Str; newer != "" {
			upgrades[model.Get(from).Str] = newer
		}
	}
}

func (l learned) instructions(s harness.Setup) string {
	return strings.TrimSpace(l.Instructions + "\n\n" + s.Instructions)
}

// learn asks Codex once for each set-up, so that a resume starts no other process.
func learn(ctx context.Context, s harness.Setup) (l learned, err error) {
	file := filepath.Join(s.CacheDir, fingerprint(s)+".json")
	if text, err := os.ReadFile(file); err == nil && json.Unmarshal(text, &l) == nil {
		return l, nil
	}
	if l, err = ask(ctx, s); err != nil || s.CacheDir == "" {
		return l, err
	}
	// Without the cache the next start only takes longer.
	text, _ := json.Marshal(l)
	_ = renameio.WriteFile(file, text, 0o600, renameio.WithTempDir(s.CacheDir))
	return l, nil
}

func ask(ctx context.Context, s harness.Setup) (learned, error) {
	profile, err := readConfig(profileFile(s))
	if err != nil {
		return learned{}, err
	}
	var hooks, read, models gjson.Result
	if err := serve(ctx, s, append(lean(), hookSettings(s.Self)...), func(c *server) (err error) {
		if hooks, err = c.call("hooks/list", folderParams{Dirs: []string{s.Dir}}); err == nil {
			read, err = c.call("config/read", folderParams{Dir: s.Dir})
		}
		// Without the list an offer may show, and nothing is lost.
		models, _ = c.call("model/list", json.RawMessage(`{"includeHidden":true}`))
		return err
	}); err != nil {
		return learned{}, err
	}
	// The app server takes no profile. One ranks below flags and a project's config.
	effective := func(key, inProfile string) string {
		if origin := read.Get("origins." + key + ".name.type").Str; origin == "sessionFlags" || origin == "project" {
			inProfile = ""
		}
		return cmp.Or(inProfile, read.Get("config."+key).Str)
	}
	l := learned{
		Instructions:  effective("developer_instructions", profile.Instructions),
		CompactPrompt: effective("compact_prompt", profile.CompactPrompt),
		OwnGrace:      profile.Grace != nil || read.Get("origins."+keyGrace).Exists(),
		Upgrades:      map[string]string{},
	}
	noteUpgrades(l.Upgrades, models.Get("data"), "model", "upgrade")
	var trusted []string
	for _, hook := range hooks.Get(`data.0.hooks.#(source=="sessionFlags")#`).Array() {
		trusted = append(trusted, fmt.Sprintf("%s={trusted_hash=%s}", quote(hook.Get("key").Str), quote(hook.Get("currentHash").Str)))
	}
	if on := profile.Features.Hooks; len(trusted) > 0 && (on == nil || *on) {
		l.Trust = "{" + strings.Join(trusted, ",") + "}"
	}
	return l, nil
}

// fingerprint changes with all that ask's answer depends on. Codex often writes
// to its config, so that counts only where it mentions something of interest.
func fingerprint(s harness.Setup) string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q %q %q", s.Home, s.Program, append(configOptions(s), hookSettings(s.Self)...).args())
	programs := []string{s.Program[0]}
	for _, dir := range filepath.SplitList(s.Env.Get("PATH")) {
		programs = append(programs, filepath.Join(dir, name))
	}
	for _, program := range programs {
		if info, err := os.Stat(program); err == nil {
			fmt.Fprintln(sum, info.Size(), info.ModTime().UnixNano())
		}
	}
	var all []byte
	for _, file := range layers(s) {
		if text, err := os.ReadFile(file); err == nil {
			all = fmt.Appendf(all, "%q %q", filepath.Dir(file), text)
		}
	}
	for _, word := range []string{"hooks", "developer_instructions", "compact_prompt", keyGrace} {
		if bytes.Contains(all, []byte(word)) {
			fmt.Fprintf(sum, "%q %s", s.Dir, all)
			break
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:16])
}
