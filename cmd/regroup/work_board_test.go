//go:build linux

package main

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

func TestEachChangeOfATaskTellsThoseConcernedAndNeverItsAuthor(t *testing.T) {
	d := newDesk(t, "", "lead", "dev", "qa", "docs")
	seen := 0
	tells := func(want, role string, args ...string) string {
		t.Helper()
		if role == api.User {
			d.Regroup(append([]string{"task"}, args...)...)
		} else {
			d.as(role, 0, append([]string{"task"}, args...)...)
		}
		var told []string
		var texts string
		for _, m := range d.log()[seen:] {
			if seen++; m.Note {
				m.To += "(note)"
			}
			told, texts = append(told, m.To), texts+m.Text+"\n"
			d.Want(m.From == role && m.Task != 0, "%+v does not name its author and task", m)
		}
		slices.Sort(told)
		d.Want(strings.Join(told, " ") == want, "%s: task %q told %q, want %q", role, args, told, want)
		return texts
	}
	d.Says(tells("dev", "lead", "add", "shop", "Build the cart", "--assign", "dev", "--reviewer", "qa", "--description", "Two lines\nof detail", "--criteria", "go test passes"),
		"Task 1", "Two lines\nof detail", "go test passes", "qa reviews it")
	d.Says(tells("docs", "lead", "add", "shop", "Write it up", "--assign", "docs", "--depends-on", "1"), "waits on task 1")
	tells("", "lead", "add", "shop", "Plan the release", "--assign", "lead")
	tells("", "dev", "set", "1", "--state", "doing")
	d.Want(d.Role("shop/dev").Task.ID == 1, "status does not show the task in hand")
	d.Says(tells("docs lead", "dev", "set", "1", "--state", "blocked", "--comment", "no API key"), "no API key")
	tells("dev", "lead", "comment", "1", "it is in the vault")
	tells("qa", "dev", "set", "1", "--state", "review")
	d.Says(d.Regroup("recap"), "waits for review", "dev → qa", "Build the cart", "Last messages")
	tells("dev", "qa", "set", "1", "--state", "doing", "--comment", "a test fails")
	tells("", "dev", "set", "1", "--state", "doing")
	tells("qa", "dev", "set", "1", "--state", "review")
	d.Says(tells("dev(note) docs lead", "qa", "set", "1", "--state", "done"), "your task 2 “Write it up” can start now")
	tells("lead", "docs", "set", "2", "--state", "review")
	tells("user", "lead", "set", "3", "--state", "done")
	d.Says(d.Regroup("notices"), "shop/lead", "Task 3 “Plan the release” is done")
	d.Says(d.Regroup("notices"), "Nothing new")
	tells("dev docs(note)", api.User, "set", "2", "--assign", "dev", "--state", "todo", "--title", "Write the manual")
	d.Heard("Task 2 “Write the manual” is assigned to you")
	d.Says(d.Regroup("task", "show", "2"), "assignee docs → dev", `title changed from "Write it up"`)
	d.Want(len(d.task(1).History) == 8, "the history is %+v", d.task(1).History)

	// A task belongs to the role, whatever becomes of its name and its agent.
	d.Regroup("rename", "shop/dev", "shop/backend")
	d.Regroup("release", "shop/backend")
	d.Reboot()
	d.Want(d.task(2).Assignee == "backend" && d.task(1).History[1].By == "backend", "after a rename and a release it is %+v", d.task(1))
	waiting := d.send("backend", "for whoever comes")
	d.Regroup("remove", "shop/backend")
	d.Want(d.task(2).Assignee == "" && d.state(waiting) == api.MessageCancelled, "a removed role keeps its task or its mail")
	d.Says(d.Regroup("task", "show", "2"), "the role backend was removed")
	d.Regroup("remove", "shop")
	d.Says(d.Refused(1, "task", "show", "1"), "no task 1")
}

