//go:build linux

package harnesstest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"regroup/app/api"
)

// Data returns the path of a name in Regroup's data folder.
func (m *Machine) Data(name string) string {
	return filepath.Join(m.Home, ".local", "share", "regroup", name)
}

// Regroup runs a command of Regroup's that must succeed, and returns its stdout.
func (m *Machine) Regroup(args ...string) string {
	m.T.Helper()
	return m.Run(append([]string{"regroup"}, args...)...)
}

// Refused runs a command of Regroup's that must exit with code, and returns all that it printed.
func (m *Machine) Refused(code int, args ...string) string {
	m.T.Helper()
	r := m.Try("", append([]string{"regroup"}, args...)...)
	if r.Code != code {
		m.T.Fatalf("regroup %q: exit %d, want %d\n%s%s", args, r.Code, code, r.Stdout, r.Stderr)
	}
	return r.Stdout + r.Stderr
}

// JSON runs a command of Regroup's with --json, and decodes what it prints whatever its exit code.
func JSON[Out any](m *Machine, args ...string) Out {
	m.T.Helper()
	r := m.Try("", append(append([]string{"regroup"}, args...), "--json")...)
	var out Out
	if err := json.Unmarshal([]byte(r.Stdout), &out); err != nil {
		m.T.Fatalf("regroup %q: %v\n%s%s", args, err, r.Stdout, r.Stderr)
	}
	return out
}

// Add creates team/role on a harness in dir, and waits for its agent.
func (m *Machine) Add(target, harness, dir string, more ...string) api.Role {
	m.T.Helper()
	m.Regroup(append([]string{"add", target, "--harness", harness, "--dir", dir}, more...)...)
	return m.Role(target)
}

// Status returns every team.
func (m *Machine) Status() api.Status {
	m.T.Helper()
	return JSON[api.Status](m, "status")
}

// Role returns team/role as status shows it.
func (m *Machine) Role(target string) api.Role {
	m.T.Helper()
	for _, team := range m.Status().Teams {
		for _, role := range team.Roles {
			if team.Name+"/"+role.Name == target {
				return role
			}
		}
	}
	m.T.Fatalf("status has no role %s", target)
	return api.Role{}
}

// AwaitState waits until a role is in a state, and returns it.
func (m *Machine) AwaitState(target string, state api.State) api.Role {
	m.T.Helper()
	var role api.Role
	m.Wait(target+" to be "+string(state), func() bool {
		role = m.Role(target)
		return role.State == state
	})
	return role
}

// Restore runs restore, and returns each outcome by team/role.
func (m *Machine) Restore(args ...string) map[string]api.Outcome {
	m.T.Helper()
	outcomes := map[string]api.Outcome{}
	for _, o := range JSON[api.Outcomes](m, append([]string{"restore"}, args...)...).Roles {
		outcomes[o.Team+"/"+o.Role] = o
	}
	return outcomes
}

// Pane returns the pane of a running role.
func (m *Machine) Pane(target string) Pane {
	m.T.Helper()
	return m.paneOf(target, m.Role(target))
}

func (m *Machine) paneOf(target string, role api.Role) Pane {
	m.T.Helper()
	if role.Tmux == nil {
		m.T.Fatalf("%s has no pane: it is %s (%s)", target, role.State, role.Reason)
	}
	return Pane{M: m, Socket: role.Tmux.Socket, ID: role.Tmux.Pane}
}

// Talk has a role take one whole turn, and returns the request that began it.
func (m *Machine) Talk(target, text string) Request {
	m.T.Helper()
	role := m.Role(target)
	request := m.paneOf(target, role).Say(text)
	for _, rig := range Rigs {
		if rig.Name == role.Harness && rig.AwaitReply != nil {
			rig.AwaitReply(m, role.Home, request.Session, text)
		}
	}
	m.AwaitState(target, api.Idle)
	return request
}

// Bridge connects to a new bridge in the machine.
func (m *Machine) Bridge() *api.Client {
	m.T.Helper()
	cmd := m.Command("regroup", "bridge")
	in, err := cmd.StdinPipe()
	m.Must(err)
	out, err := cmd.StdoutPipe()
	m.Must(err)
	m.Must(cmd.Start())
	m.T.Cleanup(func() {
		_ = in.Close()
		go func() { _ = cmd.Wait() }()
	})
	client, err := api.Connect(out, in)
	m.Must(err)
	return client
}

// report logs what a failed test left behind.
func (m *Machine) report() {
	for _, path := range []string{m.Data("regroup.log"), filepath.Join(m.root, "background.log")} {
		if text, _ := os.ReadFile(path); len(text) > 0 {
			m.T.Logf("%s:\n%s", filepath.Base(path), text[max(0, len(text)-4000):])
		}
	}
	if m.boot == nil && !m.flat {
		return
	}
	m.T.Logf("status:\n%s", m.Try("", "regroup", "status").Stdout)
	for _, socket := range []string{m.Data("tmux"), filepath.Join(m.Runtime, "terminal")} {
		panes := strings.Fields(m.Try("", "tmux", "-S", socket, "list-panes", "-a", "-F", "#{pane_id}").Stdout)
		for _, id := range panes[:min(len(panes), 6)] {
			screen := m.Try("", "tmux", "-u", "-S", socket, "capture-pane", "-p", "-t", id).Stdout
			lines := strings.FieldsFunc(screen, func(r rune) bool { return r == '\n' })
			m.T.Logf("%s %s:\n%s", filepath.Base(socket), id, strings.Join(lines, "\n"))
		}
	}
}
