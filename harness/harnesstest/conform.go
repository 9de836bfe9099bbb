//go:build linux

package harnesstest

import (
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"regroup/harness"
)

// Conform holds a harness to the whole of harness.Harness, with its real program
// against the model mock. Each story makes many checks, since a start is dear.
func (s Subject) Conform(t *testing.T) {
	for _, story := range []struct {
		name string
		play func(*Driver)
	}{
		{"Life", (*Driver).life},
		{"Children", (*Driver).children},
		{"PowerCut", (*Driver).powerCut},
		{"Messages", (*Driver).messages},
		{"Compaction", (*Driver).compaction},
		{"ByHand", (*Driver).byHand},
	} {
		t.Run(story.name, func(t *testing.T) { story.play(s.Drive(t)) })
	}
}

// life follows one agent from its start, through three changes of session, to its user's exit.
func (d *Driver) life() {
	s := d.Setup()
	s.Model = d.Rig.OtherModel
	s = d.Create(s)
	history := d.History(s.Ref, "")
	d.Check(history.Mark == "" && history.Reaches && !history.CutOff, "a new session has the history %+v", history)
	a := d.Open(s)
	pid := a.Agent().PID
	d.Check(len(d.Model.Requests()) == 0, "a start called the model")
	d.Check(d.Harness.Recognise(d.Look(), pid) && !d.Harness.Recognise(d.Look(), 1), "Recognise does not tell the agent from init")
	d.Check(d.Holder(s.Ref) == pid, "Open does not give the session to its agent")
	d.Check(a.Live().Lost == "", "lost under default settings: %s", a.Live().Lost)

	d.Answer(harness.Prompted, "a note from the hook")
	first := a.Talk("first prompt @@tokens:4321@@")
	d.Check(first.Session == s.Session && a.Setup.Session == s.Session, "the prompt went to %s, not %s", first.Session, s.Session)
	d.Check(first.Has(SeatDuty), "the model was not given the instructions")
	d.Check(first.Has("a note from the hook"), "the model was not given the hook's text")
	d.Check(strings.HasSuffix(s.Model, first.Model), "the model is %s, not %s", first.Model, s.Model)
	d.Check(d.Event(harness.Prompted, s.Session).PID == pid, "the prompt's event names another process")
	d.Check(d.Event(harness.TurnEnded, s.Session).PID == pid, "the turn's end names another process")
	mark := d.History(s.Ref, "").Mark

	a.Say("second prompt @@hold@@ " + Tool("team_status", struct{}{}))
	a.Is(harness.Working)
	d.Model.Release()
	d.Heard(toolAnswer)
	a.Settle()
	history = d.History(s.Ref, mark)
	d.Check(history.Found && history.Reaches && history.Mark != mark && !history.Torn, "after a second turn the history is %+v", history)
	d.records(s)

	d.Rig.NewSession(a.Pane)
	fresh := a.Say("third prompt")
	d.Check(fresh.Session != s.Session && !fresh.Has("first prompt"), "the new session holds the old turns")
	d.Check(fresh.Has(SeatDuty), "the new session lacks the instructions")
	a.Until("on the new session", func(l harness.Live) bool { return l.Session == fresh.Session })
	a.Settle()
	d.Check(d.Event(harness.Cleared, fresh.Session).PID == pid, "the new session's event names another process")
	d.Check(d.Holder(a.Setup.Ref) == pid, "Open does not follow to the new session")
	d.Check(!d.History(a.Setup.Ref, mark).Reaches, "another session reaches the first one's mark")

	d.Rig.SwitchTo(a.Pane, s.Session)
	a.Until("back on the first session", func(l harness.Live) bool { return l.Session == s.Session && l.State == harness.Idle })
	back := a.Talk("fourth prompt")
	d.Check(back.Session == s.Session && back.Has("first prompt") && !back.Has("third prompt"), "the switch did not bring the first session back")

	d.Check(!d.Raised(harness.Quit), "a change of session counts as the user's exit")
	d.Rig.Quit(a.Pane)
	d.Check(d.Event(harness.Quit, s.Session).PID == pid, "the exit names another process")
	a.AwaitEnd()
	d.Check(d.Holder(s.Ref) == 0, "the session is open after its agent has ended")
	d.Check(!d.History(s.Ref, "").CutOff, "a finished turn counts as cut off")
}

