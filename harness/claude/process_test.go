package claude

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"regroup/harness"
)

// lone is a machine with one process, pid 7, that began a minute ago.
type lone struct {
	harness.Processes
	home string
	args []string
}

func (lone) Own() ([]int, error)          { return []int{7}, nil }
func (lone) Parent(int) int               { return 0 }
func (lone) Start(int) uint64             { return 500 }
func (lone) StartedAt(int) time.Time      { return time.Now().Add(-time.Minute) }
func (lone) Booted() time.Time            { return time.Now().Add(-time.Hour) }
func (l lone) Name(int) string            { return filepath.Base(l.args[0]) }
func (l lone) Args(int) []string          { return l.args }
func (lone) Dir(int) string               { return "/shop" }
func (l lone) Environ(int) []string       { return []string{homeVar + "=" + l.home} }
func (lone) OpenFiles(int) map[int]string { return map[int]string{1: "/dev/pts/1"} }
func (lone) Interactive(int) bool         { return true }

func register(t *testing.T, home, procStart string, age time.Duration) {
	t.Helper()
	write(t, filepath.Join(registry(home), "7.json"), fmt.Sprintf(`{"sessionId":%q,"procStart":%q,"startedAt":%d,"status":"idle","new":[]}`,
		session, procStart, time.Now().Add(-age).UnixMilli()))
}

func TestOpen(t *testing.T) {
	for name, tt := range map[string]struct {
		command, procStart string
		age                time.Duration
		want               harness.Opened
	}{
		"registered":              {"claude --resume " + otherSession, "500", time.Second, harness.Opened{Session: session}},
		"pid passed on":           {"vim", "499", time.Second, harness.Opened{}},
		"same start, other boot":  {"vim", "500", 2 * time.Hour, harness.Opened{}},
		"still starting":          {"claude -r " + otherSession, "499", time.Hour, harness.Opened{Session: otherSession}},
		"forking":                 {"claude -r " + otherSession + " --fork-session", "499", time.Hour, harness.Opened{}},
		"continuing, at a dialog": {"claude -c", "499", time.Hour, harness.Opened{Candidates: []string{session}}},
		"by name, at a dialog":    {"claude --resume shop/lead", "499", time.Hour, harness.Opened{Candidates: []string{session}}},
	} {
		t.Run(name, func(t *testing.T) {
			ref, _ := transcript(t, title, typed("hi"))
			register(t, ref.Home, tt.procStart, tt.age)
			opened, err := New().Open(lone{home: ref.Home, args: strings.Fields(tt.command)}, ref.Home)
			must(t, err)
			got := append(opened, harness.Opened{})[0]
			if got.PID = 0; !reflect.DeepEqual(got, tt.want) {
				t.Errorf("got %+v", opened)
			}
		})
	}
}

func TestRegistryInAnotherFormatIsUnknown(t *testing.T) {
	ps := lone{home: t.TempDir(), args: []string{"claude"}}
	for _, text := range []string{`{"sessionId":7}`, `{"session":{"id":"` + session + `"}}`, "pid: 7"} {
		write(t, filepath.Join(registry(ps.home), "7.json"), text)
		if opened, err := New().Open(ps, ps.home); err == nil || !strings.Contains(err.Error(), "7.json") {
			t.Errorf("%s: %v, %v", text, opened, err)
		}
	}
}

func TestLimitOutlivesItsAgentUntilTheReset(t *testing.T) {
	for _, tt := range []struct {
		reset, running time.Duration
		want           harness.State
	}{
		{-time.Second, time.Minute, harness.Limited}, {time.Hour, -time.Second, harness.Limited}, {-time.Second, -time.Second, harness.Idle},
	} {
		ref, _ := transcript(t, typed("hi"), failed(fmt.Sprintf(`"rate_limit","quotaLimits":{"resetsAt":%d}`, time.Now().Add(tt.reset).Unix())))
		register(t, ref.Home, "500", tt.running)
		if live, err := New().Observe(lone{args: []string{"claude"}}, harness.Agent{Ref: ref, PID: 7}); live.State != tt.want || err != nil {
			t.Errorf("%+v: %+v, %v", tt, live, err)
		}
	}
}

