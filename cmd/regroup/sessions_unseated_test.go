//go:build linux

package main

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

func TestAnAgentStartedByHandComesBack(t *testing.T) {
	t.Parallel()
	for _, rig := range harnesstest.Rigs {
		t.Run(rig.Name, func(t *testing.T) {
			d := newUserDesk(t)
			d.Run("git", "init", "-q", "-b", "checkout", d.dir)
			d.watch()
			command := slices.Concat([]string{rig.Name, "--model", rig.OtherModel}, rig.Asking)
			if rig.Name == "codex" {
				command = append(command, "--no-daemon")
			}
			role := d.converse(d.Terminal(d.dir, command...), rig, "the walrus ledger")
			d.Want(role.Name == "unseated/shop-"+rig.Name && role.Dir == d.dir && role.Branch == "checkout" && role.Tmux == nil &&
				slices.Equal(role.Args, rig.Asking) && time.Since(role.LastActivity) < harnesstest.Patience, "found: %+v", role)
			listed := d.session("walrus")
			d.Want(listed.Session == role.Session && listed.Open && listed.Role == role.Name && listed.Dir == d.dir, "listed: %+v", listed)
			turns, err := api.OpTurns.Call(t.Context(), d.Bridge(), listed.SessionRef)
			d.Want(err == nil && len(turns.Turns) == 2 && turns.Turns[0].Text == "the walrus ledger" && turns.Turns[1].Reply, "turns: %+v, %v", turns, err)
			d.Want(d.Restore()[role.Name].Outcome == api.AlreadyRunning, "a running agent was not left alone")

			d.Reboot()
			down := d.Role(role.Name)
			d.Want(down.State == api.Offline && down.Alarm && down.Title != "", "after the power cut: %+v", down)
			calls := len(d.Model.Requests())
			d.wantRestored(role.Name, role.Session)
			d.Want(len(d.Model.Requests()) == calls, "the restore made a model call")
			pid := d.Role(role.Name).PID
			d.Regroup("adopt", "shop/lead", "--session", role.Session)
			d.Want(d.Role("shop/lead").PID == pid && len(d.unseated()) == 0, "adopted: %+v", d.Status())
			pane := d.Pane("shop/lead")
			d.Says("["+pane.Tmux("list-panes", "-a", "-F", "#S:#W")+"]", "[shop:lead\n]")
			next := d.Talk("shop/lead", "and after the cut")
			d.Want(next.Session == role.Session && next.Has("the walrus ledger") && strings.HasSuffix(rig.OtherModel, next.Model),
				"it went on in %s with %s", next.Session, next.Model)

			d.Reboot()
			d.watch()
			p := d.Terminal(d.Home, "sh", "-c", d.session(role.Session).Resume)
			back := d.AwaitState("shop/lead", api.Idle)
			d.Want(back.Session == role.Session && back.Tmux == nil && len(d.unseated()) == 0, "resumed by hand: %+v", d.Status())
			d.Want(d.Restore()["shop/lead"].Outcome == api.AlreadyRunning, "it was opened twice")
			p.Await("and after the cut")
		})
	}
}

func TestTheSessionsOfCodexsDaemonComeBack(t *testing.T) {
	d := newUserDesk(t)
	blog := d.Project("blog")
	d.watch()
	one := d.converse(d.Terminal(d.dir, "codex"), harnesstest.Codex, "first on the daemon")
	two := d.converse(d.Terminal(blog, "codex", "--sandbox", "read-only"), harnesstest.Codex, "second on the daemon")
	d.Want(one.PID == two.PID && one.Dir == d.dir && two.Dir == blog && len(one.Args) == 0 && slices.Contains(two.Args, "read-only") && len(d.unseated()) == 2,
		"found: %+v", d.unseated())
	d.Says(d.Refused(1, "stop", one.Name), "daemon")

	d.Reboot()
	outcomes := d.Restore()
	for prompt, role := range map[string]api.Role{"first on the daemon": one, "second on the daemon": two} {
		d.Want(outcomes[role.Name].Outcome == api.Restored, "%+v", outcomes)
		next := d.Talk(role.Name, "again in "+role.Name)
		d.Want(next.Session == role.Session && next.Has(prompt), "%s went on in %s", role.Name, next.Session)
	}
}

