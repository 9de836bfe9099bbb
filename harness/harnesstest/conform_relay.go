//go:build linux

package harnesstest

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"regroup/harness"
)

// The variable of Setup.SelfEnv, which the hook and the MCP server must get.
const selfVar, selfValue = "REGROUP_LAUNCH", "7.7"

// relayScript passes a call on to the test, and lives until that has answered, so that its parents can be looked at.
const relayScript = `#!/bin/bash
exec 3<>/dev/tcp/127.0.0.1/%d || exit 0
echo "$$ $1 ${` + selfVar + `:-unset}" >&3
if [ "$1" = mcp ]; then /bin/cat <&3 & /bin/cat >&3; kill $!; exit 0; fi
/bin/cat >&3; printf '\0' >&3; /bin/cat <&3
`

// relay is Regroup to a driven agent.
type relay struct {
	d       *Driver
	program string

	mu     sync.Mutex
	events []harness.Event
	faults []string
	texts  map[harness.EventKind]string
}

func newRelay(d *Driver) *relay {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	d.Must(err)
	r := &relay{d: d, texts: map[harness.EventKind]string{}}
	r.program = d.Write("it's here/regroup", fmt.Sprintf(relayScript, listener.Addr().(*net.TCPAddr).Port))
	d.t.Cleanup(func() {
		_ = listener.Close()
		r.mu.Lock()
		defer r.mu.Unlock()
		d.Check(len(r.faults) == 0, "%s", strings.Join(r.faults, "\n"))
		for _, e := range r.events {
			if d.t.Failed() {
				d.t.Logf("event %+v", e)
			}
		}
	})
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go r.serve(conn)
		}
	}()
	return r
}

func (r *relay) serve(conn net.Conn) {
	defer conn.Close()
	in := bufio.NewReader(conn)
	var pid int
	var entrance, value string
	if _, err := fmt.Fscanln(in, &pid, &entrance, &value); err != nil {
		return
	}
	if value != selfValue {
		r.mu.Lock()
		r.faults = append(r.faults, entrance+" was started without SelfEnv")
		r.mu.Unlock()
	}
	if entrance == "mcp" {
		serveTools(in, conn)
	} else if input, err := in.ReadBytes(0); err == nil {
		_, _ = conn.Write(r.hook(pid, input[:len(input)-1]))
	}
}

func (r *relay) hook(pid int, input []byte) []byte {
	ps := r.d.Look()
	e, err := r.d.Harness.ParseHook(ps, pid, ps.Environ(pid), input)
	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil {
		// An agent that was killed has left its hook an orphan.
		if ps.Parent(pid) > 1 {
			r.faults = append(r.faults, fmt.Sprintf("ParseHook(%s): %v", input, err))
		}
		return nil
	}
	r.events = append(r.events, e)
	if text := r.texts[e.Kind]; e.TakesText && text != "" {
		delete(r.texts, e.Kind)
		return r.d.Harness.HookReply(e, text)
	}
	return nil
}

// toolAnswer is what the one tool, team_status, returns.
const toolAnswer = "all four roles are well"

func serveTools(in *bufio.Reader, out io.Writer) {
	for line, err := in.ReadString('\n'); err == nil; line, err = in.ReadString('\n') {
		call := gjson.Parse(line)
		answer := `"error":{"code":-32601,"message":"no such method"}`
		switch call.Get("method").Str {
		case "initialize":
			answer = `"result":{"protocolVersion":` + call.Get("params.protocolVersion").Raw + `,"capabilities":{"tools":{}},"serverInfo":{"name":"regroup","version":"0"}}`
		case "tools/list":
			answer = `"result":{"tools":[{"name":"team_status","description":"The team.","inputSchema":{"type":"object","properties":{}}}]}`
		case "tools/call":
			answer = `"result":{"content":[{"type":"text","text":"` + toolAnswer + `"}]}`
		}
		if id := call.Get("id"); id.Exists() {
			fmt.Fprintf(out, `{"jsonrpc":"2.0","id":%s,%s}`+"\n", id.Raw, answer)
		}
	}
}

// Answer has the hook print text at the next event of a kind that takes text.
func (d *Driver) Answer(kind harness.EventKind, text string) {
	d.relay.mu.Lock()
	defer d.relay.mu.Unlock()
	d.relay.texts[kind] = text
}

// Events returns the events so far.
func (d *Driver) Events() []harness.Event {
	d.relay.mu.Lock()
	defer d.relay.mu.Unlock()
	return slices.Clone(d.relay.events)
}

// Event waits for an event of a kind about a session, and returns the latest.
func (d *Driver) Event(kind harness.EventKind, session string) (found harness.Event) {
	d.t.Helper()
	d.Wait("the event "+string(kind), func() bool {
		for _, e := range d.Events() {
			if e.Kind == kind && e.Session == session {
				found = e
			}
		}
		return found.Kind == kind
	})
	return found
}

// Raised reports whether there has been an event of a kind.
func (d *Driver) Raised(kind harness.EventKind) bool {
	return slices.ContainsFunc(d.Events(), func(e harness.Event) bool { return e.Kind == kind })
}
