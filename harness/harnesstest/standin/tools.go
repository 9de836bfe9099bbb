//go:build linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// child prepares a program with the variables that Claude Code adds.
func (a *agent) child(ctx context.Context, args ...string) *exec.Cmd {
	session, _, _ := a.choices()
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env = append(os.Environ(), "CLAUDECODE=1", "CLAUDE_PID="+strconv.Itoa(os.Getpid()), "CLAUDE_CODE_SESSION_ID="+session)
	cmd.WaitDelay = 100 * time.Millisecond
	return cmd
}

// hook raises an event, and keeps what it adds for the next prompt.
func (a *agent) hook(event string, input fields) { a.addContext(a.runHooks(event, input), false) }

// runHooks returns what each of an event's hooks printed.
func (a *agent) runHooks(event string, input fields) (outputs []string) {
	if a.setting("disableAllHooks") == "true" || a.has("--bare") {
		return nil
	}
	a.mu.Lock()
	input["hook_event_name"], input["session_id"], input["transcript_path"], input["cwd"] = event, a.session, a.path, a.dir
	if event == "UserPromptSubmit" || event == "Stop" || event == "PermissionRequest" {
		input["permission_mode"] = a.mode
	}
	a.mu.Unlock()
	for _, settings := range a.settings {
		for _, command := range settings.Get("hooks." + event + ".#.hooks.#.command|@flatten").Array() {
			cmd := a.child(context.Background(), "/bin/sh", "-c", command.Str)
			cmd.Stdin = bytes.NewReader(encode(input))
			out, _ := cmd.Output()
			outputs = append(outputs, string(out))
		}
	}
	return outputs
}

func (a *agent) addContext(outputs []string, eager bool) {
	for _, out := range outputs {
		if text := gjson.Get(out, "hookSpecificOutput.additionalContext").Str; text != "" {
			a.record(fields{"type": "attachment", "attachment": fields{"type": "hook_additional_context", "content": []string{text}}}, eager)
		}
	}
}

func (a *agent) mcpServers() map[string]gjson.Result {
	servers := map[string]gjson.Result{}
	for _, config := range a.flags["--mcp-config"] {
		for name, server := range load(config).Get("mcpServers").Map() {
			servers[name] = server
		}
	}
	return servers
}

// tools offers Bash alone, so that no MCP server starts before one of its tools
// is called. The mock takes any other name from the stand-in on trust.
func (a *agent) tools() []fields { return []fields{{"name": "Bash"}} }

func (a *agent) useTool(ctx context.Context, name string, input gjson.Result) string {
	if name != "Bash" {
		return a.useMCP(name, input)
	}
	command := input.Get("command").Str
	_, _, mode := a.choices()
	allowed := mode == "bypassPermissions" || slices.Contains(a.flags["--allowedTools"], "Bash") ||
		strings.HasPrefix(command, "echo ") && !strings.ContainsAny(command, "&;>|$")
	if !allowed && !a.oneShot {
		a.setStatus("waiting", "permission prompt")
		a.hook("PermissionRequest", fields{"tool_name": name})
		allowed = a.ask(command + "\n Do you want to proceed?\n ❯ Yes\n   No")
		if a.setStatus("busy", ""); !allowed {
			a.interrupt()
		}
	}
	if !allowed {
		return "The tool use was rejected."
	}
	if input.Get("run_in_background").Bool() {
		a.background = append(a.background, fields{"type": "shell", "command": command, "description": input.Get("description").Str})
		go func() { _ = a.child(context.Background(), "bash", "-c", command).Run() }()
		return "Running in the background."
	}
	out, err := a.child(ctx, "bash", "-c", command).CombinedOutput()
	if err != nil {
		return err.Error() + "\n" + string(out)
	}
	return string(out)
}

// server is a running MCP server.
type server struct {
	in    io.Writer
	out   *bufio.Reader
	calls int
	tools []string
}

func (a *agent) useMCP(name string, input gjson.Result) string {
	for key, config := range a.mcpServers() {
		if a.servers[key] == nil {
			a.servers[key] = a.startServer(config)
		}
		for _, tool := range a.servers[key].tools {
			if strings.HasSuffix("mcp__"+key+"__"+tool, name) {
				answer := a.servers[key].call("tools/call", fields{"name": tool, "arguments": input.Value()})
				return answer.Get("result.content.0.text").Str + answer.Get("error.message").Str
			}
		}
	}
	return "no tool " + name
}

func (a *agent) startServer(config gjson.Result) *server {
	args := []string{config.Get("command").Str}
	for _, arg := range config.Get("args").Array() {
		args = append(args, arg.Str)
	}
	cmd := exec.Command(args[0], args[1:]...)
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	s := &server{in: in, out: bufio.NewReader(out)}
	if cmd.Start() != nil {
		return s
	}
	s.call("initialize", fields{"protocolVersion": "2025-11-25", "capabilities": fields{}, "clientInfo": fields{"name": "claude-code", "version": version}})
	_, _ = in.Write(encode(fields{"jsonrpc": "2.0", "method": "notifications/initialized"}))
	for _, tool := range s.call("tools/list", fields{}).Get("result.tools.#.name").Array() {
		s.tools = append(s.tools, tool.Str)
	}
	return s
}

func (s *server) call(method string, params fields) gjson.Result {
	s.calls++
	_, _ = s.in.Write(encode(fields{"jsonrpc": "2.0", "id": s.calls, "method": method, "params": params}))
	for {
		line, err := s.out.ReadString('\n')
		if answer := gjson.Parse(line); err != nil || answer.Get("id").Int() == int64(s.calls) && !answer.Get("method").Exists() {
			return answer
		}
	}
}
