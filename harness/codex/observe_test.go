package codex

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"regroup/harness"
)

func TestObserveReadsTheStateFromTheRollout(t *testing.T) {
	for name, tt := range map[string]struct {
		lines string
		// earlier is set where the lines are from before the thread was loaded.
		earlier bool
		want    harness.State
	}{
		"idle":                     {lines: turn("one"), want: harness.Idle},
		"working":                  {lines: event(turnStarted), want: harness.Working},
		"cut off before the start": {lines: event(turnStarted), earlier: true, want: harness.Idle},
		"logged out":               {lines: failedTurn(`{"http_connection_failed":{"http_status_code":401}}`), want: harness.NeedsYou},
		"logged out before":        {lines: failedTurn(`"unauthorized"`), earlier: true, want: harness.Idle},
		"limited until later":      {lines: failedTurn(`"usage_limit_exceeded"`), earlier: true, want: harness.Limited},
		"past its limit":           {lines: failedTurn(`"usage_limit_exceeded"`) + turn("two"), want: harness.Idle},
		"another failure":          {lines: failedTurn(`"server_overloaded"`), want: harness.Idle},
	} {
		th, ago := newThreadIn(t, t.TempDir(), tt.lines), time.Minute
		if tt.earlier {
			ago = -time.Minute
		}
		live, err := New().Observe(only(agent(th.load(ago))), harness.Agent{Ref: th.Ref, PID: 10})
		if err != nil || live.State != tt.want || live.Session != th.Session || live.ResetAt.IsZero() == (tt.want == harness.Limited) {
			t.Errorf("%s: got %+v, %v", name, live, err)
		}
	}
}

// The nil Title and Screen would panic.
func TestObserveAsksTmuxNothingAboutAnIdleAgent(t *testing.T) {
	th := newThreadIn(t, t.TempDir(), turn("one"))
	live, err := New().Observe(only(agent(th.load(time.Hour))), harness.Agent{Ref: th.Ref, PID: 10, RunDir: t.TempDir()})
	want := harness.Choices{Model: "small", Mode: "sandbox_mode=read-only approval_policy=on-request"}
	if err != nil || live.Choices != want || live.Dir != "/shop" {
		t.Errorf("got %+v, %v", live, err)
	}
}

func hookCall(event, session string, more ...string) []byte {
	return fmt.Appendf(nil, `{%s}`, strings.Join(append(more, fmt.Sprintf(`"hook_event_name":%q,"session_id":%q`, event, session)), ","))
}

func TestOnlyTheThreadOnScreenSpeaksForTheAgent(t *testing.T) {
	home := t.TempDir()
	left, shown := newThreadIn(t, home, turn("one")), newThreadIn(t, home, turn("two"))
	child := begin(t, home, newID(), "", `"source":{"subagent":"review"}`).add(event(turnStarted))
	ps := processes{all: map[int]process{
		10: agent(slices.Concat(left.load(time.Hour), shown.load(time.Minute), child.load(0))),
		11: {parent: 10, name: "sh"}, 12: {parent: 11, name: "regroup"},
		13: {parent: 10, name: "bash", env: []string{threadVar + "=" + shown.Session}}, 14: {parent: 13, name: "make"},
	}}
	h := New()
	if live, err := h.Observe(ps, harness.Agent{Ref: left.Ref, PID: 10}); err != nil || live.Session != shown.Session || live.State != harness.Idle {
		t.Errorf("Observe gives %+v, %v", live, err)
	}
	if opened, err := h.Open(ps, home); err != nil || len(opened) != 2 {
		t.Errorf("Open must give both of the user's threads: %+v, %v", opened, err)
	}
	for _, tt := range []struct {
		input []byte
		want  harness.EventKind
	}{
		{hookCall("SessionEnd", left.Session), ""},
		{hookCall("Stop", child.Session), ""},
		{hookCall("UserPromptSubmit", shown.Session, `"agent_id":"a1"`), ""},
		{hookCall("Novelty", shown.Session), ""},
		{hookCall("PermissionRequest", child.Session), harness.Changed},
		{hookCall("SessionStart", shown.Session, `"source":"startup"`), harness.Cleared},
		{hookCall("SessionStart", shown.Session, `"source":"compact"`), harness.Compacted},
		{hookCall("SessionStart", shown.Session, `"source":"fork"`), harness.Resumed},
		{hookCall("Interrupt", shown.Session), harness.TurnEnded},
		{hookCall("SessionEnd", shown.Session), harness.Quit},
	} {
		e, err := h.ParseHook(ps, 12, nil, tt.input)
		if err != nil || e.Kind != tt.want || e.PID != 10 || e.Kind == harness.TurnEnded && !slices.Equal(e.Background, []string{"background terminal: make"}) {
			t.Errorf("%s: got %+v, %v", tt.input, e, err)
		}
	}
}

// The clock stands still, since a lock's age counts.
func TestTheAgentFollowsItsUserAmongLoadedThreads(t *testing.T) { synctest.Test(t, followsItsUser) }

