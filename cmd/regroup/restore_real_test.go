//go:build linux

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/kballard/go-shellquote"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

// A seat's life on each real harness. The steps share one agent, since a start is what costs.
func TestASeatKeepsItsConversation(t *testing.T) {
	t.Parallel()
	for _, rig := range harnesstest.Rigs {
		t.Run(rig.Name, func(t *testing.T) {
			s := emptyShop(t)
			const lead = "shop/lead"
			moved := s.Project("the new place; #{x} $y")
			first := s.Add(lead, rig.Name, s.dir, append([]string{"--duty", "Mind the till.", "--model", rig.OtherModel, "--"}, rig.Unattended...)...)
			s.Says(s.Talk(lead, "abandoned words").Text(), "shop/lead", "Mind the till.", "You report to the user")

			t.Log("it follows its own agent to a new session, and not a one-off run below it")
			rig.NewSession(s.Pane(lead))
			s.Talk(lead, "kept words")
			session := s.Role(lead).Session
			s.Pane(lead).Submit("run it " + rig.Shell(shellquote.Join(rig.OneShot("an")...)+"-errand-$((6*7)) </dev/null; touch ran"))
			s.Heard("errand-42")
			s.Wait("the one-off run to end", func() bool { return harnesstest.Exists(filepath.Join(s.dir, "ran")) })
			if role := s.AwaitState(lead, api.Idle); role.Session != session || !slices.Equal(role.PastSessions, []string{first.Session}) {
				t.Fatalf("seat has %s after %v, want %s after %s", role.Session, role.PastSessions, session, first.Session)
			}

			t.Log("five restores at once open it once, with no model call")
			s.awaitVault(lead)
			s.Reboot()
			calls := len(s.Model.Requests())
			s.fiveRestores(lead)
			if len(s.Model.Requests()) != calls {
				t.Fatal("restoring an idle agent called the model")
			}
			model := func(r harnesstest.Request) {
				t.Helper()
				if !strings.HasSuffix(rig.OtherModel, r.Model) || r.Has("abandoned words") {
					t.Fatalf("model %s, abandoned session %v", r.Model, r.Has("abandoned words"))
				}
			}
			model(s.recalls(lead, "after one cut", "kept words", "Mind the till."))

			t.Log("a deleted record comes back from the vault, in a folder that has moved")
			s.awaitVault(lead)
			s.Reboot()
			rig.Lose(s.Machine, session)
			s.Must(os.RemoveAll(s.dir))
			s.Says(s.restores(lead, api.Failed).Remedy, "--dir")
			s.Regroup("edit", lead, "--dir", moved)
			s.Says(s.restores(lead, api.Restored).Reason, "vault")
			model(s.recalls(lead, "after two cuts "+rig.Shell("touch here"), "kept words", "after one cut"))
			s.Wait("a command to run in the new folder", func() bool { return harnesstest.Exists(filepath.Join(moved, "here")) })
			s.AwaitState(lead, api.Idle)

			t.Log("quitting it is a stop, and a session that is open elsewhere is left there")
			rig.Quit(s.Pane(lead))
			s.AwaitState(lead, api.Stopped)
			if outcomes := s.Restore(); len(outcomes) != 0 {
				t.Fatalf("a bare restore took up %v", outcomes)
			}
			s.killWatcher()
			elsewhere := s.Terminal(moved, rig.Resume(session)...)
			elsewhere.Await("after two cuts")
			elsewhere.Await(rig.Ready)
			s.Says(s.restores(lead, api.AlreadyRunning, lead).Reason, "another terminal")

			t.Log("it goes to another account")
			s.Reboot()
			home := s.Path("second/" + rig.Name)
			rig.Configure(s.Machine, home, []string{moved})
			s.Regroup("edit", lead, "--home", home)
			s.restores(lead, api.Restored, lead)
			s.recalls(lead, "on another account", "kept words", "after two cuts")
			s.Run("grep", "-rqa", "on another account", home)
			if role := s.Role(lead); role.Session != session || role.Home != home || role.Dir != moved {
				t.Fatalf("%+v", role)
			}
		})
	}
}

func (s shop) fiveRestores(targets ...string) {
	s.t.Helper()
	results := make([]harnesstest.Result, 5)
	var all sync.WaitGroup
	for i := range results {
		all.Go(func() { results[i] = s.Try("", "regroup", "restore", "--json") })
	}
	all.Wait()
	restored := map[string]int{}
	for _, r := range results {
		var out api.Outcomes
		if err := json.Unmarshal([]byte(r.Stdout), &out); err != nil || r.Code != 0 || len(out.Roles) != len(targets) {
			s.t.Fatalf("a restore gave %+v", r)
		}
		for _, o := range out.Roles {
			if o.Outcome == api.Restored {
				restored[o.Team+"/"+o.Role]++
			}
		}
	}
	for _, target := range targets {
		if restored[target] != 1 {
			s.t.Fatalf("%s was restored %d times", target, restored[target])
		}
	}
	if panes := strings.Fields(s.tmux("list-panes", "-a", "-F", "#{pane_dead}")); len(panes) != len(targets) || slices.Contains(panes, "1") {
		s.t.Fatalf("panes, by whether they are dead: %v", panes)
	}
}
