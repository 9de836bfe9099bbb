//go:build linux

package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/kballard/go-shellquote"

	"regroup/app/api"
	"regroup/harness/harnesstest"
	"regroup/ui/link"
	"regroup/ui/place"
	"regroup/ui/window/drive"
)

// The test's goroutine is the UI thread, so a call that waited for the bridge would hang it.
func TestEveryViewAnswersWhileTheBridgeHangs(t *testing.T) {
	m := withStandIns(t, "shop/lead")
	s := sitDown(t, m, place.Place{})
	s.See("1 of 1 running")
	bridge := m.PIDs("regroup bridge$")
	m.Signal("STOP", bridge...)
	s.Tap("shop/lead", "Handoff", "History", "Launch settings")
	s.Fill("Duty", strings.Repeat("plans ", 20))
	s.Tap("Save")
	s.Fill("Model", "typed meanwhile")
	for _, key := range []fyne.KeyName{fyne.Key2, fyne.Key4, fyne.Key5} {
		s.Ctrl(key)
		s.See("Loading…")
	}
	s.Tap("Settings", "Theme", "Dark")
	s.Ctrl(fyne.Key3)
	s.Type("sent while it hung")
	s.Ctrl(fyne.KeyReturn)
	s.Ctrl(fyne.KeyReturn)

	m.Signal("CONT", bridge...)
	s.See("Delivered sent while it hung")
	if s.Settle(); len(harnesstest.JSON[api.Messages](m, "messages", "shop").Messages) != 1 {
		t.Error("a second Ctrl+Enter sent it again")
	}
	s.Ctrl(fyne.KeyK)
	s.Type("lead\n")
	s.See("plans plans", "typed meanwhile")
}

func TestTypingFollowsARenameAndIsNotClosedAwayUnasked(t *testing.T) {
	m := withStandIns(t, "shop/lead", "shop/api")
	s := sitDown(t, m, place.Place{View: place.Role, Team: "shop", Role: "api"})
	s.Tap("Handoff", "Write one")
	s.Fill("Handoff", "## Goal\nHalf a goal")
	m.Regroup("rename", "shop/api", "shop/backend")
	s.Spot("Actions for shop/backend")
	s.See("Half a goal")

	s.Ctrl(fyne.Key3)
	s.Type("for the lead")
	m.Regroup("edit", "shop/lead", "--reports-to", "backend")
	m.Regroup("rename", "shop", "store")
	s.Spot("Actions for store")
	s.Tap("Send")
	s.See("You to lead", "Delivered for the lead")

	closed := false
	s.Desk.Window.SetOnClosed(func() { closed = true })
	s.Ctrl(fyne.KeyW)
	s.See("not sent or saved")
	s.Tap("Cancel")
	s.See("Half a goal")
	s.Tap("Save")
	s.See("Weak spots")
	if closed || !strings.Contains(m.Regroup("handoff", "show", "store/backend"), "Half a goal") {
		t.Error("the handoff did not reach the renamed role")
	}
	if s.Ctrl(fyne.KeyW); !closed {
		t.Error("with nothing to lose, the window must close at once")
	}
}

func TestCardsTellOfTasksMessagesContextAndAdviceInEachLanguage(t *testing.T) {
	m := withStandIns(t, "shop/lead", "shop/api", "shop/web")
	m.Talk("shop/lead", "a small start @@tokens:200@@")
	m.Talk("shop/api", fmt.Sprintf("try another approach @@tokens:%d@@", harnesstest.Claude.FullContext))
	m.Regroup("stop", "shop/web")
	m.Regroup("task", "add", "shop", "Show saved cards", "--assign", "web")
	m.Regroup("task", "set", "1", "--state", "doing")
	s := sitDown(t, m, place.Place{})
	advised := s.awaitRole("shop/api", "to get advice", func(r api.Role) bool { return r.Advice != nil })
	queued := s.awaitRole("shop/web", "to have a message", func(r api.Role) bool { return r.Queued > 0 }).Queued
	s.See("2 of 3 running", "<1", "99%", "Idle", "Stopped", fmt.Sprint("web Claude Code ", queued))
	s.Tap("shop/web")
	s.See("Task Show saved cards")

	m.Talk("shop/lead", harnesstest.Tool("message_role", map[string]string{"to": "user", "text": "the machine restarted"}))
	s.Tap("Settings", "Language", "Русский")
	s.Ctrl(fyne.Key1)
	s.See("Запущено 2 из 3", "the machine restarted") // an agent's words, though the core has the same
	s.Tap("shop/api")
	if s.See("99%"); s.Sees(advised.Advice.Why[1:20]) {
		t.Errorf("the advice is in English:\n%s", s.Text())
	}
}