func followsItsUser(t *testing.T) {
	home, h := t.TempDir(), New()
	first, second := newThreadIn(t, home), newThreadIn(t, home)
	files := slices.Concat(first.load(time.Hour), second.load(time.Minute))
	shows := func(want thread, why string) {
		t.Helper()
		if live, err := h.Observe(only(agent(files)), harness.Agent{Ref: first.Ref, PID: 10}); err != nil || live.Session != want.Session {
			t.Errorf("%s: got %+v, %v", why, live, err)
		}
	}
	started := func(trigger string) string {
		return event(turnStarted, `"turn_attribution":{"turn_trigger":"`+trigger+`"}`) + event(turnDone)
	}
	first.add(started("queue"))
	shows(second, "a message ran in the thread that was left")
	first.add(started("user"), started("queue"))
	shows(first, "the user went back and wrote")
	files = append(files, begin(t, home, newID(), "", `"attached_thread":true`).add(started("user")).load(0)...)
	shows(first, "a side chat")
	files = append(files, newThreadIn(t, home).load(-time.Millisecond)[0])
	shows(first, "a lock whose rollout may be about to come")
}

func TestOpenCountsHeldLocksOnly(t *testing.T) {
	th := newThreadIn(t, t.TempDir())
	files, elsewhere := th.load(0), newThreadIn(t, t.TempDir()).load(0)
	hidden := agent(nil)
	hidden.env = []string{homeVar + "=" + th.Home}
	for name, tt := range map[string]struct {
		process process
		want    []harness.Opened
	}{
		"left by a crash":      {agent([]string{"/dev/pts/1"}), nil},
		"in another home":      {agent(elsewhere), nil},
		"open in a viewer":     {process{name: "less", files: files}, nil},
		"on the daemon":        {agent(files, "app-server", "--managed-daemon"), []harness.Opened{{PID: 10, Session: th.Session, Shared: true}}},
		"files cannot be seen": {hidden, []harness.Opened{{PID: 10, Candidates: []string{th.Session}}}},
	} {
		if got, err := New().Open(only(tt.process), th.Home); err != nil || fmt.Sprint(got) != fmt.Sprint(tt.want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestAResumeThatHasYetToChooseMayHaveAnyThread(t *testing.T) {
	th := newThreadIn(t, t.TempDir())
	for args, want := range map[string]bool{"resume --last": true, "resume shop/api": true, "resume": false, "fork --last": false, "resume --last --help": false} {
		p := agent([]string{"/dev/pts/1"}, strings.Fields(args)...)
		for _, age := range []time.Duration{time.Second, 2 * lingers} {
			for _, home := range []string{th.Home, t.TempDir()} {
				p.env, p.started = []string{homeVar + "=" + home}, time.Now().Add(-age)
				got, err := New().Open(only(p), th.Home)
				if unsure := len(got) == 1 && fmt.Sprint(got[0].Candidates) == "["+th.Session+"]"; err != nil || unsure != (want && age < lingers && home == th.Home) {
					t.Errorf("%q, %s old, in %s: got %+v, %v", args, age, home, got, err)
				}
			}
		}
	}
}

func TestHasDraft(t *testing.T) {
	for screen, want := range map[string]bool{
		"": false,
		"› an old prompt\n• ok\n› Ask Codex to do anything\n  small": false,
		"› an old prompt\n• ok\n› half a thought\n  > a quote":       true,
		"› 1. first of all\n  small · ~/shop":                        true,
		"› 1. Yes, proceed\n  2. No\n  Press enter to confirm":       false,
		"• ok │ • ok\n›    │› Ask a follow-up question\n":            false,
		"  › ○ one │ • ok\n  ○ two │ › half a thought\n":             true,
		"│ a table │\n› half a thought\n  small\n":                   true,
		"! git sta": true,
	} {
		if got := New().HasDraft(screen); got != want {
			t.Errorf("%q: got %v", screen, got)
		}
	}
}

func TestAnOfferFromTheCatalogueOnDiskIsDeclined(t *testing.T) {
	home := t.TempDir()
	must(t, os.WriteFile(home+"/models_cache.json", []byte(`{"models":[{"slug":"a","upgrade":{"model":"c"}},{"slug":"c","upgrade":null}]}`), 0o600))
	got := learned{Upgrades: map[string]string{"a": "b", "z.1": "b"}}.declined(home).value
	if want := `notice.model_migrations={"a"="c","z.1"="b"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzHook(f *testing.F) {
	f.Add(hookCall("SessionStart", newID()), "a \"briefing\"\n")
	f.Add(hookCall("UserPromptSubmit", "../../etc"), "")
	f.Add([]byte(`{"hook_event_name":7}`), "")
	f.Add([]byte("null"), "")
	f.Fuzz(func(t *testing.T, input []byte, text string) {
		e, err := New().ParseHook(only(agent(nil)), 11, nil, input)
		if e.Kind != "" && (err != nil || e.Session != "" && !isID(e.Session)) {
			t.Errorf("got %+v, %v", e, err)
		}
		reply := New().HookReply(e, text)
		if (len(reply) > 0) != (e.TakesText && text != "") || len(reply) > 0 && (!json.Valid(reply) || gjson.GetBytes(reply, "*.hookEventName").Str != e.Name) {
			t.Errorf("the reply to %+v is %s", e, reply)
		}
	})
}

// A command such as status starts cold, and reads the last turn: here 1 MB.
func BenchmarkObserve(b *testing.B) {
	output := record("response_item", `"type":"function_call_output","output":"`+strings.Repeat("x", 10<<10)+`"`)
	th := newThreadIn(b, b.TempDir(), turn("one"), strings.Repeat(output, 100), event(turnDone))
	ps, a, warm := only(agent(th.load(time.Hour))), harness.Agent{Ref: th.Ref, PID: 10, RunDir: b.TempDir()}, New()
	for name, h := range map[string]func() harness.Harness{"cold": New, "unchanged": func() harness.Harness { return warm }} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := h().Observe(ps, a)
				must(b, err)
			}
		})
	}
}
