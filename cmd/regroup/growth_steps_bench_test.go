//go:build linux

package main

import (
	"fmt"
	"os"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

// step is one thing to time. A list of steps runs in order, and leaves the roles as it found them.
type step struct {
	// line is a command, or a tool or operation and its JSON. $name stands for one of the world's values.
	line string
	// before and after are not timed.
	before, after func(*world)
	// way replaces the part's own.
	way way
}

// untimed has the commands with no end of their own to time.
var untimed = map[string]string{
	"serve": "it runs for good, and BenchmarkIdle and BenchmarkVault measure it",
	"exec":  "it becomes a pane's agent, within the time of add, restart and restore",
	"shell": "it becomes a pane's shell, within the time of restore",
}

var commandSteps = []step{
	{line: "version"},
	{line: "help"},
	{line: "manpage"},
	{line: "completion bash"},
	{line: "__complete stop sh"},
	{line: "init new.toml", after: func(w *world) { w.Must(os.Remove(w.Path("new.toml"))) }},
	{line: "autostart on"},
	{line: "autostart status"},
	{line: "autostart off"},
	{line: "hook claude", way: asHook, before: (*world).identify},
	{line: "mcp", way: untilHandshake},
	{line: "bridge", way: untilFirstStatus},

	{line: "status"},
	{line: "status --json"},
	{line: "status shop/r0"},
	{line: "screen shop/r0"},
	{line: "attach shop/r0", way: inTerminal, after: (*world).closeTerminal},
	{line: "edit shop/r1 --duty work$n"},
	{line: "restore"},
	{line: "restore --dry-run"},
	{line: "up shop"},
	{line: "doctor"},

	{line: "sessions --limit 10"},
	{line: "sessions errand-49-"},
	{line: "sessions --json"},
	{line: "index"},
	{line: "history shop/r0"},
	{line: "import"},

	{line: "send shop/r2 hello --note"},
	{line: "cancel $message", before: (*world).leaveNote},
	{line: "let-go shop"},
	{line: "messages shop"},
	{line: "messages shop --limit 50"},
	{line: "messages shop/r1 --limit 20"},
	{line: "messages shop --role user --limit 50"},
	{line: "messages shop --task 7"},
	{line: "messages shop --search cart --limit 50"},
	{line: "messages shop --search nowhere"},
	{line: "task add shop Title"},
	{line: "task set 2 --before 1"},
	{line: "task comment 2 More"},
	{line: "task show 1"},
	{line: "task list shop"},
	{line: "task list shop --limit 50"},
	{line: "task list shop --open --limit 20"},
	{line: "task list shop --state done --limit 50"},
	{line: "task list shop/r0 --open"},
	{line: "recap"},
	{line: "recap shop"},
	{line: "notices"},

	{line: "handoff template"},
	{line: "handoff write shop/r0 handoff.md", before: (*world).reviseHandoff},
	{line: "handoff show shop/r0"},
	{line: "handoff history shop/r0"},
	{line: "brief shop/r0"},

	{line: "add shop/new --harness claude --dir shop", after: (*world).greetNew},
	{line: "restart shop/new"},
	{line: "drill shop/new"},
	{line: "handoff request shop/new", after: (*world).settleNew},
	{line: "compact shop/new --no-refresh", after: (*world).settleNew},
	{line: "fork shop/new twin", after: removing("shop/twin")},
	{line: "rotate shop/new --no-refresh", after: (*world).settleNew},
	{line: "forget shop/new"},
	{line: "park shop/new --no-refresh"},
	{line: "restore shop/new"},
	{line: "stop shop/new"},
	{line: "resume shop/new", way: inTerminal, after: (*world).closeTerminal},
	{line: "rename shop/new old"},
	{line: "release shop/old"},
	{line: "adopt shop/old --session $past"},
	{line: "remove shop/old --yes"},
	{line: "worktree shop/tree", before: (*world).loseWorktree},
	{line: "import crew crew", after: removing("crew")},
	{line: "run claude", way: inTerminal, after: (*world).closeTerminal},
	{line: "confirm unseated"},
	{line: "dismiss unseated"},
}

var toolSteps = []step{
	{line: `team_status {}`},
	{line: `restore_team {}`},
	{line: `restore_team {"role":"r1"}`},
	{line: `message_role {"to":"r2","text":"hello","note":true}`},
	{line: `read_messages {}`},
	{line: `read_messages {"role":"r1"}`},
	{line: `read_messages {"search":"nowhere"}`},
	{line: `list_tasks {}`},
	{line: `list_tasks {"id":1}`},
	{line: `list_tasks {"state":"done"}`},
	{line: `add_task {"title":"Title"}`},
	{line: `update_task {"id":1,"note":"More"}`},
	{line: `write_handoff {"breakpoint":"Step $n"}`},
	{line: `read_briefing {}`},
	{line: `recovery_check {"goal":"Refunds","files":[],"next":"go test"}`},
}

var bridgeSteps = []step{
	{line: `config {}`},
	{line: `set_config {"vault_mb":2048}`},
	{line: `harnesses {}`},
	{line: `status {}`},
	{line: `screen {"target":"shop/r0"}`},
	{line: `attach {"target":"shop/r0"}`},
	{line: `edit {"target":"shop/r1","duty":"work$n"}`},
	{line: `restore {"dry_run":true}`},
	{line: `up {"path":"shop/regroup.toml"}`},
	{line: `doctor {}`},

	{line: `sessions {"limit":50}`},
	{line: `sessions {"words":"errand-49-","limit":50}`},
	{line: `turns {"harness":"claude","home":"$home","session":"$past"}`},
	{line: `history {"target":"shop/r0"}`},
	{line: `native_teams {}`},

	{line: `send {"to":"shop/r2","text":"hello","note":true}`},
	{line: `cancel_message {"id":$message}`, before: (*world).leaveNote},
	{line: `let_go {"target":"shop"}`},
	{line: `messages {"team":"shop","limit":50}`},
	{line: `messages {"words":"cart","team":"shop","limit":50}`},
	{line: `add_task {"team":"shop","title":"Title"}`},
	{line: `set_task {"id":2,"comment":"More"}`},
	{line: `task {"id":1}`},
	{line: `tasks {"state":"done","team":"shop","limit":50}`},
	{line: `recap {}`},
	{line: `notice_seen {"id":1}`},

	{line: `write_handoff {"target":"shop/r0","markdown":$handoff}`, before: (*world).reviseHandoff},
	{line: `handoff {"target":"shop/r0"}`},
	{line: `handoff_history {"target":"shop/r0"}`},
	{line: `brief {"target":"shop/r0"}`},

	{line: `add {"target":"shop/new","harness":"claude","dir":"shop"}`, after: (*world).greetNew},
	{line: `restart {"target":"shop/new"}`},
	{line: `drill {"target":"shop/new"}`},
	{line: `request_handoff {"target":"shop/new"}`, after: (*world).settleNew},
	{line: `compact {"target":"shop/new","no_refresh":true}`, after: (*world).settleNew},
	{line: `fork {"target":"shop/new","new_role":"twin"}`, after: removing("shop/twin")},
	{line: `rotate {"target":"shop/new","no_refresh":true}`, after: (*world).settleNew},
	{line: `park {"target":"shop/new","no_refresh":true}`},
	{line: `restore {"targets":["shop/new"]}`},
	{line: `stop {"target":"shop/new"}`},
	{line: `rename {"from":"shop/new","to":"old"}`},
	{line: `release {"target":"shop/old"}`},
	{line: `adopt {"target":"shop/old","session":"$past"}`},
	{line: `remove {"target":"shop/old"}`},
	{line: `mend_worktree {"target":"shop/tree"}`, before: (*world).loseWorktree},
	{line: `import {"name":"crew","team":"crew"}`, after: removing("crew")},
	{line: `confirm {"target":"unseated"}`, before: func(w *world) { inTerminal(w, "run claude") }, after: (*world).closeTerminal},
	{line: `dismiss {"target":"unseated"}`},
}

// wholeSteps end and start every agent.
var wholeSteps = []step{
	{line: "park --no-refresh"},
	{line: "restore", before: func(w *world) { w.Reboot() }},
}

func (w *world) leaveNote() { w.values["message"] = fmt.Sprint(w.desk.send("r2", "hello", "--note")) }

func (w *world) reviseHandoff() {
	text := w.Read("handoff.md") + "One more step.\n"
	w.Write("handoff.md", text)
	w.values["handoff"] = asJSON(text)
}

func (w *world) greetNew() {
	w.desk.awaitDelivery(w.desk.send("new", "hello"))
	w.settleNew()
}

func (w *world) settleNew() {
	w.Wait("shop/new to rest", func() bool {
		role := harnesstest.JSON[api.Status](w.Machine, "status", "shop/new").Teams[0].Roles[0]
		return role.Queued == 0 && role.State == api.Idle
	})
}

func (w *world) loseWorktree() { w.Must(os.RemoveAll(w.values["tree"])) }

func removing(target string) func(*world) {
	return func(w *world) { w.Regroup("remove", target, "--yes") }
}
