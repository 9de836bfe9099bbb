package markdown

import (
	"slices"
	"strings"
	"unicode"
)

// untitled heads the text that stands above every heading.
const untitled = "Notes"

type line struct {
	text string
	code bool
	heading
}

// style is how a text writes the headings of its parts. A form that can also
// be ordinary text counts only where the text has no clearer one.
type style struct {
	atx, setext, bold bool
	// level is that of the highest part.
	level int
}

// Parse reads a handoff as people write it. All but a title and the template's hints is kept.
func Parse(text string) Doc {
	lines := split(unwrap(text))
	s := style{level: 6}
	for _, l := range lines {
		if l.part == none {
			continue
		}
		s.atx, s.setext, s.bold = s.atx || l.form == atx, s.setext || l.form == setext, s.bold || l.form == bold
		if l.level > 0 {
			s.level = min(s.level, l.level)
		}
	}
	if !s.atx && !s.setext {
		s.level = 2
	}
	var d Doc
	d.read(lines, s, none)
	return d
}

// unwrap takes off what a copy from a chat or an indented block puts around the whole text.
func unwrap(text string) string {
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if fence := fenceOf(first); fence != "" && slices.Contains([]string{"markdown", "md"}, strings.TrimSpace(strings.TrimPrefix(first, fence))) {
		if inner, ok := strings.CutSuffix(rest, "\n"+fence); ok {
			text = inner
		}
	}
	lines := strings.Split(text, "\n")
	indent := len(text)
	for _, l := range lines {
		if strings.TrimSpace(l) != "" {
			indent = min(indent, len(l)-len(strings.TrimLeft(l, " \t")))
		}
	}
	for i, l := range lines {
		lines[i] = l[min(indent, len(l)):]
	}
	return strings.Join(lines, "\n")
}

// split marks the lines of code blocks and those that may be headings. It closes a block that was left open.
func split(text string) []line {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\uFEFF", "").Replace(text)
	var lines []line
	fence := ""
	for raw := range strings.SplitSeq(strings.TrimRightFunc(text, unicode.IsSpace), "\n") {
		l := line{text: strings.TrimRightFunc(raw, unicode.IsSpace), code: fence != "", heading: heading{part: none}}
		switch {
		case l.code && closes(l.text, fence):
			fence = ""
		case l.code:
		case isHint(l.text):
			continue
		case fenceOf(l.text) != "":
			fence, l.code = fenceOf(l.text), true
		case isRule(l.text, "=-"):
			underline(lines, l.text)
		default:
			l.heading = headingOf(l.text)
		}
		lines = append(lines, l)
	}
	if fence != "" {
		lines = append(lines, line{text: fence, code: true, heading: heading{part: none}})
	}
	return lines
}

func isHint(text string) bool {
	for p := Goal; p < partCount && strings.HasPrefix(text, "<!--"); p++ {
		if text == p.comment() {
			return true
		}
	}
	return false
}

// underline makes a heading of the last line, if that names a part or is a paragraph of its own.
func underline(lines []line, rule string) {
	n := len(lines)
	if n == 0 || n > 1 && lines[n-2].text != "" && lines[n-1].part == none {
		return
	}
	above := &lines[n-1]
	name := headingText(above.text)
	if above.code || name == "" || above.rest != "" || strings.ContainsAny(above.text[:1], "-=+>|# \t") || strings.HasPrefix(above.text, "* ") {
		return
	}
	above.name = name
	if above.form, above.level = setext, 2; strings.Contains(rule, "=") {
		above.level = 1
	}
}

// heads reports whether a line is a heading in a text of this style.
func (s style) heads(l line, first bool) bool {
	switch l.form {
	case atx:
		return true
	case setext:
		return l.part != none || s.setext || first
	case bold:
		return l.part != none || s.bold && !s.atx && !s.setext || first
	case label:
		return !s.atx && !s.setext && !s.bold
	default:
		return false
	}
}

// read adds lines to the doc. Those above the first heading go to the part `into`, if it is one.
func (d *Doc) read(lines []line, s style, into Part) {
	open := heading{part: into, level: s.level}
	var body []string
	first := into == none
	for i := 0; i < len(lines); i++ {
		l := lines[i]
		if !s.heads(l, first) {
			body, first = append(body, l.text), first && l.text == ""
			continue
		}
		if l.form == setext {
			i++
		}
		if l.level == 0 {
			l.level = s.level
		}
		// An unknown heading below the open one's level belongs to its text, and so does any in a single part's text.
		deeper := l.level - max(open.level, s.level)
		if open.part != none {
			deeper = l.level - open.level
		}
		if l.part == none && (into != none || deeper > 0 && open.form != plain) {
			body = append(body, strings.Repeat("#", min(2+max(deeper, 1), 6))+" "+l.name)
			continue
		}
		d.add(open, body)
		if open, body = l.heading, nil; l.part != none && l.rest != "" {
			body = []string{asText(l.rest)}
		}
		if first && l.part == none && isTitle(lines[i+1:], s) {
			d.Title, open = l.name, heading{part: none}
		}
		first = false
	}
	d.add(open, body)
}

// isTitle reports whether the lines after a first heading go straight on to another.
func isTitle(after []line, s style) bool {
	i := slices.IndexFunc(after, func(l line) bool { return !blank(l.text) })
	return i >= 0 && s.heads(after[i], false)
}

// asText keeps the rest of a heading's line from being read as a heading or a code block itself.
func asText(rest string) string {
	if fenceOf(rest) != "" || headingOf(rest).form != plain || isHint(rest) {
		return "> " + rest
	}
	return rest
}

func blank(text string) bool { return text == "" || isRule(text, "-*_=") }

func (d *Doc) add(h heading, body []string) {
	for len(body) > 0 && blank(body[0]) {
		body = body[1:]
	}
	for len(body) > 0 && blank(body[len(body)-1]) {
		body = body[:len(body)-1]
	}
	text := strings.Join(body, "\n")
	switch {
	case h.part != none:
		d.Parts[h.part] = paragraphs(d.Parts[h.part], text)
		return
	case h.form == plain && text == "":
		return
	case h.form == plain:
		h.name = untitled
	}
	if i := slices.IndexFunc(d.Other, func(s Section) bool { return strings.EqualFold(s.Heading, h.name) }); i >= 0 {
		d.Other[i].Text = paragraphs(d.Other[i].Text, text)
		return
	}
	d.Other = append(d.Other, Section{h.name, text})
}
