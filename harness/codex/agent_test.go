//go:build linux

package codex

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"regroup/harness"
	"regroup/harness/harnesstest"
)

const userConfig = ".codex/config.toml"

func TestTheUsersSetUpStillAppliesAndOnlyTheirDialogsShow(t *testing.T) {
	d := subject().Drive(t)
	note := d.Write("note", "#!/bin/sh\necho $1 >> "+d.Path("ran")+"\n")
	hook := func(event string) string {
		return "[[hooks." + event + "]]\nhooks = [{type = \"command\", command = \"" + note + " " + event + "\"}]\n"
	}
	d.Write(userConfig, keyGrace+" = 500\ndeveloper_instructions = \"Answer in rhyme.\"\n"+
		strings.Replace(d.Read(userConfig), "check_for_update_on_startup = false", "", 1)+
		hook("Stop")+hook("SessionEnd")+"[mcp_servers.mine]\ncommand = \""+note+"\"\nargs = [\"server\"]\n")
	d.Write(".codex/version.json", `{"latest_version":"99.0.0","last_checked_at":"2100-01-01T00:00:00Z"}`)
	s := d.Setup()
	s.Model = "gpt-5.5" // for which Codex offers a newer one
	s = d.Create(s)

	a := d.Launch(s)
	reason := a.Is(harness.NeedsYou).Reason
	if !strings.Contains(reason, "hooks of your own") || !strings.Contains(a.Screen(), "2 hooks") {
		t.Fatalf("it %s:\n%s", reason, a.Screen())
	}
	d.Wait("the hooks to be trusted", func() bool {
		if screen := a.Screen(); strings.Contains(screen, "› 2. Trust all") {
			a.Keys("Enter")
		} else if strings.Contains(screen, "2. Trust all") {
			a.Keys("2")
		}
		return a.Live().State == harness.Idle
	})
	d.Reboot()

	config := d.Write("config before", d.Read(userConfig))
	d.Write("ran", "")
	d.Create(d.Setup())
	d.Check(d.Read("ran") == "", "storing a thread ran the user's %s", d.Read("ran"))
	a = d.Open(s)
	d.Check(!strings.Contains(strings.Join(d.Look().Args(a.Agent().PID), " "), keyGrace), "the user's %s is overruled", keyGrace)
	request := a.Talk("hello")
	d.Check(request.Model == s.Model && request.Has("Answer in rhyme.") && request.Has(harnesstest.SeatDuty), "%s was told:\n%s", request.Model, request.Text())
	d.Event(harness.TurnEnded, s.Session)
	d.Wait("the user's hook and server", func() bool {
		return strings.Contains(d.Read("ran"), "Stop") && strings.Contains(d.Read("ran"), "server")
	})
	d.Check(d.Read(userConfig) == d.Read(config), "the config has become:\n%s", d.Read(userConfig))
}

func TestAProfileChoosesTheProviderAndMayTurnHooksOff(t *testing.T) {
	d := subject().Drive(t)
	// The default provider is a port of the sandbox where nothing listens.
	d.Write(userConfig, strings.Replace(d.Read(userConfig), `model_provider = "mock"`, `model_provider = "dead"`, 1)+
		"[model_providers.dead]\nname = \"dead\"\nbase_url = \"http://127.0.0.1:1\"\n")
	d.Write(".codex/work.config.toml", "model_provider = \"mock\"\ndeveloper_instructions = \"Mind the budget.\"\n[features]\nhooks = false\n")
	a := d.Open(d.Create(d.Setup("--profile", "work")))
	request := a.Talk("hello")
	d.Check(request.Has("Mind the budget.") && request.Has(harnesstest.SeatDuty), "the model was told:\n%s", request.Text())
	d.Check(strings.Contains(a.Live().Lost, "hooks are off") && len(d.Events()) == 0, "it shows %+v", a.Live())
}

func TestTheBriefingReachesTheFirstRequestAfterACompactionInMidTurn(t *testing.T) {
	d := subject().Drive(t)
	s := d.Create(d.Setup("--sandbox", "read-only", "--ask-for-approval", "never"))
	a := d.Open(s)
	// As long as a briefing may be, in characters of three bytes.
	briefing := "never push " + strings.Repeat("界", d.Harness.Info().ContextLimit-20) + " the end"
	d.Answer(harness.Compacted, briefing)
	d.Model.Script(func(harnesstest.Request) *harnesstest.Reply {
		if len(d.Model.Requests()) == 1 {
			return &harnesstest.Reply{Tool: "team_status", Tokens: d.Rig.FullContext}
		}
		return &harnesstest.Reply{}
	})
	a.Talk("a long job")
	requests := d.Model.Requests()
	if len(requests) != 3 || !requests[1].Compaction {
		t.Fatalf("want a call, a compaction and a call, got %d requests", len(requests))
	}
	d.Check(requests[2].Has(briefing) && requests[2].Has(harnesstest.SeatDuty), "the first request after the compaction lacks the briefing or the role")

	mode := a.Live().Choices.Mode
	a.Stop()
	d.Must(d.Harness.Compact(d.Ctx, s, harness.Agent{}, ""))
	s.Args = nil
	a = d.Open(s)
	a.Talk("go on with it")
	d.Check(a.Live().Choices.Mode == mode && strings.Contains(mode, "read-only"), "Compact changed the mode from %s", mode)
}

