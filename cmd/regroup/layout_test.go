//go:build linux

package main

import (
	"regexp"
	"strings"
	"testing"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

// arrangement is all of the managed server that the user can see, without ids.
func (s shop) arrangement() string {
	return s.tmux("list-panes", "-a", "-F",
		"#S:#I #{?automatic-rename,,#W} #{window_active} #{window_zoomed_flag} #{pane_left},#{pane_top} #{pane_width}x#{pane_height} #{pane_active} #{pane_current_path}")
}

func TestALayoutComesBack(t *testing.T) {
	s := emptyShop(t)
	odd := s.Project("a; #(touch pwned) 'dir'")
	s.Add("shop/lead", "claude", s.dir)
	s.Add("shop/api", "codex", s.dir)
	s.Talk("shop/lead", "before the split")
	s.tmux("join-pane", "-h", "-l", "90", "-s", s.Pane("shop/api").ID, "-t", s.Pane("shop/lead").ID)
	shell := harnesstest.Pane{M: s.Machine, Socket: s.Data("tmux"), ID: strings.TrimSpace(s.tmux("split-window", "-v", "-l", "9", "-P", "-F", "#{pane_id}", "-t", s.Pane("shop/api").ID))}
	shell.Submit("cd ~/a*dir* && echo >> ~/ran && sleep 1000")
	s.Wait("the shell to move", func() bool { return harnesstest.Exists(s.Path("ran")) })
	s.tmux("move-window", "-s", "shop:1", "-t", "shop:4", ";", "select-pane", "-t", s.Pane("shop/api").ID)
	s.tmux("new-window", "-t", "shop:7", "-n", `logs ##(touch pwned) \;`, ";", "split-window", "-t", "shop:7", ";", "resize-pane", "-Z", "-t", "shop:7")
	want := s.arrangement()
	s.Says(want, odd, "logs #(touch pwned) ;")
	stored := func() bool {
		layout := s.sql("SELECT layout FROM teams")
		return strings.Contains(layout, "zoomed") && strings.Contains(layout, "'dir'")
	}
	s.Wait("the layout to be stored", stored)

	back := func() {
		t.Helper()
		s.Reboot()
		s.Regroup("restore")
		s.Wait("the layout:\n"+want, func() bool { return s.arrangement() == want })
	}
	back()
	s.recalls("shop/lead", "after the cut", "before the split")

	t.Log("an orderly shutdown closes the panes one by one")
	boot := regexp.MustCompile(`"Boot":"[^"]*"`)
	s.Wait("the new server's layout to be stored", func() bool {
		return stored() && strings.Contains(boot.FindString(s.sql("SELECT layout FROM teams")), s.sql("SELECT boot FROM launches LIMIT 1"))
	})
	for _, role := range []string{"shop/api", "shop/lead"} {
		for _, pane := range []string{"shop:7", "shop:4.2"} {
			s.Try("", "tmux", "-S", s.Data("tmux"), "kill-pane", "-t", pane)
		}
		s.Signal("TERM", s.Role(role).PID)
		s.AwaitState(role, api.Offline)
		s.Wait("the watcher to have seen it", func() bool { return strings.Count(s.tmux("list-panes", "-a", "-F", "#{@state}"), "offline") >= 1 })
	}
	back()
	if s.Read("ran") != "\n" || s.Try("", "find", ".", "-name", "pwned").Stdout != "" {
		t.Fatal("a command ran")
	}
}
