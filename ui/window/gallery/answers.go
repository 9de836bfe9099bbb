package main

import "regroup/app/api"

const looseSession = "Why does the nightly export time out?"

// screen has ‹ and ‹› for the escapes that set a colour and end it.
const screen = `‹36m›‹› Take the refund task. A retried request must return the first result.

• Explored
  └ ‹36mRead‹› refund.go, gateway/client.go
    ‹36mSearch‹› request_id in migrations

• Edited refund.go (‹32m+14‹› ‹31m-3‹›)
    ‹2m41‹› ‹32m+    if done, ok := s.byRequest(ctx, r.OrderID, r.RequestID); ok {‹›
    ‹2m42‹› ‹32m+        return done, nil‹›
    ‹2m43‹› ‹32m+    }‹›

‹31m•‹› Ran go test ./refund -run TestRefundRetry
  └ ‹31m--- FAIL: TestRefundRetry/two_at_once‹› ‹2m(0.02s)‹›
        refund_test.go:88: 2 refunds, want 1

• Two requests both miss the lookup. The index has to decide, so I will
  insert first and read the stored result on a conflict.

• Working ‹2m(38s • esc to interrupt)‹›`

const handoffText = `## Goal
A retried refund returns the first result. Done when TestRefundRetry passes.

## Boundaries
- The public API does not change.
- No migration may lock the orders table.

## Done
- refund.go: Refund looks up the request id first.
- go test ./refund: all pass but TestRefundRetry/two_at_once.

## Breakpoint
refund_test.go:88: 2 refunds, want 1. Both requests miss the lookup.

## Ruled out
A mutex: the service runs on three hosts.

## First action
Open migrations/0042_refunds.sql and add the unique index.
`

func handoff() api.Handoff {
	return api.Handoff{
		HandoffVersion: api.HandoffVersion{Version: 4, By: "api", At: ago(12)}, Markdown: handoffText,
		Weak: []string{`Missing: Decisions. Write "None" where there is nothing to say.`}, Drift: []string{"New commit: 4f2a91c Add a unique index on refunds", "Files changed: gateway/client.go"},
	}
}

func taskHistory() []api.TaskEvent {
	return []api.TaskEvent{
		{At: ago(48), By: "lead", Change: "added; assignee api"},
		{At: ago(40), By: "api", Change: "state todo → doing"},
		{At: ago(9), By: api.User, Comment: "Support has two more reports of double refunds."},
	}
}

func sessions() api.Sessions {
	one := func(name, harness, dir, title, role string, minutes int) api.Session {
		return api.Session{
			SessionRef: api.SessionRef{Harness: harness, Session: session(name)},
			Dir:        home + "/" + dir, Title: title, Role: role, Branch: "main", LastActivity: ago(minutes), Resume: "cd …",
		}
	}
	return api.Sessions{Sessions: []api.Session{
		one("api", "codex", "shop/api", refunds, "shop/api", 0),
		one("a", "codex", "shop/api", "Move the cart to the server", "", 190),
		one("b", "claude", "reports", looseSession, "", 1500),
		one("web", "opencode", "shop/web", "Show saved cards at checkout", "shop/web", 1600),
		one("c", "claude", "dotfiles", "Настроить подсказку zsh так, чтобы она показывала ветку и время последней команды", "", 4400),
		one("d", "opencode", "blog", "把订阅源迁移到 Atom", "", 9000),
		one("e", "claude", "scratch", "", "", 70000),
	}}
}

func turns() api.Turns {
	return api.Turns{Turns: []api.Turn{
		{Text: "A retried request must return the first result, not refund again.", Time: ago(43)},
		{Reply: true, Text: "The duplicate comes from the retry in the gateway client. I will key refunds by request id and return the stored result.", Time: ago(36)},
		{Text: "Does that hold when two requests arrive at once?", Time: ago(4)},
		{Reply: true, Text: "Not yet: both miss the lookup. A unique index has to decide, so I will insert first and read the stored result on a conflict.", Time: ago(0)},
	}}
}

func findings() api.Findings {
	return api.Findings{Findings: []api.Finding{
		{Level: api.Warning, Role: "shop/web", Text: "it has a task in hand, and its handoff is stale", Remedy: "run: regroup handoff request shop/web"},
		{Level: api.Warning, Check: "watcher", Text: "down, so messages wait and the vault is not filled"},
		{Level: api.Fine, Check: "vault", Text: "214 MB; past sessions are kept up to 2048 MB"},
		{Level: api.Fine, Check: "tmux", Text: "the managed server answers"},
	}}
}

func harnesses() api.Harnesses {
	return api.Harnesses{Harnesses: []api.Harness{
		{Name: "claude", Title: "Claude Code", Path: home + "/.local/bin/claude", Version: "2.1.358"},
		{Name: "codex", Title: "Codex", Path: "/usr/local/bin/codex", Version: "0.160.0"},
		{Name: "opencode", Title: "OpenCode", Install: "npm install -g opencode-ai"},
	}}
}
