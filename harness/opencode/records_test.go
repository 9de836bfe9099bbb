package opencode

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"regroup/harness"
)

// storeSchema has the columns and indexes of OpenCode's that are read. The conformance suite meets the real ones.
const storeSchema = `PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
	CREATE TABLE session (id TEXT PRIMARY KEY, parent_id, slug DEFAULT 's', title DEFAULT 'A title', directory DEFAULT '/shop', version, agent, model,
		metadata, permission, revert, cost, tokens_input, tokens_output, tokens_reasoning, tokens_cache_read, tokens_cache_write,
		time_created DEFAULT 1, time_updated DEFAULT 1, time_archived);
	CREATE TABLE message (id TEXT PRIMARY KEY, session_id TEXT, time_created INTEGER, time_updated INTEGER, data TEXT);
	CREATE TABLE part (id TEXT PRIMARY KEY, message_id TEXT, time_updated INTEGER, data TEXT);
	CREATE TABLE event (aggregate_id, type, data);
	CREATE TABLE credential (value);
	CREATE INDEX by_session ON message (session_id, time_created, id);
	CREATE INDEX by_message ON part (message_id, id);
	INSERT INTO credential VALUES ('a made-up login');
	INSERT INTO session (id) VALUES ('ses_1')`

// stored is a home with one session, for a test to fill and damage.
type stored struct {
	harness.Ref
	t     testing.TB
	db    *sql.DB
	vault string
	clock int
}

func newStored(t testing.TB) *stored {
	s := &stored{Ref: harness.Ref{Home: filepath.Join(t.TempDir(), "a #1? 100%", name), Session: "ses_1"}, t: t, vault: filepath.Join(t.TempDir(), "copy")}
	s.must(os.MkdirAll(s.Home, 0o700))
	var err error
	s.db, err = sql.Open("sqlite", fileURL(databasePath(s.Home)))
	s.must(err)
	s.db.SetMaxOpenConns(1)
	t.Cleanup(func() { _ = s.db.Close() })
	s.exec(storeSchema)
	return s
}

func (s *stored) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *stored) exec(query string, args ...any) {
	s.t.Helper()
	_, err := s.db.Exec(query, args...)
	s.must(err)
}

// add stores a message, and returns its id.
func (s *stored) add(data string, parts ...string) string {
	s.clock++
	id := fmt.Sprintf("msg_%06d", s.clock)
	s.exec(`INSERT INTO message VALUES (?1, 'ses_1', ?2, ?2, ?3)`, id, s.clock, strings.ReplaceAll(data, "NOW", fmt.Sprint(s.clock)))
	for i, part := range parts {
		s.exec(`INSERT INTO part VALUES (?, ?, ?, ?)`, fmt.Sprint("prt_", id, i), id, s.clock, part)
	}
	return id
}

func textPart(text string) string { return `{"type":"text","text":"` + text + `"}` }

const promptData = `{"role":"user","time":{"created":NOW}}`

func (s *stored) turn(prompt string, replyParts ...string) string {
	parent := s.add(promptData, textPart(prompt))
	return s.add(`{"role":"assistant","parentID":"`+parent+`","finish":"stop","time":{"created":NOW,"completed":NOW}}`, replyParts...)
}

// said returns the prompts and replies after a cursor.
func (s *stored) said(cursor string) (texts []string, next string) {
	next, err := New().Read(s.Ref, cursor, func(e harness.Entry) {
		if e.Kind == harness.Prompt || e.Kind == harness.Reply {
			texts = append(texts, e.Text)
		}
	})
	s.must(err)
	return texts, next
}

func (s *stored) backup() error { return New().Backup(s.t.Context(), s.Ref, s.vault) }

// kept returns the texts in the copy.
func (s *stored) kept() (texts []string) {
	s.must(transact(s.t.Context(), readOnly(filepath.Join(s.vault, copyFile)), "", func(db *database) (err error) {
		texts, err = db.strings(`SELECT data->>'text' FROM part WHERE data->>'type' = 'text' ORDER BY id`)
		return err
	}))
	return texts
}

// reads returns the error of each way to read the home.
func (s *stored) reads() []error {
	h := New()
	calls := []func() error{
		func() error { _, err := h.History(s.Ref, "msg_000001"); return err },
		func() error { _, err := h.List(s.Home); return err },
		func() error { _, err := h.Describe(s.Ref); return err },
		func() error { _, err := h.Recent(s.Ref, 1); return err },
		func() error { _, err := h.Read(s.Ref, "", func(harness.Entry) {}); return err },
		func() error { _, err := h.Receipts(s.t.Context(), s.Ref, "", []string{"key"}); return err },
		s.backup,
	}
	results := make(chan error)
	for _, call := range calls {
		go func() { results <- call() }()
	}
	var errs []error
	for range calls {
		errs = append(errs, <-results)
	}
	return errs
}

