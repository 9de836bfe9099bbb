//go:build linux

package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

// refusedHere runs a command of Regroup's in a terminal, where it must fail, and returns what it printed.
func (d userDesk) refusedHere(args ...string) string {
	d.t.Helper()
	p := d.Terminal(d.dir, append([]string{"sh", "-c", `regroup "$@"; echo "exit $?"; exec cat`, "sh"}, args...)...)
	p.Await("exit 1")
	return p.Screen()
}

func TestRunAndResumeInTheUsersTerminal(t *testing.T) {
	t.Parallel()
	for _, rig := range harnesstest.Rigs {
		t.Run(rig.Name, func(t *testing.T) {
			d := newUserDesk(t)
			role := d.converse(d.Terminal(d.dir, "regroup", "run", rig.Name, "--model", rig.OtherModel), rig, "started with run")
			first := d.Heard("started with run")
			tools := slices.ContainsFunc(first.Tools, func(name string) bool { return strings.HasSuffix(name, "team_status") })
			d.Want(tools && role.Tmux == nil && strings.HasSuffix(rig.OtherModel, first.Model), "%+v with %s and %q", role, first.Model, first.Tools)
			d.Says(d.refusedHere("resume", role.Name), "running already")

			d.Reboot()
			p := d.Terminal(d.dir, "regroup", "resume")
			d.AwaitState(role.Name, api.Idle)
			p.Await(rig.Ready)
			next := p.Say("taken up with resume")
			d.Want(next.Session == role.Session && next.Has("started with run") && next.Model == first.Model, "it went on in %s with %s", next.Session, next.Model)
		})
	}
}

func TestResumeAsksAndRefuses(t *testing.T) {
	d := newStandInDesk(t)
	d.Says(d.Refused(2, "run", "claude"), "terminal")
	d.Says(d.Refused(2, "resume"), "terminal")
	d.Says(d.refusedHere("run", "cloud"), "did you mean claude?")
	d.Says(d.refusedHere("run", "claude", "--continue"), "picks a session")
	d.Says(d.refusedHere("resume"), "no agent of "+d.dir+" is offline")
	d.Says(d.refusedHere("resume", "--session", "0123456789"), "no session has the id")
	d.Want(len(d.unseated()) == 0, "a refused start left a role: %+v", d.unseated())

	d.Add("shop/lead", "claude", d.dir)
	_, flagged := d.byHand("the second of this folder", "claude", "--append-system-prompt", "Be brief.")
	_, dismissed := d.byHand("no role has this one", "claude", "--permission-mode", "plan")
	d.Regroup("dismiss", dismissed.Name)
	d.Says(d.refusedHere("resume", "--session", dismissed.Session), "open in another terminal")

	d.Reboot()
	p := d.Terminal(d.dir, "regroup", "resume")
	p.Await("Which one?")
	d.Says(p.Screen(), "1  shop/lead", "2  "+flagged.Name, "the second of this folder")
	p.Keys("7", "Enter", "2", "Enter")
	p.Await("--append-system-prompt")
	p.Keys("y", "Enter")
	d.Want(d.AwaitState(flagged.Name, api.Idle).Session == flagged.Session, "%+v", d.Role(flagged.Name))
	d.Terminal(d.dir, "regroup", "resume")
	d.Want(d.AwaitState("shop/lead", api.Idle).Tmux == nil, "it is not in the user's terminal")

	again := d.converse(d.Terminal(d.Home, "regroup", "resume", "--session", dismissed.Session), harnesstest.Claude, "from another folder")
	d.Want(again.Session == dismissed.Session && again.Dir == d.dir && slices.Equal(again.Args, dismissed.Args), "%+v", again)
}

