//go:build linux

package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

const impatient = toFile + "wait_seconds = 1\n"

func TestWorkThatIsHeldUpIsToldOnceToTheRoleAboveOrElseToTheUser(t *testing.T) {
	d := newDesk(t, impatient, "lead", "dev", "qa")
	d.Regroup("task", "add", "shop", "Build the cart", "--assign", "dev")
	d.awaitEvent(api.NoticeTeamIdle, "a task is open")

	d.Pane("shop/dev").Say(harnesstest.Claude.Ask("true"))
	d.Says(d.Heard("dev asks for permission, and has task 1").Prompt, "from Regroup itself")
	d.awaitEvent(api.NoticeNeedsYou, "regroup attach shop/dev")
	d.Pane("shop/dev").Keys("Enter")
	d.AwaitState("shop/dev", api.Idle)
	d.deliver("dev", "so the watcher has seen it back")

	d.Signal("KILL", d.Role("shop/dev").PID)
	d.Says(d.Heard("dev is offline").Prompt, "restore_team")
	d.Want(d.awaitEvent(api.NoticeOffline, "regroup restore shop/dev").Role == "dev", "the event names no role")
	d.Want(len(d.events(api.NoticeUnreachable)) == 0, "the user was told although the lead could be")

	d.Signal("KILL", d.Role("shop/lead").PID)
	d.awaitEvent(api.NoticeUnreachable, "dev is offline")

	// Nothing is told again after a reboot, and the lead comes back with no model call.
	calls := len(d.Model.Requests())
	d.Wait("the notices to count as told", func() bool {
		return shop{d.Machine, t, d.dir}.sql("SELECT count(*) FROM notices WHERE NOT piped") == "0"
	})
	d.Reboot()
	d.Restore("shop/lead")
	d.awaitEvent(api.NoticeOffline, "qa is offline (the machine restarted)")
	d.Want(len(d.Model.Requests()) == calls && len(d.log("--role", "regroup")) == 2, "the lead was told again: %+v", d.log("--role", "regroup"))
	for kind, want := range map[api.NoticeKind]int{api.NoticeUnreachable: 1, api.NoticeTeamIdle: 1, api.NoticeNeedsYou: 1} {
		d.Want(len(d.events(kind)) == want, "the %s events are %+v", kind, d.events(kind))
	}
	d.Want(strings.Count(fmt.Sprint(d.events(api.NoticeOffline)), "dev is offline") == 1, "the offline events are %+v", d.events(api.NoticeOffline))
	for _, n := range d.Status().Notices {
		d.Want(n.Kind != api.NoticeOffline && n.Kind != api.NoticeNeedsYou, "the desktop would show %+v twice", n)
	}

	d.Restore("shop")
	d.deliver("dev", "back again")
	d.Regroup("stop", "shop/dev")
	d.Wait("a note for the lead", func() bool { return len(d.log("--search", "dev is stopped")) == 1 })
	d.Want(d.log("--search", "dev is stopped")[0].Note, "the user's own stop woke the lead")
}

func TestAtAUsageLimitMessagesWaitAndAnOptedInTeamGoesOnOneRoleAtATime(t *testing.T) {
	roles := []string{"lead", "dev", "qa"}
	d := newDesk(t, toFile, roles...)
	for _, role := range roles {
		d.Pane("shop/" + role).Say("night shift of " + role + " @@limit@@")
		d.AwaitState("shop/"+role, api.Limited)
	}
	d.Says(d.as("lead", 0, "send", "dev", "are you there?"), "usage limit")
	d.awaitEvent(api.NoticeLimited, "usage limit")

	// The reset comes: the harness's record now says that it has passed.
	d.Model.Script(func(r harnesstest.Request) *harnesstest.Reply {
		return &harnesstest.Reply{Hold: strings.Contains(r.Prompt, "should have reset")}
	})
	for _, role := range roles {
		file, err := os.OpenFile(harnesstest.ClaudeTranscript(d.Machine, d.Role("shop/"+role).Session), os.O_WRONLY|os.O_APPEND, 0)
		d.Must(err)
		_, err = fmt.Fprintf(file, `{"type":"assistant","uuid":"reset","timestamp":%q,"isApiErrorMessage":true,"error":"rate_limit","quotaLimits":{"resetsAt":%d},`+
			`"message":{"role":"assistant","model":"<synthetic>","content":"limit"}}`+"\n", time.Now().Format(time.RFC3339Nano), time.Now().Unix()-1)
		d.Must(err)
		d.Must(file.Close())
	}
	d.Want(!d.Role("shop/qa").ResetAt.IsZero(), "status has no reset time")
	d.deliver("qa", "the user is up")
	d.Want(len(d.Model.Requests()) == 4 && d.state(1) == api.MessageQueued, "a team went on that had not opted in")

	d.Regroup("edit", "shop", "--resume-after-limit")
	first := d.Heard("should have reset")
	d.deliver("qa", "while the first one works")
	d.Want(len(d.log("--search", "should have reset")) == 1, "two roles went on at once")
	d.Model.Release()
	d.Request("the second role", func(r harnesstest.Request) bool { return r.Has("should have reset") && r.Session != first.Session })
	d.Model.Release()
	d.awaitDelivery(1)
	d.Want(len(d.events(api.NoticeLimited)) == 1, "the user was told %d times", len(d.events(api.NoticeLimited)))
}

func TestANotifyCommandThatFailsIsReportedAndTriedAgain(t *testing.T) {
	d := newDesk(t, "notify_command = 'test -e online && cat >> events'\n", "lead")
	const text = `$(touch ran) "; touch ran #`
	d.as("lead", 0, "send", "user", text)
	d.Wait("word of the failure", func() bool {
		return strings.Contains(fmt.Sprint(d.Status().Notices), "notify_command failed (exit status 1)")
	})
	d.Write("online", "")
	d.Want(d.awaitEvent(api.NoticeMessage, text).Text == text && !harnesstest.Exists(d.Path("ran")), "the text did not stay text")
}

func TestTheUserIsToldWhenAHarnessRefusesMessages(t *testing.T) {
	d := emptyDesk(t, impatient)
	d.UseStandIn()
	d.Write("shop/.claude/settings.json", `{"crossSessionInbound":"refuse"}`)
	d.Add("shop/lead", "claude", d.dir)
	id := d.send("lead", "let me in")
	d.awaitEvent(api.NoticeUnreachable, "lead is idle, and its messages wait")
	d.Want(d.state(id) == api.MessageQueued && len(d.Model.Requests()) == 0, "the user's setting was overridden")
}