// records checks what is stored of life's first two turns.
func (d *Driver) records(s harness.Setup) {
	d.Check(slices.Equal(d.listed(s.Home), []string{s.Session}), "List gives %v", d.listed(s.Home))
	summary, err := d.Harness.Describe(s.Ref)
	d.Must(err)
	d.Check(summary.Title == SeatName && strings.HasPrefix(summary.Prompt, "first prompt") && summary.Dir == s.Dir && !summary.OneShot, "Describe gives %+v", summary)

	entries, cursor := d.Entries(s.Ref, "")
	for _, want := range []harness.Entry{
		{Kind: harness.Prompt, Text: "first prompt"}, {Kind: harness.Reply, Text: "ok"}, {Kind: harness.Usage, Tokens: 4321},
		{Kind: harness.ToolCall, Tool: "team_status"}, {Kind: harness.ToolResult, Size: len(toolAnswer)},
	} {
		d.Check(holds(entries, want), "Read gives no %+v in %+v", want, entries)
	}
	again, _ := d.Entries(s.Ref, cursor)
	d.Check(!holds(again, harness.Entry{Kind: harness.Prompt}) && !holds(again, harness.Entry{Kind: harness.Reply}), "Read repeats %+v", again)

	recent, err := d.Harness.Recent(s.Ref, 3)
	d.Must(err)
	d.Check(len(recent) == 3 && recent[0].Kind == harness.Reply && strings.HasPrefix(recent[1].Text, "second prompt") && recent[2].Text == "ok",
		"Recent gives %+v", recent)
}

// Entries reads a session from a cursor.
func (d *Driver) Entries(ref harness.Ref, cursor string) (entries []harness.Entry, next string) {
	d.t.Helper()
	next, err := d.Harness.Read(ref, cursor, func(e harness.Entry) { entries = append(entries, e) })
	d.Must(err)
	return entries, next
}

// holds reports whether an entry has at least what want has.
func holds(entries []harness.Entry, want harness.Entry) bool {
	return slices.ContainsFunc(entries, func(e harness.Entry) bool {
		return e.Kind == want.Kind && strings.Contains(e.Text, want.Text) && strings.HasSuffix(e.Tool, want.Tool) &&
			e.Tokens >= want.Tokens && e.Size >= want.Size && !e.Time.IsZero()
	})
}

func (d *Driver) listed(home string) (sessions []string) {
	d.t.Helper()
	all, err := d.Harness.List(home)
	d.Must(err)
	for _, l := range all {
		sessions = append(sessions, l.Session)
	}
	return sessions
}