func TestUnreadableStoreIsAnErrorThatNamesIt(t *testing.T) {
	overwrite := func(s *stored, from int) {
		s.must(s.db.Close())
		file, err := os.ReadFile(databasePath(s.Home))
		s.must(err)
		s.must(os.WriteFile(databasePath(s.Home), append(file[:from], strings.Repeat("x", len(file)-from)...), 0o600))
	}
	for what, damage := range map[string]func(*stored){
		"locked":         func(s *stored) { s.exec(`PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE`) },
		"not a database": func(s *stored) { overwrite(s, 0) },
		"malformed":      func(s *stored) { overwrite(s, 4096) },
		"update Regroup": func(s *stored) { s.exec(`DROP TABLE part; DROP TABLE message; ALTER TABLE session RENAME TO thread`) },
		"no such column": func(s *stored) { s.exec(`ALTER TABLE message RENAME session_id TO thread_id`) },
	} {
		t.Run(what, func(t *testing.T) {
			s := newStored(t)
			s.turn("one", textPart("two"))
			s.must(s.backup())
			damage(s)
			for _, err := range s.reads() {
				if err == nil || !strings.Contains(err.Error(), databasePath(s.Home)) || !strings.Contains(err.Error(), what) {
					t.Errorf("got %v", err)
				}
			}
			if kept := s.kept(); !slices.Equal(kept, []string{"one", "two"}) {
				t.Errorf("the copy holds %q", kept)
			}
		})
	}
}

func TestWriterInMidTransactionHoldsNothingUp(t *testing.T) {
	s := newStored(t)
	s.turn("one")
	s.exec(`BEGIN IMMEDIATE; DELETE FROM part`)
	s.must(errors.Join(s.reads()...))
	if kept := s.kept(); !slices.Equal(kept, []string{"one"}) {
		t.Errorf("the copy holds %q", kept)
	}
}

func TestHomeWithNoStore(t *testing.T) {
	ref := harness.Ref{Home: t.TempDir(), Session: "ses_1"}
	history, err := New().History(ref, "msg_1")
	if err != nil || history.Found || history.Reaches {
		t.Errorf("History gives %+v, %v", history, err)
	}
	if _, err := New().Describe(ref); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Describe gives %v", err)
	}
	if files, _ := os.ReadDir(ref.Home); len(files) > 0 {
		t.Errorf("reading made %v", files)
	}
}

func TestStoreOfAnotherChannel(t *testing.T) {
	s := newStored(t)
	s.turn("one")
	s.must(errors.Join(s.db.Close(), os.Rename(databasePath(s.Home), filepath.Join(s.Home, "opencode-stable.db"))))
	if said, _ := s.said(""); !slices.Equal(said, []string{"one"}) {
		t.Errorf("it holds %q", said)
	}
}

func TestUnknownAndDamagedRowsArePassedOver(t *testing.T) {
	s := newStored(t)
	s.add(`{"role":"us`, textPart("of a torn message"))
	mark := s.turn("one", `{"type":"hologram","text":"new"}`, `{"type":"te`, `[]`, textPart("two"))
	s.add(`{"role":"oracle"}`, textPart("of an unknown role"))
	s.add("\xff")
	s.must(errors.Join(s.reads()...))
	said, cursor := s.said("")
	history, err := New().History(s.Ref, "")
	if !slices.Equal(said, []string{"one", "two"}) || err != nil || history.Mark != mark || history.CutOff {
		t.Errorf("it holds %q, and the history is %+v, %v", said, history, err)
	}
	s.turn("three")
	if said, _ := s.said(cursor); !slices.Equal(said, []string{"three"}) {
		t.Errorf("after them it holds %q", said)
	}
}

func TestReplyIsReadOnceAndWhole(t *testing.T) {
	s := newStored(t)
	s.add(promptData, textPart("one"))
	s.add(`{"role":"assistant","time":{"created":NOW}}`, textPart("t"))
	before, cursor := s.said("")
	s.must(s.backup())
	s.exec(`UPDATE part SET data = ? WHERE time_updated = 2; UPDATE message SET data = json_set(data, '$.time.completed', 3) WHERE time_created = 2`, textPart("two"))
	after, _ := s.said(cursor)
	s.must(s.backup())
	if want := []string{"one", "two"}; !slices.Equal(append(before, after...), want) || !slices.Equal(s.kept(), want) {
		t.Errorf("it gives %q and %q, and the copy holds %q", before, after, s.kept())
	}
}

