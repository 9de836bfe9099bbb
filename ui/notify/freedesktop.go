package notify

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"regroup/ui/text"
)

const (
	service = "org.freedesktop.Notifications"
	// answerLimit is longer than a bus waits for a server that it starts.
	answerLimit = 150 * time.Second
)

// freedesktop talks to the notification server. It has its own connection, since systray
// stops watching for a panel at the first signal on the shared one that is not its own.
type freedesktop struct {
	icon string

	mu    sync.Mutex // guards conn and shown, and is held across calls so that no signal overtakes an id
	conn  *dbus.Conn
	shown map[string]shown // by topic
}

type shown struct {
	Note
	id uint32
}

// Bus connects to the session bus. It never starts one, which no panel would be on.
func Bus() (*dbus.Conn, error) {
	conn, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithSignalHandler(dbus.NewSequentialSignalHandler()))
	if err != nil {
		return nil, err
	}
	if err = conn.Auth(nil); err == nil {
		err = conn.Hello()
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

func (f *freedesktop) connect() error {
	if f.conn != nil && f.conn.Connected() {
		return nil
	}
	conn, err := Bus()
	if err != nil {
		return err
	}
	if err := errors.Join(
		conn.AddMatchSignal(dbus.WithMatchSender(service), dbus.WithMatchInterface(service)),
		conn.AddMatchSignal(dbus.WithMatchSender("org.freedesktop.DBus"), dbus.WithMatchMember("NameOwnerChanged"), dbus.WithMatchArg(0, service)),
	); err != nil {
		return errors.Join(err, conn.Close())
	}
	signals := make(chan *dbus.Signal, 16)
	conn.Signal(signals)
	go func() {
		for signal := range signals {
			f.hear(signal)
		}
	}()
	f.conn, f.shown = conn, map[string]shown{}
	return nil
}

func (f *freedesktop) hear(signal *dbus.Signal) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(signal.Body) < 2 {
		return
	}
	for topic, s := range f.shown {
		switch {
		case signal.Name == "org.freedesktop.DBus.NameOwnerChanged" && signal.Body[1] != "":
			// The next server counts its ids anew.
			delete(f.shown, topic)
		case signal.Body[0] != s.id:
		case signal.Name == service+".ActionInvoked":
			action, _ := signal.Body[1].(string)
			s.run(action)
			f.close(topic)
		case signal.Name == service+".NotificationClosed":
			delete(f.shown, topic)
		}
	}
}

func (f *freedesktop) call(method string, args ...any) *dbus.Call {
	ctx, cancel := context.WithTimeout(context.Background(), answerLimit)
	defer cancel()
	return f.conn.Object(service, "/org/freedesktop/Notifications").CallWithContext(ctx, service+"."+method, 0, args...)
}

func (f *freedesktop) Show(topic string, n Note) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.connect(); err != nil {
		return err
	}
	f.close(topic)
	return f.notify(topic, n, 0)
}

func (f *freedesktop) Update(topic string, n Note) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if old, ok := f.shown[topic]; ok && (old.Title != n.Title || old.Body != n.Body) {
		_ = f.notify(topic, n, old.id)
	}
}

func (f *freedesktop) Close(topic string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.close(topic)
}

func (f *freedesktop) close(topic string) {
	if old, ok := f.shown[topic]; ok {
		delete(f.shown, topic)
		f.call("CloseNotification", old.id)
	}
}

func (f *freedesktop) notify(topic string, n Note, replaces uint32) error {
	var can []string
	if err := f.call("GetCapabilities").Store(&can); err != nil {
		return err
	}
	buttons := slices.Contains(can, "actions")
	title, body := n.texts(buttons)
	if slices.Contains(can, "body-markup") {
		body = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(body)
	}
	var actions []string
	if buttons && n.Click != nil {
		actions = append(actions, clickAction, text.T("tray.show"))
	}
	if buttons && n.Button != "" {
		actions = append(actions, pressAction, n.Button)
	}
	expiry := int32(-1) // the server's own
	if n.Stay {
		expiry = 0
	}
	hints := map[string]dbus.Variant{"desktop-entry": dbus.MakeVariant("regroup")}
	var id uint32
	if err := f.call("Notify", "Regroup", replaces, f.icon, title, body, actions, hints, expiry).Store(&id); err != nil {
		return err
	}
	f.shown[topic] = shown{n, id}
	return nil
}