func TestAnAgentInARemovedWorktreeDoesNotFallBack(t *testing.T) {
	d := newUserDesk(t)
	d.Run("git", "init", "-q", d.dir)
	d.Run("git", "-C", d.dir, "commit", "-q", "--allow-empty", "-m", "Begin")
	d.watch()
	_, role := d.byHand("in a worktree", "claude", "--worktree", "feature")
	d.Want(strings.HasSuffix(role.Dir, "/feature") && strings.HasSuffix(role.Branch, "feature") && len(role.Args) == 0, "found: %+v", role)
	d.Reboot()
	d.Run("rm", "-rf", role.Dir)
	o := d.Restore()[role.Name]
	d.Want(o.Code == api.CodeFolderGone && strings.Contains(o.Reason, role.Dir), "%+v", o)
	d.Says(d.session(role.Session).Resume, "cd "+role.Dir+" && ")
}

// OpenCode shows nowhere which session a terminal has switched to, until the next prompt.
func TestAnUnknownSessionIsOfferedAndNeverGuessed(t *testing.T) {
	d := newUserDesk(t)
	d.Run(append([]string{"env", "--chdir", d.dir}, harnesstest.OpenCode.OneShot("an earlier errand")...)...)
	earlier := d.Heard("an earlier errand").Session
	d.watch()
	d.Terminal(d.dir, "opencode")
	role := d.found("with candidates", func(r api.Role) bool { return len(r.Candidates) > 0 })
	d.Want(role.Session == "" && slices.Equal(role.Candidates, []string{earlier}), "found: %+v", role)
	listed := d.session(earlier)
	d.Want(listed.MaybeOpen && !listed.Open && listed.OneShot, "listed: %+v", listed)

	d.Reboot()
	o := d.Restore()[role.Name]
	d.Want(o.Outcome == api.Failed && o.Code == api.CodeSessionUnsure && strings.Contains(o.Reason, earlier), "%+v", o)
	d.Says(d.Regroup("history", role.Name), earlier)
	p := d.Terminal(d.dir, "regroup", "resume")
	p.Await("Which one?")
	p.Keys("1", "Enter")
	d.Want(d.AwaitState(role.Name, api.Idle).Session == earlier, "chosen: %+v", d.Role(role.Name))
	p.Await("an earlier errand")
}

func TestOnlyTheUsersOwnInteractiveAgentsAreKept(t *testing.T) {
	d := newStandInDesk(t)
	elsewhere := d.Path("elsewhere")
	harnesstest.Claude.Configure(d.Machine, elsewhere, []string{d.dir})
	d.Terminal(d.dir, "claude", "-p", "a one-shot run @@hold@@")
	d.Terminal(d.dir, "HOME="+elsewhere, "CLAUDE_CONFIG_DIR="+elsewhere, "claude", "someone else @@hold@@")
	d.Add("shop/lead", "claude", d.dir)
	d.Heard("a one-shot run")
	d.Heard("someone else")
	// A shell that has long been open may become an agent too.
	shell := d.Terminal(d.dir, "bash", "--norc")
	shell.Submit("exec claude")
	role := d.converse(shell, harnesstest.Claude, "the user's own")
	d.Want(len(d.unseated()) == 1, "kept: %+v", d.unseated())

	d.Says(d.Refused(1, "dismiss", "shop/lead"), "regroup remove")
	d.Regroup("dismiss", api.Unseated)
	d.Want(len(d.unseated()) == 1, "a running agent was dismissed with the team")
	d.Regroup("dismiss", role.Name)
	shell.Say("it runs on")
	_, later := d.byHand("a later one", "claude")
	d.Want(len(d.unseated()) == 1 && later.Session != role.Session, "the dismissed agent was found again: %+v", d.unseated())
	d.Says(d.Regroup("adopt", "shop/back", "--session", role.Session), "idle")
	d.Want(d.Role("shop/back").PID == role.PID, "the dismissed agent did not take its seat: %+v", d.Role("shop/back"))
}

