//go:build linux

package main

import (
	"database/sql"
	"fmt"
	"testing"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/harness"
	"regroup/harness/harnesstest"
	"regroup/store"
)

// commitFloor is the program that a stored change is measured against.
var commitFloor = harnesstest.Program{Name: "floor", Package: "./cmd/regroup/testdata/floor"}

func timed(do func()) func() time.Duration {
	return func() time.Duration {
		began := time.Now()
		do()
		return time.Since(began)
	}
}

// rested lets the watcher finish with the last change first, as it has between two commands of a person or an agent.
func rested(measure func() time.Duration) func() time.Duration {
	return func() time.Duration {
		time.Sleep(60 * time.Millisecond)
		return measure()
	}
}

// BenchmarkStatus times status on the small set, beside a start that does nothing.
func BenchmarkStatus(b *testing.B) {
	m := smallSet.build(b)
	harnesstest.Compare(b, 41, m.Timed("regroup", "status"), m.Timed("regroup", "version"))
}

// BenchmarkStoredChange times a hook, the commands that write and each tool, among 27 agents, beside the floor program.
func BenchmarkStoredChange(b *testing.B) {
	d := desk{Machine: standInTeam(b, 27), t: b}
	// It stays open, as the watcher keeps Regroup's.
	db, err := sql.Open("sqlite", d.Path("floor.db"))
	d.Must(err)
	defer db.Close()
	_, err = db.Exec("PRAGMA journal_mode = WAL; CREATE TABLE entries (text TEXT)")
	d.Must(err)
	floor := rested(d.Timed("floor", d.Path("floor.db")))

	role, ticket, turns := d.Role("shop/r1"), d.ticket("shop/r1"), 0
	hook := timed(func() {
		turns++
		promptHook(d.Machine, ticket, role, turns)
	})
	tools := d.tools(ticket)
	call := func(name string, args toolArgs) func() time.Duration { return timed(func() { tools.call(name, args) }) }
	for _, change := range []struct {
		name    string
		measure func() time.Duration
	}{
		{"hook", hook},
		{"send", d.Timed("regroup", "send", "shop/r2", "hello", "--note")},
		{"task add", d.Timed("regroup", "task", "add", "shop", "A task", "--assign", "r3")},
		{"task comment", d.Timed("regroup", "task", "comment", "1", "A comment")},
		{"message_role", call("message_role", toolArgs{"to": "r2", "text": "hello", "note": true})},
		{"add_task", call("add_task", toolArgs{"title": "A task", "assignee": "r4"})},
		{"update_task", call("update_task", toolArgs{"id": 2, "note": "A comment"})},
		{"list_tasks", call("list_tasks", nil)},
		{"read_messages", call("read_messages", nil)},
		{"team_status", call("team_status", nil)},
	} {
		b.Run(change.name, func(b *testing.B) { harnesstest.Compare(b, 21, rested(change.measure), floor) })
	}
}

// BenchmarkToolServers takes the memory of 27 servers at rest, each after 20 calls.
func BenchmarkToolServers(b *testing.B) {
	d := desk{Machine: standInTeam(b, 27), t: b}
	for i := range 27 {
		tools := d.tools(d.ticket(fmt.Sprint("shop/r", i)))
		for range 5 {
			tools.call("add_task", toolArgs{"title": "A task"})
			for _, name := range []string{"team_status", "list_tasks", "read_messages"} {
				tools.call(name, nil)
			}
		}
	}
	time.Sleep(8 * time.Second)
	servers := d.PIDs("regroup mcp")
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(procMB(servers, "smaps_rollup", "Pss:")/float64(len(servers)), "MB/agent")
}

// BenchmarkDelivery times send until an idle agent's model request, beside the harness's own channel.
// Codex looks in its queue every ten seconds, which would drown the difference, so its time ends at the queue.
func BenchmarkDelivery(b *testing.B) {
	for _, rig := range harnesstest.Rigs {
		b.Run(rig.Name, func(b *testing.B) {
			m, ctx := harnesstest.NewBenchMachine(b), b.Context()
			m.Add("shop/dev", rig.Name, m.Project("shop"))
			m.Pane("shop/dev").Await(rig.Ready)
			m.Talk("shop/dev", "hello")
			if rig.Name == "codex" {
				m.Pane("shop/dev").Say("@@hold@@")
			}
			c, err := app.Open(ctx, host.Paths{Home: m.Home, Data: m.Data("")}, harnesses(), app.Patience)
			m.Must(err)
			v, err := c.Observe(ctx, "shop/dev")
			m.Must(err)
			seat, sent := v.Seats[0], 0
			setup, err := c.Setup(seat.Seat, m.Env)
			m.Must(err)
			measure := func(send func(text string)) func() time.Duration {
				return func() time.Duration {
					time.Sleep(700 * time.Millisecond)
					sent++
					text, began := fmt.Sprintf("text%dx", sent), time.Now()
					if send(text); rig.Name == "codex" {
						defer m.Try("", "regroup", "cancel", fmt.Sprint(sent/2))
						return time.Since(began)
					}
					defer m.AwaitState("shop/dev", api.Idle)
					return m.Heard(text).At.Sub(began)
				}
			}
			harnesstest.Compare(b, 5, measure(func(text string) {
				m.Regroup("send", "shop/dev", text)
				for p := (store.Parcel{}); rig.Name == "codex" && !p.Taken; p, _ = c.Store.ParcelOf(seat.ID) {
					time.Sleep(2 * time.Millisecond)
				}
			}), measure(func(text string) {
				m.Must(c.Harnesses.Get(rig.Name).Deliver(ctx, host.Look(), setup, seat.Agent, harness.Message{Key: text, Text: text}))
			}))
		})
	}
}
