//go:build linux

package main

import (
	"crypto/sha1"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

func TestAnAgentThatFindsItsHarnessesDatabaseLockedStartsAgain(t *testing.T) {
	s := standInShop(t, "lead")
	// It fails once for each line in the file.
	s.Regroup("edit", "shop/lead", "--wrapper", s.Write("wrap", "#!/bin/sh\n[ -s ~/locks ] && sed -i 1d ~/locks && echo Error: database is locked && exit 1\nexec claude \"$@\"\n"))
	s.Reboot()
	s.Write("locks", "\n\n\n\n\n\n")
	s.Says(s.restores("shop/lead", api.Failed).Reason, "database is locked")
	s.restores("shop/lead", api.Restored)
	s.recalls("shop/lead", "back", "I am lead")
}

func TestAStartThatHangsWithABlankScreenIsMadeAgain(t *testing.T) {
	s := standInShop(t, "lead")
	s.Regroup("edit", "shop/lead", "--wrapper", s.Write("wrap", "#!/bin/sh\nrm ~/hang 2>/dev/null && exec sleep 1000\nexec claude \"$@\"\n"))
	s.Reboot()
	s.Write("hang", "")
	s.restores("shop/lead", api.Restored)
	s.Want(len(s.PIDs("^sleep 1000")) == 0 && !harnesstest.Exists(s.Path("hang")), "the first start runs on, or did not hang")
	s.recalls("shop/lead", "back", "I am lead")
}

func TestOpenCodeDoesNotWaitForALockWhosePidIsAnothersNow(t *testing.T) {
	s := emptyShop(t)
	s.Add("shop/lead", "opencode", s.dir)
	s.Talk("shop/lead", "before the cut")
	s.Cut()
	host, err := os.Hostname()
	s.Must(err)
	lock := s.Path(fmt.Sprintf(".local/state/opencode/locks/%x.lock", sha1.Sum([]byte("tui-kv:"+s.Path(".local/state/opencode/kv.json")))))
	s.Write(lock+"/meta.json", fmt.Sprintf(`{"pid":1,"hostname":%q,"createdAt":%q}`, host, time.Now().Add(-time.Second).Format(time.RFC3339Nano)))
	// OpenCode itself would never find it stale.
	s.Must(os.Chtimes(s.Write(lock+"/heartbeat", ""), time.Time{}, time.Now().Add(time.Hour)))
	s.Boot()
	s.restores("shop/lead", api.Restored)
	s.recalls("shop/lead", "back", "before the cut")
}

func TestAStartThatTmuxIsSlowToConfirmIsJudgedByItsAgent(t *testing.T) {
	for name, stall := range map[string]string{"made": `/usr/bin/tmux "$@"; exec sleep 60`, "never made": "exec sleep 60"} {
		t.Run(name, func(t *testing.T) {
			s := standInShop(t, "lead")
			s.Wait("the layout to be kept", func() bool { return s.sql("SELECT layout FROM teams") != "" })
			s.Reboot()
			s.Write("stall", "")
			s.Write("slow/tmux", "#!/bin/sh\ncase \"$*\" in *new-session*) if rm ~/stall 2>/dev/null; then "+stall+"; fi; esac\nexec /usr/bin/tmux \"$@\"\n")
			s.Says(s.Run("PATH="+s.Path("slow")+":"+s.Bin+":/usr/bin", "regroup", "restore"), "restored")
			if agents := s.PIDs("claude .*--resume"); len(agents) != 1 || harnesstest.Exists(s.Path("stall")) {
				t.Fatalf("%d agents run, or tmux did not stall", len(agents))
			}
			if panes := s.tmux("list-panes", "-a", "-F", "#{pane_id}"); len(strings.Fields(panes)) != 1 {
				t.Fatalf("its panes: %s", panes)
			}
			s.recalls("shop/lead", "back", "I am lead")
		})
	}
}

func TestAServerThatDiesDuringAStartIsNotReplacedByOneWithTheUsersConfig(t *testing.T) {
	for name, lacks := range map[string]string{"3.2 or newer": "", "3.1": `case "$*" in *" -N "*) echo "usage: tmux [-2CluvV]" >&2; exit 1; esac`} {
		t.Run(name, func(t *testing.T) {
			s := standInShop(t, "lead")
			s.Write(".tmux.conf", "set -g @users on\n")
			s.Reboot()
			s.Write("doom", "")
			s.Write("brittle/tmux", "#!/bin/sh\n"+lacks+`
case "$*" in *new-session*) if rm ~/doom 2>/dev/null; then
	pid=$(/usr/bin/tmux -S "$3" display-message -p '#{pid}'); kill -KILL $pid; while [ -e /proc/$pid ]; do sleep 0.01; done
fi; esac
exec /usr/bin/tmux "$@"
`)
			s.Says(s.Run("PATH="+s.Path("brittle")+":"+s.Bin+":/usr/bin", "regroup", "restore"), "restored")
			options := s.tmux("show-options", "-g") + s.tmux("show-options", "-gw")
			s.Want(!harnesstest.Exists(s.Path("doom")) && !strings.Contains(options, "@users"), "the server was not killed, or has the user's options")
			s.Says(options, "remain-on-exit on")
		})
	}
}
