//go:build linux

package harnesstest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Model is the mock behind all three model APIs. It records each request and
// answers "ok", unless a script or a directive in the newest prompt says otherwise:
//
//	@@tool:NAME {json}@@  call the offered tool whose name ends with NAME; several run in order
//	@@tokens:N@@          report N input tokens
//	@@hold@@              do not answer until Release
//	@@limit@@, @@login@@  fail with a usage limit, or with a login error
type Model struct {
	// URL is the mock's address, with no path.
	URL string

	mu       sync.Mutex
	requests []Request
	script   func(Request) *Reply
	released chan struct{}
}

// Request is a model call of a main conversation, or its compaction. Calls for
// titles and the like are answered by the rig and not recorded.
type Request struct {
	At                      time.Time
	Harness, Session, Model string
	Compaction              bool
	System                  string
	Turns                   []Turn
	Tools                   []string
	// Prompt is the newest text from the user's side, and Calls counts the tool results since.
	Prompt string
	Calls  int
}

// Turn is one entry of a request's conversation. Role is user, assistant or
// tool. Text that a hook added counts as the user's.
type Turn struct{ Role, Text string }

// Text returns all that the model was shown.
func (r Request) Text() string {
	texts := []string{r.System}
	for _, turn := range r.Turns {
		texts = append(texts, turn.Text)
	}
	return strings.Join(texts, "\n")
}

// Has reports whether the model was shown text.
func (r Request) Has(text string) bool { return strings.Contains(r.Text(), text) }

// Reply is the model's answer: a text, a tool call or a failure.
type Reply struct {
	Text string
	// Tool is a name, or the ending of one, and Input its arguments as JSON.
	Tool, Input string
	Tokens      int
	Hold        bool
	// Limit and Login make the rig answer as the real API does at a usage limit, or to a bad login.
	Limit, Login bool
}

// Tool returns the directive that calls a tool with input as its arguments.
func Tool(name string, input any) string {
	text, err := json.Marshal(input)
	if err != nil {
		panic(err)
	}
	return "@@tool:" + name + " " + string(text) + "@@"
}

func newModel(t T) *Model {
	m := &Model{released: make(chan struct{})}
	mux := http.NewServeMux()
	for _, rig := range Rigs {
		rig.Serve(mux, m)
	}
	server := httptest.NewServer(mux)
	m.URL = server.URL
	t.Cleanup(func() {
		m.Release()
		server.CloseClientConnections()
		server.Close()
	})
	return m
}

// Script has answer decide each reply. Where it returns nil, the directives do.
func (m *Model) Script(answer func(Request) *Reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = answer
}

// Release answers the requests that are held now.
func (m *Model) Release() {
	m.mu.Lock()
	defer m.mu.Unlock()
	close(m.released)
	m.released = make(chan struct{})
}

// Requests returns the requests so far.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// answer records a request and returns its reply, with Tool set to the offered tool's whole name.
func (m *Model) answer(call *http.Request, r Request) Reply {
	r.At = time.Now()
	m.mu.Lock()
	m.requests = append(m.requests, r)
	script, released := m.script, m.released
	m.mu.Unlock()

	reply := directed(r)
	if script != nil {
		if scripted := script(r); scripted != nil {
			reply = *scripted
		}
	}
	if reply.Hold {
		select {
		case <-released:
		case <-call.Context().Done():
		}
	}
	if want := reply.Tool; want != "" && !slices.Contains(r.Tools, want) {
		reply.Tool, reply.Text = "", "no tool "+want
		if i := slices.IndexFunc(r.Tools, func(name string) bool { return strings.HasSuffix(name, want) }); i >= 0 {
			reply.Tool = r.Tools[i]
		}
	}
	if reply.Text == "" {
		reply.Text = "ok"
	}
	if reply.Input == "" {
		reply.Input = "{}"
	}
	if reply.Tokens == 0 {
		reply.Tokens = 100
	}
	return reply
}

var (
	toolDirective   = regexp.MustCompile(`(?s)@@tool:([\w.-]+)\s*(\{.*?\})?@@`)
	quoted          = regexp.MustCompile(`(?m)^> .*$`)
	tokensDirective = regexp.MustCompile(`@@tokens:(\d+)@@`)
)

func directed(r Request) Reply {
	if r.Compaction {
		return Reply{}
	}
	// A briefing quotes earlier prompts, whose directives must not fire again.
	r.Prompt = quoted.ReplaceAllString(r.Prompt, "")
	reply := Reply{
		Hold:  r.Calls == 0 && strings.Contains(r.Prompt, "@@hold@@"),
		Limit: strings.Contains(r.Prompt, "@@limit@@"),
		Login: strings.Contains(r.Prompt, "@@login@@"),
	}
	if calls := toolDirective.FindAllStringSubmatch(r.Prompt, -1); r.Calls < len(calls) {
		reply.Tool, reply.Input = calls[r.Calls][1], calls[r.Calls][2]
	}
	if tokens := tokensDirective.FindStringSubmatch(r.Prompt); tokens != nil {
		reply.Tokens, _ = strconv.Atoi(tokens[1])
	}
	return reply
}

// Request waits for a request that matches, and returns the first.
func (m *Machine) Request(what string, match func(Request) bool) Request {
	m.T.Helper()
	var found Request
	m.Wait("a model request with "+what, func() bool {
		requests := m.Model.Requests()
		i := slices.IndexFunc(requests, match)
		if i >= 0 {
			found = requests[i]
		}
		return i >= 0
	})
	return found
}

// Heard waits for the first request of a conversation that shows the model text.
func (m *Machine) Heard(text string) Request {
	m.T.Helper()
	return m.Request(strconv.Quote(text), func(r Request) bool { return !r.Compaction && r.Has(text) })
}