func TestAdopt(t *testing.T) {
	d := newStandInDesk(t)
	d.Add("shop/lead", "claude", d.dir)
	first := d.Talk("shop/lead", "the lead's first session").Session
	hand, role := d.byHand("started by hand", "claude", "--permission-mode", "plan")

	d.Says(d.Refused(2, "adopt", "shop/api"), "--session")
	d.Says(d.Refused(1, "adopt", "shop/api", "--session", "../../x"), "no session has the id")
	d.Says(d.Refused(1, "adopt", "shop/api", "--session", "0123"), "at least its first 6 characters")
	d.Says(d.Refused(1, "adopt", "shop/a b", "--session", role.Session), "cannot name a role")
	d.Says(d.Refused(1, "adopt", "shop/api", "--session", role.Session, "--reports-to", "leed"), "did you mean lead?")
	d.Says(d.Refused(1, "adopt", "shop/api", "--session", first), "one session has one seat", "regroup release shop/lead")
	d.Says(d.Refused(1, "adopt", "shop/lead", "--session", role.Session), "--force")
	d.Want(len(d.Status().Teams[0].Roles) == 1 && len(d.unseated()) == 1, "a refusal changed something: %+v", d.Status())

	// A running agent moves into a new role, and into a vacant one, with no restart.
	d.Regroup("adopt", "shop/api", "--session", role.Session, "--reports-to", "lead", "--duty", "Write the API.")
	seated := d.Role("shop/api")
	d.Want(seated.PID == role.PID && seated.ReportsTo == "lead" && seated.Duty == "Write the API." && seated.Lacks != "" && len(d.unseated()) == 0, "%+v", seated)
	d.Regroup("send", "shop/api", "a word for the adopted")
	hand.Await("a word for the adopted")
	d.Regroup("release", "shop/lead")
	_, other := d.byHand("another by hand", "claude")
	d.Regroup("adopt", "shop/lead", "--session", other.Session)
	d.Want(d.Role("shop/lead").PID == other.PID && len(d.unseated()) == 0, "%+v", d.Status())

	history := harnesstest.JSON[api.Sessions](d.Machine, "history", "shop/lead").Sessions
	d.Want(len(history) == 2 && history[0].Role == "shop/lead" && history[0].Open && history[1].Session == first && history[1].PastRole == "shop/lead" &&
		history[1].Title != "", "history: %+v", history)
	_, err := api.OpAdopt.Call(t.Context(), d.Bridge(), api.Adopt{Target: "shop/lead", Session: first, Force: true})
	d.Must(err)
	next := d.Talk("shop/lead", "taken up again")
	d.Want(next.Session == first && next.Has("the lead's first session") && slices.Equal(d.Role("shop/lead").PastSessions, []string{other.Session}), "%+v", d.Role("shop/lead"))

	// From its next start on it has its duty, and still its flags.
	d.Reboot()
	d.wantRestored("shop/api", role.Session, "shop/api")
	d.Want(d.Talk("shop/api", "with a duty now").Has("Write the API.") && slices.Equal(d.Role("shop/api").Args, role.Args), "%+v", d.Role("shop/api"))

	// An agent that is started bare and then switched to a seat's session takes that seat.
	bare := d.Terminal(d.dir, "claude")
	d.found("with no prompt", func(api.Role) bool { return true })
	harnesstest.Claude.SwitchTo(bare, first)
	d.AwaitState("shop/lead", api.Idle)
	d.Want(len(d.unseated()) == 0, "%+v", d.unseated())
}

func TestASessionKeepsItsLastSettingsWhenItsRoleLetsItGo(t *testing.T) {
	d := newStandInDesk(t)
	d.Add("shop/lead", "claude", d.dir, "--", "--disallowedTools", "Bash")
	session := d.Talk("shop/lead", "with no shell").Session
	adopt := func(target string) api.Role {
		d.Regroup("adopt", target, "--session", session)
		return d.Role(target)
	}
	for _, step := range [][2]string{{"shop/lead", "shop/next"}, {"shop", "other/lead"}} {
		d.Regroup("remove", step[0])
		role := adopt(step[1])
		d.Want(slices.Equal(role.Args, []string{"--disallowedTools", "Bash"}), "after removing %s it has %q", step[0], role.Args)
	}
	d.Regroup("edit", "other/lead", "--model", "newer", "--", "--disallowedTools", "Edit")
	d.Regroup("release", "other/lead")
	role := adopt("other/next")
	d.Want(role.Model == "newer" && slices.Equal(role.Args, []string{"--disallowedTools", "Edit"}), "the edit was undone: %+v", role)
}

func TestAdoptAcceptsARecordThatEndsEarly(t *testing.T) {
	d := newStandInDesk(t)
	d.Add("shop/lead", "claude", d.dir)
	session := d.Talk("shop/lead", "the turn that is left").Session
	transcript := harnesstest.ClaudeTranscript(d.Machine, session)
	early := d.Read(transcript)
	d.Talk("shop/lead", "the turn that is lost")
	d.Regroup("stop", "shop")
	d.Reboot()
	d.Write(transcript, early)
	d.Must(os.RemoveAll(d.Data("vault")))

	o := d.Restore("shop")["shop/lead"]
	d.Want(o.Code == api.CodeSessionShort, "%+v", o)
	_, remedy, _ := strings.Cut(o.Remedy, "run: regroup ")
	d.Regroup(strings.Fields(remedy)...)
	d.wantRestored("shop/lead", session, "shop")
	next := d.Talk("shop/lead", "going on")
	d.Want(next.Has("the turn that is left") && !next.Has("the turn that is lost"), "it saw:\n%s", next.Text())
}

