// Package notify shows the system's notifications.
package notify

import (
	"strings"
	"unicode"
)

// Note is a notification. Its texts are plain.
type Note struct {
	Title, Body string
	// Click runs when the note itself is clicked.
	Click func()
	// Button, if it has a label, runs Press.
	Button string
	Press  func()
	// Instead is added to the body where there are no buttons.
	Instead string
	// Stay keeps it on the screen until it is answered.
	Stay bool
}

// Notifier keeps at most one note for each topic. Click and Press run on goroutines of their own.
type Notifier interface {
	// Show takes the place of the topic's last note. After an error, such as no notification server yet, try again.
	Show(topic string, n Note) error
	// Update corrects the topic's note, if it is still there and the system allows that.
	Update(topic string, n Note)
	// Close takes the topic's note away, if the system allows that.
	Close(topic string)
}

// Plain returns text on one line, with nothing that could steer its display, cut to a number of characters.
func Plain(text string, limit int) string {
	words := strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Noncharacter_Code_Point)
	})
	runes := []rune(strings.Join(words, " "))
	if len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return string(runes)
}

const (
	titleLimit = 120
	lineLimit  = 300
	maxLines   = 6
)

// texts returns the title and the body, fit to be shown.
func (n Note) texts(buttons bool) (title, body string) {
	var lines []string
	for line := range strings.Lines(n.Body) {
		if line = Plain(line, lineLimit); line != "" && len(lines) < maxLines {
			lines = append(lines, line)
		}
	}
	if !buttons && n.Instead != "" {
		lines = append(lines, Plain(n.Instead, lineLimit))
	}
	return Plain(n.Title, titleLimit), strings.Join(lines, "\n")
}

// The names of a note's two actions.
const (
	clickAction = "default"
	pressAction = "button"
)

func (n Note) run(action string) {
	if do := map[string]func(){clickAction: n.Click, pressAction: n.Press}[action]; do != nil {
		go do()
	}
}
