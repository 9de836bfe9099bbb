//go:build linux

package main

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/term"
)

func (a *agent) openTerminal() {
	state, err := term.MakeRaw(0)
	if err != nil {
		a.fail("no terminal: " + err.Error())
	}
	fmt.Print("\x1b[?2004h")
	a.mu.Lock()
	defer a.mu.Unlock()
	a.restore = func() {
		fmt.Print("\x1b[?2004l\r\n")
		_ = term.Restore(0, state)
	}
	go a.readKeys()
}

func (a *agent) readKeys() {
	keys := bufio.NewReader(os.Stdin)
	follows := func(sequence string) bool {
		if next, _ := keys.Peek(min(len(sequence), keys.Buffered())); string(next) != sequence {
			return false
		}
		_, _ = keys.Discard(len(sequence))
		return true
	}
	for pasting := false; ; {
		key, _, err := keys.ReadRune()
		switch {
		case err != nil:
			a.exit("other", 129)
		case key == '\x1b' && follows("[200~"):
			pasting = true
		case key == '\x1b' && follows("[201~"):
			pasting = false
		case key == '\x1b' && follows("[Z"):
			a.press(backTab)
		case key == '\x1b' && follows("[B"):
			a.press(down)
		case key == '\r' && pasting:
			a.press('\n')
		default:
			a.press(key)
		}
		if keys.Buffered() == 0 {
			a.show("")
		}
	}
}

const (
	backTab rune = -1 - iota
	down
)

func (a *agent) press(key rune) {
	a.mu.Lock()
	line := ""
	switch {
	case a.dialog != "" && key == down:
		a.dialog = strings.NewReplacer("❯ No", "  No", "  Yes", "❯ Yes").Replace(a.dialog)
	case a.dialog != "" && (key == '\r' || key == '\x1b'):
		a.answers <- key == '\r' && strings.Contains(a.dialog, "❯ Yes")
		a.dialog = ""
	case a.dialog != "":
	case key == '\r':
		line, a.draft = a.draft, ""
	case key == '\x1b' && a.interrupt != nil:
		a.interrupt()
	case key == backTab:
		modes := []string{"default", "acceptEdits", "plan"}
		a.mode = modes[(slices.Index(modes, a.mode)+1)%len(modes)]
	case key == '\x15', key == '\x03':
		a.draft = ""
	case key == '\n', unicode.IsGraphic(key):
		a.draft += string(key)
	}
	a.mu.Unlock()
	if line != "" {
		a.enqueue(input{text: line})
	}
}

var footers = map[string]string{
	"default": "⏸ manual mode on", "plan": "⏸ plan mode on", "acceptEdits": "⏵⏵ accept edits on",
	"auto": "⏵⏵ auto mode on", "dontAsk": "⏵⏵ don't ask on", "bypassPermissions": "⏵⏵ bypass permissions on",
}

// show adds a line, if there is one, to the conversation on the screen, and draws it anew.
func (a *agent) show(line string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.oneShot {
		return
	}
	if line != "" {
		line = strings.Join(strings.FieldsFunc(line, unicode.IsControl), " ")
		a.shown = append(a.shown[max(0, len(a.shown)-7):], fmt.Sprintf("%.150s", line))
	}
	rule := strings.Repeat("─", 30)
	bottom := "❯\u00a0" + a.draft + "\n" + rule + "\n  " + footers[a.mode] + " · ? for shortcuts"
	if a.dialog != "" {
		bottom = " " + a.dialog + "\n enter to confirm · esc to cancel"
	}
	screen := strings.Join(slices.Concat([]string{"Claude Code stand-in"}, a.shown, []string{rule, bottom}), "\n")
	fmt.Print("\x1b[H", strings.ReplaceAll(screen, "\n", "\x1b[K\r\n"), "\x1b[J")
}

// ask shows a dialog, and reports whether the user said yes.
func (a *agent) ask(dialog string) bool {
	a.mu.Lock()
	a.dialog = dialog
	a.mu.Unlock()
	a.show("")
	return <-a.answers
}
