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

// esc writes a character beyond 16 bits, such as an emoji, by its number: go-ole would count it short, and cut the XML's end off.
func esc(text string) string {
	var out strings.Builder
	for _, r := range html.EscapeString(text) {
		if r > 0xffff {
			fmt.Fprintf(&out, "&#%d;", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