func TestOfTwoAgentsThatClaimATaskOneGetsIt(t *testing.T) {
	roles := []string{"lead", "dev", "qa"}
	d := newDesk(t, "", roles...)
	var clients []toolClient
	for _, role := range roles {
		clients = append(clients, d.tools(d.ticket("shop/"+role)))
	}
	for id := int64(1); id <= 8; id++ {
		d.Regroup("task", "add", "shop", "Up for grabs")
		answers, won := make([]string, len(roles)), make([]bool, len(roles))
		var race sync.WaitGroup
		for i, client := range clients {
			claim := toolArgs{"id": id, "state": "doing"}
			if id%2 == 0 {
				claim = toolArgs{"id": id, "assignee": roles[i]}
			}
			race.Go(func() { answers[i], won[i] = client.try("update_task", claim) })
		}
		race.Wait()
		holder := d.task(id).Assignee
		for i, role := range roles {
			d.Want(won[i] == (role == holder) && strings.Contains(answers[i], holder), "%q has task %d, and %s was told: %s", holder, id, role, answers[i])
		}
	}
	d.Regroup("task", "set", "1", "--assign", "dev")
	clients[2].refused("update_task", toolArgs{"id": 1, "assignee": "none"}, "dev has it")
	d.Says(clients[0].call("update_task", toolArgs{"id": 1, "assignee": "qa"}), "assignee qa")
}

func TestTheBoardKeepsItsOrderAndNeverACycle(t *testing.T) {
	d := newDesk(t, "", "lead")
	bridge, ctx := d.Bridge(), t.Context()
	var order []int64
	for range 6 {
		task, err := api.OpAddTask.Call(ctx, bridge, api.NewTask{Team: "shop", Title: "A card"})
		d.Must(err)
		order = append(order, task.ID)
	}
	move := func(id, before int64) {
		_, err := api.OpSetTask.Call(ctx, bridge, api.TaskChange{ID: id, Before: &before})
		if d.Must(err); id != before {
			order = slices.DeleteFunc(order, func(other int64) bool { return other == id })
			order = slices.Insert(order, slices.Index(append(slices.Clone(order), 0), before), id)
		}
		board, err := api.OpTasks.Call(ctx, bridge, api.TaskQuery{Team: "shop"})
		if d.Must(err); !slices.EqualFunc(board.Tasks, order, func(task api.Task, id int64) bool { return task.ID == id }) {
			t.Fatalf("the board is %+v, want %v", board.Tasks, order)
		}
	}
	// Each of these halves the same gap, until none is left.
	for i := range 30 {
		move(int64(1+i%2), 6)
	}
	waits := map[int64][]int64{}
	var reaches func(from []int64, to int64) bool
	reaches = func(from []int64, to int64) bool {
		return slices.ContainsFunc(from, func(id int64) bool { return id == to || reaches(waits[id], to) })
	}
	ids := rapid.Int64Range(1, 6)
	for seed := range 60 {
		drawn := rapid.SliceOfN(ids, 2, 4).Example(seed)
		id, on := drawn[0], drawn[2:]
		move(id, drawn[1]%6)
		_, err := api.OpSetTask.Call(ctx, bridge, api.TaskChange{ID: id, DependsOn: &on})
		if cycle := reaches(on, id); cycle != (err != nil) || cycle && !strings.Contains(err.Error(), "cycle") {
			t.Fatalf("with %v, task %d on %v gave: %v", waits, id, on, err)
		} else if !cycle {
			waits[id] = on
		}
	}
	page, err := api.OpTasks.Call(ctx, bridge, api.TaskQuery{Team: "shop", State: api.Todo, Role: "", Offset: 4, Limit: 5})
	d.Want(err == nil && page.Total == 6 && len(page.Tasks) == 2 && page.Tasks[0].ID == order[4], "the last page is %+v, %v", page, err)
}

