package opencode

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"regroup/harness"
)

func reporting(t testing.TB, state string) harness.Agent {
	a := harness.Agent{PID: 1, RunDir: t.TempDir()}
	if err := os.WriteFile(filepath.Join(a.RunDir, stateFile), []byte(state), 0o600); err != nil {
		t.Fatal(err)
	}
	return a
}

func TestStates(t *testing.T) {
	soon, later := int64(5000), int64(3_600_000)
	retry := `"busy":true,"retry":{"message":%q,"at":1000,"next":%d}`
	failed := `"failure":{"at":1000,"error":{"name":"APIError","data":{%s}}}`
	for fields, want := range map[string]harness.Live{
		`"starting":true`:                                                              {State: harness.Starting},
		`"new in this version":1`:                                                      {State: harness.Idle},
		`"busy":true,"question":true`:                                                  {State: harness.NeedsYou},
		fmt.Sprintf(retry, "Cannot connect", later):                                    {State: harness.Working},
		fmt.Sprintf(retry, "Rate limit reached", soon):                                 {State: harness.Working},
		fmt.Sprintf(retry, "Rate limit reached", later):                                {State: harness.Limited, ResetAt: time.UnixMilli(later)},
		fmt.Sprintf(retry, "Quota exceeded", soon):                                     {State: harness.Limited},
		fmt.Sprintf(failed, `"statusCode":500`):                                        {State: harness.Idle},
		fmt.Sprintf(failed, `"statusCode":401,"message":"bad key sk-1"`):               {State: harness.NeedsYou, LoginError: true},
		fmt.Sprintf(failed, `"statusCode":429,"responseHeaders":{"retry-after":"60"}`): {State: harness.Limited, ResetAt: time.Unix(61, 0)},
	} {
		live, err := New().Observe(nil, reporting(t, `{"pid":1,`+fields+`}`))
		if err != nil || live.State != want.State || live.LoginError != want.LoginError || !live.ResetAt.Equal(want.ResetAt) || strings.Contains(live.Reason, "sk-1") {
			t.Errorf("%s gives %+v, %v", fields, live, err)
		}
	}
	if _, err := New().Observe(nil, reporting(t, `{"pid":`)); err == nil || !strings.Contains(err.Error(), stateFile) {
		t.Errorf("a torn state gives %v", err)
	}
}

func BenchmarkObserve(b *testing.B) {
	h, a := New(), reporting(b, `{"pid":1,"session":"ses_1","dir":"/shop","agent":"build","model":"a/b","busy":false,"behind":[]}`)
	for b.Loop() {
		if _, err := h.Observe(nil, a); err != nil {
			b.Fatal(err)
		}
	}
}

func TestHasDraft(t *testing.T) {
	const box = "  ┃  an old prompt\n\n  ┃\n  ┃  %-20s  side bar\n  ┃\n  ┃  Build · main\n  ╹▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀\n"
	for text, want := range map[string]bool{"": false, "Ask anything…": false, "half": true, "половина": true} {
		if got := New().HasDraft(fmt.Sprintf(box, text)); got != want {
			t.Errorf("HasDraft with %q = %v", text, got)
		}
	}
}

// hookChain is an agent, a one-shot run below it, and that one's hook behind a shell.
func hookChain() table {
	return tableOf(process{0, []string{name}, nil}, process{1, []string{name, "run"}, nil}, process{2, []string{"sh"}, nil}, process{3, []string{"regroup"}, nil})
}

func TestParseHook(t *testing.T) {
	e, err := New().ParseHook(hookChain(), 4, nil, []byte(`{"event":"prompted","session":"ses_1","agent":"plan","auto":true,"window":9,"new":1}`))
	if err != nil || e.Kind != harness.Prompted || e.PID != 2 || !e.TakesText || e.Session != "ses_1" || e.Choices.Mode != "plan+auto" || e.Window != 9 {
		t.Errorf("ParseHook gives %+v, %v", e, err)
	}
	if e, err := New().ParseHook(hookChain(), 4, nil, []byte(`{"event":"new"}`)); err != nil || e.Kind != "" {
		t.Errorf("an unknown event gives %+v, %v", e, err)
	}
	if _, err := New().ParseHook(hookChain(), 1, nil, []byte(`{"event":"quit"}`)); err == nil {
		t.Error("an event from outside OpenCode is taken")
	}
}

