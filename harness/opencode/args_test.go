package opencode

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"regroup/harness"
)

// process is one entry of a made-up process table, whose pids are places in it. The other questions are not asked.
type process struct {
	parent    int
	args, env []string
}

type table struct {
	harness.Processes
	all []process
}

func tableOf(all ...process) table       { return table{all: append([]process{{}}, all...)} }
func (t table) Parent(pid int) int       { return t.all[pid].parent }
func (t table) Name(pid int) string      { return filepath.Base(t.all[pid].args[0]) }
func (t table) Args(pid int) []string    { return t.all[pid].args }
func (t table) Environ(pid int) []string { return t.all[pid].env }
func (table) Dir(int) string             { return "/shop" }
func (table) Interactive(int) bool       { return true }

func inspect(args ...string) (harness.Found, bool) {
	return New().Inspect(tableOf(process{args: append([]string{name}, args...)}), 1)
}

func TestCheckArgs(t *testing.T) {
	for line, refused := range map[string]string{
		"": "", "--agent plan -m a/b --auto": "", "--port=4096 --print-logs": "", "--agent run": "",
		"-s ses_1": "--session", "--session=ses_1": "--session", "-cm a/b": "--continue", "--fork": "--fork",
		"--prompt hello": "--prompt", "--mini": "--mini", "run hello": `"run"`, "--auto ../other": `"../other"`, "-- --auto": `"--auto"`,
	} {
		err := New().CheckArgs(strings.Fields(line))
		if (err == nil) != (refused == "") || err != nil && !strings.Contains(err.Error(), refused) {
			t.Errorf("CheckArgs(%s) = %v, want it to name %q", line, err, refused)
		}
	}
}

func TestInspect(t *testing.T) {
	found, ok := inspect("shop", "--prompt", "a secret", "-m", "a/b", "--yolo", "--agent=plan", "--port", "1", "--token", "a secret")
	if !ok || found.Model != "a/b" || !slices.Equal(found.Args, []string{"--yolo", "--agent=plan"}) || !slices.Equal(found.Dropped, []string{"--token"}) {
		t.Errorf("Inspect gives %+v, %v", found, ok)
	}
	for _, line := range []string{"run hello", "--print-logs serve", "attach http://127.0.0.1:1", "import a.json", "-v", "--help"} {
		if _, ok := inspect(strings.Fields(line)...); ok {
			t.Errorf("opencode %s passes for an agent", line)
		}
	}
}

func TestRecognise(t *testing.T) {
	ps := tableOf(
		process{args: []string{"/usr/lib/node_modules/opencode-ai/bin/opencode.exe"}},
		process{args: []string{"node", "/usr/bin/opencode"}},
		process{args: []string{"opencode", "x", "pyright"}, env: []string{"BUN_BE_BUN=1"}},
		process{args: []string{"opencode-notes"}},
	)
	for pid := 1; pid <= 4; pid++ {
		if got := New().Recognise(ps, pid); got != (pid == 1) {
			t.Errorf("Recognise(%q) = %v", ps.Args(pid), got)
		}
	}
}

func seat(t testing.TB, env ...string) harness.Setup {
	return harness.Setup{
		Ref: harness.Ref{Home: "/home/u/.local/share/opencode", Session: "ses_1"}, Program: []string{name},
		Env: append(env, "HOME=/home/u"), Self: "/bin/regroup", RunDir: t.TempDir(),
	}
}

func TestCommandNeverWidens(t *testing.T) {
	for _, c := range []struct{ args, mode, want string }{
		{"--agent plan --auto -m a/b", "", "--model=a/b --agent=plan --auto"},
		{"--yolo --print-logs", "plan", "--agent=plan --print-logs"},
		{"--agent plan", "build+auto", "--agent=build --auto"},
		{"--auto=no", "", ""}, {"--auto=", "", ""}, {"--auto false", "", ""},
	} {
		s := seat(t)
		s.Args, s.Last.Mode = strings.Fields(c.args), c.mode
		command, err := New().Command(t.Context(), s)
		if got := strings.Join(command.Args[3:], " "); err != nil || got != c.want {
			t.Errorf("%q, last in %q: %q, %v; want %q", c.args, c.mode, got, err, c.want)
		}
	}
}

func TestCommandRefusesWhatItCannotKeep(t *testing.T) {
	broken := filepath.Join(t.TempDir(), "tui.json")
	if err := os.WriteFile(broken, []byte("{plugin"), 0o600); err != nil {
		t.Fatal(err)
	}
	for entry, named := range map[string]string{configVar + "=[1]": configVar, databaseVar + "=x.db": databaseVar, tuiConfigVar + "=" + broken: broken} {
		if _, err := New().Command(t.Context(), seat(t, entry)); err == nil || !strings.Contains(err.Error(), named) {
			t.Errorf("with %s: %v", entry, err)
		}
	}
}

