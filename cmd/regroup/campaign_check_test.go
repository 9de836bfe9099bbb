//go:build linux

package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

// The kinds of broken promise. Stuck is a command that failed for no reason, or a wait that never ended.
const lost, wrong, doubled, stuck = "lost", "wrong", "doubled", "stuck"

// ledger is the campaign's own record, from the answers of commands and from what the model was shown.
type ledger struct {
	tokens atomic.Int64
	// These three belong to the goroutine that keeps the books. A role's goals are those that its handoff may have.
	tasks    []*keptTask
	goals    map[string][]string
	owesGoal map[string]bool

	mu sync.Mutex
	// heard holds the first request with each prompt, and latest the last of each session.
	heard, latest map[string]harnesstest.Request
	// owner gives the role of each session, in the order of sessions, and prompts what it must never lose.
	owner    map[string]*member
	sessions []string
	prompts  map[string][]string
	mail     map[int64]api.Message
}

type keptTask struct {
	api.Task
	may []api.TaskState
}

func newLedger() ledger {
	return ledger{
		goals: map[string][]string{}, owesGoal: map[string]bool{}, heard: map[string]harnesstest.Request{}, latest: map[string]harnesstest.Request{},
		owner: map[string]*member{}, prompts: map[string][]string{}, mail: map[int64]api.Message{},
	}
}

var (
	promptToken = regexp.MustCompile(`prompt_\d+_`)
	receiptLine = regexp.MustCompile(`Message (\d+) to (\w+) is`)
	letterHead  = regexp.MustCompile(`\[Regroup \w{12}: (?:message|note) (\d+) from ([^\]]*)\]`)
)

// overhear notes each model request, and takes a moment over it, so that kills also fall inside turns.
func (c *campaign) overhear(r harnesstest.Request) *harnesstest.Reply {
	for _, turn := range r.Turns {
		if receipt := receiptLine.FindStringSubmatch(turn.Text); receipt != nil && turn.Role == "tool" {
			id, _ := strconv.ParseInt(receipt[1], 10, 64)
			if c.noteMail(id, api.Message{To: receipt[2]}) {
				c.total.add("acknowledged messages of agents")
			}
		}
	}
	c.mu.Lock()
	c.latest[r.Session] = r
	for _, token := range promptToken.FindAllString(r.Text(), -1) {
		if _, known := c.heard[token]; !known {
			c.heard[token] = r
		}
	}
	c.mu.Unlock()
	time.Sleep(rand.N(15 * time.Millisecond))
	return nil
}

func (l *ledger) noteMail(id int64, m api.Message) (isNew bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, known := l.mail[id]
	l.mail[id] = m
	return !known
}

func (l *ledger) requestOf(token string) (harnesstest.Request, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	r, ok := l.heard[token]
	return r, ok
}

func (l *ledger) promptsOf(session string) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.prompts[session]
}

func (l *ledger) notePrompt(session, prompt string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.prompts[session] = append(l.prompts[session], prompt)
}

func (l *ledger) sessionsOf(m *member) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(l.sessions), func(session string) bool { return l.owner[session] != m })
}

func (c *campaign) broken(kind, format string, args ...any) {
	c.total.add(kind)
	c.t.Errorf("round %d: %s: %s", c.round+1, strings.ToUpper(kind), fmt.Sprintf(format, args...))
}

func (c *campaign) stopIfFailed() {
	if c.t.Failed() {
		c.t.FailNow()
	}
}

// checkRequest holds the request of a role's prompt to the session, history and model that the role must have.
func (c *campaign) checkRequest(m *member, r harnesstest.Request, prompt string) {
	c.mu.Lock()
	owner := c.owner[r.Session]
	if owner == nil {
		c.owner[r.Session], c.sessions = m, append(c.sessions, r.Session)
	}
	c.mu.Unlock()
	if owner == nil && !m.mayBeNew || owner != nil && !slices.Contains(m.may, r.Session) {
		c.broken(wrong, "%s is on session %s at %s; it may be on %q, or on a new one: %v", m.Name, r.Session, prompt, m.may, m.mayBeNew)
	}
	m.may, m.mayBeNew = []string{r.Session}, false
	text := r.Text()
	for _, earlier := range c.promptsOf(r.Session) {
		if !strings.Contains(text, earlier) {
			c.broken(lost, "%s has lost %s from session %s", m.Name, earlier, r.Session)
		}
	}
	if m.model != "" && r.Model != m.model {
		c.broken(wrong, "%s has the model %s in place of %s", m.Name, r.Model, m.model)
	}
	// A stand-in stores a prompt before it asks the model. A real harness is sure to only by the end of the turn.
	if m.model = r.Model; !*campaignReal {
		c.notePrompt(r.Session, prompt)
	}
}

