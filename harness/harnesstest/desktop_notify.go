//go:build linux

package harnesstest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/godbus/dbus/v5"
)

const notifier = "org.freedesktop.Notifications"

// Notification is one that the notification server accepted.
type Notification struct {
	ID uint32
	// Body is markup.
	Title, Body string
	// Buttons are the labels of its actions.
	Buttons []string
	Closed  bool
}

// notifications is what passes between the programs and the notification server.
type notifications struct {
	mu  sync.Mutex
	all []Notification
}

// StartNotifier starts dunst. Its notifications neither expire nor merge, and the top one is at 1150,70.
func (s *Screen) StartNotifier() {
	s.M.T.Helper()
	// dunst offers every action as "#LABEL (TITLE) [ID,KEY]" to this program, which prints the chosen one.
	chooser := s.M.Write(filepath.Join(s.dir, "choose"), "#!/bin/sh\ngrep -E -m 1 -f \"$0.pattern\"\n")
	config := s.M.Write(filepath.Join(s.dir, "dunstrc"), `[global]
dmenu = `+chooser+`
markup = full
stack_duplicates = false
mouse_left_click = do_action
origin = top-right
offset = 10x45
width = 360
max_icon_size = 48
font = DejaVu Sans 10
[all]
appname = "*"
timeout = 0
`)
	s.start("dunst", "-config", config)
	s.awaitName(notifier)
}

func (n *notifications) record(m *Machine, conn *dbus.Conn) {
	m.T.Helper()
	m.Must(conn.BusObject().Call("org.freedesktop.DBus.Monitoring.BecomeMonitor", 0,
		[]string{"interface=" + notifier, "type=method_return,sender=" + notifier}, uint32(0)).Err)
	messages := make(chan *dbus.Message, 4096)
	conn.Eavesdrop(messages)
	go func() {
		asked := map[string]Notification{} // by sender and serial
		for msg := range messages {
			n.mu.Lock()
			n.take(msg, asked)
			n.mu.Unlock()
		}
	}()
}

func (n *notifications) take(msg *dbus.Message, asked map[string]Notification) {
	header := func(field dbus.HeaderField) any { return msg.Headers[field].Value() }
	switch header(dbus.FieldMember) {
	case "Notify":
		note := Notification{Title: msg.Body[3].(string), Body: msg.Body[4].(string)}
		for action := range slices.Chunk(msg.Body[5].([]string), 2) {
			note.Buttons = append(note.Buttons, action[1])
		}
		asked[fmt.Sprint(header(dbus.FieldSender), "#", msg.Serial())] = note
	case "NotificationClosed":
		for i := range n.all {
			n.all[i].Closed = n.all[i].Closed || n.all[i].ID == msg.Body[0]
		}
	case nil:
		note, ok := asked[fmt.Sprint(header(dbus.FieldDestination), "#", header(dbus.FieldReplySerial))]
		if !ok {
			return
		}
		note.ID = msg.Body[0].(uint32)
		if old := slices.IndexFunc(n.all, func(o Notification) bool { return o.ID == note.ID && !o.Closed }); old >= 0 {
			n.all[old] = note
		} else {
			n.all = append(n.all, note)
		}
	}
}

// Notifications returns all that have been shown, oldest first. One that was updated on the screen counts once.
func (s *Screen) Notifications() []Notification {
	s.shown.mu.Lock()
	defer s.shown.mu.Unlock()
	return slices.Clone(s.shown.all)
}

// AwaitNotification waits for one on the screen whose title or body holds text.
func (s *Screen) AwaitNotification(text string) Notification {
	s.M.T.Helper()
	var found Notification
	defer func() {
		if found.ID == 0 {
			s.M.T.Logf("the notifications: %+v", s.Notifications())
		}
	}()
	s.M.Wait(fmt.Sprintf("a notification with %q", text), func() bool {
		for _, n := range s.Notifications() {
			if !n.Closed && strings.Contains(n.Title+"\n"+n.Body, text) {
				found = n
			}
		}
		return found.ID != 0
	})
	return found
}

// Press has the notification server invoke one of a notification's buttons. The effect follows later.
func (s *Screen) Press(n Notification, button string) {
	s.M.T.Helper()
	if !slices.Contains(n.Buttons, button) {
		s.M.T.Fatalf("%+v has no button %q", n, button)
	}
	s.M.Write(filepath.Join(s.dir, "choose.pattern"), fmt.Sprintf(`^#%s \(.*\[%d,[^,]*\]$`+"\n", button, n.ID))
	s.M.Must(s.bus.Object(notifier, "/org/freedesktop/Notifications").Call("org.dunstproject.cmd0.ContextMenuCall", 0).Err)
}