func TestANativeTeammateComesBackAsARole(t *testing.T) {
	d := newUserDesk(t)
	d.watch()
	p := d.Terminal(d.dir, "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS=1", "CLAUDE_CODE_ENABLE_TODO_TOOLS=1", "claude", "--teammate-mode", "tmux")
	p.Await(harnesstest.Claude.Ready)
	lead := p.Say("make a team " +
		harnesstest.Tool("Agent", map[string]string{"name": "dev", "description": "Develop", "prompt": "You write the API.", "subagent_type": "general-purpose"}) +
		harnesstest.Tool("TaskCreate", map[string]string{"subject": "Write the API", "description": "All of it"}) +
		harnesstest.Tool("TaskCreate", map[string]string{"subject": "Ship it", "description": "Afterwards"}) +
		harnesstest.Tool("TaskUpdate", map[string]any{"taskId": "2", "addBlockedBy": []string{"1"}}) +
		harnesstest.Tool("TaskUpdate", map[string]string{"taskId": "1", "status": "in_progress", "owner": "dev"}))
	teammate := d.Request("the teammate's prompt", func(r harnesstest.Request) bool { return r.Session != lead.Session && r.Has("You write the API.") }).Session
	d.Wait("the watcher's own copy", func() bool {
		db := d.store()
		defer db.Close()
		kept, err := db.NativeTeams()
		return err == nil && len(kept) == 1 && strings.Contains(kept[0].Copy, teammate) && strings.Contains(kept[0].Copy, "in_progress")
	})
	d.found("for the lead", func(r api.Role) bool { return r.Session == lead.Session })
	d.Want(len(d.unseated()) == 1, "the teammate counts as started by hand: %+v", d.unseated())

	d.Reboot()
	d.Must(os.RemoveAll(d.Path(".claude/teams")))
	d.Must(os.RemoveAll(d.Path(".claude/tasks")))
	kept := harnesstest.JSON[api.NativeTeams](d.Machine, "import").Teams
	d.Want(len(kept) == 1 && slices.Equal(kept[0].Members, []string{"team-lead", "dev"}) && kept[0].Tasks == 2, "kept: %+v", kept)
	d.Says(d.Refused(1, "import", "session-0", "shop"), "regroup import")
	d.Regroup("import", kept[0].Name, "shop")
	d.Says(d.Refused(1, "import", kept[0].Name, "shop"), "exists already")
	tasks := harnesstest.JSON[api.Tasks](d.Machine, "task", "list", "shop").Tasks
	d.Want(len(tasks) == 2 && tasks[0].State == api.Doing && tasks[0].Assignee == "dev" && slices.Equal(tasks[1].DependsOn, []int64{tasks[0].ID}), "tasks: %+v", tasks)
	dev := d.Role("shop/dev")
	d.Want(d.Role("shop/lead").Session == lead.Session && dev.ReportsTo == "lead" && dev.Duty == "You write the API." && len(d.unseated()) == 0, "%+v", d.Status())
	d.wantRestored("shop/dev", teammate, "shop/dev")
	next := d.Talk("shop/dev", "now as a role")
	d.Want(next.Session == teammate && next.Has("<teammate-message"), "it saw:\n%s", next.Text())
}

func TestNativeTeammatesJoinALeadThatHasARole(t *testing.T) {
	d := newStandInDesk(t)
	d.Add("shop/boss", "claude", d.dir, "--", "--permission-mode", "plan")
	lead := d.Talk("shop/boss", "make a team").Session
	inner := strings.TrimSuffix(harnesstest.ClaudeTranscript(d.Machine, lead), ".jsonl") + "/subagents/agent-1"
	d.Write(inner+".meta.json", `{"name":"QA / night","teamName":"crew"}`)
	d.Write(inner+".jsonl", pastTurn(d.dir, "Test it all.", "ok"))
	torn := d.Write(".claude/teams/torn/config.json", `{"members":[{"na`)
	d.Write(".claude/tasks/crew/1.json", `{"id":"1","subject":"Egg","status":"pending","blockedBy":["2"],"owner":"QA / night"}`)
	d.Write(".claude/tasks/crew/2.json", `{"id":"2","subject":"Hen","status":"completed","blockedBy":["1","9"],"owner":"gone"}`)
	d.Write(".claude/teams/crew/config.json", `{"leadAgentId":"l","leadSessionId":"`+lead+`","members":[{"agentId":"l","name":"team-lead"},
		{"agentId":"q","name":"QA / night","agentType":"tester","backendType":"in-process"},{"agentId":"u","name":"user","backendType":"in-process"}]}`)

	listed := d.Try("", "regroup", "import")
	d.Says(listed.Stdout, "crew", "QA / night")
	d.Says(listed.Stderr, torn)
	d.Says(d.Refused(1, "import", "crew", "other"), "regroup import crew shop")
	_, err := api.OpImport.Call(t.Context(), d.Bridge(), api.Import{Name: "crew", Team: "shop"})
	d.Must(err)
	d.Says(d.Refused(1, "import", "crew", "shop"), "exists already")
	qa := d.Role("shop/QA-night")
	d.Want(qa.ReportsTo == "boss" && qa.Session == "" && slices.Equal(qa.Args, []string{"--permission-mode", "plan", "--agent=tester"}), "%+v", qa)
	d.Says(qa.Duty, "Test it all.", inner+".jsonl")
	tasks := harnesstest.JSON[api.Tasks](d.Machine, "task", "list", "shop").Tasks
	d.Want(len(tasks) == 2 && tasks[0].Assignee == "QA-night" && tasks[1].State == api.Done && tasks[1].Assignee == "", "tasks: %+v", tasks)
	outcomes := d.Restore()
	d.Want(outcomes["shop/user-2"].Outcome == api.Restored && outcomes["shop/QA-night"].WillWork == "", "%+v", outcomes)
}
