//go:build linux

package main

import (
	"strings"
	"testing"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

func TestTrayTellsOnceOfADialogAndOfAMessageAndLeadsThere(t *testing.T) {
	t.Parallel()
	m := harnesstest.NewMachine(t)
	claude := harnesstest.Claude
	m.Add("shop/lead", "claude", m.Project("shop"), append([]string{"--"}, claude.Asking...)...)
	s := loggedIn(m)
	s.AwaitMenu("shop — 1 role is running")

	m.Talk("shop/lead", harnesstest.Tool("message_role", map[string]string{"to": api.User, "text": "ship <a href=x>it</a>?"}))
	message := s.AwaitNotification("shop/lead wrote to you")
	if !strings.Contains(message.Body, "ship &lt;a href=x&gt;it&lt;/a&gt;?") {
		t.Errorf("the body must be the message, as text: %q", message.Body)
	}
	m.Wait("the notice to count as seen", func() bool { return len(m.Status().Notices) == 0 })
	s.Press(message, "Show")
	m.Wait("the window at the messages", func() bool { return len(m.PIDs(windowProcess+` messages\?team=shop`)) == 1 })

	m.Pane("shop/lead").Submit(claude.Ask("touch asked"))
	dialog := s.AwaitNotification("shop/lead needs you")
	m.Regroup("edit", "shop/lead", "--duty", "a change that is no news")
	s.Press(dialog, "Open")
	awaitAttached(m, "shop/lead")
	wantTitles(t, s, "shop/lead wrote to you", "shop/lead needs you")
}
