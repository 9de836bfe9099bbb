package codex

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"regroup/harness"
)

// peakHeap returns how far the heap grew while work ran.
func peakHeap(work func(sample func())) uint64 {
	var before, now runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	peak := before.HeapAlloc
	work(func() {
		runtime.ReadMemStats(&now)
		peak = max(peak, now.HeapAlloc)
	})
	return peak - before.HeapAlloc
}

func TestHugeRolloutsTakeFlatMemory(t *testing.T) {
	megabyte := strings.Repeat("x", 1<<20)
	th := newThreadIn(t, t.TempDir(), turn("before"), event(turnStarted))
	for _, line := range []string{record("response_item", `"type":"function_call_output","output":"BULK"`), item("UserMessage", clientPrefix+"k1", "k1 BULK")} {
		start, end, _ := strings.Cut(line, "BULK")
		th.add(start).add(slices.Repeat([]string{megabyte}, 50)...).add(end)
	}
	// The rest of a gigabyte is a hole, as a power cut may leave one.
	must(t, os.Truncate(th.path, 1<<30))
	th.add(turn("after"))

	h := New()
	grown := peakHeap(func(sample func()) {
		var kinds []harness.EntryKind
		_, err := h.Read(th.Ref, "", func(e harness.Entry) {
			sample()
			if kinds = append(kinds, e.Kind); len(e.Text) > harness.EntryTextLimit || e.Kind == harness.ToolResult && e.Size < 50<<20 {
				t.Errorf("a %s has %d bytes of text and the size %d", e.Kind, len(e.Text), e.Size)
			}
		})
		must(t, err)
		want := []harness.EntryKind{harness.Prompt, harness.Reply, harness.ToolResult, harness.Delivery, harness.Prompt, harness.Reply}
		if history := th.history(""); !slices.Equal(kinds, want) || history.CutOff || history.Torn {
			t.Errorf("Read gives %v, and History %+v", kinds, history)
		}
		sample()
	})
	if grown > 32<<20 {
		t.Errorf("the heap grew by %d MB", grown>>20)
	}
}

func TestUnreadableIsUnknownAndNamesTheFile(t *testing.T) {
	home := t.TempDir()
	th, sound := newThreadIn(t, home, turn("one")), newThreadIn(t, home, turn("two"))
	files := th.load(time.Minute)
	must(t, os.Chmod(th.path, 0))
	h, setup := New(), harness.Setup{Ref: th.Ref}
	_, history := h.History(th.Ref, "")
	_, describe := h.Describe(th.Ref)
	_, read := h.Read(th.Ref, "", func(harness.Entry) {})
	_, recent := h.Recent(th.Ref, 1)
	_, receipts := h.Receipts(t.Context(), th.Ref, "", []string{"k"})
	_, observe := h.Observe(only(agent(files)), harness.Agent{Ref: th.Ref, PID: 10})
	_, putBack := h.PutBack(t.Context(), setup, t.TempDir())
	for i, err := range []error{history, describe, read, recent, receipts, observe, putBack, h.Backup(t.Context(), th.Ref, t.TempDir())} {
		if !errors.Is(err, fs.ErrPermission) || !strings.Contains(err.Error(), th.path) {
			t.Errorf("call %d gives %v", i, err)
		}
	}

	closed := filepath.Join(home, sessionsDir, "2020")
	must(t, os.Mkdir(closed, 0))
	listed, err := h.List(home)
	if len(listed) != 2 || err == nil || !strings.Contains(err.Error(), closed) || !sound.history("").Found {
		t.Errorf("beside a folder that cannot be read, List gives %v, %v", listed, err)
	}
}