func TestSecretsAreNotStoredAndTheirLossIsNotSilent(t *testing.T) {
	d := newStandInDesk(t)
	work := d.Path(".claude-work")
	harnesstest.Claude.Configure(d.Machine, work, []string{d.dir})
	inline := d.Terminal(d.dir, "CLAUDE_CONFIG_DIR="+work, "claude", "--settings", `{"env":{"X":"hush-inline"}}`, "--permission-mode", "plan")
	flagged := d.converse(inline, harnesstest.Claude, "with inline settings")
	d.Want(flagged.Home == work && slices.Equal(flagged.Dropped, []string{"--settings"}), "found: %+v", flagged)
	_, aliased := d.byHand("on another account", "ANTHROPIC_AUTH_TOKEN=hush-token", "claude")
	d.Terminal(d.dir, "claude", "--verbose", "an opening prompt")
	prompted := d.found("with a first prompt", func(r api.Role) bool { return r.Session == d.Heard("an opening prompt").Session && r.Title != "" })
	d.Want(slices.Equal(prompted.Args, []string{"--verbose"}), "its prompt was kept: %q", prompted.Args)

	d.Reboot()
	d.Want(d.Role(flagged.Name).Code == api.CodeConfirm, "status does not ask: %+v", d.Role(flagged.Name))
	outcomes := d.Restore()
	d.Want(outcomes[prompted.Name].Outcome == api.Restored, "%+v", outcomes)
	d.Want(outcomes[flagged.Name].Code == api.CodeConfirm && strings.Contains(outcomes[flagged.Name].Reason, "--settings"), "%+v", outcomes)
	d.Want(outcomes[aliased.Name].Code == api.CodeSecretMissing && strings.Contains(outcomes[aliased.Name].Reason, "ANTHROPIC_AUTH_TOKEN"), "%+v", outcomes)
	// A role does not get round the question.
	d.Regroup("adopt", "shop/work", "--session", flagged.Session)
	d.Want(d.Restore("shop")["shop/work"].Code == api.CodeConfirm, "it came back unconfirmed")
	d.Says(d.Refused(1, "fork", "shop/work", "alt"), "--settings", "regroup confirm shop/work")
	d.Says(d.Refused(1, "rotate", "shop/work"), "--settings", "regroup confirm shop/work")
	d.Regroup("confirm", "shop/work")
	d.wantRestored("shop/work", flagged.Session, "shop")
	d.Says(d.Run("ps", "-ww", "-o", "args", "-p", strconv.Itoa(d.Role("shop/work").PID)), "--permission-mode plan")
	leaks := d.Try("", "grep", "-rl", "hush-", d.Data(""))
	d.Want(leaks.Stdout == "", "a secret is in %s", leaks.Stdout)
}

func TestARunningAgentIsNotForkedWithoutTheFlagsThatWereNotStored(t *testing.T) {
	d := newStandInDesk(t)
	_, role := d.byHand("under a rule", "claude", "--settings", `{"permissions":{"deny":["Bash"]}}`, "--permission-mode", "plan")
	d.Regroup("adopt", "shop/lead", "--session", role.Session)
	d.Says(d.Refused(1, "fork", "shop/lead", "alt"), "--settings", "regroup confirm shop/lead")
	d.Want(len(d.Status().Teams[0].Roles) == 1, "a fork was left behind: %+v", d.Status())
	d.Regroup("confirm", "shop/lead")
	d.Regroup("fork", "shop/lead", "alt")
	d.Want(d.Talk("shop/alt", "in the fork").Has("under a rule") && slices.Contains(d.Role("shop/alt").Args, "plan"), "the fork is %+v", d.Role("shop/alt"))
}

