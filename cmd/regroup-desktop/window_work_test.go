//go:build linux

package main

import (
	"fmt"
	"slices"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"regroup/app/api"
	"regroup/harness/harnesstest"
	"regroup/ui/place"
	"regroup/ui/window/drive"
)

func column(m *harnesstest.Machine, state api.TaskState) (titles []string) {
	for _, task := range harnesstest.JSON[api.Tasks](m, "task", "list", "shop").Tasks {
		if task.State == state {
			titles = append(titles, task.Title)
		}
	}
	return titles
}

func TestBoardMovesByDragAndByKeyboard(t *testing.T) {
	m := withStandIns(t, "shop/lead", "shop/api")
	s := sitDown(t, m, place.Place{View: place.Board, Team: "shop"})
	want := func(state api.TaskState, titles ...string) {
		t.Helper()
		s.Settle()
		if got := column(m, state); !slices.Equal(got, titles) {
			t.Errorf("%s holds %q, want %q", state, got, titles)
		}
	}
	s.See("No task yet")
	for _, title := range []string{"alpha", "beta", "gamma"} {
		s.Ctrl(fyne.KeyN)
		s.Type(title + "\n")
		s.Spot(title)
	}
	s.Drag(s.Spot("gamma"), s.Spot("alpha"))
	want(api.Todo, "gamma", "alpha", "beta")
	s.Drag(s.Spot("alpha"), s.Line("Blocked").Middle().AddXY(0, 300))
	want(api.Blocked, "alpha")

	s.Key(fyne.KeyLeft, fyne.KeyDown)
	for _, key := range []fyne.KeyName{fyne.KeyUp, fyne.KeyRight, fyne.KeyRight, fyne.KeyLeft} {
		s.Ctrl(key)
	}
	want(api.Doing, "beta")

	s.Key(fyne.KeyReturn)
	s.Tap("Assignee", "api")
	m.Heard("beta")
	s.Fill("Leave a comment", "half a thought")
	s.Key(fyne.KeyEscape)
	s.Tap("beta")
	s.See("half a thought")
	s.Tap("Comment", "Edit…")
	s.Fill("Description", "in <b>detail</b>")
	s.Fill("Waits for tasks", "#1, x\n")
	s.See("“x” is not the number of a task")
	s.Fill("Waits for tasks", "#1 3\n")
	s.See("Activity", "in <b>detail</b>", "#1, #3", "to api")
	detail, err := api.OpTask.Call(t.Context(), m.Bridge(), api.ID{ID: 2})
	if m.Must(err); !slices.ContainsFunc(detail.History, func(e api.TaskEvent) bool { return e.Comment == "half a thought" && e.By == api.User }) {
		t.Errorf("no comment in %+v", detail.History)
	}

	s.Tap("Close", "Filter by role", "api")
	s.Gone("gamma")
	m.Regroup("task", "add", "shop", "delta", "--assign", "api")
	s.See("beta", "delta")
}

func TestLongColumnIsPagedAndHoldsStill(t *testing.T) {
	m := withStandIns(t, "shop/lead")
	bridge := m.Bridge()
	for i := 1; i <= 120; i++ {
		_, err := api.OpAddTask.Call(t.Context(), bridge, api.NewTask{Team: "shop", Title: fmt.Sprintf("job %03d", i)})
		m.Must(err)
	}
	s := sitDown(t, m, place.Place{View: place.Board, Team: "shop"})
	s.See("To do 120")
	over := s.Spot("job 001")
	s.Wait("the hundredth task", func() bool {
		test.Scroll(s.Canvas(), over, 0, -400)
		return s.Sees("job 100")
	})
	s.Spot("job 100")
	s.Settle()
	if drawn := len(slices.DeleteFunc(s.Things(), func(t drive.Thing) bool { return t.Name == "" })); drawn > 40 {
		t.Errorf("%d things to press are drawn, most of them out of sight", drawn)
	}
	before := s.Line("job 100").At
	m.Regroup("task", "set", "1", "--state", "done")
	s.See("To do 119")
	if after := s.Line("job 100").At; after != before {
		t.Errorf("a change above moved the task from %v to %v", before, after)
	}
}

