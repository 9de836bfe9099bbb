package handoff

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf16"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/handoff/markdown"
	"regroup/assets"
	"regroup/store"
)

const noLimit = math.MaxInt32

type section struct {
	heading, text string
	// rank orders the claims to room, lowest first.
	rank int
}

func (s section) String() string { return "## " + s.heading + "\n" + s.text + "\n\n" }

// render is the briefing: the one text that every entrance gives.
func (f facts) render(lead string, room int) string {
	head := strings.TrimSpace("# Briefing from Regroup\n"+lead) + "\n\n"
	tail := "## Before you go on\n" + assets.BriefRuleFiles + "\n"
	if f.recall.Check.State == string(api.CheckPending) {
		tail += "\n## Recovery check\n" + assets.RecoveryCheck + "\n"
	}
	return app.Printable(head + share(f.sections(), room-length(head)-length(tail)) + tail)
}

// share prints as much of the sections as fits in room, and names the rest.
func share(sections []section, room int) string {
	total, headings := 0, ""
	for _, s := range sections {
		total, headings = total+length(s.String()), headings+s.heading+", "
	}
	if total > room {
		room -= len(assets.BriefLeftOut) + len(headings)
	}
	byRank := make([]*section, len(sections))
	for i := range sections {
		byRank[i] = &sections[i]
	}
	slices.SortStableFunc(byRank, func(a, b *section) int { return cmp.Compare(a.rank, b.rank) })
	var cut []string
	for _, s := range byRank {
		if length(s.String()) > room {
			// One long part must not crowd out all the short ones after it.
			s.text, cut = s.within(room*3/4-length(s.heading)-6), append(cut, s.heading)
		}
		if s.text != "" {
			room -= length(s.String())
		}
	}
	var text strings.Builder
	for _, s := range sections {
		if s.text != "" {
			text.WriteString(s.String())
		}
	}
	if len(cut) > 0 {
		fmt.Fprintf(&text, assets.BriefLeftOut+"\n\n", strings.Join(cut, ", "))
	}
	return text.String()
}

// within shortens a section's text, or drops it where too little would be left.
func (s section) within(room int) string {
	const least = 200
	if room < least {
		return ""
	}
	if s.heading != saidHeading {
		return fit(s.text, room)
	}
	// Of the user's words, the newest count most.
	intro, said, _ := strings.Cut(s.text, "\n")
	letters := []rune(said)
	slices.Reverse(letters)
	letters = []rune(fit(string(letters), room-length(intro)-3))
	slices.Reverse(letters)
	return intro + "\n> " + string(letters)
}

// length counts as the strictest harness does, in UTF-16 units.
func length(text string) (n int) {
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

// fit cuts a text to room characters, at the end of a line where one is near.
func fit(text string, room int) string {
	if length(text) <= room {
		return text
	}
	used := 0
	for i, r := range text {
		if used += utf16.RuneLen(r); used >= room {
			text = text[:i]
			break
		}
	}
	if end := strings.LastIndexByte(text, '\n'); end > len(text)/2 {
		text = text[:end+1]
	}
	return text + "…"
}

// Keep returns the keep-instructions for a compaction of a seat's session.
func Keep(ctx context.Context, c *app.Core, seat store.Seat) (string, error) {
	const room = 6000
	_ = SyncFile(ctx, c, seat)
	h, err := Current(c.Store, seat.ID)
	doc := markdown.Parse(h.Markdown)
	text := assets.KeepLead
	for _, p := range []markdown.Part{markdown.Boundaries, markdown.Goal, markdown.Breakpoint, markdown.RuledOut, markdown.FirstAction} {
		if doc.Parts[p] != "" {
			text += fmt.Sprintf("\n\n%s, as the handoff has it (the user's later words override it):\n%s", p, doc.Parts[p])
		}
	}
	return fit(text, room), err
}
