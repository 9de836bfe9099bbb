//go:build linux

package main

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"regroup/harness/harnesstest"
)

// dataSet is what a machine holds. The first team, t00, runs, and has all the tasks and messages.
type dataSet struct {
	name            string
	teams, roles    int
	tasks, messages int
	// transcripts have that many turns of 4 kB each.
	transcripts, turns int
	// more ends each duty, title, message and prompt.
	more string
}

var dataSets = []dataSet{
	{name: "small", teams: 1, roles: 27, tasks: 100, messages: 1000, transcripts: 50, turns: 250},
	{name: "large", teams: 10, roles: 27, tasks: 10_000, messages: 100_000, transcripts: 5000, turns: 250},
	// No target names this one: many little teams, and long texts in several scripts.
	{name: "odd", teams: 40, roles: 4, tasks: 1500, messages: 6000, transcripts: 2000, turns: 5,
		more: strings.Repeat(" Возврат округлён неверно. 退款的尾数不对。 Η επιστροφή είναι λειψή 🧾", 3)},
}

func (set dataSet) build(b *testing.B) *harnesstest.Machine {
	m := withStandIns(b)
	dir := m.Project("fleet")
	for team := set.teams - 1; team >= 0; team-- {
		file := fmt.Sprintf("team = 't%02d'\n[[role]]\nname = 'lead'\nharness = 'claude'\n", team)
		for i := range set.roles - 1 {
			file += fmt.Sprintf("[[role]]\nname = 'w%02d'\nharness = 'claude'\nreports_to = 'lead'\nduty = '%s'\n", i, set.more)
		}
		m.Regroup("up", m.Write("fleet/regroup.toml", file))
		if team > 0 {
			m.Regroup("stop", fmt.Sprintf("t%02d", team))
		}
	}
	m.Talk("t00/lead", "hello"+set.more)
	m.Regroup("handoff", "write", "t00/lead", m.Write("handoff.md", strings.Repeat("## Done\nThe refunds of one more shop are rounded."+set.more+"\n", 12)))
	const count = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n WHERE i < %d) "
	ofLead := " || '" + set.more + "' FROM n, teams JOIN roles ON roles.team_id = teams.id WHERE teams.name = 't00' AND roles.name = 'lead';"
	m.Run("sqlite3", "-cmd", ".timeout 20000", m.Data("regroup.db"),
		fmt.Sprintf(count, set.tasks)+`INSERT INTO tasks (team_id, state, assignee_id, reviewer_id, position, created, started, updated, criteria, description, title)
			SELECT teams.id, CASE i%10 WHEN 1 THEN 'todo' WHEN 2 THEN 'doing' WHEN 3 THEN 'review' ELSE 'done' END,
			0, 0, i << 20, 1, 1, 1, '', '', 'Round the refunds of order ' || i`+ofLead+
			fmt.Sprintf(count, set.messages)+`INSERT INTO messages (team_id, from_id, from_name, to_id, to_name, state, note, task_id, at, first, asked, topic, counted, parcel_id, text)
			SELECT teams.id, 0, 'user', roles.id, 'lead', 'delivered', 0, 0, 1, 0, 0, '', 0, 0, 'The refund of order ' || i || ' is a cent short.'`+ofLead+
			"INSERT INTO message_words (rowid, text) SELECT id, text FROM messages;")
	set.writeTranscripts(m, dir)
	m.Regroup("index")
	syscall.Sync() // or a commit would wait for the transcripts to reach the disk
	m.Write(prefsFile, "first_run_done = true\n")
	m.Env = append(m.Env, "FYNE_THEME=light", "FYNE_SCALE=1", "FYNE_DISABLE_DPI_DETECTION=1")
	return m
}

func (set dataSet) writeTranscripts(m *harnesstest.Machine, dir string) {
	turn := func(prompt, reply string) string {
		const line = `{"type":%q,"cwd":%q,"entrypoint":"cli","timestamp":"2026-01-02T03:04:05.000Z","message":{"role":%[1]q,"content":[{"type":"text","text":%[3]q}]}}` + "\n"
		return fmt.Sprintf(line, "user", dir, prompt+set.more) + fmt.Sprintf(line, "assistant", dir, reply)
	}
	rest := strings.Repeat(turn("go on with the next step", strings.Repeat("What was done, at some length. ", 115)), set.turns)
	for n := range set.transcripts {
		path := m.Write(fmt.Sprintf(".claude/projects/past/%08d-0000-4000-8000-000000000000.jsonl", n), turn(fmt.Sprint("errand-", n), "ok")+rest)
		at := time.Now().Add(-time.Duration(n+1) * time.Hour)
		m.Must(os.Chtimes(path, at, at))
	}
}
