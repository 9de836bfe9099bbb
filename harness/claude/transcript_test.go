package claude

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"regroup/harness"
)

const (
	session      = "11111111-1111-4111-8111-111111111111"
	otherSession = "22222222-2222-4222-8222-222222222222"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func transcript(t testing.TB, lines ...string) (ref harness.Ref, path string) {
	t.Helper()
	ref = harness.Ref{Home: t.TempDir(), Session: session}
	path = filepath.Join(project(ref.Home, "/shop"), session+extension)
	write(t, path, strings.Join(lines, ""))
	return ref, path
}

// step has its own fields before the common ones, as Claude Code writes them.
func step(kind, fields string) string {
	return fmt.Sprintf(`{%s,"type":%q,"uuid":"u","timestamp":%q,"cwd":"/shop","entrypoint":"cli","gitBranch":"main"}`+"\n",
		fields, kind, time.Now().UTC().Format(time.RFC3339Nano))
}

func typed(text string) string {
	return step("user", `"message":{"role":"user","content":`+string(encode(text))+`},"origin":{"kind":"human"},"permissionMode":"default"`)
}

func sent(text string) string {
	return step("user", `"message":{"role":"user","content":`+string(encode(text))+`},"origin":{"kind":"peer"}`)
}

func answered(text string) string {
	return step("assistant", `"message":{"role":"assistant","model":"opus","stop_reason":"end_turn","content":[{"type":"text","text":`+string(encode(text))+`}]}`)
}

func result(text string) string {
	return step("user", `"message":{"role":"user","content":[{"tool_use_id":"t","type":"tool_result","content":"`+text+`"}]}`)
}

func failed(cause string) string {
	return step("assistant", `"message":{"role":"assistant","model":"<synthetic>"},"isApiErrorMessage":true,"error":`+cause)
}

func plain(text string) string { return step("user", `"message":{"role":"user","content":"`+text+`"}`) }

func called() string {
	return step("assistant", `"message":{"role":"assistant","stop_reason":"tool_use","content":[{"type":"tool_use","name":"Bash","input":{}}]}`)
}

const title = `{"type":"custom-title","customTitle":"shop/lead"}` + "\n"

func TestHistoryOfEachEnding(t *testing.T) {
	turn := typed("hi") + answered("ok")
	for name, tt := range map[string]struct{ text, want string }{
		"whole":                {turn + title, "found marked"},
		"no reply":             {turn + typed("more"), "found marked cut"},
		"in a tool":            {turn + typed("more") + called(), "found marked cut"},
		"after a tool":         {turn + called() + result("x"), "found marked cut"},
		"message, no reply":    {turn + sent("do it"), "found marked cut"},
		"interrupted":          {typed("hi") + plain("[Request interrupted by user]"), "found marked"},
		"failed":               {typed("hi") + failed(`"rate_limit"`), "found marked"},
		"command after a turn": {turn + plain("<command-name>/model</command-name>"), "found marked"},
		"subagent after":       {turn + step("user", `"isSidechain":true,"message":{"content":"x"}`), "found marked"},
		"unknown record":       {turn + step("hologram", `"depth":3`) + "[1]\nnot json\n" + title, "found marked"},
		"saved on Windows":     {"\ufeff" + strings.ReplaceAll(turn, "\n", "\r\n"), "found marked"},
		"torn":                 {turn + typed("more")[:30], "found marked torn"},
		"zeros":                {turn + "\x00\x00\x00", "found marked torn"},
		"only cleared":         {plain("<command-name>/clear</command-name>"), "found"},
		"only metadata":        {title, ""},
		"empty":                {"", "torn"},
		"renamed types":        {title + step("utterance", `"text":"hi"`), "found marked"},
		"another format":       {`{"v":3,"role":"user","text":"hi"}` + "\n", "found marked"},
	} {
		t.Run(name, func(t *testing.T) {
			ref, _ := transcript(t, tt.text)
			history, err := New().History(ref, "")
			must(t, err)
			var got []string
			for i, is := range []bool{history.Found, history.Mark != "", history.CutOff, history.Torn} {
				if is {
					got = append(got, []string{"found", "marked", "cut", "torn"}[i])
				}
			}
			if strings.Join(got, " ") != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestUnreadableIsAnErrorAndNeverNone(t *testing.T) {
	for _, closed := range []func(string) string{filepath.Clean, filepath.Dir} {
		ref, path := transcript(t, typed("hi"))
		must(t, os.Chmod(closed(path), 0))
		t.Cleanup(func() { _ = os.Chmod(closed(path), 0o700) })
		h := New()
		_, history := h.History(ref, "")
		_, describe := h.Describe(ref)
		_, recent := h.Recent(ref, 1)
		_, read := h.Read(ref, "", func(harness.Entry) {})
		_, receipts := h.Receipts(t.Context(), ref, "", []string{"k"})
		_, command := h.Command(t.Context(), harness.Setup{Ref: ref, RunDir: t.TempDir()})
		for i, err := range []error{history, describe, recent, read, receipts, command, h.Backup(t.Context(), ref, t.TempDir())} {
			if err == nil || !strings.Contains(err.Error(), path) {
				t.Errorf("call %d on %s: %v", i, closed(path), err)
			}
		}
	}
	if _, err := New().History(harness.Ref{Home: t.TempDir(), Session: "../../x"}, ""); err == nil {
		t.Error("a path passes for a session id")
	}
}

func TestHugeTranscriptTakesLittleMemory(t *testing.T) {
	const turns, bulk = 2000, 50 << 20
	ref, path := transcript(t)
	file, err := os.Create(path)
	must(t, err)
	out := bufio.NewWriter(file)
	for i := range turns {
		fmt.Fprint(out, typed(fmt.Sprint("prompt ", i)), result(strings.Repeat("x", 20_000)), answered("ok"))
	}
	fmt.Fprint(out, sent("key1"), called(), result(strings.Repeat("x", bulk)))
	must(t, out.Flush())
	must(t, file.Close())

	var before, now runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	h := New()
	history, err := h.History(ref, "")
	must(t, err)
	summary, err := h.Describe(ref)
	must(t, err)
	recent, err := h.Recent(ref, 2)
	must(t, err)
	must(t, h.Backup(t.Context(), ref, t.TempDir()))
	if !history.CutOff || history.Torn || summary.Title != "prompt 0" || summary.Dir != "/shop" || len(recent) != 2 {
		t.Errorf("%+v, %+v, %+v", history, summary, recent)
	}
	if runtime.ReadMemStats(&now); now.TotalAlloc-before.TotalAlloc > 24<<20 {
		t.Errorf("looking at the ends allocated %d bytes", now.TotalAlloc-before.TotalAlloc)
	}

	var last harness.Entry
	entries := 0
	_, err = h.Read(ref, "", func(e harness.Entry) { last, entries = e, entries+1 })
	must(t, err)
	if entries != 3*turns+3 || last.Kind != harness.ToolResult || last.Size < bulk || last.Time.IsZero() {
		t.Errorf("%d entries, the last %+v", entries, last)
	}
	runtime.GC()
	if runtime.ReadMemStats(&now); now.HeapAlloc > before.HeapAlloc+8<<20 {
		t.Errorf("reading it kept %d bytes", now.HeapAlloc-before.HeapAlloc)
	}
}

func TestForkTakesTheConversationAlone(t *testing.T) {
	conversation := step("user", `"message":{"content":"I am `+session+`"},"sessionId":"`+session+`"`) +
		step("user", `"message":{"content":"`+strings.Repeat("x", 2<<20)+`"},"sessionId":"`+session+`"`)
	ref, _ := transcript(t, title, conversation, `{"torn`)
	s := harness.Setup{Ref: ref, Dir: "/twin"}
	var err error
	s.Session, err = New().Fork(t.Context(), s)
	must(t, err)
	want := strings.ReplaceAll(conversation, `Id":"`+session, `Id":"`+s.Session)
	if got, err := os.ReadFile(place(s)); string(got) != want || s.Session == session {
		t.Errorf("got %.300s, %v", got, err)
	}
}

func TestOnlyADeliveryIsAReceipt(t *testing.T) {
	ref, _ := transcript(t,
		typed("key0"), answered("key1"), result("key2"), `{"type":"queue-operation","operation":"enqueue","content":"key3"}`+"\n",
		sent("key4"),
		step("attachment", `"attachment":{"type":"queued_command","prompt":"key5","origin":{"kind":"peer"}}`),
		step("attachment", `"attachment":{"type":"hook_additional_context","content":["key6"]}`),
		strings.TrimSuffix(sent("key7"), "\n"))
	got, err := New().Receipts(t.Context(), ref, "", strings.Fields("key0 key1 key2 key3 key4 key5 key6 key7"))
	must(t, err)
	if want := []harness.Receipt{4: harness.Arrived, 5: harness.Arrived, 6: harness.Arrived, 7: harness.Absent}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestAMessageBehindAnUnansweredPromptHasNotArrivedYet(t *testing.T) {
	under := func(parent, line string) string { return `{"parentUuid":` + parent + "," + line[1:] }
	note := under(`"p"`, step("attachment", `"attachment":{"type":"hook_additional_context","content":["key"]}`))
	stopped := under(`"n"`, plain("[Request interrupted by user]"))
	compacted := under("null", step("system", `"subtype":"compact_boundary","logicalParentUuid":"n"`))
	for _, parent := range []string{`"earlier"`, "null"} {
		asked, again := under(parent, typed("a typo")), under(parent, typed("reworded"))
		for name, tt := range map[string]struct {
			lines []string
			want  harness.Receipt
		}{
			"no reply yet":             {[]string{asked, note}, harness.Unanswered},
			"answered":                 {[]string{asked, note, under(`"n"`, answered("ok")), again}, harness.Arrived},
			"interrupted":              {[]string{asked, note, stopped}, harness.Arrived},
			"compacted":                {[]string{asked, note, compacted}, harness.Arrived},
			"taken back":               {[]string{asked, note, again, answered("ok")}, harness.TakenBack},
			"taken back, then /model":  {[]string{asked, note, under(parent, step("system", `"subtype":"local_command"`)), under(`"s"`, typed("reworded")), answered("ok")}, harness.TakenBack},
			"taken back past an Esc":   {[]string{asked, stopped, sent("key"), again, answered("ok")}, harness.TakenBack},
			"after the prompt's reply": {[]string{asked, answered("ok"), sent("key")}, harness.Arrived},
		} {
			ref, _ := transcript(t, tt.lines...)
			if got, err := New().Receipts(t.Context(), ref, "", []string{"key"}); err != nil || got[0] != tt.want {
				t.Errorf("%s, under %s: got %v, %v", name, parent, got, err)
			}
		}
	}
}

// Wherever a power cut ends the file, the vault brings back each turn that it had, and a reader gets each once.
func TestAnyCutIsMadeGood(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var whole string
		var prompts []string
		for i := range rapid.IntRange(1, 6).Draw(r, "turns") {
			prompts = append(prompts, fmt.Sprint(i, rapid.String().Draw(r, "prompt")))
			whole += typed(prompts[i]) + rapid.SampledFrom([]string{"", title, called() + result("x")}).Draw(r, "between") + answered("ok")
		}
		ref, path := transcript(t, whole)
		vault := t.TempDir()
		known, err := New().History(ref, "")
		must(t, err)
		must(t, New().Backup(t.Context(), ref, vault))

		write(t, path, whole[:rapid.IntRange(0, len(whole)-1).Draw(r, "cut")]+strings.Repeat("\x00", rapid.IntRange(0, 9).Draw(r, "zeros")))
		var read []string
		collect := func(e harness.Entry) {
			if e.Kind == harness.Prompt {
				read = append(read, e.Text)
			}
		}
		cursor, err := New().Read(ref, "", collect)
		must(t, err)
		if short, _ := New().History(ref, known.Mark); short.Reaches {
			r.Fatal("a cut record reaches its last turn")
		}
		must(t, New().Backup(t.Context(), ref, vault))
		_, err = New().PutBack(t.Context(), harness.Setup{Ref: ref, Dir: "/shop"}, vault)
		must(t, err)
		_, err = New().Read(ref, cursor, collect)
		must(t, err)
		if text, _ := os.ReadFile(path); string(text) != whole || !slices.Equal(read, prompts) {
			r.Fatalf("read %q of %q from\n%s", read, prompts, text)
		}
	})
}

func FuzzTranscript(f *testing.F) {
	for _, seed := range []string{
		typed("hi") + called() + result("x") + answered("ok") + title, sent("") + failed("7"),
		`{"type":"user","message":7}` + "\n" + `{"type":"assistant","message":{"content":{"a":1}}}` + "\n{}\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		ref, _ := transcript(t, text)
		h := New()
		history, err := h.History(ref, "")
		must(t, err)
		if again, err := h.History(ref, history.Mark); err != nil || !again.Reaches || history.Mark != "" && !history.Found {
			t.Errorf("%+v does not reach its own mark: %v", history, err)
		}
		_, err = h.Describe(ref)
		must(t, err)
		cursor, err := h.Read(ref, "", func(e harness.Entry) {
			if len(e.Text) > harness.EntryTextLimit {
				t.Errorf("an entry of %d bytes", len(e.Text))
			}
		})
		must(t, err)
		_, err = h.Read(ref, cursor, func(e harness.Entry) { t.Errorf("read twice: %+v", e) })
		must(t, err)
	})
}
