//go:build linux

package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"syscall"
	"testing"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/messages"
	"regroup/harness/harnesstest"
	"regroup/store"
)

// dataSet is what a machine holds. Every role runs, and the first team is "shop".
type dataSet struct {
	name string
	// roles are shop's. They report to the first, or with chain each to the one before.
	roles int
	chain bool
	// trios counts the other teams, of three roles each.
	trios           int
	tasks, messages int
	// records counts the stored sessions, of that many turns each.
	records, turns int
	// sessions and handoffs are the earlier ones of each role, and comments those on each open task.
	sessions, handoffs, comments int
	// more ends each duty, description, message, prompt and handoff.
	more string
}

var (
	smallSet = dataSet{name: "small", roles: 27, tasks: 100, messages: 1000, records: 50, turns: megabyteOfTurns}
	largeSet = dataSet{name: "large", roles: 270, tasks: 10_000, messages: 100_000, records: 5000, turns: megabyteOfTurns}
	// oddSet has another shape than the two that the targets name.
	oddSet = dataSet{
		name: "odd", roles: 30, chain: true, trios: 30, tasks: 2000, messages: 6000, records: 4000, turns: 4, sessions: 24, handoffs: 100, comments: 300,
		more: strings.Repeat(" Возврат округлён неверно. 返金の端数が合いません。 Η επιστροφή είναι λειψή 🧾", 6),
	}
)

// build makes the set on a machine of its own, and leaves it as a restore does.
func (set dataSet) build(b *testing.B) *world {
	m := harnesstest.NewBenchMachine(b)
	m.UseStandIn()
	w := &world{longTask: newLongTask(m), desk: desk{Machine: m, t: b}, values: map[string]string{"past": pastID(1), "home": m.Path(".claude")}}
	m.Write("handoff.md", handoffWith("Show me before you push."+set.more))
	m.Regroup("up", m.Write("shop/regroup.toml", set.teamFile("shop", set.roles)))
	for i := range set.trios {
		m.Regroup("up", m.Write("shop/trio.toml", set.teamFile(fmt.Sprint("trio", i), 3)))
	}
	greetAll(m)
	m.Reboot()
	writeArchive(m, set.records, set.turns, set.more)
	set.seed(m)
	m.Write(".claude/teams/crew/config.json", fmt.Sprintf(`{"leadAgentId":"l","leadSessionId":%q,"members":[{"agentId":"l","name":"team-lead"},
		{"agentId":"q","name":"qa","backendType":"in-process"}]}`, pastID(2)))
	m.Regroup("restore")
	w.values["tree"] = m.Add("shop/tree", "claude", w.dir, "--worktree").Dir
	m.Regroup("stop", "shop/tree")
	m.Regroup("handoff", "write", "shop/r0", "handoff.md")
	m.Regroup("index")
	// Or a commit would wait for the archive to reach the disk.
	syscall.Sync()
	return w
}

func (set dataSet) teamFile(team string, roles int) string {
	file := fmt.Sprintf("team = %q\n", team)
	for i := range roles {
		file += fmt.Sprintf("[[role]]\nname = 'r%d'\nharness = 'claude'\nduty = 'Refunds.%s'\n", i, set.more)
		if i > 0 && set.chain {
			file += fmt.Sprintf("reports_to = 'r%d'\n", i-1)
		} else if i > 0 {
			file += "reports_to = 'r0'\n"
		}
	}
	return file
}

// seed gives the machine's roles their histories, and the tasks and messages in turn.
func (set dataSet) seed(m *harnesstest.Machine) {
	db, err := store.Open(m.Data("regroup.db"), app.Patience)
	m.Must(err)
	defer db.Close()
	seats, err := db.Seats()
	m.Must(err)
	m.Must(db.Write(context.Background(), func(tx *store.Store) error {
		for i, seat := range seats {
			set.seedHistory(m, tx, seat, i*set.sessions)
		}
		set.seedWork(m, tx, seats)
		for more := true; more && err == nil; {
			more, err = tx.IndexMessages(context.Background())
		}
		return err
	}))
}

func (set dataSet) seedHistory(m *harnesstest.Machine, tx *store.Store, seat store.Seat, taken int) {
	_, err := tx.Change(context.Background(), seat.ID, func(tx *store.Store, now *store.Seat) error {
		for i := taken; i < taken+set.sessions; i++ {
			// These are the archive's Claude Code sessions, but for the newest three.
			m.Must(tx.Sit(now, pastID(5+i/3*4+i%3)))
		}
		return tx.Sit(now, seat.Session.Key)
	})
	m.Must(err)
	for range set.handoffs {
		m.Must(tx.AddHandoff(context.Background(), &store.Handoff{
			RoleID: seat.ID, At: store.Now(), AsOf: store.Now(), Author: seat.Name, SessionRow: seat.SessionRow, Git: "{}", Markdown: handoffWith(set.more),
		}))
	}
}

// One task in a hundred is open, the first among them. The user, the team's lead and Regroup each wrote a third of the messages.
func (set dataSet) seedWork(m *harnesstest.Machine, tx *store.Store, seats []store.Seat) {
	leads := map[int64]store.Party{}
	for _, seat := range seats {
		leads[seat.TeamID] = cmp.Or(leads[seat.TeamID], messages.PartyOf(seat))
	}
	for i := range set.tasks {
		seat := seats[i%len(seats)]
		task := store.Task{TeamID: seat.TeamID, Title: fmt.Sprint("Round the refunds of order ", i), Description: set.more, State: string(api.Done), AssigneeID: seat.ID}
		if i%100 == 0 {
			task.State = string(api.TaskStates[(i/100+1)%4])
		}
		if set.chain && i >= len(seats) {
			task.DependsOn = []int64{int64(i + 1 - len(seats))}
		}
		var err error
		task.Position, err = tx.PositionBefore(seat.TeamID, store.Task{})
		m.Must(err)
		m.Must(tx.SaveTask(&task, store.TaskEvent{At: store.Now(), By: messages.User(), Change: "added"}))
		for n := 0; i%100 == 0 && n < set.comments; n++ {
			m.Must(tx.SaveTask(&task, store.TaskEvent{At: store.Now(), By: messages.PartyOf(seat), Comment: set.more}))
		}
	}
	for i := range set.messages {
		seat := seats[i%set.tasks%len(seats)]
		m.Must(tx.AddMessage(&store.Message{
			TeamID: seat.TeamID, From: []store.Party{messages.User(), leads[seat.TeamID], {ID: store.RegroupID, Name: api.Regroup}}[i/7%3], To: messages.PartyOf(seat),
			TaskID: int64(1 + i%set.tasks), State: string(api.MessageDelivered), At: store.Now(),
			Text: fmt.Sprintf("The refund of order %d is a cent short. I have added a test that shows it, and will look at the rounding in the cart next.%s", i, set.more),
		}))
	}
}

// seedWork adds only tasks and delivered messages.
func seedWork(m *harnesstest.Machine, tasks, log int) { dataSet{tasks: tasks, messages: log}.seed(m) }