func TestAChangedFormatIsNeverTakenForAnEmptySession(t *testing.T) {
	th := newThreadIn(t, t.TempDir(), turn("one"))
	mark := th.history("").Mark
	text, err := os.ReadFile(th.path)
	must(t, err)
	for _, change := range [][2]string{{"session_meta", "thread_meta"}, {"task_", "job_"}, {`"payload"`, `"body"`}} {
		changed := strings.ReplaceAll(string(text), change[0], change[1])
		must(t, os.WriteFile(th.path, []byte(changed), 0o600))
		if h := th.history(mark); h.Reaches || h.Path != th.path {
			t.Errorf("with %s the history is %+v", change[1], h)
		}
		_, err := New().PutBack(t.Context(), harness.Setup{Ref: th.Ref}, "")
		if got, _ := os.ReadFile(th.path); err != nil || string(got) != changed {
			t.Errorf("with %s PutBack changed the rollout: %v", change[1], err)
		}
	}
}

func TestReceiptsAreUnknownWhileTheQueueCannotBeRead(t *testing.T) {
	th := newThreadIn(t, filepath.Join(t.TempDir(), "50% odd?#home"), item("UserMessage", clientPrefix+"k1", "k1"), item("AgentMessage", "", "k2 k3"))
	file := filepath.Join(t.TempDir(), "queue")
	db, err := sql.Open("sqlite", file)
	must(t, err)
	defer db.Close()
	db.SetMaxOpenConns(1)
	run := func(query string, args ...any) {
		_, err := db.ExecContext(t.Context(), query, args...)
		must(t, err)
	}
	run("CREATE TABLE queued_items (thread_id, payload_json)")
	run("INSERT INTO queued_items VALUES (?, ?), (?1, ?)", th.Session, `{"UserInput":{"client_id":"regroup-k2"}}`, `{"UserInput":{"content":"k3, says the user"}}`)
	queue := filepath.Join(th.Home, "queue_10.sqlite")
	must(t, errors.Join(os.Link(file, queue), os.WriteFile(filepath.Join(th.Home, "queue_9.sqlite"), []byte("an older schema"), 0o600)))
	receipts := func(ctx context.Context) ([]harness.Receipt, error) {
		return New().Receipts(ctx, th.Ref, "", []string{"k1", "k2", "k3"})
	}
	if got, err := receipts(t.Context()); err != nil || !slices.Equal(got, []harness.Receipt{harness.Arrived, harness.Waiting, harness.Absent}) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, fault := range []string{"BEGIN EXCLUSIVE", "DROP TABLE queued_items; COMMIT"} {
		run(fault)
		if got, err := receipts(t.Context()); err == nil || !strings.Contains(err.Error(), queue) {
			t.Errorf("after %s: got %v, %v", fault, got, err)
		}
	}
}

func TestAServerThatFailsSaysWhy(t *testing.T) {
	for script, want := range map[string]string{
		`echo "error: unrecognized subcommand" >&2`:                               "unrecognized subcommand",
		`echo a wrapper talks; echo '{"id":1,"error":{"message":"no"}}'; cat >&2`: "refused initialize: no",
		`echo '{"id":1,"result":{}}'; cat >/dev/null`:                             "deadline exceeded",
		`for i in 1 2 3 4; do echo '{"id":'$i',"result":{}}'; done; cat >&2`:      "names no thread",
	} {
		patience := time.Minute
		if strings.Contains(want, "deadline") {
			patience = 100 * time.Millisecond
		}
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		_, err := New().Create(ctx, harness.Setup{Ref: harness.Ref{Home: t.TempDir()}, Program: []string{"/bin/sh", "-c", script}, Env: os.Environ()})
		if cancel(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", script, err)
		}
	}
}

func TestABrokenProfileIsNamed(t *testing.T) {
	s := harness.Setup{Ref: harness.Ref{Home: t.TempDir()}, Args: []string{"-p", "work"}}
	must(t, os.WriteFile(profileFile(s), []byte("\ufeffmodel = \"small\"\r\n[features]\r\nhooks = false\r\n"), 0o600))
	if got, err := threadConfig(s); err != nil || got[keyModel] != "small" || got["features.hooks"] != false {
		t.Errorf("a profile saved on Windows gives %v, %v", got, err)
	}
	must(t, os.WriteFile(profileFile(s), []byte("model = "), 0o600))
	if _, err := threadConfig(s); err == nil || !strings.Contains(err.Error(), profileFile(s)) {
		t.Errorf("got %v", err)
	}
}
