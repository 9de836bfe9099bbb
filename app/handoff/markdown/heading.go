package markdown

import (
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// form is how a heading is written.
type form int

const (
	plain  form = iota // no heading
	atx                // ## Goal
	setext             // Goal, over a row of = or -
	bold               // **Goal**
	label              // Goal: text, **Goal:** text, 1. Goal
)

type heading struct {
	form  form
	level int
	name  string
	part  Part
	// rest is the text that follows a part's name on its line.
	rest string
}

// headingOf reads one line outside a code block. Only an ATX or bold heading may be no part.
func headingOf(line string) heading {
	const longestName = 120
	text := strings.TrimLeft(line, " ")
	if text == "" || len(line)-len(text) > 3 || text[0] == '\t' || text[0] == '>' {
		return heading{part: none}
	}
	h := heading{form: label, name: text}
	if name := strings.TrimLeft(text, "#"); name != text {
		h = heading{form: atx, level: len(text) - len(name), name: headingText(name)}
	} else if inner, ok := emphasised(strings.TrimLeft(text, "0123456789.) ")); ok {
		h = heading{form: bold, name: headingText(inner)}
	}
	name, rest := cutLabel(h.name)
	if h.part = none; len(name) <= longestName {
		h.part, h.rest = partNamed(name), rest
		// "## Boundaries (from the user)" is that part, and begins with its remark.
		if i := strings.IndexAny(name, "(（—"); h.part == none && h.form == atx && i > 0 {
			if h.part = partNamed(name[:i]); h.part != none {
				h.rest = strings.TrimLeft(h.name[i:], "— ")
			}
		}
	}
	// "#12 fails" is text, and "#Goal" a heading.
	tight := h.form == atx && strings.TrimLeftFunc(text[h.level:], unicode.IsSpace) == text[h.level:]
	if h.part == none && (h.form == label || tight || h.name == "") || h.level > 6 {
		return heading{part: none}
	}
	return h
}

// headingText drops the marks around a heading's words.
func headingText(text string) string {
	for {
		trimmed := strings.TrimSpace(text)
		if open := strings.TrimRight(trimmed, "#"); open == "" || strings.HasSuffix(open, " ") {
			trimmed = open
		}
		if inner, ok := emphasised(trimmed); ok {
			trimmed = inner
		}
		if trimmed == text {
			return text
		}
		text = trimmed
	}
}

// emphasised returns what is between the marks of a line that is bold as a whole.
func emphasised(text string) (string, bool) {
	for _, mark := range []string{"**", "__"} {
		inner, opened := strings.CutPrefix(strings.TrimRight(text, ":："), mark)
		inner, closed := strings.CutSuffix(inner, mark)
		if opened && closed && inner != "" && !strings.Contains(inner, mark) {
			return inner, true
		}
	}
	return "", false
}

// cutLabel splits "**Goal:** text" and the like at the colon.
func cutLabel(text string) (name, rest string) {
	i := strings.IndexAny(text, ":：")
	if i < 0 {
		return text, ""
	}
	name, rest = text[:i], strings.TrimLeft(text[i:], ":：")
	for _, mark := range []string{"**", "__"} {
		if strings.Count(name, mark) == 1 {
			rest = strings.TrimPrefix(rest, mark)
		}
	}
	return name, strings.TrimSpace(rest)
}

var names = sync.OnceValue(func() map[string]Part {
	names := map[string]Part{}
	for p, part := range parts {
		for name := range strings.SplitSeq(part.title+"|"+part.also, "|") {
			names[letters(name)] = Part(p)
		}
	}
	return names
})

// partNamed goes by the letters alone, so that case, numbers, marks and emoji make no difference.
func partNamed(name string) Part {
	key := strings.TrimSuffix(strings.TrimLeft(letters(name), "一二三四五六七八九十"), "optional")
	if p, ok := names()[key]; ok {
		return p
	}
	// A heading in two languages: "Goal / 目标", "目标 (Goal)".
	halves := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("/(（|", r) })
	if len(halves) == 2 {
		if p := partNamed(halves[0]); p == partNamed(halves[1]) {
			return p
		}
	}
	return none
}

func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(text))
}

// isRule reports whether a line is three or more of one of the marks.
func isRule(line, marks string) bool {
	line = strings.TrimSpace(line)
	return len(line) >= 3 && strings.Contains(marks, line[:1]) && strings.Trim(line, line[:1]) == ""
}

// fenceOf returns the run of marks with which a line opens a code block, or "". It may stand in a list.
func fenceOf(line string) string {
	line = strings.TrimLeft(line, " \t-*+0123456789.)")
	for _, mark := range []string{"`", "~"} {
		info := strings.TrimLeft(line, mark)
		if run := len(line) - len(info); run >= 3 && !strings.Contains(info, mark) {
			return line[:run]
		}
	}
	return ""
}

func closes(line, fence string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, fence) && strings.Trim(line, fence[:1]) == ""
}