func TestCopyOutlivesLossAndHoldsNoLogin(t *testing.T) {
	s := newStored(t)
	s.turn("one", textPart("two"))
	s.must(s.backup())
	s.exec(`DELETE FROM part WHERE time_updated = 1; UPDATE part SET data = '{"type":"te'`)
	s.turn("three")
	s.must(s.backup())
	path := filepath.Join(s.vault, copyFile)
	file, err := os.ReadFile(path)
	s.must(err)
	info, err := os.Stat(path)
	s.must(err)
	if !slices.Equal(s.kept(), []string{"one", "two", "three"}) || strings.Contains(string(file), "made-up login") || info.Mode().Perm() != 0o600 {
		t.Errorf("the copy holds %q, in mode %v", s.kept(), info.Mode())
	}

	s.must(os.WriteFile(path, file[:len(file)/2], 0o600))
	s.must(s.backup())
	if _, err := os.Stat(path + ".damaged"); err != nil || !slices.Equal(s.kept(), []string{"three"}) {
		t.Errorf("a damaged copy was replaced by %q, and kept: %v", s.kept(), err)
	}

	s.exec(`CREATE TABLE session_message AS SELECT 'ses_1' AS session_id, 'user' AS type`)
	if err := s.backup(); !errors.Is(err, errNewLayout) {
		t.Errorf("with prompts in another table, Backup gives %v", err)
	}
}

// grow adds turns of 50 KB each.
func (s *stored) grow(turns int) {
	output := `{"type":"tool","tool":"bash","state":{"input":{},"output":"` + strings.Repeat("x", 50_000) + `"}}`
	s.exec(`BEGIN`)
	for range turns {
		s.turn("more", output)
	}
	s.exec(`COMMIT`)
}

func TestMemoryStaysFlat(t *testing.T) {
	s := newStored(t)
	s.grow(500)
	s.add(promptData, textPart("with an attachment"), `{"type":"file"}`)
	s.exec(`UPDATE part SET data = json_object('type', 'file', 'url', hex(zeroblob(25000000))) WHERE data = '{"type":"file"}';
		UPDATE message SET data = json_set(data, '$.summary', hex(zeroblob(5000000))) WHERE time_created = 1001`)

	var peak uint64
	var before, now runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	var last harness.Entry
	entries := 0
	_, err := New().Read(s.Ref, "", func(e harness.Entry) {
		if last, entries = e, entries+1; entries%300 == 1 {
			runtime.GC()
			runtime.ReadMemStats(&now)
			peak = max(peak, now.HeapAlloc)
		}
	})
	if err != nil || entries != 3*500+1 || last.Text != "with an attachment" || peak > before.HeapAlloc+5<<20 {
		t.Errorf("Read gives %d entries up to %+v, %v, and grows from %d to %d bytes", entries, last, err, before.HeapAlloc, peak)
	}

	runtime.ReadMemStats(&before)
	history, errHistory := New().History(s.Ref, "msg_000001")
	_, errRecent := New().Recent(s.Ref, 3)
	_, errDescribe := New().Describe(s.Ref)
	s.must(errors.Join(errHistory, errRecent, errDescribe, s.backup()))
	runtime.ReadMemStats(&now)
	if took := now.TotalAlloc - before.TotalAlloc; !history.Reaches || !history.CutOff || took > 5<<20 {
		t.Errorf("the history is %+v, and it all took %d bytes", history, took)
	}
}

// BenchmarkStore shows that no cost follows the size of the session.
func BenchmarkStore(b *testing.B) {
	for _, turns := range []int{20, 2000} {
		s := newStored(b)
		s.grow(turns)
		s.must(s.backup())
		b.Run(fmt.Sprintf("History/%dMB", turns/20), func(b *testing.B) {
			for b.Loop() {
				_, err := New().History(s.Ref, "msg_000001")
				s.must(err)
			}
		})
		b.Run(fmt.Sprintf("TurnAndBackup/%dMB", turns/20), func(b *testing.B) {
			for b.Loop() {
				s.turn("one more")
				s.must(s.backup())
			}
		})
	}
}

func FuzzRows(f *testing.F) {
	f.Add(promptData, textPart("one"))
	f.Add(`{"role":"assistant","summary":true,"error":{"name":"APIError","data":{"statusCode":429}},"tokens":{"input":-1}}`, `{"type":"compaction"}`)
	f.Add(`{"role":"assistant","time":{"created":1e400}}`, `{"type":"tool","state":{"input":[]}}`)
	f.Add("\xff", "null")
	f.Fuzz(func(t *testing.T, message, part string) {
		s := newStored(t)
		s.turn("before", textPart("answered"))
		s.add(message, part)
		s.must(errors.Join(s.reads()...))
		if said, _ := s.said(""); len(said) < 2 || !slices.Equal(said[:2], []string{"before", "answered"}) {
			t.Errorf("the earlier turn reads as %q", said)
		}
	})
}
