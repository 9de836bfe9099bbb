//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"regroup/assets"
	"regroup/harness/harnesstest"
)

func TestAnAgentReachesNoOtherTeamAndCannotSpeakAsTheUser(t *testing.T) {
	d := newDesk(t, "", "lead", "dev")
	d.Add("bank/teller", "claude", d.dir)
	d.Regroup("stop", "bank")
	d.Regroup("task", "add", "bank", "Secret plan", "--assign", "teller")
	d.Regroup("task", "add", "shop", "Open plan")
	users := d.send("dev", "the user's note", "--note")
	before := d.Regroup("task", "show", "1", "--json") + d.Regroup("messages", "bank", "--json")

	for _, line := range []string{
		"send bank/teller hi", "send bank hi", "send dev hi --task 1", "messages bank", "messages shop --role bank/teller", "messages shop --task 1",
		"task list bank", "task show 1", "task set 1 --state done", "task comment 1 hi", "task add bank T", "task add shop T --assign bank/teller",
		"task add shop T --depends-on 1", "task set 2 --before 1", "cancel 1", fmt.Sprint("cancel ", users), "let-go bank", "recap bank", "notices",
	} {
		out := d.as("lead", 1, strings.Fields(line)...)
		d.Want(!strings.Contains(out, "Secret"), "%s shows: %s", line, out)
	}
	tools := d.tools(d.ticket("shop/lead"))
	tools.refused("message_role", toolArgs{"to": "bank/teller", "text": "hi"}, "only its own team")
	tools.refused("restore_team", toolArgs{"role": "bank/teller"}, "only its own team")
	tools.refused("read_messages", toolArgs{"role": "bank/teller"}, "only its own team")
	tools.refused("add_task", toolArgs{"title": "T", "assignee": "bank/teller"}, "only its own team")
	tools.refused("update_task", toolArgs{"id": 1, "state": "done"}, "no task 1")
	tools.refused("list_tasks", toolArgs{"id": 1}, "no task 1")
	shown := tools.call("team_status", nil) + tools.call("list_tasks", nil) + tools.call("read_messages", toolArgs{"id": 1}) + tools.call("restore_team", nil) + d.as("lead", 0, "recap")
	d.Says(shown, "shop/dev", "Open plan", "this is you")
	d.Want(!strings.Contains(shown, "teller") && !strings.Contains(shown, "Secret"), "it sees the other team:\n%s", shown)
	d.Want(d.Regroup("task", "show", "1", "--json")+d.Regroup("messages", "bank", "--json") == before && d.Role("bank/teller").PID == 0, "the other team changed")

	// The role is read at each call, so a server that outlives its launch is nobody.
	d.Regroup("rename", "shop/lead", "shop/chief")
	tools.call("message_role", toolArgs{"to": "user", "text": "renamed"})
	d.Want(d.log("--search", "renamed")[0].From == "chief", "the log is %+v", d.log())
	d.Regroup("release", "shop/chief")
	tools.refused("message_role", toolArgs{"to": "dev", "text": "as the user"}, "no longer holds a role")
	outsider := d.tools()
	outsider.refused("message_role", toolArgs{"to": "shop/dev", "text": "as the user"}, "holds none")
	d.Says(outsider.call("team_status", nil), "shop/dev")
}

func TestTheToolServerOutlivesAnUpgradeAndBadLines(t *testing.T) {
	d := newDesk(t, "", "lead")
	ticket := d.ticket("shop/lead")
	tools := d.tools(ticket, "MARK=upgrade")
	tools.call("add_task", toolArgs{"title": "Before"})
	program := func() string {
		return d.Run("sh", "-c", `for p in $(pgrep -f 'regroup mcp'); do grep -qz MARK=upgrade /proc/$p/environ && echo $p $(readlink /proc/$p/exe); done; true`)
	}
	pid, _, _ := strings.Cut(program(), " ")
	d.Wait("its restart at rest", func() bool {
		return strings.Contains(d.Try("", "cat", "/proc/"+pid+"/environ").Stdout, "REGROUP_MCP_STATE")
	})
	d.Says(tools.call("list_tasks", nil), "Before")
	d.Run("cp", harnesstest.Built(harnesstest.Core), "newer")
	d.Must(os.Symlink(d.Path("newer"), d.Path("link")))
	d.Must(os.Rename(d.Path("link"), d.Bin+"/regroup"))
	d.Says(tools.call("list_tasks", nil), "Before")
	d.Want(program() == pid+" "+d.Path("newer")+"\n", "process %s did not become the new program: %s", pid, program())

	script := d.Try(strings.Join([]string{
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"sh","version":"1"}}}`,
		`{"torn`, "", strings.Repeat("x", 9<<20),
		`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"add_task","arguments":{"title":"After"}}}`,
	}, "\r\n"), "env", ticket, "regroup", "mcp")
	d.Want(script.Code == 0 && strings.Count(script.Stdout, "-32700") == 2 && strings.Contains(script.Stdout, `Task 2 \"After\"`), "a script got: %+v", script)
}

func TestTheMCPInspectorListsAndCallsTheTools(t *testing.T) {
	d := newDesk(t, "", "lead", "dev")
	// The Inspector finds its own package.json only if there is one above the working folder.
	d.Write("package.json", "{}")
	inspect := func(args ...string) string {
		return d.Run(append([]string{"env", "--chdir", d.dir, "mcp-inspector-cli", "--cli", "-e", d.ticket("shop/lead"), "regroup", "mcp", "--method"}, args...)...)
	}
	var listed struct {
		Tools []struct {
			Name, Description string
			InputSchema       json.RawMessage
		}
	}
	d.Must(json.Unmarshal([]byte(inspect("tools/list")), &listed))
	compact, err := json.Marshal(listed.Tools)
	d.Must(err)
	d.Says(string(compact), "team_status", "restore_team", "message_role", "read_messages", "list_tasks", "add_task", "update_task")
	// Every turn of every agent pays for these.
	instructions := assets.Post{Team: "shop", Role: "lead"}.Instructions()
	t.Logf("%d tools take %d bytes, and the standing instructions %d", len(listed.Tools), len(compact), len(instructions))
	d.Want(len(compact) < 5000 && len(instructions) < 1000, "the tools or the instructions have grown")

	d.Says(inspect("tools/call", "--tool-name", "add_task", "--tool-arg", "title=Inspected", "assignee=dev"), "Task 1", "assignee dev")
	d.Says(inspect("tools/call", "--tool-name", "update_task", "--tool-arg", "id=1", "state=blocked"), "blocked")
	d.Heard("Task 1 “Inspected” is assigned to you")
}