func TestPaneIsShownInItsColours(t *testing.T) {
	m := withStandIns(t, "shop/lead")
	tty := strings.TrimSpace(m.Pane("shop/lead").Tmux("display", "-p", "-t", m.Pane("shop/lead").ID, "#{pane_tty}"))
	m.Run("sh", "-c", `printf '\r\n\033[38;2;0;255;0mPASS\033[m the refund\r\n' >`+tty)
	s := sitDown(t, m, place.Place{View: place.Role, Team: "shop", Role: "lead"})
	line, green := s.Line("PASS"), false
	picture := s.Canvas().Capture()
	for x := range int(line.Size.Width) {
		r, g, _, _ := picture.At(int(line.At.X)+x, int(line.Middle().Y)).RGBA()
		green = green || g > 0x8000+r
	}
	s.Tap("Copy")
	for _, plain := range []string{fyne.CurrentApp().Clipboard().Content(), m.Regroup("screen", "shop/lead")} {
		if !green || !strings.Contains(plain, "PASS the refund") {
			t.Errorf("green: %t; as text: %q", green, plain)
		}
	}
}

// The window plays Windows here. The program for Windows itself runs under Wine, in winetest.
func TestFirstRunChoosesADistributionAndTakesWindowsFolders(t *testing.T) {
	m := withStandIns(t)
	shop, blog := m.Project("mnt/c/Users/me/my shop"), m.Project("mnt/d/blog")
	m.Write(m.Bin+"/wslpath", "#!/bin/sh\ncase $3 in 'D:\\blog') echo '"+blog+"';; *) exit 1;; esac\n")
	m.Write("names", "docker-desktop\r\n")
	m.Write("windows/wsl.exe", fmt.Sprintf("#!/bin/sh\n[ $1 = --list ] && exec iconv -t UTF-16LE %s\nshift 3\nexec env -i %s \"$@\"\n",
		m.Path("names"), shellquote.Join(slices.Concat(m.Env, m.Command().Args)...)))
	t.Setenv("PATH", m.Path("windows")+":"+os.Getenv("PATH"))
	t.Setenv("HOME", m.Home)
	t.Setenv("USERPROFILE", m.Path("mnt/c/Users/me"))
	link.ThroughWSL = true
	defer func() { link.ThroughWSL = false }()
	s := seat{User: drive.Open(t, place.Place{}, nil), m: m}
	defer s.Close()

	s.See("WSL has no Linux distribution", "wsl --install -d Ubuntu")
	m.Write("names", "docker-desktop\r\nUbuntu\r\n")
	s.Tap("Try again", "Ubuntu")
	s.See("Connected", "Claude Code")
	s.Tap("Start at login", "Create a first team")
	s.Type("shop")
	s.Tap("Browse…")
	s.Settle()
	s.Tap("Windows folders", "my shop")
	s.See("Nothing to choose")
	s.Tap("Choose this folder", "Create and start")
	s.See("1 of 1 running")

	s.Tap("Actions for shop", "Add a role")
	s.Type("blog")
	s.Fill("Folder", `\\wsl$\Debian\srv`+"\n")
	s.See("is in the distribution Debian")
	s.Fill("Folder", `"D:\blog"`+"\n")
	s.See("2 of 2 running")
	if lead, writer := m.Role("shop/lead"), m.Role("shop/blog"); lead.Dir != shop || writer.Dir != blog {
		t.Errorf("they run in %s and %s", lead.Dir, writer.Dir)
	}
}
