package codex

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"

	"regroup/harness"
)

// failer is a test, or one case of a property.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func newID() string { return uuid.Must(uuid.NewV7()).String() }

// thread writes a rollout in the shape that Codex gives it.
type thread struct {
	harness.Ref
	t        failer
	id, path string
}

const fromTerminal = `"source":"cli"`

func newThreadIn(t failer, home string, lines ...string) thread {
	return begin(t, home, newID(), "", fromTerminal).add(lines...)
}

func begin(t failer, home, session, rewind, meta string) thread {
	t.Helper()
	now := time.Now()
	file := "rollout-" + now.Format(stampLayout) + "-" + strings.TrimSuffix(session+"_"+rewind, "_") + ".jsonl"
	th := thread{harness.Ref{Home: home, Session: session}, t, cmp.Or(rewind, session), filepath.Join(dayDir(home, now), file)}
	must(t, os.MkdirAll(filepath.Dir(th.path), 0o700))
	return th.add(record("session_meta", fmt.Sprintf(`"id":%q,"cwd":"/shop",%s,"git":{"branch":"main"}`, session, meta)))
}

func (th thread) base(end int64) string {
	return fmt.Sprintf(`%s,"history_base":{"thread_id":%q,"end_byte_offset":%d}`, fromTerminal, th.id, end)
}

func (th thread) fork() thread { return begin(th.t, th.Home, newID(), "", th.base(sizeOf(th.path))) }

func (th thread) rewind(end int64) thread {
	return begin(th.t, th.Home, th.Session, newID(), th.base(end))
}

func (th thread) add(lines ...string) thread {
	th.t.Helper()
	f, err := os.OpenFile(th.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	must(th.t, err)
	defer f.Close()
	for _, line := range lines {
		_, err = f.WriteString(line)
		must(th.t, err)
	}
	return th
}

func (th thread) history(known string) harness.History {
	th.t.Helper()
	history, err := New().History(th.Ref, known)
	must(th.t, err)
	return history
}

// said returns the texts of the prompts after a cursor, and the next cursor.
func (th thread) said(cursor string) (prompts []string, next string) {
	th.t.Helper()
	next, err := New().Read(th.Ref, cursor, func(e harness.Entry) {
		if e.Kind == harness.Prompt {
			prompts = append(prompts, e.Text)
		}
	})
	must(th.t, err)
	return prompts, next
}

// load makes the thread's lock file, and returns the files that its process has open.
func (th thread) load(ago time.Duration) []string {
	th.t.Helper()
	lock, at := filepath.Join(th.Home, lockDir, th.Session+".lock"), time.Now().Add(-ago)
	must(th.t, os.MkdirAll(filepath.Dir(lock), 0o700))
	must(th.t, os.WriteFile(lock, nil, 0o600))
	must(th.t, os.Chtimes(lock, at, at))
	return []string{lock, th.path}
}

func record(kind, payload string) string {
	return fmt.Sprintf(`{"timestamp":%q,"type":%q,"payload":{%s}}`+"\n", time.Now().UTC().Format(time.RFC3339Nano), kind, payload)
}

func event(kind string, fields ...string) string {
	return record("event_msg", strings.Join(append([]string{fmt.Sprintf(`"type":%q,"turn_id":%q`, kind, newID())}, fields...), ","))
}

func item(kind, client, text string) string {
	return event("item_completed", fmt.Sprintf(`"item":{"type":%q,"client_id":%q,"content":[{"text":%s}]}`, kind, client, quote(text)))
}

const (
	readOnly   = `"permission_profile":{"type":"managed","file_system":{"type":"restricted","entries":[]}},"approval_policy":"on-request"`
	fullAccess = `"permission_profile":{"type":"disabled"},"approval_policy":"never"`
)

func settings(model, access string) string {
	return event("thread_settings_applied", fmt.Sprintf(`"thread_settings":{"model":%q,"cwd":"/shop",%s}`, model, access))
}

func turn(prompt string) string {
	return event(turnStarted) + settings("small", readOnly) + item("UserMessage", "", prompt) + item("AgentMessage", "", "ok") + event(turnDone)
}

func failedTurn(info string) string {
	return event(turnStarted) + event("token_count", `"rate_limits":{"primary":{"used_percent":100,"resets_at":4102444800}}`) +
		event(turnDone, `"error":{"codex_error_info":`+info+`}`)
}

type process struct {
	parent           int
	name             string
	args, env, files []string
	started          time.Time
}

// processes is a process table. What Codex's harness does not ask for is left out.
type processes struct {
	harness.Processes
	all map[int]process
}

func agent(files []string, args ...string) process {
	return process{parent: 1, name: name, args: append([]string{"/opt/bin/codex"}, args...), env: []string{"HOME=/home/me"}, files: files}
}

func only(p process) processes { return processes{all: map[int]process{10: p}} }

func (p processes) Parent(pid int) int       { return p.all[pid].parent }
func (p processes) Name(pid int) string      { return p.all[pid].name }
func (p processes) Args(pid int) []string    { return p.all[pid].args }
func (p processes) Environ(pid int) []string { return p.all[pid].env }
func (processes) Dir(int) string             { return "/shop" }
func (processes) Interactive(int) bool       { return true }

func (p processes) StartedAt(pid int) time.Time { return p.all[pid].started }

func (p processes) Own() (pids []int, err error) {
	for pid := range p.all {
		pids = append(pids, pid)
	}
	return pids, nil
}

func (p processes) Children(parent int) (pids []int) {
	for pid, child := range p.all {
		if child.parent == parent {
			pids = append(pids, pid)
		}
	}
	return pids
}

func (p processes) OpenFiles(pid int) map[int]string {
	files := map[int]string{}
	for fd, path := range p.all[pid].files {
		files[fd] = path
	}
	return files
}