// settle restores the team, has each new agent take a turn, and checks all that was acknowledged.
func (c *campaign) settle() {
	for slices.ContainsFunc(c.members, func(m *member) bool { return m.hit.Load() || m.cycled }) {
		c.restoreAll(nil)
		c.stopIfFailed()
		var probing sync.WaitGroup
		for i, role := range c.Status().Teams[0].Roles {
			if m := c.members[i]; m.hit.Load() || m.cycled {
				probing.Go(func() { c.probe(m, role) })
			}
		}
		probing.Wait()
		c.stopIfFailed()
	}
	c.checkSeats()
	c.checkAgents()
	c.checkBooks()
	c.checkMail()
	c.stopIfFailed()
}

// probe proves a new agent's conversation by a turn.
func (c *campaign) probe(m *member, role api.Role) {
	var request harnesstest.Request
	prompt, heard := c.token("prompt"), false
	if role.Tmux != nil {
		m.PID, m.Tmux = role.PID, role.Tmux
		request, heard = c.ask(m, prompt, prompt, func() bool { return !c.alive(role.PID) })
	}
	if doomed := m.doomed; !heard {
		if m.doomed = false; !doomed {
			c.broken(stuck, "%s took no turn after its restore: %+v", m.Name, role)
		}
		return
	}
	if c.checkRequest(m, request, prompt); request.Session != role.Session {
		c.broken(wrong, "%s is said to be on %s, and is on %s", m.Name, role.Session, request.Session)
	}
	if *campaignReal {
		c.AwaitState(m.target(), api.Idle)
		c.notePrompt(request.Session, prompt)
	}
	m.hit.Store(false)
	m.cycled, m.doomed = false, false
}

func (c *campaign) checkSeats() {
	teams := c.Status().Teams
	if len(teams) != 1 || len(teams[0].Roles) != len(c.members) {
		c.broken(wrong, "the teams are %+v", teams)
		return
	}
	for i, role := range teams[0].Roles {
		m := c.members[i]
		dir, _ := os.Readlink(c.Inside(fmt.Sprintf("/proc/%d/cwd", m.PID)))
		// Status comes to name a model that was left to the harness. The requests show whether it has changed.
		if role.Model = m.Model; role.PID != m.PID || !role.State.Running() {
			c.broken(lost, "the agent of %s (pid %d) was not killed, yet the role is %+v", m.Name, m.PID, role)
		} else if !slices.Contains(m.may, role.Session) || dir != c.dir ||
			role.Name != m.Name || role.ReportsTo != m.ReportsTo || role.Duty != m.Duty || !reflect.DeepEqual(role.Settings, m.Settings) {
			c.broken(wrong, "%s should be on %q, and is %+v in %s", m.Name, m.may, role, dir)
		}
		for _, session := range c.sessionsOf(m) {
			if session != role.Session && !slices.Contains(role.PastSessions, session) {
				c.broken(lost, "%s has forgotten session %s", m.Name, session)
			}
		}
	}
}

// checkAgents counts the agents by the process table, and asks the stand-ins whether two ever shared a session.
func (c *campaign) checkAgents() {
	all := slices.DeleteFunc(c.Processes(), func(p harnesstest.Process) bool { return !agentLine.MatchString(p.Line) })
	agents := slices.DeleteFunc(slices.Clone(all), func(p harnesstest.Process) bool {
		return slices.ContainsFunc(all, func(launcher harnesstest.Process) bool { return launcher.PID == p.Parent })
	})
	if len(agents) > len(c.members) {
		c.broken(doubled, "%d agents run: %v", len(agents), agents)
	} else if len(agents) < len(c.members) && !slices.ContainsFunc(c.members, func(m *member) bool { return m.doomed }) {
		c.broken(stuck, "%d agents run: %v", len(agents), c.Processes())
	}
	overlaps, _ := filepath.Glob(c.Path("witness/*.twice"))
	for _, path := range overlaps {
		c.broken(doubled, "%s: open in %s", filepath.Base(path), c.Read(path))
	}
}

