//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

// work acts as a role's user until the strike. With cycle it only restarts and rotates.
func (c *campaign) work(m *member, dice *rand.Rand, cycle bool) {
	for ok := true; ok && !c.struck.Load() && !c.t.Failed(); {
		c.begun.Add(1)
		roll, earlier := dice.IntN(12), c.sessionsOf(m)
		back := earlier[dice.IntN(len(earlier))]
		if cycle {
			roll %= 2
		}
		switch other := c.members[dice.IntN(len(c.members))]; {
		case roll == 0:
			ok = c.cycle(m, "restart")
		case roll == 1:
			m.mayBeNew = true
			if ok = c.cycle(m, "rotate", "--no-refresh", "--force"); ok {
				m.may = nil
			}
		case roll <= 3 && !*campaignReal:
			ok = c.move(m, "/clear", nil)
		case roll == 4 && !*campaignReal && len(c.promptsOf(back)) > 0:
			ok = c.move(m, "/resume "+back, []string{back})
		case roll <= 7 && other != m:
			ok = c.say(m, harnesstest.Tool("message_role", map[string]string{"to": other.Name, "text": c.token("mail")})+" ")
		default:
			ok = c.say(m, "")
		}
	}
}

// cycle runs a command that ends a role's agent and starts another.
func (c *campaign) cycle(m *member, command ...string) bool {
	m.cycled = true
	r := c.Try("", slices.Concat([]string{"regroup"}, command, []string{m.target()})...)
	if m.doomed = r.Code != 0; !m.doomed {
		c.total.add("acknowledged " + command[0] + "s")
	} else if !c.struck.Load() {
		c.broken(stuck, "%s of %s: %+v", command[0], m.Name, r)
	}
	return !m.doomed
}

// move has an agent change to a session, or with nil to a new one. The next prompt's request acknowledges that.
func (c *campaign) move(m *member, command string, to []string) bool {
	m.may, m.mayBeNew = append(m.may, to...), m.mayBeNew || to == nil
	c.submit(m, command)
	prompt := c.token("prompt")
	request, heard := c.ask(m, prompt, prompt, m.hit.Load)
	if heard {
		m.may, m.mayBeNew = to, to == nil
		c.total.add("acknowledged session changes")
		c.checkRequest(m, request, prompt)
	}
	return heard
}

// changeRealSession comes before a round's work, since a real harness refuses the command during a turn.
func (c *campaign) changeRealSession() {
	m := c.members[c.dice.IntN(len(c.members))]
	if c.dice.IntN(2) == 0 {
		return
	}
	c.drain()
	m.rig.NewSession(c.Pane(m.target()))
	m.may, m.mayBeNew = nil, true
	c.say(m, "")
	c.total.add("acknowledged session changes")
}

// say submits a prompt, and reports whether it reached the model before the agent was killed.
func (c *campaign) say(m *member, directive string) bool {
	prompt := c.token("prompt")
	request, heard := c.ask(m, directive+prompt, prompt, m.hit.Load)
	if heard {
		c.checkRequest(m, request, prompt)
	}
	return heard
}

// ask submits a text, and waits for the request that shows its token, unless over says that none will come.
func (c *campaign) ask(m *member, text, token string, over func() bool) (request harnesstest.Request, heard bool) {
	if *campaignReal {
		socket, pane := m.Tmux.Socket, m.Tmux.Pane
		c.Try(text, "tmux", "-S", socket, "load-buffer", "-b", pane, "-", ";", "paste-buffer", "-dp", "-b", pane, "-t", pane)
		c.until(m, token+" to be typed", 100*time.Millisecond, func() bool {
			screen := c.Try("", "tmux", "-u", "-S", socket, "capture-pane", "-p", "-t", pane).Stdout
			return over() || strings.Contains(strings.NewReplacer(" ", "", "\n", "", "┃", "").Replace(screen), token)
		})
		text = ""
	}
	c.submit(m, text)
	c.until(m, token+" to be heard", 2*time.Millisecond, func() bool {
		request, heard = c.requestOf(token)
		return heard || over()
	})
	return request, heard
}

func (c *campaign) submit(m *member, text string) {
	c.Try("", "tmux", "-S", m.Tmux.Socket, "send-keys", "-t", m.Tmux.Pane, "-l", text+"\r")
}

func (c *campaign) until(m *member, what string, pause time.Duration, done func() bool) {
	for began := time.Now(); !done() && !c.t.Failed(); time.Sleep(pause) {
		if time.Since(began) > harnesstest.Patience {
			c.broken(stuck, "%s: timed out waiting for %s", m.Name, what)
		}
	}
}

// keepBooks sends messages and changes tasks and handoffs, until the strike or that many actions.
func (c *campaign) keepBooks(dice *rand.Rand, actions int) {
	for ; actions > 0 && !c.struck.Load(); actions-- {
		c.begun.Add(1)
		m := c.members[dice.IntN(len(c.members))]
		switch roll := dice.IntN(8); {
		case roll == 0 || roll == 1 && len(c.tasks) == 0:
			title := c.token("task")
			if task, ok := acknowledged[api.Task](c, "new tasks", "", "task", "add", "shop", title, "--assign", m.Name); ok {
				c.tasks = append(c.tasks, &keptTask{Task: task, may: []api.TaskState{api.Todo}})
			}
		case roll == 1:
			task, state := c.tasks[dice.IntN(len(c.tasks))], []api.TaskState{api.Todo, api.Doing, api.Review, api.Blocked}[dice.IntN(4)]
			task.may = append(task.may, state)
			if _, ok := acknowledged[api.Task](c, "task changes", "", "task", "set", strconv.FormatInt(task.ID, 10), "--state", string(state)); ok {
				task.may = []api.TaskState{state}
			}
		case roll == 2:
			goal := c.token("goal")
			c.goals[m.Name] = append(c.goals[m.Name], goal)
			if _, ok := acknowledged[json.RawMessage](c, "handoffs", "## Goal\n"+goal+"\n", "handoff", "write", m.target(), "-"); ok {
				c.goals[m.Name], c.owesGoal[m.Name] = []string{goal}, true
			}
		default:
			text := c.token("mail")
			if sent, ok := acknowledged[api.Messages](c, "messages of the user", "", "send", m.target(), text); ok {
				c.noteMail(sent.Messages[0].ID, api.Message{To: m.Name, Text: text})
			}
		}
	}
}

// acknowledged runs a command, and returns its answer if it gave one. Only a power cut may keep it from that.
func acknowledged[Out any](c *campaign, what, input string, args ...string) (out Out, ok bool) {
	r := c.Try(input, slices.Concat([]string{"regroup"}, args, []string{"--json"})...)
	if ok = json.Unmarshal([]byte(r.Stdout), &out) == nil; ok {
		c.total.add("acknowledged " + what)
	} else if !c.dark.Load() {
		c.broken(stuck, "%q: %+v", args, r)
	}
	return out, ok
}

func (c *campaign) token(kind string) string { return fmt.Sprintf("%s_%d_", kind, c.tokens.Add(1)) }