func TestBadInputForTheBoardAndTheLogIsRefusedAndNothingIsStored(t *testing.T) {
	d := newDesk(t, "", "lead", "reviewer")
	d.Regroup("task", "add", "shop", "First")
	d.Regroup("task", "add", "shop", "Second", "--depends-on", "1")
	before := d.Regroup("task", "list", "shop", "--json")
	huge := strings.Repeat("x", 64<<10+1)
	for _, bad := range []struct {
		code       int
		line, want string
	}{
		{1, "send|shop/revewer|hi", "did you mean shop/reviewer?"},
		{1, "send|shpo/lead|hi", "did you mean shop?"},
		{2, "send|shop/|hi", "names no recipient"},
		{2, "send||hi", "names no recipient"},
		{1, "send|shop/user|hi", "nobody but its writer"},
		{1, "send|unseated/x|hi", "no board or messages"},
		{1, "send|shop/lead| \n\t", "empty"},
		{1, "send|shop/lead|-", "empty"},
		{1, "send|shop/lead|" + huge, "64 KiB"},
		{1, "send|shop/lead|caf\xe9", "not UTF-8"},
		{1, "send|shop/lead|hi|--task|9", `did you mean 2 "Second" or 1 "First"?`},
		{2, "send|shop/lead", "Usage"},
		{1, "messages|shop|--role|laed", "did you mean shop/lead?"},
		{1, "messages|shop|--limit|-1", "negative"},
		{1, "messages|shop|--search|" + huge, "longer than"},
		{1, "cancel|7", "no message 7"},
		{1, "recap|shpo", "did you mean shop?"},
		{1, "task|add|shop| ", "title is empty"},
		{1, "task|add|shop|" + huge[:301], "longer than 300"},
		{1, "task|add|shop|T|--description|" + huge, "64 KiB"},
		{1, "task|add|shop|T|--assign|laed", "did you mean shop/lead?"},
		{1, "task|add|shop|T|--assign|lead|--depends-on|1,7", "no task 7"},
		{1, "task|set|1|--assign|lead|--depends-on|2", "cycle"},
		{1, "task|set|1|--depends-on|1", "cycle"},
		{1, "task|set|1|--before|-9223372036854775808", "no task"},
		{2, "task|set|1|--state|dnoe", "did you mean done?"},
		{2, "task|set|one|--state|done", "not the number of a task"},
		{2, "task|set|1", "nothing to change"},
		{2, "task|comment|1| ", "empty"},
		{2, "task|list|shop|--state|finished", "todo, doing, review, blocked, done"},
	} {
		d.Says(d.Refused(bad.code, strings.Split(bad.line, "|")...), bad.want)
	}
	d.Says(d.Try("", "sh", "-c", "yes | regroup send shop/lead -").Stderr, "64 KiB")
	tools := d.tools(d.ticket("shop/lead"))
	tools.refused("message_role", toolArgs{"to": "revewer", "text": "hi"}, "did you mean shop/reviewer?")
	tools.refused("message_role", toolArgs{"to": "reviewer", "text": huge}, "64 KiB")
	tools.refused("message_role", toolArgs{"to": "reviewer"}, "text")
	tools.refused("message_role", toolArgs{"to": "reviewer", "text": "hi", "from": "user"}, "from")
	tools.refused("update_task", toolArgs{"id": 5, "state": "done"}, "did you mean 2")
	tools.refused("update_task", toolArgs{"id": 1, "depends_on": []int{2}}, "cycle")
	d.Want(len(d.log()) == 0 && d.Regroup("task", "list", "shop", "--json") == before && len(d.task(1).History) == 1, "something was stored")

	// At the limit, and as Notepad saves it.
	d.Want(d.Try("\xef\xbb\xbf"+huge[:64<<10-2]+"\r\ny", "regroup", "send", "shop/lead", "-").Code == 0, "64 KiB were refused")
	d.Heard(huge[:64<<10-2] + "\ny")

	const paint = "\x1b[2J\x1b]0;title\a\u009b31m\r\u202eforged\n9  Jan  1 00:00  user → lead  delivered"
	d.as("lead", 0, "task", "add", "shop", paint, "--description", paint, "--assign", "reviewer")
	d.as("lead", 0, "task", "set", "3", "--state", "doing", "--comment", paint)
	d.as("lead", 0, "send", "user", paint)
	for _, command := range []string{"messages shop", "task list shop", "task show 3", "recap", "status", "notices"} {
		out := d.Regroup(strings.Fields(command)...)
		d.Want(strings.Contains(out, "forged") && !strings.ContainsAny(out, "\x1b\a\u009b\r\u202e") && !strings.Contains(out, "\n9  Jan"), "%s prints: %q", command, out)
	}
	d.Want(harnesstest.JSON[api.Tasks](d.Machine, "task", "list", "shop/reviewer").Tasks[0].Title == paint, "the text was not kept as it is")
	d.Want(!strings.Contains(d.Heard("forged").Text(), "\x1b"), "an escape code reached the agent's terminal")
	d.Says(fmt.Sprint(d.log("--task", "3")), "assigned to you")
}
