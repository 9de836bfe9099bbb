//go:build linux

package claude_test

import (
	"database/sql"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"regroup/harness"
	"regroup/harness/claude"
	"regroup/harness/harnesstest"
)

func TestModeAndModelChosenMidSessionComeBack(t *testing.T) {
	d := subject().Drive(t)
	s := d.Create(d.Setup("--permission-mode", "acceptEdits"))
	a := d.Open(s)
	a.Submit("/model sonnet")
	s.Last.Model = d.Event(harness.Changed, s.Session).Choices.Model
	d.Check(strings.Contains(a.Talk("one").Model, "sonnet"), "/model did not take")
	s.Last.Mode = d.Event(harness.TurnEnded, s.Session).Choices.Mode
	d.Check(s.Last == harness.Choices{Model: "sonnet", Mode: "acceptEdits"}, "the hooks tell %+v", s.Last)

	// With no prompt after it and a power cut, only the screen ever knew.
	a.Keys("BTab")
	s.Last.Mode = a.Until("in plan mode", func(l harness.Live) bool {
		a.Keys("End")
		return l.Choices.Mode == "plan"
	}).Choices.Mode
	d.Reboot()
	d.Rig.Configure(d.Machine, "", []string{d.Dir})
	a = d.Open(s)
	a.Await("plan mode on")
	d.Check(strings.Contains(a.Talk("two").Model, "sonnet"), "the model is lost")
	a.Stop()

	// Nor does the seat's own flag widen it again, or a mode that Regroup saw before the user narrowed it.
	s.Args, s.Last.Mode = []string{"--dangerously-skip-permissions"}, "acceptEdits"
	d.Open(s).Await("plan mode on")
}

func TestWatcherKeepsAModeThatOnlyTheScreenShows(t *testing.T) {
	t.Parallel()
	m := harnesstest.NewMachine(t)
	m.Add("shop/lead", "claude", m.Project("shop"), "--", "--permission-mode", "acceptEdits")
	m.Talk("shop/lead", "one")
	pane := m.Pane("shop/lead")
	pane.Keys("BTab")
	db, err := sql.Open("sqlite", "file:"+m.Data("regroup.db")+"?mode=ro")
	m.Must(err)
	// The store, since asking for the status would do the watcher's work.
	m.Wait("the watcher to note the mode", func() bool {
		pane.Keys("End")
		var mode string
		return db.QueryRow("SELECT last_mode FROM roles").Scan(&mode) == nil && mode == "plan"
	})
	m.Must(db.Close())
	for range 2 {
		m.Reboot()
		m.Regroup("restore")
		m.Pane("shop/lead").Await("plan mode on")
	}
}

func TestLargeOldSessionOpensAsItWas(t *testing.T) {
	d := subject().Drive(t)
	s := d.Create(d.Setup())
	a := d.Open(s)
	a.Talk("a long day @@tokens:400000@@")
	a.Stop()
	path := harnesstest.ClaudeTranscript(d.Machine, s.Session)
	day := `"timestamp":"` + time.Now().UTC().AddDate(0, 0, -2).Format(time.DateOnly)
	aged := regexp.MustCompile(`"timestamp":"[\d-]+`).ReplaceAllString(d.Read(path), day)
	d.Write(path, aged+`{"parentUuid":"torn`+"\x00\x00\x00")
	d.Check(d.History(s.Ref, "").Torn, "the torn end is not seen")
	_, err := d.Harness.PutBack(d.Ctx, s, d.Path("no vault"))
	d.Must(err)

	a = d.Open(s)
	request := a.Talk("the next morning")
	d.Check(request.Has("a long day") && len(d.Model.Requests()) == 2, "the session did not open whole, or called the model by itself")

	a.Say("never mind @@hold@@")
	a.Is(harness.Working)
	d.Wait("the prompt to be stored", func() bool { return d.History(s.Ref, "").CutOff })
	mark := d.History(s.Ref, "").Mark
	a.Keys("Escape")
	a.Is(harness.Idle)
	a.Type(" after all")
	d.Reboot()
	history := d.History(s.Ref, mark)
	d.Check(history.Reaches, "after Esc the history is %+v", history)
	d.Check(slices.Equal(claude.New().Abandoned(look(), s.Home), []string{s.Session}), "the killed agent's session is not abandoned")
}

