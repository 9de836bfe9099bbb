//go:build linux

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

// world is a machine that holds a data set.
type world struct {
	*longTask
	desk   desk
	values map[string]string
	// ticket and agent are shop/r0's, in whose name hooks and tools are called.
	ticket string
	agent  api.Role
	tools  toolClient
	bridge *api.Client
	// terminal is the last that was opened.
	terminal harnesstest.Pane
}

// way does a step's line through one entrance, and returns how many bytes came back.
type way func(w *world, line string) int

func (w *world) identify() { w.ticket, w.agent = w.desk.ticket("shop/r0"), w.Role("shop/r0") }

func (w *world) connectTools() {
	w.identify()
	w.tools = w.desk.tools(w.ticket)
}

func (w *world) connectBridge() { w.bridge = w.Bridge() }

func asCommand(w *world, line string) int {
	r := w.Try("", strings.Fields("regroup "+line)...)
	if r.Code != 0 {
		w.T.Fatalf("%s: exit %d\n%s%s", line, r.Code, r.Stdout, r.Stderr)
	}
	return len(r.Stdout) + len(r.Stderr)
}

func asTool(w *world, line string) int {
	name, text, _ := strings.Cut(line, " ")
	var args toolArgs
	w.Must(json.Unmarshal([]byte(text), &args))
	return len(w.tools.call(name, args))
}

func asOperation(w *world, line string) int {
	name, params, _ := strings.Cut(line, " ")
	result, err := api.Op[json.RawMessage, json.RawMessage]{Name: name}.Call(context.Background(), w.bridge, json.RawMessage(params))
	if err != nil {
		w.T.Fatalf("%s: %v", line, err)
	}
	return len(result)
}

func asHook(w *world, _ string) int {
	round, _ := strconv.Atoi(w.values["n"])
	return len(promptHook(w.Machine, w.ticket, w.agent, round))
}

// promptHook raises an agent's prompt event. The mode differs from the last turn's, so each is a commit.
func promptHook(m *harnesstest.Machine, ticket string, agent api.Role, turn int) []byte {
	cmd := m.Command("regroup", "hook", "claude")
	cmd.Env = append([]string{ticket, fmt.Sprint("CLAUDE_PID=", agent.PID)}, cmd.Env...)
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name":"UserPromptSubmit","session_id":%q,"permission_mode":%q}`, agent.Session, []string{"plan", "default"}[turn%2]))
	out, err := cmd.Output()
	m.Must(err)
	return out
}

func untilHandshake(w *world, _ string) int {
	w.Must(w.desk.tools(w.ticket).Close())
	return 0
}

func untilFirstStatus(w *world, _ string) int {
	cmd := w.Command("regroup", "bridge")
	in, err := cmd.StdinPipe()
	w.Must(err)
	out, err := cmd.StdoutPipe()
	w.Must(err)
	w.Must(cmd.Start())
	frames := json.NewDecoder(out)
	for frame := (struct{ Status json.RawMessage }{}); frame.Status == nil; {
		w.Must(frames.Decode(&frame))
	}
	w.Must(in.Close())
	w.Must(cmd.Wait())
	return int(frames.InputOffset())
}

// inTerminal lasts from the start of a terminal until an agent's prompt shows in it.
func inTerminal(w *world, line string) int {
	w.terminal = w.Terminal(w.dir, strings.Fields("regroup "+line)...)
	for began := time.Now(); !strings.Contains(w.terminal.Screen(), harnesstest.Claude.Ready); time.Sleep(2 * time.Millisecond) {
		if time.Since(began) > harnesstest.Patience {
			w.T.Fatalf("%s shows no prompt", line)
		}
	}
	return 0
}

func (w *world) closeTerminal() {
	pids := strings.Fields(w.terminal.Tmux("display", "-p", "-t", w.terminal.ID, "#{pid} #{pane_pid}"))
	w.terminal.Tmux("kill-server")
	for _, pid := range pids {
		w.Wait("the terminal to close", func() bool {
			_, err := os.Stat("/proc/" + pid)
			return err != nil
		})
	}
}

// endedCPU is what the commands that have ended have used.
func endedCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// rest waits until these processes have finished with the last change, as they have between two commands of a person.
func rest(pids []int) {
	for before, now := time.Duration(-1), cpuTime(pids); now != before; before, now = now, cpuTime(pids) {
		time.Sleep(5 * time.Millisecond)
	}
}