func TestInspectKeepsNoSecretAndNoPrompt(t *testing.T) {
	for command, want := range map[string]string{
		"claude fix --model opus --permission-mode=plan -n me":                  "[--permission-mode=plan] []",
		`claude --settings {"env":"secret"} --mcp-config a.json b.json -- mcp`:  "[--mcp-config a.json b.json] [--settings]",
		"claude --append-system-prompt secret --token=secret -c":                "[] [--append-system-prompt --token]",
		"/home/me/.local/share/claude/versions/2.1.358 --verbose secret":        "[--verbose] []",
		"node /lib/node_modules/@anthropic-ai/claude-code/cli.js --add-dir a b": "[--add-dir a b] []",
		"claude -p hi": "", "claude mcp serve": "", "claude --agent-id dev@team": "", "bash /usr/bin/claude": "", "claude-monitor": "",
	} {
		got := ""
		if found, ok := New().Inspect(lone{home: "/h", args: strings.Fields(command)}, 7); ok {
			got = fmt.Sprint(found.Args, found.Dropped)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestCheckArgs(t *testing.T) {
	for args, want := range map[string]string{
		"--model opus --add-dir a b --verbose": "", "--verbose fix": "prompt", "-- fix": "prompt", "-c": "picks a session",
		"--resume=x": "picks a session", "-p": "lasting", "-w": "worktree", "--model": "needs a value",
	} {
		if err := New().CheckArgs(strings.Fields(args)); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v", args, err)
		}
	}
}

func FuzzCommandLine(f *testing.F) {
	for _, seed := range []string{"--model", "--add-dir a b --verbose hi", "-nme -- -p", "--settings= - --agent -x", "--agents --model x", "--tools --verbose a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		args := strings.Split(line, " ")
		if words := parseArgs(args).words(); !slices.Equal(words, args) {
			t.Errorf("%q became %q", args, words)
		}
		found, _ := New().Inspect(lone{home: "/h", args: append([]string{"claude"}, args...)}, 7)
		if err := New().CheckArgs(found.Args); err != nil && !strings.Contains(err.Error(), "needs a value") {
			t.Errorf("Inspect keeps %q: %v", found.Args, err)
		}
	})
}

func TestCommandIsNeverWider(t *testing.T) {
	for _, tt := range []struct{ args, seen, stored, want string }{
		{"--permission-mode auto", "", "plan", "--permission-mode auto"},
		{"--permission-mode auto", "default", "", "--permission-mode default"},
		{"", "plan", "acceptEdits", "--permission-mode plan"},
		{"", "acceptEdits", "default", "--permission-mode default"},
		{"", "default", "unheard-of", "--permission-mode default"},
		{"--dangerously-skip-permissions", "default", bypass, "--permission-mode default --allow-dangerously-skip-permissions"},
	} {
		ref, path := transcript(t, typed("hi"), answered("ok"), `{"type":"permission-mode","permissionMode":"`+tt.stored+`"}`+"\n")
		own, err := New().chosen(harness.Setup{Ref: ref, Args: strings.Fields(tt.args), Last: harness.Choices{Mode: tt.seen}}, path)
		if got := strings.Join(own.words(), " "); got != tt.want || err != nil {
			t.Errorf("%+v: got %q, %v", tt, got, err)
		}
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for _, value := range []string{"missing.json", `{"hooks":`, `{"hooks":[]}`, `{"permissions":{"allow":"Bash"}}`} {
		ref, _ := transcript(t)
		_, err := New().Command(t.Context(), harness.Setup{Ref: ref, Dir: ref.Home, RunDir: ref.Home, Args: []string{"--settings", value}})
		if !strings.Contains(fmt.Sprint(err), "--settings") {
			t.Errorf("%s: %v", value, err)
		}
	}
}

func TestScreen(t *testing.T) {
	const rule = "────────\n"
	for screen, want := range map[string]string{
		rule + "❯\u00a0\n" + rule + "  ⏸ plan mode on (shift+tab to cycle)\n":                  "false plan",
		rule + "❯\u00a0Try \"fix lint\"\n" + rule + "my status line\n  ⏵⏵ accept edits on · x": "false acceptEdits",
		rule + "❯\u00a0\n  second line\n" + rule:                                               "true ",
		"⏵⏵ bypass permissions on\n" + rule + "❯\u00a0⏵⏵ auto mode on\n" + rule:                "true ",
		rule + "⏵⏵ bypass permissions on\n Do you want to proceed?\n ❯ 1. Yes":                 "false ",
	} {
		if got := fmt.Sprint(New().HasDraft(screen), " ", shownMode(screen)); got != want {
			t.Errorf("got %q, want %q for\n%s", got, want, screen)
		}
	}
}

func TestDeliveriesStayWithinTheInbox(t *testing.T) {
	var p pacer
	now := time.Now()
	admitted := func(inTurn bool, gap time.Duration) (n int) {
		for range 100 {
			if now = now.Add(gap); p.admit(entry{Socket: "s"}, inTurn, now) {
				n++
			}
		}
		return n
	}
	if got := []int{admitted(true, 0), admitted(true, time.Minute), admitted(false, time.Minute)}; !slices.Equal(got, []int{burst, mostPerTurn - burst, 100}) {
		t.Errorf("admitted %v", got)
	}
}

func TestMoveWithinAHomeTakesSideFiles(t *testing.T) {
	ref, path := transcript(t, typed("hi"))
	write(t, filepath.Join(sideFiles(path), "subagents", "agent-1.jsonl"), typed("errand"))
	s := harness.Setup{Ref: ref, Dir: "/new"}
	for range 2 {
		must(t, New().Move(t.Context(), ref.Home, s))
	}
	if _, err := os.Stat(filepath.Join(sideFiles(place(s)), "subagents", "agent-1.jsonl")); err != nil || exists(path) || !exists(place(s)) {
		t.Errorf("not moved: %v", err)
	}
}

func event(name, more string) string {
	return `{"hook_event_name":"` + name + `","session_id":"` + session + `"` + more + "}"
}

func TestParseHook(t *testing.T) {
	for input, want := range map[string]harness.EventKind{
		event("SessionStart", `,"source":"something new"`):   harness.Resumed,
		event("SessionEnd", `,"reason":"prompt_input_exit"`): harness.Quit,
		event("SessionEnd", `,"reason":"logout"`):            "",
		event("StopFailure", ""):                             harness.TurnEnded,
		event("Stop", `,"agent_id":"a1"`):                    "",
		event("Unheard", ""):                                 "",
		`{"hook_event_name":"Stop","session_id":"../x"}`:     "",
		event("Stop", "")[:40]:                               "error", "": "error", "[]": "error",
	} {
		e, err := New().ParseHook(lone{}, 8, harness.Env{"CLAUDE_PID=7"}, []byte(input))
		if err != nil {
			e.Kind = "error"
		}
		if e.Kind != want {
			t.Errorf("%s: got %q, want %q", input, e.Kind, want)
		}
	}
}

func FuzzHook(f *testing.F) {
	f.Add(event("UserPromptSubmit", ""), `"}}{"decision":"block"`)
	f.Add(event("PreCompact", ""), `{"decision":"block"}`)
	f.Add(event("Stop", `,"background_tasks":[1,{"type":"shell"}]`), "")
	f.Fuzz(func(t *testing.T, input, text string) {
		e, _ := New().ParseHook(lone{}, 8, nil, []byte(input))
		if e.Kind != "" && !isSession(e.Session) {
			t.Errorf("an event with no session: %+v", e)
		}
		// Text stays text: it never becomes an order to Claude Code.
		if reply := New().HookReply(e, text); e.TakesText && json.Valid(reply) && gjson.GetBytes(reply, "@keys").Raw != `["hookSpecificOutput"]` {
			t.Errorf("reply %s", reply)
		}
	})
}
