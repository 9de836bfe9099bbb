//go:build linux

package harnesstest

import "testing"

func TestDesktopComesUpAgainAfterAPowerCut(t *testing.T) {
	t.Parallel()
	m := NewMachine(t)
	for range 2 {
		s := m.Desktop()
		m.Start("xterm", "-title", "a terminal")
		s.AwaitWindow("a terminal")
		m.Start("sh", "-c", "dunstify --action=yes,Agree question >answer")
		s.Press(s.AwaitNotification("question"), "Agree")
		m.Wait("the answer", func() bool { return m.Read("answer") == "yes\n" })
		if shown := s.Notifications(); len(shown) != 1 {
			t.Errorf("got %+v, want one notification", shown)
		}
		m.Reboot()
	}
}
