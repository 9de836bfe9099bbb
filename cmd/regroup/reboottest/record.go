//go:build linux

package main

import (
	"fmt"
	"slices"
	"sync/atomic"
)

// record is what the guest has acknowledged. It lives on the host, where no cut reaches it.
// While the team is busy, each part has one writer.
type record struct {
	roles   []*roleRecord
	tasks   []*taskRecord
	control Control
	words   atomic.Int64
}

type roleRecord struct {
	name string
	boss fact
	// sessions are oldest first. With clearing set, the role may have gone on to one more.
	sessions []string
	clearing bool
	// words are those that it was sent, or that were typed into its last session.
	words []entry
}

type taskRecord struct {
	entry
	id              int64
	state, assignee fact
}

// entry is a text that was handed in. One that was not acknowledged may or may not have been stored.
type entry struct {
	text  string
	acked bool
}

// fact is a value that can change. While a change is not acknowledged, either value is right.
type fact struct {
	acked string
	asked *string
}

func (f *fact) ask(value string) { f.asked = &value }

func (f *fact) ack() { f.acked, f.asked = *f.asked, nil }

// settle takes in the value that came back.
func (f *fact) settle(what, got string) error {
	if got != f.acked && (f.asked == nil || got != *f.asked) {
		return fmt.Errorf("%s is %q, and was acknowledged as %q", what, got, f.acked)
	}
	*f = fact{acked: got}
	return nil
}

// settle checks that got has each acknowledged entry once, in order, and nothing that
// was not handed in. It returns the entries that are there, which must now stay.
func settle(what string, entries []entry, got []string) ([]entry, error) {
	var kept []entry
	var want []string
	for _, e := range entries {
		if e.acked || slices.Contains(got, e.text) {
			kept, want = append(kept, entry{e.text, true}), append(want, e.text)
		}
	}
	if !slices.Equal(got, want) {
		return entries, fmt.Errorf("%s has\n  %v\nand should have\n  %v", what, got, want)
	}
	return kept, nil
}

func (r *record) role(name string) *roleRecord {
	if i := slices.IndexFunc(r.roles, func(role *roleRecord) bool { return role.name == name }); i >= 0 {
		return r.roles[i]
	}
	return nil
}

// newWord notes a word that is about to be handed to a role.
func (r *record) newWord(role *roleRecord) string {
	word := fmt.Sprint("word-", r.words.Add(1))
	role.words = append(role.words, entry{text: word})
	return word
}

func (role *roleRecord) ackWord() { role.words[len(role.words)-1].acked = true }

func (role *roleRecord) session() string { return role.sessions[len(role.sessions)-1] }

func (role *roleRecord) moveTo(session string) {
	role.sessions, role.words, role.clearing = append(role.sessions, session), nil, false
}

func (role *roleRecord) target() string { return team + "/" + role.name }
