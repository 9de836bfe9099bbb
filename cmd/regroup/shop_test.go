//go:build linux

package main

import (
	"strings"
	"testing"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

// shop is a machine with the team "shop" in one folder.
type shop struct {
	*harnesstest.Machine
	t   *testing.T
	dir string
}

// emptyShop has no role yet, and the real harnesses.
func emptyShop(t *testing.T) shop {
	t.Parallel()
	m := harnesstest.NewMachine(t)
	return shop{m, t, m.Project("shop")}
}

// standInShop has stand-in agents in these roles, each of which has said "I am ROLE". The rest report to the first.
func standInShop(t *testing.T, roles ...string) shop {
	s := emptyShop(t)
	s.UseStandIn()
	for i, role := range roles {
		s.Add("shop/"+role, "claude", s.dir, "--reports-to", []string{"user", roles[0]}[min(i, 1)])
		s.Talk("shop/"+role, "I am "+role)
	}
	return s
}

// restores runs a restore, and returns the outcome of target, which must be want.
func (s shop) restores(target string, want api.Result, args ...string) api.Outcome {
	s.t.Helper()
	o := s.Restore(args...)[target]
	if o.Outcome != want {
		s.t.Fatalf("restore %q gave %s %+v, want %s", args, target, o, want)
	}
	return o
}

// recalls has a role take a turn, in which the model must be shown what was said before.
func (s shop) recalls(target, prompt string, earlier ...string) harnesstest.Request {
	s.t.Helper()
	request := s.Talk(target, prompt)
	for _, text := range earlier {
		if !request.Has(text) {
			s.t.Fatalf("%s has lost %q", target, text)
		}
	}
	return request
}

func (s shop) isState(target string, want api.State) api.Role {
	s.t.Helper()
	role := s.Role(target)
	if role.State != want {
		s.t.Fatalf("%s is %s (%s), want %s", target, role.State, role.Reason, want)
	}
	return role
}

func (s shop) tmux(args ...string) string {
	s.t.Helper()
	return harnesstest.Pane{M: s.Machine, Socket: s.Data("tmux")}.Tmux(args...)
}

func (s shop) sql(query string) string {
	s.t.Helper()
	return strings.TrimSpace(s.Run("sqlite3", "-cmd", ".timeout 30000", s.Data("regroup.db"), query))
}

// awaitVault waits until the vault holds the last turn of a role's session.
func (s shop) awaitVault(target string) {
	s.t.Helper()
	role := s.Role(target)
	s.Wait("the vault to have "+target, func() bool {
		// Until the launch is stored as idle, the mark may be that of an earlier turn.
		mark := s.sql("SELECT mark FROM sessions s WHERE key = '" + role.Session + "' AND NOT EXISTS (SELECT 1 FROM launches WHERE role_id = s.role_id AND state = 'working')")
		return mark != "" && s.Try("", "cat", s.Data("vault/"+role.Harness+"/"+role.Session+"/mark")).Stdout == mark
	})
}

// killWatcher goes by the watcher's lock, so it works where status cannot be relied on.
func (s shop) killWatcher() {
	s.t.Helper()
	free := func() bool { return s.Try("", "flock", "--nonblock", s.Data("watcher.lock"), "true").Code == 0 }
	s.Wait("the watcher to end", func() bool { return s.Try("", "pkill", "-KILL", "-f", "regroup serve").Code != 0 && free() })
}