func TestMessagesAreSentSearchedCancelledAndLetGo(t *testing.T) {
	m := withStandIns(t, "shop/lead", "shop/api")
	m.Write(".config/regroup/config.toml", "brake_messages = 1\n")
	m.Regroup("stop", "shop/api")
	s := sitDown(t, m, place.Place{View: place.Messages, Team: "shop"})
	s.See("No message yet")
	s.Type("**plain** text\nin two lines")
	s.Ctrl(fyne.KeyReturn)
	m.Heard("in two lines")
	s.See("Delivered **plain** text")

	line := s.Line("**plain** text")
	s.Drag(line.At.AddXY(3, 8), line.At.AddXY(400, 8))
	m.Regroup("send", "shop/lead", "news under a selection")
	s.See("Delivered news under a selection")
	s.Shortcut(&fyne.ShortcutCopy{})
	if copied := fyne.CurrentApp().Clipboard().Content(); copied != "**plain** text" {
		t.Errorf("copied %q", copied)
	}

	s.Tap("To", "api")
	s.Ctrl(fyne.KeyN)
	s.Type("never mind")
	s.Tap("Send")
	s.See("Queued never mind")
	s.Tap("Cancel it")
	s.See("Cancelled never mind")

	m.AwaitState("shop/lead", api.Idle)
	for i := range 3 {
		m.Talk("shop/lead", harnesstest.Tool("message_role", map[string]string{"to": "api", "text": fmt.Sprint("ping ", i)}))
	}
	s.See("Held ping 2")
	s.Tap("Let them go")
	s.See("Queued ping 2")

	s.Ctrl(fyne.KeyF)
	s.Type("mind")
	s.Gone("ping")
	s.See("never mind")
	s.Fill("Search", "")
	s.Tap("Filter by role", "api")
	s.See("ping 0")
	s.Gone("**plain**")
}

func TestLogHoldsStillAndADraftOutlivesTheBridge(t *testing.T) {
	m := withStandIns(t, "shop/lead")
	bridge := m.Bridge()
	for i := 1; i <= 130; i++ {
		_, err := api.OpSend.Call(t.Context(), bridge, api.NewMessage{To: "shop/lead", Text: fmt.Sprintf("note %03d", i), Note: true})
		m.Must(err)
	}
	s := sitDown(t, m, place.Place{View: place.Messages, Team: "shop"})
	over := s.Line("note 130").Middle()
	s.Type("half a dra")
	test.Scroll(s.Canvas(), over, 0, 500)
	s.Settle()
	before, focused := s.Line("note 118").At, s.Canvas().Focused()
	m.Regroup("send", "shop/lead", "news from the command line")
	m.Heard("news from the command line")
	s.awaitRole("shop/lead", "to have read all", func(r api.Role) bool { return r.Queued == 0 })
	s.Settle()

	s.down.Store(true)
	m.Signal("KILL", m.PIDs("regroup bridge$")...)
	s.See("does not answer")
	s.Type("ft")
	s.Tap("Send", "Close")
	s.down.Store(false)
	s.Tap("Try again")
	s.Gone("does not answer")
	s.Settle()
	if s.Ctrl(fyne.KeyN); s.Line("note 118").At != before || s.Canvas().Focused() != focused {
		t.Errorf("the log moved from %v to %v, or the composer is another", before, s.Line("note 118").At)
	}

	s.Wait("the oldest note", func() bool {
		test.Scroll(s.Canvas(), over, 0, 9000)
		if s.Settle(); s.Sees("Show earlier messages") {
			s.Tap("Show earlier messages")
		}
		return s.Sees("note 001")
	})
	s.Tap("Send")
	m.Heard("half a draft")
	s.See("Delivered half a draft")
}