func TestClosedTabsAreForgotten(t *testing.T) {
	d := newStandInDesk(t)
	closed, role := d.byHand("in a tab that is closed", "claude", "--permission-mode", "plan")
	_, open := d.byHand("in a tab that stays", "claude")
	closed.Tmux("kill-pane", "-t", closed.ID)
	d.Want(!d.AwaitState(role.Name, api.Offline).Alarm, "a closed tab raised an alarm")
	d.age(2 * time.Minute)
	d.Wait("the closed tab to leave", func() bool { return len(d.unseated()) == 1 })
	listed := d.session(role.Session)
	d.Want(listed.Role == "" && strings.HasSuffix(listed.Resume, "--permission-mode plan"), "listed: %+v", listed)

	// What has run for days with no turn comes back only when named.
	d.Terminal(d.dir, "claude")
	stale := d.found("with no prompt", func(r api.Role) bool { return r.Session != open.Session })
	d.Signal("TERM", open.PID)
	d.AwaitState(open.Name, api.Offline)
	d.Reboot()
	d.wantRestored(stale.Name, stale.Session, stale.Name)
	d.age(4 * 24 * time.Hour)
	d.Wait("it to count as long idle", func() bool { return d.origin(stale.Name).LongIdle })
	d.Reboot()
	d.Want(d.Role(stale.Name).Unticked && !d.Role(stale.Name).Alarm, "%+v", d.Role(stale.Name))
	plan := d.Restore("--dry-run")
	d.Want(len(plan) == 1 && plan[open.Name].Outcome == api.Planned, "an agent that ended just before the power cut must come back: %+v", plan)
	d.Want(d.Restore("--dry-run", stale.Name)[stale.Name].Outcome == api.Planned, "it does not come back when named")

	d.age(8 * 24 * time.Hour)
	d.Wait("week-old roles to leave", func() bool { return len(d.unseated()) == 0 })
	d.Regroup("adopt", "shop/lead", "--session", role.Session[:8])
	d.Want(slices.Equal(d.Role("shop/lead").Args, []string{"--permission-mode", "plan"}), "its launch settings were lost: %+v", d.Role("shop/lead"))
}

func TestAgentsThatEndTogetherOrWithTheLoginStay(t *testing.T) {
	d := newStandInDesk(t)
	socket := d.Write(d.Runtime+"/wayland-0", "")
	_, graphical := d.byHand("on the desktop", "WAYLAND_DISPLAY=wayland-0", "claude")
	d.Run("rm", socket)
	d.Signal("HUP", graphical.PID)
	d.found("that went with its login", func(r api.Role) bool { return r.Alarm })
	d.age(time.Minute)

	var pids []int
	sessions := map[string]string{graphical.Name: graphical.Session}
	for n := range 5 {
		_, role := d.byHand("one of a crowd "+strconv.Itoa(n), "claude")
		pids, sessions[role.Name] = append(pids, role.PID), role.Session
	}
	d.Signal("KILL", pids...)
	d.Wait("all to raise an alarm", func() bool { return !slices.ContainsFunc(d.unseated(), func(r api.Role) bool { return !r.Alarm }) })
	d.age(time.Hour)

	// A restore that fails does not make one look like a closed tab.
	d.Write(d.Bin+"/claude", "#!/bin/sh\nexit 1\n")
	d.Want(d.Restore(graphical.Name)[graphical.Name].Outcome == api.Failed, "it started")
	d.age(time.Hour)
	d.UseStandIn()
	outcomes := d.Restore()
	for name, session := range sessions {
		d.Want(outcomes[name].Outcome == api.Restored && outcomes[name].Session == session, "five share a folder, and %s had %s: %+v", name, session, outcomes)
	}
	d.Says(d.Refused(1, "dismiss", graphical.Name), "regroup stop")
	d.Regroup("stop", api.Unseated)
	_, err := api.OpDismiss.Call(t.Context(), d.Bridge(), api.Target{Target: api.Unseated})
	d.Want(err == nil && len(d.unseated()) == 0, "dismissed: %v, %+v", err, d.unseated())
}