// children has an agent start a subagent and a one-shot run. Neither may pass for it.
func (d *Driver) children() {
	s := d.Create(d.Setup(d.Rig.Unattended...))
	a := d.Open(s)
	pid := a.Agent().PID
	if d.Rig.Subagent != nil {
		a.Say(d.Rig.Subagent("count the sheep"))
		d.Request("the subagent's result", func(r Request) bool { return r.Session == s.Session && r.Calls > 0 })
		a.Settle()
		d.Check(slices.Equal(d.listed(s.Home), []string{s.Session}), "with a subagent, List gives %v", d.listed(s.Home))
	}

	// In a file, or the mock would take the inner directive for the agent's own.
	script := d.Write("errand", shellquote.Join(d.Rig.OneShot("an errand @@hold@@")...)+" </dev/null\necho errand-done\n")
	a.Submit(d.Rig.Shell("sh " + script))
	errand := d.Heard("an errand")
	ps, runs := d.Look(), 0
	all, err := ps.Own()
	d.Must(err)
	for _, other := range all {
		if other != pid && d.Harness.Recognise(ps, other) {
			_, interactive := d.Harness.Inspect(ps, other)
			d.Check(!interactive, "%q passes for an agent", ps.Args(other))
			runs++
		}
	}
	d.Check(runs > 0, "the one-shot run is not recognised")
	live := a.Live()
	d.Check(live.Session == s.Session && live.State == harness.Working, "during the one-shot run the agent shows %+v", live)
	d.Model.Release()
	d.Heard("errand-done")
	a.Settle()
	d.Check(a.Setup.Session == s.Session, "the agent has moved to %s", a.Setup.Session)
	for _, e := range d.Events() {
		d.Check(e.Kind == "" || e.Session == "" || (e.PID == pid) == (e.Session == s.Session), "a child speaks for the agent: %+v", e)
	}
	summary, err := d.Harness.Describe(harness.Ref{Home: s.Home, Session: errand.Session})
	d.Must(err)
	d.Check(summary.OneShot, "the one-shot's session is described as %+v", summary)

	a.Stop()
	d.Check(!slices.ContainsFunc(d.Events(), func(e harness.Event) bool { return e.Kind == harness.Quit && e.PID == pid }), "SIGTERM counts as the user's exit")
	d.Check(d.Holder(s.Ref) == 0, "the session is open after its agent has ended")
}

// byHand meets agents that Regroup did not start, and a folder that is not trusted.
func (d *Driver) byHand() {
	s := d.Create(d.Setup())
	a := d.Open(s)
	a.Talk("before the terminal")
	a.Stop()
	resume := d.Harness.ResumeCommand(s.Ref, d.Home)
	d.Check(resume.Args[0] == d.Rig.Name && slices.Contains(resume.Args, s.Session) && len(resume.Env) == 0, "ResumeCommand gives %+v", resume)
	d.Check(slices.Contains(d.Harness.Homes(d.Home), s.Home), "Homes gives %v", d.Harness.Homes(d.Home))
	d.Check(d.Harness.CheckArgs(d.Rig.Resume(s.Session)[1:]) != nil, "a seat may keep arguments that pick a session")
	d.Check(d.Harness.CheckArgs(d.Rig.OneShot("hello")[1:]) != nil, "a seat may keep the arguments of a one-shot run")

	a = d.ByHand(s, harness.Command{Args: slices.Concat(d.Rig.Resume(s.Session), []string{"--model", d.Rig.OtherModel}, d.Rig.Asking)})
	a.Until("idle on its session", func(l harness.Live) bool { return l.State == harness.Idle && l.Session == s.Session })
	a.Await(d.Rig.Ready)
	pid := a.Agent().PID
	d.Check(d.Holder(s.Ref) == pid, "Open misses an idle agent that was started by hand")
	found, ok := d.Harness.Inspect(d.Look(), pid)
	d.Check(ok && found.Home == s.Home && found.Dir == s.Dir && found.Model == d.Rig.OtherModel && len(found.Dropped) == 0, "Inspect gives %+v, %v", found, ok)
	d.Check(d.Harness.CheckArgs(found.Args) == nil && slices.Contains(found.Args, d.Rig.Asking[len(d.Rig.Asking)-1]), "Inspect keeps %q", found.Args)
	if d.Harness.Info().ReachesFound {
		a.Deliver("key0", "to the terminal")
		d.Check(d.Heard("to the terminal").Has("before the terminal"), "the message went to another conversation")
		a.Settle()
	}
	a.Stop()

	if d.Rig.AsksTrust {
		s = d.Setup()
		s.Dir = d.Path("stranger")
		d.Run("git", "init", "-q", s.Dir)
		live := d.Launch(d.Create(s)).Is(harness.NeedsYou)
		d.Check(strings.Contains(live.Reason, "trust") && !live.LoginError, "at the trust dialog it shows %+v", live)
	}
}