// lateStarts has this process start before any lock was made, and all others after.
type lateStarts struct{ harness.Processes }

func (lateStarts) StartedAt(pid int) time.Time {
	if pid == os.Getpid() {
		return time.Time{}
	}
	return time.Date(2026, 1, 1, 12, 0, 5, 0, time.UTC)
}

func TestCommandDropsOnlyDeadLocks(t *testing.T) {
	state := t.TempDir()
	host, _ := os.Hostname()
	const ended = 1<<22 + 1
	holder := func(pid int, host string) string {
		return fmt.Sprintf(`{"pid":%d,"hostname":%q,"createdAt":"2026-01-01T12:00:00.000Z"}`, pid, host)
	}
	locks := filepath.Join(state, name, "locks")
	if err := os.CopyFS(locks, fstest.MapFS{
		"held.lock/meta.json":      {Data: []byte(holder(os.Getpid(), host))},
		"elsewhere.lock/meta.json": {Data: []byte(holder(ended, host+"2"))},
		"dead.lock/meta.json":      {Data: []byte(holder(ended, host))},
		"reused.lock/meta.json":    {Data: []byte(holder(os.Getppid(), host))},
		"torn.lock/meta.json":      {},
	}); err != nil {
		t.Fatal(err)
	}
	s := seat(t, "XDG_STATE_HOME="+state)
	s.Procs = lateStarts{}
	_, err := New().Command(t.Context(), s)
	if left, _ := fs.Glob(os.DirFS(locks), "*"); err != nil || !slices.Equal(left, []string{"elsewhere.lock", "held.lock"}) {
		t.Errorf("it leaves %v, %v", left, err)
	}
}

// The user's inline config may hold keys, and an agent may restore another from its own environment.
func TestAgentEnvKeepsTheUsers(t *testing.T) {
	base := seat(t)
	rapid.Check(t, func(t *rapid.T) {
		secret := "secret" + rapid.StringMatching(`[ -~я\n]*`).Draw(t, "secret")
		s := base
		s.Self = "/" + rapid.SampledFrom([]string{"bin", "{env:HOME}", `a "b" {file:c}`}).Draw(t, "self")
		s.Home = rapid.SampledFrom([]string{s.Home, "/home/u/.work"}).Draw(t, "home")
		s.Env = s.Env.With(configVar+`={"permission":"ask","plugin":["own"],"username":`+literal(secret)+`}`, "npm_config_fetch_retries=5")
		command, err := New().Command(t.Context(), s)
		if err != nil {
			t.Fatal(err)
		}
		if back := usersEnv(command.Env); !slices.Equal(slices.Sorted(slices.Values(back)), slices.Sorted(slices.Values(s.Env))) {
			t.Errorf("%q comes back as %q", s.Env, back)
		}
		config := gjson.Parse(command.Env.Get(configVar))
		if config.Get("username").Str != secret || config.Get("plugin.0").Str != "own" || config.Get("mcp.regroup.command.0").Str != s.Self ||
			config.Get("permission").Raw != `{"*":"ask","regroup_*":"allow"}` || mentions(config.Raw, "{env:", "{file:") {
			t.Errorf("the config is %s", config.Raw)
		}
		if homeIn(command.Env) != dataDir(s.Home) {
			t.Errorf("the home is %s", homeIn(command.Env))
		}
		for _, file := range []string{launchFile, tuiConfigFile} {
			if text, err := os.ReadFile(filepath.Join(s.RunDir, file)); err != nil || strings.Contains(string(text), "secret") {
				t.Errorf("%s holds %s, %v", file, text, err)
			}
		}
	})
}

func FuzzCommandLine(f *testing.F) {
	for _, line := range []string{"-cm|a/b", "--prompt|x|--agent|--auto", "--agent=|--|run", "-|--=|-я", "--pure|true|--log-level|DEBUG"} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		args := strings.Split(line, "|")
		found, _ := inspect(args...)
		if err := New().CheckArgs(found.Args); err != nil {
			t.Errorf("of %q it keeps %q: %v", args, found.Args, err)
		}
		if parseArgs(found.Args).on("auto") && !parseArgs(args).on("auto") {
			t.Errorf("%q is wider than %q", found.Args, args)
		}
	})
}

func FuzzConfig(f *testing.F) {
	for _, text := range []string{"", `{"plugin":"one",/* c */}`, `{"mcp":1,"mcp":{"a":{}},"permission":[]}`, `{"a`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		config, err := serverConfig(harness.Setup{Self: "/regroup"}, text, nil)
		if err == nil && (!gjson.Valid(config) || gjson.Get(config, "mcp.regroup.command.0").Str != "/regroup") {
			t.Errorf("%q gives %s", text, config)
		}
	})
}
