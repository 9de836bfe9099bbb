//go:build linux

package codex

import (
	"os"
	"strings"
	"testing"

	"regroup/app/api"
	"regroup/harness"
	"regroup/harness/harnesstest"
)

// rewind takes back the last prompt.
func rewind(pane harnesstest.Pane) {
	for _, hint := range []string{"to edit previous message", "rewind ·"} {
		pane.Keys("Escape")
		pane.Await(hint)
	}
	pane.Keys("Enter")
	pane.Await("Conversation reverted")
}

// A rewind raises the hook of an exit, and a side chat takes a lock like a new session.
func TestARoleComesBackAfterARewindASideChatAndANarrowerMode(t *testing.T) {
	t.Parallel()
	const target = "shop/api"
	m := harnesstest.NewMachine(t)
	session := m.Add(target, name, m.Project("shop"), "--", "--yolo").Session
	ref := harness.Ref{Home: m.Path(".codex"), Session: session}
	restore := func() {
		t.Helper()
		if o := m.Restore()[target]; o.Outcome != api.Restored || o.Session != session {
			t.Fatalf("restore gives %+v", o)
		}
	}
	m.Talk(target, "worth keeping")
	m.Talk(target, "a wrong track")

	pane := m.Pane(target)
	harnesstest.AwaitCodex(pane, "a wrong track")
	pane.Submit("/permissions")
	pane.Await("4. Read Only")
	pane.Keys("4")
	m.Wait("the mode to be stored", func() bool {
		stored, _ := new(Harness).tailOf(ref)
		return stored.mode.readOnly()
	})
	pane.Await("Permission selection requested")
	rewind(pane)
	m.Reboot()
	restore()

	pane = m.Pane(target)
	pane.Submit("/side by the way")
	side := m.Heard("by the way").Session
	if role := m.AwaitState(target, api.Idle); side == session || role.Session != session || len(role.PastSessions) > 0 {
		t.Errorf("beside the side chat %s the role is %+v", side, role)
	}
	m.Reboot()
	// The vault alone must do: no rollout, and none of Codex's databases.
	config := m.Read(userConfig)
	m.Must(os.RemoveAll(ref.Home))
	m.Write(userConfig, config)
	restore()

	request := m.Talk(target, harnesstest.Codex.Shell("touch made; echo tried")+harnesstest.Tool("team_status", struct{}{}))
	if !request.Has("worth keeping") || request.Has("a wrong track") || request.Has("by the way") {
		t.Errorf("the model was shown %+v", request.Turns)
	}
	turns := m.Request("both tools' results", func(r harnesstest.Request) bool { return r.Calls == 2 }).Turns
	if harnesstest.Exists(m.Path("shop/made")) || !strings.Contains(turns[len(turns)-1].Text, "api") {
		t.Errorf("its shell must be read-only, and Regroup's tools must work: %+v", turns)
	}
}
