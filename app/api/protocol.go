// Package api holds the bridge's types and its client. The types are also what
// the CLI prints for --json.
//
// The bridge speaks one JSON object a line over stdio. It begins with a Hello,
// answers each Request in any order, and sends a Status at the start and after
// every stored change.
package api

import "encoding/json"

// Protocol rises when a desktop and a core of different releases can no longer talk.
const Protocol = 1

// Version is the release, set at link time.
var Version = "0.2.0"

// Op is one operation of the bridge, with the types that it takes and returns.
type Op[In, Out any] struct{ Name string }

// None stands for no input or no result.
type None struct{}

// Target names a team, or a role as team/role.
type Target struct {
	Target string `json:"target"`
}

// Request is a line from the desktop.
type Request struct {
	ID     uint64          `json:"id"`
	Op     string          `json:"op"`
	Params json.RawMessage `json:"params"`
}

// Frame is a line from the bridge: a Hello, a Status, or the answer to request ID. An Error with no ID stands in for either of the first two.
type Frame struct {
	Hello  *Hello          `json:"hello,omitempty"`
	Status *Status         `json:"status,omitempty"`
	ID     uint64          `json:"id,omitempty"`
	Result json.RawMessage `json:"result,omitempty"`
	Error  *Error          `json:"error,omitempty"`
}

// Hello says who answers.
type Hello struct {
	Protocol int    `json:"protocol"`
	Version  string `json:"version"`
	// Boot changes when the machine, or the WSL distribution, starts again.
	Boot string `json:"boot"`
	Home string `json:"home"` // the user's folder there
}
