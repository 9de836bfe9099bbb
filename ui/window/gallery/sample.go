package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"regroup/app/api"
)

const (
	home     = "/home/me"
	longTeam = "платёжная-платформа-международного-магазина"
	longRole = "负责支付网关迁移与对账的后端工程师-backend-payments"
	refunds  = "Make refunds idempotent"
)

type sample struct {
	status   api.Status
	tasks    []api.Task
	messages []api.Message
}

func ago(minutes int) time.Time { return time.Now().Add(-time.Duration(minutes) * time.Minute) }

func session(name string) string { return uuid.NewSHA1(uuid.Nil, []byte(name)).String() }

func role(name, harness, dir string, depth int, state api.State, tokens int, duty string) api.Role {
	r := api.Role{
		Name: name, Depth: depth, Duty: duty, State: state, Session: session(name),
		Settings: api.Settings{Harness: harness, Dir: home + "/" + dir}, Memory: api.Memory{Tokens: tokens * 1000, Window: 200_000},
	}
	if depth > 0 {
		r.ReportsTo = "lead"
	}
	if state.Running() {
		r.Tmux = &api.Pane{}
	}
	return r
}

func newSample(name string) *sample {
	s := &sample{}
	notes := api.Team{Name: "notes", Roles: []api.Role{role("writer", "claude", "notes", 0, api.Idle, 22, "Keeps the release notes")}}
	switch name {
	case "one":
		s.status.Teams = []api.Team{notes}
	case "by-hand":
		a, b := role("shop", "claude", "shop", 0, api.Idle, 0, ""), role("blog", "codex", "blog", 0, api.Working, 0, "")
		a.Title, b.Title = "Plan the checkout rewrite", "Move the feed to Atom"
		s.status.Teams = []api.Team{{Name: api.Unseated, Roles: []api.Role{a, b}}}
	case "many":
		s.many()
	case "shop", "rebooted":
		s.shop()
		s.status.Teams = append(s.status.Teams, notes)
	}
	if name == "rebooted" {
		for _, t := range s.status.Teams {
			for i := range t.Roles {
				r := &t.Roles[i]
				r.CutOff, r.Queued = r.Name == "api", 0
				r.State, r.Code, r.Reason, r.Tmux, r.Alarm = api.Offline, api.CodeRebooted, "the machine restarted", nil, true
			}
		}
	}
	return s
}

func (s *sample) task(title string, state api.TaskState, assignee string) *api.TaskTitle {
	t := api.Task{TaskTitle: api.TaskTitle{ID: int64(len(s.tasks) + 1), Title: title, State: state}, Assignee: assignee}
	s.tasks = append(s.tasks, t)
	return &t.TaskTitle
}

func (s *sample) say(from, to string, state api.MessageState, task int64, words string) {
	n := len(s.messages)
	s.messages = append(s.messages, api.Message{ID: int64(n + 1), From: from, To: to, State: state, Task: task, Text: words, At: ago(50 - 7*n)})
}

