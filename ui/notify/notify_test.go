//go:build unix

package notify

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// FuzzToast checks that any text stays text, and that the button leads back to its note.
func FuzzToast(f *testing.F) {
	f.Add(`</text><action content="x"/>`, "a\x00b\n\u202ec\xff\uffff & ]]>")
	f.Add(strings.Repeat("长", 1000), strings.Repeat("line\n", 100))
	f.Add("done 🎉", "🚀")
	f.Fuzz(func(t *testing.T, title, body string) {
		var toast struct {
			Texts   []string `xml:"visual>binding>text"`
			Actions []struct {
				Arguments string `xml:"arguments,attr"`
			} `xml:"actions>action"`
		}
		pressed := make(chan struct{})
		note := Note{Title: title, Body: body, Button: "Restore", Press: func() { close(pressed) }}
		windows := &toasts{notes: map[string]Note{}, push: func(text string) error {
			// Windows gets as many UTF-16 units as the text has characters.
			units := utf16.Encode([]rune(text))[:utf8.RuneCountInString(text)]
			return xml.Unmarshal([]byte(string(utf16.Decode(units))), &toast)
		}}
		if err := windows.Show(`offline ssh:"a"&b`, note); err != nil {
			t.Fatal(err)
		}
		title, body = note.texts(true)
		if !slices.Equal(toast.Texts, []string{title, body}) || len(toast.Actions) != 2 {
			t.Fatalf("%+v", toast)
		}
		if strings.ContainsFunc(title, unicode.IsControl) || utf8.RuneCountInString(title) > titleLimit || strings.Count(body, "\n") >= maxLines {
			t.Errorf("%q, %q", title, body)
		}
		windows.activated(toast.Actions[0].Arguments)
		<-pressed
	})
}

func TestMacNoteTakesItsTextsAsArgumentsAndSaysWhereTheButtonIs(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	if err := os.WriteFile(filepath.Join(dir, "osascript"), []byte("#!/bin/sh\nshift 6; printf '%s|' \"$@\" >\"$0.args\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	err := osascript{}.Show("", Note{Title: "-e", Body: `" & quit & "`, Button: "Restore", Instead: "Use the menu"})
	if got, _ := os.ReadFile(filepath.Join(dir, "osascript.args")); err != nil || string(got) != "--|-e|\" & quit & \"\nUse the menu|" {
		t.Errorf("ran with %q: %v", got, err)
	}
}
