package tmux

import (
	"strings"
	"testing"
)

func TestWhichVersionsAreRecent(t *testing.T) {
	for version, want := range map[string]bool{"2.9a": false, "3.0a": false, "3.1": true, "3.3a": true, "next-3.6": true, "3.10": true, "master": true} {
		if recent(version) != want {
			t.Errorf("recent(%q) = %v", version, !want)
		}
	}
}

func TestOnlyKeysAreTakenFromTheUsersConfig(t *testing.T) {
	conf := "\ufeffset -g prefix C-a\r\nbind r source-file ~/.tmux.conf\nset -g mouse on ; set -g destroy-unattached on\n" +
		"%if 1\nbind x kill-server\n%endif\nbind - \\\n  split-window\nset -g @plugin 'tmux-plugins/tmux-continuum'\n"
	if got, want := keysOf(conf), "set -g prefix C-a\nbind -   split-window\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// An agent sets its pane's title, so that may hold anything but a line break.
func FuzzPanes(f *testing.F) {
	f.Add("plain")
	f.Add("%9\t@9\t$9\tother\t1\t1\t9.9\tidle\t")
	f.Fuzz(func(t *testing.T, title string) {
		parsePanes(title)
		title = strings.ReplaceAll(title, "\n", "")
		want := Pane{ID: "%1", WindowID: "@2", SessionID: "$3", Session: "shop", PID: 44, Launch: "5.6", State: "idle", Title: title}
		if got := parsePanes("%1\t@2\t$3\tshop\t44\t0\t5.6\tidle\t" + title + "\n"); len(got) != 1 || got[0] != want {
			t.Fatalf("got %+v", got)
		}
	})
}

// So may a window's name, in which tmux doubles each backslash.
func FuzzPlaces(f *testing.F) {
	f.Add("plain")
	f.Add("a\\\\b\t%9\t@9")
	f.Fuzz(func(t *testing.T, name string) {
		parsePlaces(name)
		name = strings.ReplaceAll(name, "\n", "")
		server, got := parsePlaces("%1\t@2\t$3\tshop\t44\t0\t5.6\t7\t1\t8\t0\t1\tlayout\t" + strings.ReplaceAll(name, `\`, `\\`) + "\n")
		if server != 7 || len(got) != 1 || got[0].Window != (Window{Index: 8, Zoomed: true, Layout: "layout", Name: name}) {
			t.Fatalf("got %d, %+v", server, got)
		}
	})
}