func TestUsersOwnSettingsWin(t *testing.T) {
	d := subject().Drive(t)
	own := d.Write("own.json", "\ufeff"+`{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"touch own-hook"}]}]}}`+"\r\n")
	s := d.Create(d.Setup("--settings", own, "--append-system-prompt", "Answer in verse."))
	before := d.Read(".claude/settings.json")
	a := d.Open(s)
	request := a.Talk("one")
	d.Check(request.Has("Answer in verse.") && request.Has(harnesstest.SeatDuty), "one of the two system prompts is lost")
	d.Event(harness.TurnEnded, s.Session)
	d.Wait("the user's own hook", func() bool { return harnesstest.Exists(d.Dir + "/own-hook") })
	d.Check(len(claude.New().Abandoned(look(), s.Home)) == 0, "a running agent's session is abandoned")
	a.Stop()
	d.Check(d.Read(".claude/settings.json") == before, "the user's settings were edited")

	d.Write(".claude/settings.json", strings.Replace(before, "{", `{"disableAllHooks":true,"crossSessionInbound":"hold",`, 1))
	events := len(d.Events())
	a = d.Open(s)
	lost := a.Live().Lost
	d.Check(strings.Contains(lost, "hooks are off") && strings.Contains(lost, "held"), "lost: %q", lost)
	a.Deliver("key1", "held back")
	a.Await("held back")
	d.Check(a.Receipt("", "key1") == harness.Absent && len(d.Model.Requests()) == 1, "a held message reached the model")
	d.Check(len(d.Events()) == events, "hooks ran though they are off")
}

func TestNativeTeams(t *testing.T) {
	for _, backend := range []string{"in-process", "tmux"} {
		t.Run(backend, func(t *testing.T) {
			d := subject().Drive(t)
			s := d.Create(d.Setup("--teammate-mode", backend))
			s.Env = s.Env.With("CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS=1", "CLAUDE_CODE_ENABLE_TODO_TOOLS=1")
			a := d.Open(s)
			a.Say(harnesstest.Tool("Agent", map[string]string{"name": "dev", "description": "Develop", "prompt": "You write the API."}) +
				harnesstest.Tool("TaskCreate", map[string]string{"subject": "Write API", "description": "All of it"}))
			var teams []claude.NativeTeam
			d.Wait("the teammate's transcript and the task", func() bool {
				teams, _ = claude.NativeTeams(s.Home)
				return len(teams) == 1 && teams[0].Members[1].Transcript != "" && teams[0].Members[1].Prompt != "" && len(teams[0].Tasks) > 0
			})
			lead, dev, task := teams[0].Members[0], teams[0].Members[1], teams[0].Tasks[0]
			d.Check(lead.Lead && lead.Session == s.Session && lead.Dir == d.Dir, "the lead is %+v", lead)
			d.Check(dev.Name == "dev" && dev.Prompt == "You write the API." && (dev.Session != "") == (backend == "tmux"), "the teammate is %+v", dev)
			d.Check(task.Subject == "Write API" && task.Status == "pending", "the task is %+v", task)
			if dev.Session != "" {
				pid := d.Holder(harness.Ref{Home: s.Home, Session: dev.Session})
				_, passes := d.Harness.Inspect(look(), pid)
				d.Check(pid != 0 && !passes, "a teammate must hold its session, and be no agent of its own")
			}
			a.Await("@dev finished")
			a.Settle()
			d.Check(a.Setup.Session == s.Session, "the lead has left its session")
			a.Say("and now @@hold@@")
			a.Is(harness.Working)
		})
	}
}

// A flag whose values are misread turns into a prompt, or swallows one.
func TestEveryDocumentedFlagIsReadRight(t *testing.T) {
	d := subject().Drive(t)
	documented := regexp.MustCompile(`(?m)^  (?:-\S+, )*(--[\w-]+)( <\S+>| \[\S+\])?`).FindAllStringSubmatch(d.Run("claude", "--help"), -1)
	d.Check(len(documented) > 40, "only %d flags in the help", len(documented))
	for _, flag := range documented {
		want := 0
		if strings.Contains(flag[2], "...") {
			want = 2
		} else if flag[2] != "" {
			want = 1
		}
		got := claude.ValuesTaken(flag[1], "a", "b")
		d.Check(got == want, "%s takes %d values, want %d", flag[1], got, want)
	}
}