func (c *campaign) checkBooks() {
	board := harnesstest.JSON[api.Tasks](c.Machine, "task", "list", "shop").Tasks
	for _, want := range c.tasks {
		found := slices.DeleteFunc(slices.Clone(board), func(task api.Task) bool { return task.Title != want.Title })
		switch {
		case len(found) > 1:
			c.broken(doubled, "tasks %+v", found)
		case len(found) == 0 || found[0].ID != want.ID || found[0].Assignee != want.Assignee || !slices.Contains(want.may, found[0].State):
			c.broken(lost, "task %+v is %+v", want, found)
		}
	}
	for role := range c.owesGoal {
		text := c.Regroup("handoff", "show", "shop/"+role)
		if !slices.ContainsFunc(c.goals[role], func(goal string) bool { return strings.Contains(text, goal) }) {
			c.broken(lost, "the handoff of %s lacks %q:\n%s", role, c.goals[role], text)
		}
	}
}

// checkMail holds the log to the conversations, and returns how many messages still wait.
func (c *campaign) checkMail() (waiting int) {
	c.mu.Lock()
	owed := maps.Clone(c.mail)
	c.mu.Unlock()
	log := harnesstest.JSON[api.Messages](c.Machine, "messages", "shop").Messages
	copies := map[int64][]string{}
	for session, text := range c.conversations() {
		var last int64
		for _, head := range letterHead.FindAllStringSubmatch(text, -1) {
			id, _ := strconv.ParseInt(head[1], 10, 64)
			// Regroup's own call to go on is the one message that goes ahead of the queue.
			if copies[id] = append(copies[id], session); !strings.HasPrefix(head[2], "Regroup") {
				if id < last {
					c.broken(wrong, "message %d follows %d in session %s", id, last, session)
				}
				last = id
			}
		}
	}
	for _, m := range log {
		want, acknowledged := owed[m.ID]
		delete(owed, m.ID)
		c.mu.Lock()
		astray := slices.ContainsFunc(copies[m.ID], func(session string) bool { return c.owner[session] != nil && c.owner[session].Name != m.To })
		c.mu.Unlock()
		switch {
		case len(copies[m.ID]) > 1:
			c.broken(doubled, "message %+v is in %q", m, copies[m.ID])
		case astray || acknowledged && (m.To != want.To || want.Text != "" && m.Text != want.Text):
			c.broken(wrong, "message %+v is in %q, and was sent as %+v", m, copies[m.ID], want)
		case m.State == api.MessageDelivered && m.To != api.User && len(copies[m.ID]) == 0 && !c.recorded(m.ID),
			m.State == api.MessageCancelled && acknowledged:
			c.broken(lost, "message %+v is in no conversation", m)
		case m.State == api.MessageQueued && !m.Note, m.State == api.MessageHeld:
			waiting++
		}
	}
	if len(owed) > 0 {
		c.broken(lost, "the log lacks %+v", owed)
	}
	return waiting
}

// conversations returns each session's text: a stand-in's from its transcript, a real harness's as the model last saw it.
func (c *campaign) conversations() map[string]string {
	texts := map[string]string{}
	if *campaignReal {
		c.mu.Lock()
		defer c.mu.Unlock()
		for session, r := range c.latest {
			texts[session] = r.Text()
		}
		return texts
	}
	paths, _ := filepath.Glob(c.Path(".claude/projects/*/*.jsonl"))
	for _, path := range paths {
		var text strings.Builder
		for line := range strings.Lines(c.Read(path)) {
			// A line that a kill has torn is no part of the conversation.
			if strings.Contains(line, "[Regroup ") && gjson.Valid(line) {
				text.WriteString(line)
			}
		}
		texts[strings.TrimSuffix(filepath.Base(path), ".jsonl")] = text.String()
	}
	return texts
}

// recorded reports whether a real harness has stored a message that it has not shown to the model yet.
func (c *campaign) recorded(id int64) bool {
	pattern := fmt.Sprintf(`: (message|note) %d from `, id)
	return *campaignReal && c.Try("", "grep", "-rqaE", pattern, ".claude/projects", ".codex/sessions", ".local/share/opencode").Code == 0
}

// drain waits until every message has arrived and the team is at rest.
func (c *campaign) drain() {
	for began := time.Now(); ; time.Sleep(200 * time.Millisecond) {
		waiting := c.checkMail()
		c.stopIfFailed()
		if waiting == 0 && !slices.ContainsFunc(c.Status().Teams[0].Roles, func(r api.Role) bool { return r.State != api.Idle }) {
			return
		}
		if time.Since(began) > harnesstest.Patience {
			c.broken(stuck, "%d messages never arrived:\n%s", waiting, c.sql("SELECT * FROM messages WHERE state = 'queued'; SELECT * FROM parcels"))
		}
	}
}
