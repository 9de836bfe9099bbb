//go:build linux

package main

import (
	"strings"
	"testing"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

func TestATargetWithAnEmptyRoleIsNotTheWholeTeam(t *testing.T) {
	s := standInShop(t, "lead")
	before := s.Role("shop/lead").PID
	for _, command := range []string{"remove", "release", "stop", "restart"} {
		s.Says(s.Refused(2, command, "shop/"), "names no role")
	}
	s.Says(s.Refused(2, "rename", "shop/", "backend"), "names no role")
	s.Says(s.Refused(2, "edit", "shop/", "--restore", "auto"), "names no role")
	s.Want(s.isState("shop/lead", api.Idle).PID == before, "its agent was ended")
}

func TestAnEarlierSessionKeepsItsFlagsWhenItsRoleIsFilledAgain(t *testing.T) {
	s := standInShop(t)
	sessions := map[string]string{}
	for _, mode := range []string{"plan", "acceptEdits", "dontAsk"} {
		s.Add("shop/lead", "claude", s.dir, "--", "--permission-mode", mode)
		sessions[s.Talk("shop/lead", "I run in "+mode).Session] = mode
		s.Regroup("release", "shop/lead")
	}
	listed := harnesstest.JSON[api.Sessions](s.Machine, "sessions").Sessions
	s.Want(len(listed) == len(sessions), "%+v", listed)
	for _, session := range listed {
		s.Want(strings.Contains(session.Resume, sessions[session.Session]), "the session in %s: %s", sessions[session.Session], session.Resume)
	}

	oldest := listed[len(listed)-1].Session
	s.Regroup("adopt", "shop/lead", "--session", oldest)
	s.Says(strings.Join(s.Role("shop/lead").Args, " "), sessions[oldest])
	s.Regroup("edit", "shop/lead", "--", "--permission-mode", "default")
	s.Regroup("release", "shop/lead")
	s.Says(harnesstest.JSON[api.Sessions](s.Machine, "sessions", oldest).Sessions[0].Resume, "--permission-mode default")
}

func TestANewRoleDoesNotShareTheWorktreeOfARenamedOne(t *testing.T) {
	l := newStandInTask(t)
	l.Project("shop.worktrees/shop/api")
	l.Project("shop.worktrees/shop/api+2")
	old := l.Add("shop/api", "claude", l.dir, "--worktree").Dir
	l.Regroup("rename", "shop/api", "old")
	l.Want(l.Add("shop/api", "claude", l.dir, "--worktree").Dir == old+"+2" && l.Role("shop/old").Dir == old, "%+v", l.Status())
}
