package notify

import (
	"fmt"
	"html"
	"strings"
	"sync"

	"regroup/ui/text"
)

// toasts shows notes on Windows, which hands back the arguments of what was clicked.
type toasts struct {
	push func(xml string) error

	mu    sync.Mutex
	notes map[string]Note // by topic
}

func (t *toasts) Show(topic string, n Note) error {
	t.Update(topic, n)
	title, body := n.texts(true)
	esc := html.EscapeString
	var scenario, actions string
	if n.Button != "" {
		actions = fmt.Sprintf(`<actions><action content="%s" arguments="%s"/><action content="%s" activationType="system" arguments="dismiss"/></actions>`,
			esc(n.Button), esc(pressAction+" "+topic), esc(text.T("tray.dismiss")))
		if n.Stay {
			scenario = ` scenario="reminder"`
		}
	}
	return t.push(fmt.Sprintf(`<toast launch="%s"%s><visual><binding template="ToastGeneric"><text>%s</text><text>%s</text></binding></visual>%s</toast>`,
		esc(clickAction+" "+topic), scenario, esc(title), esc(body), actions))
}

// Update cannot change a toast's text, only what its button does.
func (t *toasts) Update(topic string, n Note) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.notes[topic] = n
}

// Close leaves the toast working, since it stays in the notification centre.
func (*toasts) Close(string) {}

func (t *toasts) activated(arguments string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	action, topic, _ := strings.Cut(arguments, " ")
	t.notes[topic].run(action)
}
