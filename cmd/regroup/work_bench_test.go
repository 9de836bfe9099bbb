//go:build linux

package main

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"testing"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/app/messages"
	"regroup/harness"
	"regroup/harness/harnesstest"
	"regroup/store"
)

// commitFloor is the program that a stored change is measured against.
var commitFloor = harnesstest.Program{Name: "floor", Package: "./cmd/regroup/testdata/floor"}

// seedWork adds tasks and delivered messages to the roles that a machine has, in turn. One task in a hundred is open.
func seedWork(m *harnesstest.Machine, tasks, log int) {
	db, err := store.Open(m.Data("regroup.db"), app.Patience)
	m.Must(err)
	defer db.Close()
	seats, err := db.Seats()
	m.Must(err)
	m.Must(db.Write(context.Background(), func(tx *store.Store) error {
		var taskIDs []int64
		for i := range tasks {
			seat := seats[i%len(seats)]
			task := store.Task{TeamID: seat.TeamID, Title: fmt.Sprint("Round the refunds of order ", i), State: string(api.Done), AssigneeID: seat.ID}
			if i%100 == 0 {
				task.State = string(api.TaskStates[i/100%4])
			}
			task.Position, err = tx.PositionBefore(seat.TeamID, store.Task{})
			m.Must(err)
			m.Must(tx.SaveTask(&task, store.TaskEvent{At: store.Now(), By: messages.User(), Change: "added"}))
			taskIDs = append(taskIDs, task.ID)
		}
		for i := range log {
			seat := seats[i%tasks%len(seats)]
			m.Must(tx.AddMessage(&store.Message{
				TeamID: seat.TeamID, From: messages.User(), To: messages.PartyOf(seat), TaskID: taskIDs[i%tasks], State: string(api.MessageDelivered), At: store.Now(),
				Text: fmt.Sprintf("The refund of order %d is a cent short. I have added a test that shows it, and will look at the rounding in the cart next.", i),
			}))
		}
		for more := true; more && err == nil; {
			more, err = tx.IndexMessages(context.Background())
		}
		return err
	}))
}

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
		cmd := d.Command("regroup", "hook", "claude")
		cmd.Env = append([]string{ticket, fmt.Sprint("CLAUDE_PID=", role.PID)}, cmd.Env...)
		// Each event has another mode, so each is a commit.
		cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name":"UserPromptSubmit","session_id":%q,"permission_mode":%q}`, role.Session, []string{"plan", "default"}[turns%2]))
		d.Must(cmd.Run())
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

// BenchmarkLargeLog times each command with 10,000 tasks and 100,000 messages in one team. Its floor is the same with a hundredth of them.
func BenchmarkLargeLog(b *testing.B) {
	m := standInTeam(b, 27)
	commands := []string{
		"send shop/r1 hello --note", "task add shop Title", "task set 2 --before 1", "task show 1", "task list shop --limit 50", "task list shop --open --limit 20",
		"task list shop --state done --limit 50", "task list shop/r1 --open", "messages shop --limit 50", "messages shop/r1 --limit 20", "messages shop --role user --limit 50",
		"messages shop --task 7", "messages shop --search cart --limit 50", "messages shop --search nowhere", "recap shop", "status",
	}
	measure := func(tasks, log int) [][]time.Duration {
		seedWork(m, tasks, log)
		times := make([][]time.Duration, len(commands))
		for range 9 {
			for i, command := range commands {
				times[i] = append(times[i], rested(m.Timed(strings.Fields("regroup "+command)...))())
			}
		}
		return times
	}
	small, large := measure(100, 1000), measure(9900, 99_000)
	for i, command := range commands {
		b.Run(command, func(b *testing.B) { harnesstest.Report(b, "", large[i], small[i]) })
	}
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
			harnesstest.Compare(b, 7, measure(func(text string) {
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
