package codex

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"pgregory.net/rapid"

	"regroup/harness"
)

func TestCheckArgs(t *testing.T) {
	for args, refusal := range map[string]string{
		"":                                 "",
		"-m resume -sread-only --search":   "",
		"-c model_reasoning_effort=high":   "",
		"--yolo --add-dir /tmp --novelty":  "",
		"resume --last":                    "subcommand",
		"--search hello":                   "prompt",
		"-- --search":                      "prompt",
		"-i shot.png":                      "prompt",
		"-C/elsewhere":                     "folder",
		"--remote=unix://":                 "elsewhere",
		"-V":                               "no agent",
		"--search -m":                      "needs a value",
		"--config=hooks.Stop=[]":           "clash",
		"-c tui.terminal_title=[] --model": "needs a value",
	} {
		err := New().CheckArgs(strings.Fields(args))
		if (err == nil) != (refusal == "") || err != nil && !strings.Contains(err.Error(), refusal) {
			t.Errorf("%q: got %v, want %q", args, err, refusal)
		}
	}
}

func TestInspectKeepsOnlyWhatIsSafe(t *testing.T) {
	for args, want := range map[string]*harness.Found{
		"": {},
		"resume --last -m big -s read-only hello": {Model: "big", Args: []string{"--sandbox", "read-only"}},
		"-C api --add-dir ../lib":                 {Dir: "/shop/api", Args: []string{"--add-dir", "/shop/lib"}},
		"-c model_provider=mine -c mcp_servers.x.env.KEY=secret --dangerously-bypass-hook-trust": {
			Args: []string{"--config", "model_provider=mine"}, Dropped: []string{"--config", "--dangerously-bypass-hook-trust"},
		},
		"-m exec":          {Model: "exec"},
		"-- exec":          {},
		"-m big exec work": nil,
		"app-server":       nil,
		"--remote ws://x":  nil,
		"--version":        nil,
	} {
		got, ok := New().Inspect(only(agent(nil, strings.Fields(args)...)), 10)
		if want != nil {
			if want.Home = "/home/me/.codex"; want.Dir == "" {
				want.Dir = "/shop"
			}
		}
		if ok != (want != nil) || ok && !reflect.DeepEqual(got, *want) {
			t.Errorf("%q: got %+v, %v; want %+v", args, got, ok, want)
		}
	}
}

func TestRecognise(t *testing.T) {
	for program, want := range map[[2]string]bool{
		{"codex", "/opt/bin/codex"}:                            true,
		{".codex-wrapped", "codex"}:                            true,
		{"codex-x86_64-un", "codex-x86_64-unknown-linux-musl"}: true,
		{"codex", "/bin/sh"}:                                   false,
		{"node", "node"}:                                       false,
		{"codex", "codex-linux-sandbox"}:                       false,
		{"codex-code-mode", "codex-code-mode-host"}:            false,
	} {
		if got := New().Recognise(only(process{name: program[0], args: program[1:]}), 10); got != want {
			t.Errorf("%q: got %v", program, got)
		}
	}
}

func FuzzCommandLine(f *testing.F) {
	for _, seed := range []string{"resume\x00--last", "-mbig\x00-s=read-only", "-c\x00-x", "--\x00-m", "-p\x00", "--add-dir", "-0\x00-a", "--search=1\x00-\x00-é"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		args := strings.Split(line, "\x00")
		if all := parse(args); New().CheckArgs(args) == nil && !slices.Equal(parse(all.args()), all) {
			t.Errorf("%q is passed on as %q", args, all.args())
		}
		if found, ok := New().Inspect(only(agent(nil, args...)), 10); ok && New().CheckArgs(found.Args) != nil {
			t.Errorf("of %q a seat would keep %q", args, found.Args)
		}
	})
}

func FuzzQuote(f *testing.F) {
	f.Add("\"касса\" \\ \n\t\x00\x1b\x7f \u2028 <&> ''' 😀")
	f.Fuzz(func(t *testing.T, text string) {
		var got struct{ Text string }
		if err := toml.Unmarshal([]byte("Text="+quote(text)), &got); err != nil || utf8.ValidString(text) && got.Text != text {
			t.Errorf("%q is read as %q, %v", text, got.Text, err)
		}
	})
}

func TestAModeSurvivesTheStore(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var m mode
		for _, f := range m.fields() {
			*f.value = rapid.String().Draw(t, f.key)
		}
		if got := parseMode(m.String()); got != m {
			t.Fatalf("%+v comes back as %+v", m, got)
		}
	})
}

func TestAResumeIsNeverWiderThanLastSeen(t *testing.T) {
	const narrow, wide = "sandbox_mode=read-only approval_policy=on-request", "sandbox_mode=danger-full-access approval_policy=never"
	const narrowArgs = "--search --sandbox read-only --ask-for-approval on-request"
	for name, tt := range map[string]struct{ args, seen, stored, want string }{
		"narrowed in the agent":        {"--yolo --search --add-dir /lib", narrow, readOnly, narrowArgs},
		"narrowed after the last look": {"--search -c sandbox_mode=danger-full-access", wide, readOnly, narrowArgs},
		"widened in another terminal":  {"--search", narrow, fullAccess, narrowArgs},
		"widened in the agent":         {"-s read-only", wide, fullAccess, "--sandbox danger-full-access --ask-for-approval never"},
		"never seen":                   {"-s workspace-write", "", fullAccess, "--sandbox workspace-write"},
	} {
		s := harness.Setup{Ref: newThreadIn(t, t.TempDir(), settings("small", tt.stored)).Ref, Last: harness.Choices{Mode: tt.seen}}
		if got := strings.Join(new(Harness).lastMode(s).applyTo(parse(strings.Fields(tt.args))).args(), " "); got != tt.want {
			t.Errorf("%s: got %q, want %q", name, got, tt.want)
		}
	}
}
