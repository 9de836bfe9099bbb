package desk

import (
	"cmp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"regroup/app/api"
	"regroup/ui/text"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
)

// Sign is a state as a shape, a colour and a word.
type Sign struct {
	Glyph look.Glyph
	Color look.Color
	Word  string
}

// Icon is the shape alone.
func (s Sign) Icon(size float32) kit.Node { return kit.Icon(s.Glyph, size, s.Color) }

// Chip is the shape and the word.
func (s Sign) Chip() kit.Node { return kit.Chip(s.Glyph, s.Word, s.Color) }

// Sign is the role's state.
func (r Role) Sign() Sign {
	if !r.Known() {
		return Sign{look.Unknown, look.Faint, text.T("state.unknown")}
	}
	s := Sign{look.Vacant, look.Faint, text.T("state." + string(r.State))}
	switch r.State {
	case api.Starting:
		s.Glyph, s.Color = look.Starting, look.Accent
	case api.Working:
		s.Glyph, s.Color = look.Working, look.Accent
	case api.Idle:
		s.Glyph, s.Color = look.Idle, look.Good
	case api.NeedsYou:
		s.Glyph, s.Color = look.Alert, look.Warn
	case api.Limited:
		s.Glyph, s.Color = look.Limited, look.Warn
	case api.Offline:
		s.Glyph, s.Color = look.Offline, look.Bad
	case api.Stopped:
		s.Glyph, s.Color = look.Stopped, look.Muted
	case api.Vacant:
	}
	return s
}

// TaskSign is a task's state.
func TaskSign(state api.TaskState) Sign {
	s := Sign{look.Todo, look.Faint, text.T("task." + string(state))}
	switch state {
	case api.Doing:
		s.Glyph, s.Color = look.Doing, look.Accent
	case api.Review:
		s.Glyph, s.Color = look.Review, look.Warn
	case api.Blocked:
		s.Glyph, s.Color = look.Blocked, look.Bad
	case api.Done:
		s.Glyph, s.Color = look.Done, look.Good
	case api.Todo:
	}
	return s
}

// Why says in a few words why the role is in its state.
func (r Role) Why() string {
	why := Sentence(r.Reason)
	if key := "code." + string(r.Code); text.Has(key) && (r.Failed() || text.Current() != "en" && text.Core(r.Reason) == r.Reason) {
		why = text.T(key)
	}
	if !r.ResetAt.IsZero() && r.State == api.Limited {
		return text.T("role.resets", why, Clock(r.ResetAt))
	}
	return why
}

// Fill is how much of its context window the role uses, from 0 to 1, and the colour of that.
func (r Role) Fill() (float32, look.Color) {
	part := float32(r.Tokens) / float32(max(r.Window, 1))
	switch {
	case part >= 0.9:
		return part, look.Bad
	case part >= 0.7:
		return part, look.Warn
	}
	return part, look.Accent
}

// Percent writes a part of 1 that is not nothing.
func Percent(part float32) string { return atLeastOne(int(min(part, 1)*100+0.5)) + "%" }

// Thousands writes a count of tokens.
func Thousands(n int) string { return atLeastOne((n+500)/1000) + "k" }

func atLeastOne(n int) string {
	if n == 0 {
		return "<1"
	}
	return strconv.Itoa(n)
}

// Number writes a task's id.
func Number(id int64) string { return "#" + strconv.FormatInt(id, 10) }

// Sentence says a text of the core's in the user's language, and with a capital.
func Sentence(s string) string { return Capital(text.Core(s)) }

// Capital begins a sentence with one, unless it begins with a name or a path.
func Capital(s string) string {
	word, _, _ := strings.Cut(s, " ")
	word = strings.TrimRight(word, ":,")
	programs := []string{"", "tmux", "ssh", "git", "regroup", "claude", "codex", "opencode"}
	if slices.Contains(programs, word) || strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) }) {
		return s
	}
	first, size := utf8.DecodeRuneInString(s)
	return string(unicode.ToUpper(first)) + s[size:]
}

// Elide shortens a long name in its middle, since names that are alike differ at either end.
func Elide(name string) string {
	const kept = 12
	if all := []rune(name); len(all) > 2*kept+4 {
		return string(all[:kept]) + "…" + string(all[len(all)-kept:])
	}
	return name
}

// Who names the sender or receiver of something.
func Who(name string) string {
	switch name {
	case api.User:
		return text.T("who.you")
	case api.Regroup:
		return "Regroup"
	}
	return name
}

// To names the receiver of a message.
func To(name string) string {
	if name == api.User {
		return text.T("messages.to_you")
	}
	return text.T("messages.to", name)
}

// HarnessTitle is the name that a harness's makers give it.
func HarnessTitle(name string) string {
	return cmp.Or(map[string]string{"claude": "Claude Code", "codex": "Codex", "opencode": "OpenCode"}[name], name)
}

// ShortSession is enough of an id to tell sessions apart. Ids that count time differ at their end.
func ShortSession(id string) string {
	if len(id) <= 13 {
		return id
	}
	return id[:8] + "…" + id[len(id)-4:]
}

// Names lists a few names, and counts the rest. Roles of one team share its name: "shop: lead, api; blog: editor".
func Names(names []string) string {
	const most = 8
	list, last := "", ""
	for i, name := range names[:min(len(names), most)] {
		team, role, ok := strings.Cut(name, "/")
		gap := text.T("list.comma")
		if ok && team == last {
			name = role
		} else if ok {
			name, gap = Elide(team)+": "+role, "; "
		}
		if last = team; i > 0 {
			list += gap
		}
		list += name
	}
	if len(names) > most {
		return text.N("list.more", len(names)-most, list)
	}
	return list
}

// Clock writes a moment: the time alone if it is today.
func Clock(t time.Time) string {
	if t = t.Local(); t.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return t.Format("15:04")
	}
	return t.Format(text.T("time.date") + " 15:04")
}

// Ago says how long ago a moment was, and keeps that true while it is on screen.
func (d *Desk) Ago(t time.Time) string {
	d.Beat(time.Minute)
	switch since := time.Since(t); {
	case t.IsZero():
		return ""
	case since < time.Minute:
		return text.T("time.now")
	case since < time.Hour:
		return text.N("time.minutes", int(since.Minutes()))
	case since < 24*time.Hour:
		return text.N("time.hours", int(since.Hours()))
	case since < 30*24*time.Hour:
		return text.N("time.days", int(since.Hours()/24))
	}
	return t.Local().Format(text.T("time.date"))
}

// Dots joins the parts that are not empty.
func Dots(parts ...string) string {
	return strings.Join(Where(parts, func(s string) bool { return s != "" }), " · ")
}

// Brief cuts a text to that many letters. A line break counts as half a line of them.
func Brief(s string, most int) string {
	for i, r := range s {
		if r == '\n' {
			most -= 40
		}
		if most--; most < 0 {
			return s[:i] + "…"
		}
	}
	return s
}

// Chord writes a shortcut as this system does.
func Chord(key string) string {
	if runtime.GOOS == "darwin" {
		return "⌘" + key
	}
	return "Ctrl+" + key
}
