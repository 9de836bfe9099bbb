//go:build linux

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"regroup/app"
	"regroup/app/api"
	"regroup/harness/harnesstest"
)

// desk is a machine with the team shop, as its user and its agents work with it.
type desk struct {
	*harnesstest.Machine
	t   testing.TB
	dir string
}

// toolArgs are a tool's arguments, as a model would write them.
type toolArgs map[string]any

func emptyDesk(t *testing.T, config string) desk {
	t.Parallel()
	m := harnesstest.NewMachine(t)
	m.Write(".config/regroup/config.toml", config)
	return desk{m, t, m.Project("shop")}
}

// newDesk seats stand-ins. The first role leads, and the others report to it.
func newDesk(t *testing.T, config string, roles ...string) desk {
	d := emptyDesk(t, config)
	d.UseStandIn()
	d.Add("shop/"+roles[0], "claude", d.dir)
	for _, role := range roles[1:] {
		d.Add("shop/"+role, "claude", d.dir, "--reports-to", roles[0])
	}
	return d
}

// ticket returns the variable that a role's agent gives to all that it starts.
func (d desk) ticket(target string) string {
	d.t.Helper()
	env := strings.Split(d.Run("cat", fmt.Sprintf("/proc/%d/environ", d.Role(target).PID)), "\x00")
	return env[slices.IndexFunc(env, func(entry string) bool { return strings.HasPrefix(entry, app.LaunchVar+"=") })]
}

// as runs a command as a background job of a role's agent would, and returns all that it printed.
func (d desk) as(role string, code int, args ...string) string {
	d.t.Helper()
	r := d.Try("", append([]string{"env", d.ticket("shop/" + role), "regroup"}, args...)...)
	if r.Code != code {
		d.t.Fatalf("%s: regroup %q: exit %d, want %d\n%s%s", role, args, r.Code, code, r.Stdout, r.Stderr)
	}
	return r.Stdout + r.Stderr
}

// toolClient is a session with `regroup mcp`.
type toolClient struct {
	*sdk.ClientSession
	d desk
}

// tools connects to a server with these variables.
func (d desk) tools(env ...string) toolClient {
	d.t.Helper()
	cmd := d.Command(slices.Concat([]string{"env"}, env, []string{"regroup", "mcp"})...)
	cmd.Stderr = os.Stderr
	// The older handshake is the one with a state to keep.
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(context.Background(), &sdk.CommandTransport{Command: cmd},
		&sdk.ClientSessionOptions{ProtocolVersion: "2025-06-18"})
	d.Must(err)
	d.t.Cleanup(func() { _ = session.Close() })
	return toolClient{session, d}
}

func (c toolClient) try(name string, args toolArgs) (string, bool) {
	c.d.t.Helper()
	result, err := c.CallTool(context.Background(), &sdk.CallToolParams{Name: name, Arguments: args})
	c.d.Must(err)
	return result.Content[0].(*sdk.TextContent).Text, !result.IsError
}

func (c toolClient) call(name string, args toolArgs) string {
	c.d.t.Helper()
	text, ok := c.try(name, args)
	if !ok {
		c.d.t.Fatalf("%s %v: %s", name, args, text)
	}
	return text
}

func (c toolClient) refused(name string, args toolArgs, parts ...string) {
	c.d.t.Helper()
	text, ok := c.try(name, args)
	c.d.Want(!ok, "%s %.200v was not refused: %s", name, args, text)
	c.d.Says(text, parts...)
}

func (d desk) log(flags ...string) []api.Message {
	d.t.Helper()
	return harnesstest.JSON[api.Messages](d.Machine, append([]string{"messages", "shop"}, flags...)...).Messages
}

func (d desk) task(id int64) api.TaskDetail {
	d.t.Helper()
	return harnesstest.JSON[api.TaskDetail](d.Machine, "task", "show", fmt.Sprint(id))
}

// send writes to a role as the user, and returns the message's id.
func (d desk) send(role, text string, flags ...string) int64 {
	d.t.Helper()
	return harnesstest.JSON[api.Messages](d.Machine, append([]string{"send", "shop/" + role, text}, flags...)...).Messages[0].ID
}

func (d desk) state(id int64) api.MessageState {
	d.t.Helper()
	return d.log("--before", fmt.Sprint(id+1), "--limit", "1")[0].State
}

func (d desk) awaitDelivery(id int64) {
	d.t.Helper()
	d.Wait(fmt.Sprint("message ", id, " to be delivered"), func() bool { return d.state(id) == api.MessageDelivered })
}

// deliver sends a message, and returns the request that shows it to the model once that turn is over.
func (d desk) deliver(role, text string) harnesstest.Request {
	d.t.Helper()
	id := d.send(role, text)
	request := d.Heard(fmt.Sprintf("message %d from the user", id))
	d.awaitDelivery(id)
	d.AwaitState("shop/"+role, api.Idle)
	return request
}

// copies counts how often a message was handed into a conversation.
func copies(r harnesstest.Request, id int64) (n int) {
	for _, turn := range r.Turns {
		if turn.Role == "user" {
			n += strings.Count(turn.Text, fmt.Sprintf(": message %d from ", id)) + strings.Count(turn.Text, fmt.Sprintf(": note %d from ", id))
		}
	}
	return n
}

func (d desk) everHeard(text string) bool {
	return slices.ContainsFunc(d.Model.Requests(), func(r harnesstest.Request) bool { return r.Has(text) })
}

// toFile is a setting that keeps each event that the notify command gets.
const toFile = "notify_command = 'cat >> events'\n"

func (d desk) events(kind api.NoticeKind) (events []api.Notice) {
	text, _ := os.ReadFile(d.Path("events"))
	for line := range strings.Lines(string(text)) {
		var event api.Notice
		if json.Unmarshal([]byte(line), &event) == nil && event.Kind == kind {
			events = append(events, event)
		}
	}
	return events
}

func (d desk) awaitEvent(kind api.NoticeKind, text string) (event api.Notice) {
	d.t.Helper()
	d.Wait(fmt.Sprintf("a %s event with %q", kind, text), func() bool {
		return slices.ContainsFunc(d.events(kind), func(n api.Notice) bool {
			event = n
			return strings.Contains(n.Text, text)
		})
	})
	return event
}