func FuzzInput(f *testing.F) {
	for _, text := range []string{`{"event":"quit"}`, `{"event":"compacted","window":"x"}`, `null`, "╹▀\n┃", "┃x\n┃\n╹", `{"type":"tool","state":1}`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		e, err := New().ParseHook(hookChain(), 4, nil, []byte(text))
		if e.Kind != "" && (err != nil || e.PID != 2) {
			t.Errorf("%q gives %+v, %v", text, e, err)
		}
		if New().HasDraft(text) && !strings.Contains(text, boxCorner) {
			t.Errorf("%q has a draft and no prompt box", text)
		}
		if entries := partEntries("", text); len(entries) > 0 || len(partEntries(assistant, text)) > 2 {
			t.Errorf("%q gives %+v", text, entries)
		}
	})
}

func logLine(level, run, message string) string {
	return fmt.Sprintf("timestamp=2030-01-01T00:00:00.000Z level=%s run=%s message=%s\n", level, run, message)
}

func trailIn(log string, end int, all bool) (trail, error) {
	return readTrail(strings.NewReader(log), 0, int64(end), time.Time{}, all, func(session string) (bool, error) { return session != "ses_sub", nil })
}

func TestTrailFollowsOneRun(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var log strings.Builder
		var want []string
		for range rapid.IntRange(0, 30).Draw(t, "lines") {
			run := rapid.SampledFrom([]string{"mine", "other"}).Draw(t, "run")
			session := rapid.SampledFrom([]string{"ses_a", "ses_b", "ses_c", "ses_sub"}).Draw(t, "session")
			messages := []string{
				"created id=" + session + " slug=x", "loop session.id=" + session + " step=0",
				"loop session.id=" + session + " step=10", `"said message=created id=` + session + `"`, strings.Repeat("x", rapid.IntRange(0, 150_000).Draw(t, "length")),
			}
			kind := rapid.IntRange(0, len(messages)-1).Draw(t, "kind")
			log.WriteString(logLine("INFO", run, messages[kind]))
			if run == "mine" && kind < 2 && session != "ses_sub" {
				want = slices.Insert(slices.DeleteFunc(want, func(id string) bool { return id == session }), 0, session)
			}
		}
		log.WriteString(logLine("INFO", "mine", strings.Repeat("y", rapid.IntRange(0, 150_000).Draw(t, "last"))))
		end := log.Len()
		log.WriteString(logLine("INFO", "other", "created id=ses_later"))
		all := rapid.Bool().Draw(t, "all")
		if !all {
			want = want[:min(len(want), 1)]
		}
		if got, err := trailIn(log.String(), end, all); err != nil || !got.read || !slices.Equal(got.sessions, want) {
			t.Errorf("the trail is %+v, %v; want %v", got, err, want)
		}
	})
}

func TestLogThatSaysNothing(t *testing.T) {
	others := logLine("INFO", "other", "created id=ses_a")
	quiet := others + logLine("ERROR", "mine", "failed")
	for what, c := range map[string]struct {
		log string
		end int
	}{"emptied": {"", 100}, "emptied and filled again": {others + others, len(others) + 70}, "at level ERROR": {quiet, len(quiet)}} {
		if got, err := trailIn(c.log, c.end, true); err != nil || got.read || len(got.sessions) > 0 {
			t.Errorf("%s, it gives %+v, %v", what, got, err)
		}
	}
}

func FuzzLog(f *testing.F) {
	f.Add(logLine("INFO", "a", "created id=ses_a") + "torn\n\n" + logLine("INFO", "a", "loop session.id= step=0"))
	f.Fuzz(func(t *testing.T, log string) {
		got, err := trailIn(log, len(log), true)
		if err != nil || slices.ContainsFunc(got.sessions, func(id string) bool { return !strings.Contains(log, "id="+id) || id == "" }) {
			t.Errorf("the trail is %+v, %v", got, err)
		}
	})
}
