//go:build linux

package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

// standInTeam is a bench machine whose team "shop" has that many stand-ins, each with one turn behind it.
func standInTeam(b *testing.B, roles int) *harnesstest.Machine {
	m := harnesstest.NewBenchMachine(b)
	m.UseStandIn()
	m.Project("shop")
	m.Write("shop/regroup.toml", teamOf(roles))
	m.Regroup("up", "shop")
	greetAll(m)
	return m
}

// greetAll has each stand-in take its first turn.
func greetAll(m *harnesstest.Machine) {
	for _, team := range m.Status().Teams {
		for _, role := range team.Roles {
			harnesstest.Pane{M: m, Socket: role.Tmux.Socket, ID: role.Tmux.Pane}.Keys("hello", "Enter")
		}
	}
	m.Wait("each turn to end", func() bool {
		return m.Try("", "sqlite3", m.Data("regroup.db"), "SELECT count(*) FROM sessions WHERE mark = '' OR NOT talked").Stdout == "0\n"
	})
	for _, team := range m.Status().Teams {
		for _, role := range team.Roles {
			if role.State != api.Idle {
				m.AwaitState(team.Name+"/"+role.Name, api.Idle)
			}
		}
	}
}

// bareResume is the floor of a restore: each session resumed in one tmux call, with nothing of Regroup's.
func bareResume(m *harnesstest.Machine, roles []api.Role) (socket string, call []string) {
	socket = m.Runtime + "/floor"
	call = []string{"tmux", "-u", "-f", "/dev/null", "-S", socket}
	for i, role := range roles {
		window := []string{";", "new-window", "-d"}
		if i == 0 {
			window = []string{"new-session", "-d", "-s", "shop", "-x", "160", "-y", "48"}
		}
		call = slices.Concat(call, window, []string{"-n", role.Name, "-c", role.Dir}, rigOf(role.Harness).Resume(role.Session))
	}
	return socket, call
}

func rigOf(name string) harnesstest.Rig {
	return harnesstest.Rigs[slices.IndexFunc(harnesstest.Rigs, func(r harnesstest.Rig) bool { return r.Name == name })]
}

func BenchmarkRestoreStandIns(b *testing.B) {
	const size = 27
	m := standInTeam(b, size)
	_, call := bareResume(m, m.Status().Teams[0].Roles)
	reboot := func() {
		m.Reboot()
		m.Must(os.RemoveAll(m.Path(".claude/sessions")))
	}
	harnesstest.Compare(b, 7, func() time.Duration {
		reboot()
		return m.Timed("regroup", "restore")()
	}, func() time.Duration {
		reboot()
		began := time.Now()
		m.Run(call...)
		for registered := 0; registered < size; time.Sleep(2 * time.Millisecond) {
			files, _ := os.ReadDir(m.Path(".claude/sessions"))
			registered = len(slices.DeleteFunc(files, func(f os.DirEntry) bool { return !strings.HasSuffix(f.Name(), ".json") }))
		}
		return time.Since(began)
	})
}

// BenchmarkRestoreReal judges both sides by their screens: an agent is ready when it shows its conversation and takes a prompt.
func BenchmarkRestoreReal(b *testing.B) {
	m := harnesstest.NewBenchMachine(b)
	dir := m.Project("shop")
	for i, name := range strings.Fields(strings.Repeat("claude ", 8) + "codex codex codex opencode") {
		target := fmt.Sprintf("shop/r%d", i)
		m.Add(target, name, dir, "--reports-to", []string{"user", "r0"}[min(i, 1)])
		m.Talk(target, "words of "+target+".")
	}
	roles := m.Status().Teams[0].Roles
	floorSocket, call := bareResume(m, roles)
	measure := func(socket string, start ...string) (all, lead time.Duration) {
		m.Reboot()
		began, cmd, done := time.Now(), m.Command(start...), make(chan error)
		go func() { done <- cmd.Run() }()
		for waiting := slices.Clone(roles); len(waiting) > 0; time.Sleep(50 * time.Millisecond) {
			if time.Since(began) > harnesstest.Patience {
				b.Fatalf("%s is not ready", waiting[0].Name)
			}
			// One at a time, so that looking takes little from the agents. The lead is first.
			for len(waiting) > 0 {
				screen := m.Try("", "tmux", "-u", "-S", socket, "capture-pane", "-p", "-t", "shop:="+waiting[0].Name).Stdout
				if !strings.Contains(screen, rigOf(waiting[0].Harness).Ready) || !strings.Contains(screen, "words of") {
					break
				}
				if waiting = waiting[1:]; lead == 0 {
					lead = time.Since(began)
				}
			}
		}
		m.Must(<-done)
		return time.Since(began), lead
	}
	var all, lead, floorAll, floorLead [5]time.Duration
	for i := range all {
		floorAll[i], floorLead[i] = measure(floorSocket, call...)
		all[i], lead[i] = measure(m.Data("tmux"), "regroup", "restore")
	}
	harnesstest.Report(b, "", all[:], floorAll[:])
	harnesstest.Report(b, "lead-", lead[:], floorLead[:])
}
