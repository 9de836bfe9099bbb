package kit

import (
	"image"
	"image/color"
	"strings"
	"unicode"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"github.com/rivo/uniseg"

	"regroup/ui/window/look"
)

// Text is plain text: one line that ends in … when cut short, unless it is told to wrap.
type Text struct {
	text       string
	font       font
	color      look.Color
	lines      int // 0 is no limit
	centered   bool
	tail       bool
	selectable bool
}

// Body is ordinary text.
func Body(s string) Text { return Text{text: s, font: font{size: 13}, color: look.Ink, lines: 1} }

// Small is secondary text.
func Small(s string) Text { return Body(s).Sized(12).In(look.Muted) }

// Heading names a page, a card or a dialog.
func Heading(s string) Text { return Body(s).Sized(15).Bold() }

// Code is text in a fixed-width font.
func Code(s string) Text {
	t := Body(s).Sized(12)
	t.font.mono = true
	return t
}

// In sets the colour.
func (t Text) In(c look.Color) Text { t.color = c; return t }

// Sized sets the font's size.
func (t Text) Sized(size float32) Text { t.font.size = size; return t }

// Bold makes it bold.
func (t Text) Bold() Text { t.font.bold = true; return t }

// Wrap lets it take as many lines as it needs.
func (t Text) Wrap() Text { return t.Lines(0) }

// Lines lets it take at most n lines.
func (t Text) Lines(n int) Text { t.lines = n; return t }

// Centered centres each line.
func (t Text) Centered() Text { t.centered = true; return t }

// Tail keeps the end of a line that is cut short, as for a path.
func (t Text) Tail() Text { t.tail = true; return t }

// Selectable wraps it, and lets the user select and copy it.
func (t Text) Selectable() Text { t.selectable = true; return t.Wrap() }

// OrNothing is nil for an empty text, so that it takes no room.
func (t Text) OrNothing() Node { return If(t.text != "", t) }

// FitCode returns the largest size, from least to 12, at which no line of s is wider than width.
func FitCode(s string, width, least float32) float32 {
	f := Code("").font
	var widest float32
	for line := range strings.Lines(s) {
		widest = max(widest, f.width(strings.TrimRight(line, " \n")))
	}
	return max(least, min(f.size, float32(int(f.size*width/max(widest, 1)))))
}

// Span is a part of a line in one colour.
type Span struct {
	Text  string
	Color look.Color
}

// Spans is a line of code in several colours. It ends in … where it is cut short.
func Spans(size float32, spans []Span) Node {
	return Height(Code("").Sized(size).font.height(), drawing(func(s *scene, r rect) {
		for _, span := range spans {
			t := Code(span.Text).Sized(size).In(span.Color)
			t.place(s, r)
			taken := t.font.width(plain(span.Text, true))
			if r.x, r.w = r.x+taken, r.w-taken; r.w <= 0 {
				return
			}
		}
	}))
}

// plain makes control and direction characters visible, so that nothing in a text can hide or reorder the rest.
func plain(s string, oneLine bool) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case r == '\n' && !oneLine:
			return r
		case r == '\n', r == '\t':
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(s, "\t", "    "))
}

// blocks is used on the UI thread only.
var blocks = map[blockKey]block{}

type blockKey struct {
	text  string
	font  font
	lines int
	width float32
}

// block is a text broken into lines.
type block struct {
	text  string
	lines []line
	width float32
}

type line struct {
	start int // in block.text
	text  string
}

func (t Text) block(width float32) block {
	if t.tail && t.font.width(t.text) > width+slack {
		rest := t.text[t.font.fit(t.text, t.font.width(t.text)-width+t.font.width("…")):]
		_, size := utf8.DecodeRuneInString(rest)
		t.text = "…" + rest[size:]
	}
	key := blockKey{t.text, t.font, t.lines, width}
	b, ok := blocks[key]
	if !ok {
		if len(blocks) > 8000 {
			clear(blocks)
		}
		b = t.font.wrap(plain(t.text, t.lines == 1), width, t.lines)
		blocks[key] = b
	}
	return b
}

func (f font) wrap(s string, width float32, most int) block {
	b := block{text: s}
	for start := 0; ; {
		rest := s[start:]
		shown, taken := f.firstLine(rest, width)
		if len(b.lines)+1 == most && taken < len(rest) {
			head, _, _ := strings.Cut(rest, "\n")
			shown, taken = strings.TrimRight(head[:f.fit(head, width-f.width("…"))], " ")+"…", len(rest)
		}
		b.lines, b.width = append(b.lines, line{start, shown}), max(b.width, f.width(shown))
		if start += taken; start == len(s) {
			return b
		}
	}
}

// firstLine returns what of s fits on a line, and how many bytes that uses up.
func (f font) firstLine(s string, width float32) (string, int) {
	head, _, broken := strings.Cut(s, "\n")
	room := f.fit(head, width)
	if room == len(head) {
		if broken {
			room++
		}
		return head, room
	}
	end := 0
	for state := -1; end < len(head); {
		var word string
		word, _, _, state = uniseg.FirstLineSegmentInString(head[end:], state)
		if end+len(strings.TrimRight(word, " ")) > room {
			break
		}
		end += len(word)
	}
	if end == 0 { // a word wider than the line
		first, _, _, _ := uniseg.FirstGraphemeClusterInString(head, -1)
		end = max(room, len(first))
	}
	shown := strings.TrimRight(head[:end], " ")
	if end == len(head) && broken {
		end++
	}
	return shown, end
}

func (t Text) measure(width float32) fyne.Size {
	b := t.block(width)
	return fyne.NewSize(min(width, ceil(b.width)), t.font.height()*float32(len(b.lines)))
}

type lineKey struct {
	text  string
	font  font
	color color.NRGBA
}

func (t Text) place(s *scene, r rect) {
	b, ink := t.block(r.w), shade(t.color)
	if t.selectable {
		placeSelection(s, r, b, t.font)
	}
	for i, l := range b.lines {
		at := rect{r.x, r.y + t.font.height()*float32(i), t.font.width(l.text), t.font.height()}
		if l.text == "" || at.w > r.w+1 || !s.sees(at) && len(b.lines) > 1 {
			continue
		}
		if t.centered {
			at.x += (r.w - at.w) / 2
		}
		s.line(at, lineKey{l.text, t.font, ink})
	}
}

func (s *scene) line(r rect, k lineKey) {
	if !k.font.draws(k.text) {
		put(s, k, r, func() *canvas.Text {
			return &canvas.Text{Text: k.text, Color: k.color, TextSize: k.font.size, TextStyle: k.font.style()}
		})
		return
	}
	put(s, k, rect{round(r.x) - overhang, round(r.y), ceil(r.w) + 2*overhang, r.h}, func() *canvas.Raster {
		return canvas.NewRaster(func(w, h int) image.Image { return k.font.picture(k.text, k.color, w, h, s.stage.scale()) })
	})
}

// Lines tells whoever reads the screen which of the scene's objects show which words.
func (s *scene) Lines() map[fyne.CanvasObject]string {
	lines := map[fyne.CanvasObject]string{}
	for key, objects := range s.kept {
		if k, ok := key.(lineKey); ok {
			for _, o := range objects {
				lines[o] = k.text
			}
		}
	}
	return lines
}
