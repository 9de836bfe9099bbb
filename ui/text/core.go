package text

import (
	"strconv"
	"strings"

	"regroup/app/api"
)

const (
	// deepest bounds how far causes are followed into one another, and with it the work that any text can make.
	deepest = 8
	// remembered is how many translations are kept, since each drawing of the window asks for the same.
	remembered = 2048
)

// Core says a sentence of the core's in the user's language. The names, paths and commands in it stay
// as they are, and so does a sentence that is not known. It is not for what users or agents wrote.
func Core(sentence string) string {
	c := active()
	if c.code == Languages()[0].Code || sentence == "" {
		return sentence
	}
	b := c.sentences()
	b.mu.Lock()
	defer b.mu.Unlock()
	said, ok := b.recent[sentence]
	if !ok {
		if len(b.recent) == remembered {
			clear(b.recent)
		}
		said = b.translate(sentence)
		b.recent[sentence] = said
	}
	return said
}

func (b *book) translate(sentence string) string {
	if said, ok := b.say(sentence, deepest); ok {
		return said
	}
	// A text loses its full stop when it becomes the cause of an error.
	if said, ok := b.one(sentence+".", deepest); ok {
		return strings.TrimSuffix(strings.TrimSuffix(said, "."), "。")
	}
	return sentence
}

// Error says an error's cause and next step in the user's language.
func Error(err error) string {
	// Not errors.As: a wrapped error has more to say than the one in it.
	if e := api.AsError(err); e.Next != "" && e.Error() == err.Error() {
		return Core(e.Cause) + T("core.semicolon") + Core(e.Next)
	}
	return Core(err.Error())
}

// say translates one sentence, or several that are joined if it knows each. Otherwise it returns s.
func (b *book) say(s string, depth int) (string, bool) {
	if depth == 0 {
		return s, false
	}
	if said, ok := b.one(s, depth); ok {
		return said, true
	}
	for _, joint := range [][2]string{{"\n", "\n"}, {"; ", T("core.semicolon")}, {" and ", T("core.and")}} {
		first, rest, found := strings.Cut(s, joint[0])
		if !found {
			continue
		}
		if first, ok := b.say(first, depth-1); ok {
			if rest, ok := b.say(rest, depth-1); ok {
				return first + joint[1] + rest, true
			}
		}
	}
	return s, false
}

func (b *book) one(s string, depth int) (string, bool) {
	if said, ok := b.fixed[s]; ok {
		return said, true
	}
	for _, f := range b.formats {
		if args, ok := f.cut(s); ok {
			if said, ok := b.fill(f, args, depth); ok {
				return said, true
			}
		}
	}
	return s, false
}

// fill puts the arguments into a translation, unless one is not of its kind.
func (b *book) fill(f *format, args []string, depth int) (string, bool) {
	n := 0
	for i, arg := range args {
		ok := true
		switch f.kinds[i] {
		case plain:
			// With no words before it, this could be the end of any other sentence.
			ok = i > 0 || f.words[0] != "" || f.verbs[0] == 'q' || !strings.ContainsAny(arg, " \n")
		case path:
			ok = strings.HasPrefix(arg, "/") || !strings.Contains(arg, ": ") && !strings.Contains(arg, "; ")
		case count:
			n, _ = strconv.Atoi(arg)
		case cause:
			args[i], _ = b.say(arg, depth-1)
		case known:
			args[i], ok = b.say(arg, depth-1)
		case state, task:
			key := string(f.kinds[i]) + "." + strings.ReplaceAll(arg, " ", "_")
			args[i], ok = strings.ToLower(T(key)), Has(key)
		case names:
			args[i] = strings.NewReplacer(" and ", T("core.and"), " or ", T("core.or")).Replace(arg)
			ok = !strings.Contains(arg, "; ")
		case files:
			args[i] = sayFiles(arg)
		case day:
			name, clock, _ := strings.Cut(arg, " ")
			args[i], ok = T("core.day."+name)+" "+clock, Has("core.day."+name)
		}
		if !ok {
			return "", false
		}
	}
	return fill(f.said.of(b.code, n), nil, args), true
}

// sayFiles translates the " and 3 more" that ends a long list.
func sayFiles(list string) string {
	rest, ok := strings.CutSuffix(list, " more")
	if i := strings.LastIndex(rest, " and "); ok && i >= 0 {
		if n, err := strconv.Atoi(rest[i+len(" and "):]); err == nil {
			return N("list.more", n, rest[:i])
		}
	}
	return list
}
