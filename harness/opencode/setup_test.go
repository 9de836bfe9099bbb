//go:build linux

package opencode

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"regroup/harness"
	"regroup/harness/harnesstest"
)

// The user's own plugins leave a trace in the request and on the disk.
const (
	usersServerPlugin = `export default { id: "users-server", server: async () => ({
  "experimental.chat.system.transform": async (_, output) => { output.system.push("from the user's plugin") } }) }`
	usersTUIPlugin = `import fs from "node:fs"
export default { id: "users-tui", tui: async (_, options) => fs.writeFileSync(options.file, "") }`
)

// TestFirstStartOfAUserWithOwnSetUp has a registry that never answers, as when the network is half up at login.
func TestFirstStartOfAUserWithOwnSetUp(t *testing.T) {
	d := subject().Drive(t)
	var installs atomic.Int32
	registry := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		installs.Add(1)
		select {
		case <-r.Context().Done():
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(registry.Close)
	d.Write(".npmrc", "registry="+registry.URL+"\n")
	d.Must(os.RemoveAll(d.Path(".config/opencode/node_modules")))

	d.Write(".config/opencode/plugins/users.js", usersServerPlugin)
	d.Write("own/tui-plugin.js", usersTUIPlugin)
	tui := d.Write("own/tui.json", fmt.Sprintf("\ufeff{ // mine\r\n\"plugin\": [[\"./tui-plugin.js\", {\"file\": %q}],],\r\n}", d.Path("tui-loaded")))
	d.Write(filepath.Join(d.Dir, "AGENTS.md"), "from the project's rules")
	inline := fmt.Sprintf(`{"instructions": [%q], "permission": {"webfetch": "deny"}}`, d.Write("own/rules.md", "from the inline config"))
	config := d.Read(".config/opencode/opencode.json")

	s := d.Setup(d.Rig.Unattended...)
	s.Env = s.Env.With(configVar+"="+inline, tuiConfigVar+"="+tui)
	s = d.Create(s)
	// OpenCode waits until a lock is a minute old, and these never will be.
	left, _ := filepath.Glob(d.Path(".local/state/opencode/locks/*.lock"))
	for _, lock := range left {
		d.Run("touch", "-d", "tomorrow", lock, lock+"/heartbeat")
	}
	a := d.Open(s)
	d.Check(installs.Load() > 0, "the start did not meet the install that stalls")

	request := a.Talk("look around " + d.Rig.Shell(`printf '%s' "$OPENCODE_CONFIG_CONTENT" >~/inline; env >~/env`))
	for _, text := range []string{"from the user's plugin", "from the project's rules", "from the inline config", harnesstest.SeatDuty} {
		d.Check(request.Has(text), "the model was not given %q", text)
	}
	d.Check(slices.Contains(request.Tools, "regroup_team_status") && !slices.Contains(request.Tools, "webfetch"), "the tools are %v", request.Tools)
	d.Check(harnesstest.Exists(d.Path("tui-loaded")), "the user's TUI plugin was not loaded")
	d.Check(d.Read(".config/opencode/opencode.json") == config, "the user's config was changed")

	shell := harness.Env(strings.Split(d.Read("env"), "\n"))
	d.Check(d.Read("inline") == inline && shell.Get(tuiConfigVar) == tui, "the agent's shell lacks the user's values: %q", shell)
	leaked := shell.Only("npm_config_fetch_*", savedVar, "OPENCODE_DISABLE_AUTOUPDATE")
	d.Check(len(leaked) == 0, "the agent's shell has %q", leaked)
	ports := listening(d, a.Agent().PID)
	d.Check(len(ports) == 0, "the agent listens at %v", ports)
}

// listening returns the addresses at which a process takes TCP connections.
func listening(d *harnesstest.Driver, pid int) (addresses []string) {
	sockets := map[string]bool{}
	for _, path := range d.Look().OpenFiles(pid) {
		sockets[path] = true
	}
	ipv6, _ := os.ReadFile("/proc/net/tcp6")
	for line := range strings.Lines(d.Read("/proc/net/tcp") + string(ipv6)) {
		const listen = "0A"
		if f := strings.Fields(line); f[3] == listen && sockets["socket:["+f[9]+"]"] {
			addresses = append(addresses, f[1])
		}
	}
	return addresses
}

func TestAgentWhosePluginDoesNotLoad(t *testing.T) {
	d := subject().Drive(t)
	d.Write(".config/opencode/tui.json", `{"plugin_enabled": {"regroup": false}}`)
	s := d.Create(d.Setup())
	a := d.Open(s)
	d.Check(strings.Contains(a.Live().Lost, "no messages"), "it shows %+v", a.Live())
	d.Check(d.Holder(s.Ref) == a.Agent().PID, "Open misses it")
	err := d.Harness.Deliver(d.Ctx, d.Look(), s, a.Agent(), harness.Message{Key: "key1", Text: "key1"})
	d.Check(isNotNow(err), "Deliver gives %v", err)

	d.Rig.NewSession(a.Pane)
	fresh := a.Say("in a new session")
	a.Until("on the new session", func(l harness.Live) bool { return l.Session == fresh.Session && l.State == harness.Idle })
}

func TestAgentWithNoProvider(t *testing.T) {
	d := subject().Drive(t)
	s := d.Setup()
	s.Env = s.Env.With(configVar + `={"disabled_providers": ["mock"]}`)
	s = d.Create(s)
	live := d.Launch(s).Is(harness.NeedsYou)
	d.Check(live.LoginError && live.Session == s.Session, "it shows %+v", live)
}