func (s *sample) shop() {
	lead := role("lead", "claude", "shop", 0, api.Idle, 64, "Plans the work and reviews what comes back")
	backend := role("api", "codex", "shop/api", 1, api.Working, 156, "Owns the orders and payments service")
	tests := role("tests", "claude", "shop/api", 2, api.Idle, 38, "Keeps the integration suite green")
	web := role("web", "opencode", "shop/web", 1, api.Working, 92, "Builds the storefront")
	reviewer := role("reviewer", "claude", "shop", 1, api.NeedsYou, 47, "Reviews every change")
	backend.Task, backend.Queued, backend.Compactions = s.task(refunds, api.Doing, "api"), 1, 2
	backend.Model, backend.Args = "gpt-5-codex", []string{"--sandbox", "workspace-write"}
	backend.Advice = &api.Advice{Kind: api.AdviseCompact, Why: "184 KiB of tool output, and the window is filling"}
	backend.Check = &api.Check{State: api.CheckAnswered, At: ago(41)}
	web.Task = s.task("Show saved cards at checkout", api.Doing, "web")
	reviewer.Code, reviewer.Reason = api.CodeDialog, "asks for permission to use Bash"
	s.tasks[0].Description = "A retried request refunds twice. Key each refund by the client's request id, and return the first result again."
	s.tasks[0].Criteria, s.tasks[0].Reviewer = "TestRefundRetry passes, and the public API is unchanged.", "reviewer"
	s.task("Email a receipt after each refund", api.Todo, "api")
	s.task("Cover the tax rules with table tests", api.Todo, "tests")
	s.task("Dark theme for the storefront", api.Todo, "")
	s.task("Rate-limit the login endpoint", api.Todo, "api")
	s.task("Paginate the order history", api.Review, "web")
	s.task("Index orders by customer", api.Review, "api")
	s.task("Switch to the new payment keys", api.Blocked, "lead")
	s.task("Move the cart to the server", api.Done, "api")
	s.task("Fix rounding in discounts", api.Done, "tests")
	s.task("Lazy-load product images", api.Done, "web")
	s.tasks[2].DependsOn = []int64{1}
	s.say(api.User, "lead", api.MessageDelivered, 0, "Refunds first today. Nothing in the public API may change.")
	s.say("lead", "api", api.MessageDelivered, 1, "Take the refund task. A retried request must return the first result, not refund again.")
	s.say("api", "lead", api.MessageDelivered, 1, "The duplicate comes from the retry in the gateway client. I will key refunds by request id:\n- a unique index on (order_id, request_id)\n- the stored result is returned on a conflict")
	s.say("web", "reviewer", api.MessageDelivered, 7, "Order history is paginated and ready for review.")
	s.say("lead", api.User, api.MessageDelivered, 9, "The new payment keys are still missing. Can you add them to the staging environment?")
	s.say("tests", "api", api.MessageQueued, 0, "TestRefundRetry now runs two requests at once. It fails on main, as it should.")
	drill := &api.Drill{At: ago(1500), Seconds: 6.4, Passed: true}
	s.status.Teams = []api.Team{{Name: "shop", Roles: []api.Role{lead, backend, tests, web, reviewer}, LastDrill: drill}}
}

// many is 27 roles in every state, with names and texts that are too long.
func (s *sample) many() {
	const wordy = "Перенести сверку платежей со старого шлюза на новый, не меняя формат выгрузки для бухгалтерии и 财务报表的格式"
	states := []api.State{api.Working, api.Offline, api.Idle, api.Limited, api.Starting, api.Stopped, api.Vacant, api.Idle, api.Working}
	team := api.Team{Name: longTeam}
	for i := range 27 {
		r := role(fmt.Sprintf("worker-%02d", i), []string{"claude", "codex", "opencode"}[i%3],
			"work/clients/international-shop/services/payments-and-reconciliation", min(i, 1+(i+3)%4), states[i%len(states)], 7*i+10, wordy)
		switch r.State {
		case api.Offline:
			r.Code, r.Reason = api.CodeDied, "its agent ended"
		case api.Limited:
			r.Code, r.Reason, r.ResetAt, r.Held = api.CodeLimit, "hit a usage limit", ago(-90), 4
		case api.Starting:
			r.Action = "waiting to start"
		case api.Working:
			r.Queued, r.Advice = 128, &api.Advice{Kind: api.AdviseHandoff}
		default:
		}
		if i == 1 {
			r.Name, r.Code, r.Reason = longRole, api.CodeFolderGone, "its folder "+r.Dir+" is missing"
			r.Check = &api.Check{State: api.CheckAtOdds, Detail: "git shows changes that were not named, in gateway.go", At: ago(5)}
		}
		if task := s.task(wordy, api.TaskStates[i%5], r.Name); i%2 == 0 {
			r.Task = task
		}
		team.Roles = append(team.Roles, r)
	}
	s.say(longRole, longRole, api.MessageCancelled, 2, strings.Repeat(wordy+". ", 20))
	s.say(longRole, "worker-03", api.MessageHeld, 2, "<b>not bold</b> **nor this** \x1b[31m https://example.com/"+strings.Repeat("long/", 40))
	s.status.Teams = []api.Team{team}
}
