// Package mcp serves an agent's tools over stdio. One runs for each agent, for as long as the agent does.
package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"runtime"
	"slices"
	"syscall"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
)

// stateVar carries the session's handshake over a restart.
const stateVar = "REGROUP_MCP_STATE"

// server has the store open only during a call, so each call meets today's format and today's seat.
type server struct {
	open func(context.Context) (*app.Core, error)
}

// tool adds itself to a server.
type tool func(*server, *sdk.Server)

// newTool makes a tool for an agent that holds a role: do always has c.Caller.
func newTool[In any](name, description string, do func(context.Context, *app.Core, In) (string, error)) tool {
	return newOpenTool(name, description, func(ctx context.Context, c *app.Core, in In) (string, error) {
		if c.Caller == nil {
			return "", api.Errorf(api.CodeForbidden, "this tool is for an agent that holds a role, and its caller holds none").
				Then("ask the user to run: regroup add TEAM/ROLE, or regroup adopt")
		}
		return do(ctx, c, in)
	})
}

// newOpenTool makes a tool that a client outside any seat may call too.
func newOpenTool[In any](name, description string, do func(context.Context, *app.Core, In) (string, error)) tool {
	return func(s *server, to *sdk.Server) {
		sdk.AddTool(to, &sdk.Tool{Name: name, Description: description},
			func(ctx context.Context, _ *sdk.CallToolRequest, in In) (*sdk.CallToolResult, any, error) {
				c, err := s.identified(ctx)
				if err != nil {
					return nil, nil, err
				}
				defer c.Store.Close()
				text, err := do(ctx, c, in)
				if err != nil {
					return nil, nil, errors.New(app.Printable(c.Mend(ctx, err).Error()))
				}
				return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: app.Printable(text)}}}, nil, nil
			})
	}
}

func (s *server) identified(ctx context.Context) (*app.Core, error) {
	c, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	if err = c.Identify(); err == nil && c.Caller == nil && os.Getenv(app.LaunchVar) != "" {
		err = api.Errorf(api.CodeForbidden, "this agent no longer holds a role").Then("ask the user")
	}
	if err != nil {
		return nil, errors.Join(err, c.Store.Close())
	}
	if c.Caller != nil {
		c.StartWatcher()
	}
	return c, nil
}

// Serve answers on stdin and stdout until the client goes. Between two requests
// it may start its program anew, and the client notices nothing.
func Serve(ctx context.Context, open func(context.Context) (*app.Core, error)) error {
	// Each further processor would keep memory of its own in a process that mostly sleeps.
	runtime.GOMAXPROCS(1)
	self, err := host.Self()
	if err != nil {
		return err
	}
	// No instructions: the role's own say how to use the tools, and every turn pays for both.
	to := sdk.NewServer(&sdk.Implementation{Name: "regroup", Version: api.Version},
		&sdk.ServerOptions{Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}})
	for _, add := range slices.Concat(teamTools(), messageTools(), boardTools(), handoffTools()) {
		add(&server{open}, to)
	}
	var state sdk.ServerSessionState
	// With no restart before it, there is none.
	_ = json.Unmarshal([]byte(os.Getenv(stateVar)), &state)
	_ = os.Unsetenv(stateVar)

	conn := newStdio(host.Upgraded(self))
	conn.restart = func() {
		for session := range to.Sessions() {
			state, _ := json.Marshal(sdk.ServerSessionState{InitializeParams: session.InitializeParams()})
			// If the new program cannot run, the old one goes on.
			_ = syscall.Exec(self, os.Args, append(os.Environ(), stateVar+"="+string(state)))
		}
	}
	session, err := to.Connect(ctx, conn, &sdk.ServerSessionOptions{State: &state})
	if err != nil {
		return err
	}
	return session.Wait()
}
