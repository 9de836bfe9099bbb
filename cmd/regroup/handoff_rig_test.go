//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"regroup/app/api"
	ht "regroup/harness/harnesstest"
)

const (
	askedForHandoff = "Bring your handoff up to date"
	askedForCheck   = "Answer recovery_check"
	firstAction     = "Run `go test ./refund -run TestPartialRefund`."
)

// handoffWith is a handoff that draws no remark once refund.go has been edited.
func handoffWith(boundary string) string {
	return "## Goal\n\nPartial refunds round to the cent.\n\n## Boundaries\n\n" + boundary +
		"\n\n## Done\n\n- Changed refund.go.\n- `go vet ./...` is clean.\n\n## Breakpoint\n\nTestPartialRefund gets 333 for 334." +
		"\n\n## Decisions\n\nInteger cents, since floats lose one.\n\n## Ruled out\n\nRounding up: the sum exceeds the payment." +
		"\n\n## First action\n\n" + firstAction + "\n"
}

// longTask is a machine with a git repository, and a model that does what Regroup asks of it.
type longTask struct {
	*ht.Machine
	dir string

	mu sync.Mutex
	// planned are the model's next replies, files its answer to a recovery check, and deaf has it ignore Regroup.
	planned []ht.Reply
	files   []string
	deaf    bool
	// stuck has it never answer a compaction.
	stuck bool
}

func newLongTask(m *ht.Machine) *longTask {
	l := &longTask{Machine: m, dir: m.Project("shop"), files: []string{"refund.go"}}
	l.Write("shop/refund.go", "package shop\n")
	l.Write("shop/ledger.go", "package shop\n")
	l.git("git init -q && git add . && GIT_COMMITTER_DATE=2020-01-01T00:00:00 git commit -qm Begin")
	m.Model.Script(l.reply)
	return l
}

func newStandInTask(t *testing.T) *longTask {
	t.Parallel()
	m := ht.NewMachine(t)
	m.UseStandIn()
	return newLongTask(m)
}

func (l *longTask) git(script string) { l.T.Helper(); l.Run("sh", "-ec", "cd shop; "+script) }

func (l *longTask) reply(r ht.Request) *ht.Reply {
	l.mu.Lock()
	defer l.mu.Unlock()
	var reply ht.Reply
	switch {
	case r.Compaction:
		reply.Hold = l.stuck
	case len(l.planned) > 0:
		reply, l.planned = l.planned[0], l.planned[1:]
	case l.deaf || r.Calls > 0:
	case strings.Contains(r.Prompt, askedForHandoff):
		reply = ht.Reply{Tool: "write_handoff", Input: `{"breakpoint":"Refreshed on request.","first_action":` + asJSON(firstAction) + `}`}
	case strings.Contains(r.Prompt, askedForCheck):
		reply = ht.Reply{Tool: "recovery_check", Input: `{"goal":"My own goal.","next":"go test","files":` + asJSON(l.files) + `}`}
	}
	return &reply
}

func asJSON[T any](value T) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func (l *longTask) set(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
}

func (l *longTask) plan(replies ...ht.Reply) { l.set(func() { l.planned = replies }) }

func (l *longTask) awaitPlan() {
	l.T.Helper()
	l.Wait("the planned replies to be used", func() (done bool) {
		l.set(func() { done = len(l.planned) == 0 })
		return done
	})
}

// shellCall turns a rig's directive for a shell command into a planned reply.
func shellCall(rig ht.Rig, command string) ht.Reply {
	tool, input, _ := strings.Cut(strings.TrimPrefix(strings.Trim(rig.Shell(command), "@"), "tool:"), " ")
	return ht.Reply{Tool: tool, Input: input}
}

// turn has a role take a whole turn with these replies before its last, and returns the turn's last request.
func (l *longTask) turn(target, prompt string, replies ...ht.Reply) ht.Request {
	l.T.Helper()
	l.plan(append(replies, ht.Reply{})...)
	l.Pane(target).Say(prompt)
	l.awaitPlan()
	l.AwaitState(target, api.Idle)
	all := l.Model.Requests()
	return all[len(all)-1]
}

func (l *longTask) writeHandoff(target, text string) api.Handoff {
	l.T.Helper()
	return ht.JSON[api.Handoff](l.Machine, "handoff", "write", target, l.Write("handoff.md", text))
}

func (l *longTask) await(target, what string, done func(api.Role) bool) (role api.Role) {
	l.T.Helper()
	l.Wait(target+": "+what, func() bool {
		role = l.Role(target)
		return done(role)
	})
	return role
}

// awaitCheck waits until the turn with a recovery check has ended in that state.
func (l *longTask) awaitCheck(target string, state api.CheckState) api.Role {
	l.T.Helper()
	return l.await(target, "a recovery check that is "+string(state), func(r api.Role) bool {
		return r.Check != nil && r.Check.State == state && r.State == api.Idle
	})
}

func (l *longTask) awaitBriefing(target, text string) (briefing string) {
	l.T.Helper()
	l.Wait(text+" in the briefing", func() bool {
		briefing = l.Regroup("brief", target)
		return strings.Contains(briefing, text)
	})
	return briefing
}

// mark is how many requests there have been, for the functions that look at later ones.
func (l *longTask) mark() int { return len(l.Model.Requests()) }

// firstSince waits for the first request of a session since a mark.
func (l *longTask) firstSince(mark int, session string) (first ht.Request) {
	l.T.Helper()
	l.Wait("a request of session "+session, func() bool {
		later := l.Model.Requests()[mark:]
		i := slices.IndexFunc(later, func(r ht.Request) bool { return r.Session == session })
		if i >= 0 {
			first = later[i]
		}
		return i >= 0
	})
	return first
}

// compactionSince waits for the first compaction since a mark, and returns its request and the one after it.
func (l *longTask) compactionSince(mark int) (compaction, next ht.Request) {
	l.T.Helper()
	l.Wait("a compaction and the request after it", func() bool {
		compaction = ht.Request{}
		for _, next = range l.Model.Requests()[mark:] {
			if next.Compaction {
				compaction = next
			} else if compaction.Compaction {
				return true
			}
		}
		return false
	})
	return compaction, next
}

// quiet fails if a session has made a request since a mark.
func (l *longTask) quiet(mark int, session string) {
	l.T.Helper()
	for _, r := range l.Model.Requests()[mark:] {
		if r.Session == session {
			l.T.Fatalf("session %s should have stayed idle, and was given: %s", session, r.Prompt)
		}
	}
}

// says fails unless a text has each wanted one. A leading ! wants it absent.
func (l *longTask) says(what, text string, wants ...string) {
	l.T.Helper()
	for _, want := range wants {
		if phrase, absent := strings.CutPrefix(want, "!"); strings.Contains(text, phrase) == absent {
			l.T.Fatalf("%s: want %q in:\n%s", what, want, text[max(0, len(text)-12000):])
		}
	}
}

func (l *longTask) addTask(title, role string, more ...string) string {
	l.T.Helper()
	return fmt.Sprint(ht.JSON[api.Task](l.Machine, append([]string{"task", "add", "shop", title, "--assign", role}, more...)...).ID)
}

// settle waits until a role has had all its messages, and is idle.
func (l *longTask) settle(target string) api.Role {
	l.T.Helper()
	return l.await(target, "no message waiting", func(r api.Role) bool { return r.Queued == 0 && r.State == api.Idle })
}