func TestTheQueueOutlivesAPowerCutAndTakesNothingAfterEscape(t *testing.T) {
	d := subject().Drive(t)
	a := d.Open(d.Create(d.Setup()))
	a.Say("a long job @@hold@@")
	a.Is(harness.Working)
	for _, key := range []string{"kept", "kept", "withdrawn"} {
		a.Deliver(key+"1", "mail")
	}
	d.Reboot()
	d.Check(a.Receipt("", "kept1") == harness.Waiting, "the message does not wait")
	taken, err := d.Harness.Withdraw(d.Ctx, a.Setup, "withdrawn1")
	d.Check(taken && err == nil && a.Receipt("", "withdrawn1") == harness.Absent, "Withdraw gives %v, %v", taken, err)

	// As in a restore of many agents, Regroup's tools are slow to start.
	a.Setup.Self = d.Write("slow", "#!/bin/sh\n[ $1 = mcp ] && sleep 2\nexec "+quote(a.Setup.Self)+" \"$@\"\n")
	a = d.Launch(a.Setup)
	d.Check(slices.Contains(d.Heard("kept1").Tools, "mcp__regroup__team_status"), "the message's turn lacks Regroup's tools")
	d.Wait("the message to arrive", func() bool { return a.Receipt("", "kept1") == harness.Arrived })
	a.Settle()
	request := a.Say("another job @@hold@@")
	d.Check(strings.Count(request.Text(), "kept1") == 1 && !request.Has("withdrawn1"), "the model was shown:\n%+v", request.Turns)
	a.Await("to interrupt")
	a.Keys("Escape")
	a.Settle()
	err = d.Harness.Deliver(d.Ctx, d.Look(), a.Setup, a.Agent(), harness.Message{Key: "late1", Text: "late1"})
	d.Check(errors.Is(err, harness.ErrNotNow), "after Escape, Deliver gives %v", err)
}

func TestTheSharedDaemonsSessionsAreOpenAndARoleStaysOffIt(t *testing.T) {
	d := subject().Drive(t)
	var plain []*harnesstest.Running
	for _, text := range []string{"in the first tab", "in the second tab"} {
		a := d.ByHand(d.Setup(), harness.Command{Args: []string{name}})
		a.Await("mock-model")
		a.Setup.Session = a.Say(text).Session
		plain = append(plain, a)
	}
	roles := []*harnesstest.Running{d.Open(d.Create(d.Setup())), d.Open(d.Create(d.Setup()))}

	daemon := d.Holder(plain[0].Setup.Ref)
	var want []harness.Opened
	for _, a := range plain {
		want = append(want, harness.Opened{PID: daemon, Session: a.Setup.Session, Shared: true})
		found, ok := d.Harness.Inspect(d.Look(), a.Agent().PID)
		d.Check(ok && found.Dir == d.Dir && found.Home == a.Setup.Home, "Inspect gives %+v, %v", found, ok)
		d.Check(a.Is(harness.Idle).Session == a.Setup.Session, "a known session is not followed on the daemon")
	}
	for _, a := range roles {
		want = append(want, harness.Opened{PID: a.Agent().PID, Session: a.Setup.Session})
	}
	opened, err := d.Harness.Open(d.Look(), plain[0].Setup.Home)
	d.Must(err)
	d.Check(!slices.ContainsFunc(want, func(o harness.Opened) bool {
		return !slices.ContainsFunc(opened, func(got harness.Opened) bool { return reflect.DeepEqual(got, o) })
	}) && len(opened) == len(want), "Open gives %+v, want %+v", opened, want)
	_, interactive := d.Harness.Inspect(d.Look(), daemon)
	d.Check(!interactive, "the daemon passes for an agent")
	live, err := d.Harness.Observe(d.Look(), harness.Agent{Ref: roles[0].Setup.Ref, PID: daemon})
	d.Check(err == nil && live.State == harness.Gone, "of a session that it lacks the daemon shows %+v, %v", live, err)

	plain[1].Deliver("key1", "to the second tab")
	d.Check(d.Heard("to the second tab").Session == plain[1].Setup.Session, "the message went to another session")
	d.Reboot()
	d.Check(d.Open(plain[0].Setup).Talk("after the cut").Has("in the first tab"), "the daemon's session does not come back")
}
