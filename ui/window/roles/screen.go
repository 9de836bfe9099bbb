package roles

import (
	"image/color"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"regroup/ui/window/kit"
	"regroup/ui/window/look"
)

// escapes are what tmux writes among a pane's letters: styles, links, and the shifts to line drawing.
var escapes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("\x1b\\[([0-9;:]*)m|\x1b\\][^\a\x1b]*(?:\a|\x1b\\\\)|[\x0e\x0f]")
})

// painted splits a pane's text into lines of spans, and gives it as plain text too. Only the colour
// of letters is kept, and made light enough to read, so an agent can hide nothing.
func painted(screen string) (lines [][]kit.Span, plain string) {
	var (
		p     pen
		whole strings.Builder
	)
	for line := range strings.SplitSeq(screen, "\n") {
		var spans []kit.Span
		write := func(s string) {
			whole.WriteString(s)
			if last := len(spans) - 1; last >= 0 && (spans[last].Color == p.color() || strings.TrimSpace(s) == "") {
				spans[last].Text += s
			} else if s != "" {
				spans = append(spans, kit.Span{Text: s, Color: p.color()})
			}
		}
		from := 0
		for _, at := range escapes().FindAllStringSubmatchIndex(line, -1) {
			write(line[from:at[0]])
			if from = at[1]; at[2] >= 0 {
				p.change(strings.Split(line[at[2]:at[3]], ";"))
			}
		}
		write(line[from:])
		if last := len(spans) - 1; last >= 0 {
			spans[last].Text = strings.TrimRight(spans[last].Text, " ")
		}
		lines = append(lines, spans)
		whole.WriteByte('\n')
	}
	plain = strings.TrimRight(whole.String(), " \n")
	return lines[:strings.Count(plain, "\n")+1], plain
}

type pen struct {
	ink look.Color
	dim bool
}

func (p *pen) color() look.Color {
	switch {
	case p.ink != "":
		return p.ink
	case p.dim:
		return look.ScreenFaint
	}
	return look.ScreenInk
}

func (p *pen) change(codes []string) {
	next := func() (n int) {
		if len(codes) > 0 {
			n, _ = strconv.Atoi(strings.ReplaceAll(codes[0], ":", "00")) // 4:3 is an underline, and must not read as 0
			codes = codes[1:]
		}
		return n
	}
	for len(codes) > 0 {
		switch code := next(); {
		case code == 0:
			*p = pen{}
		case code == 2, code == 22:
			p.dim = code == 2
		case code == 39:
			p.ink = ""
		case code >= 30 && code <= 37, code >= 90 && code <= 97:
			p.ink = look.OnScreen(indexed(code % 10))
		case code == 38, code == 48, code == 58:
			var c color.NRGBA
			if next() == 5 {
				c = indexed(next())
			} else {
				c = color.NRGBA{R: uint8(next()), G: uint8(next()), B: uint8(next())}
			}
			if code == 38 {
				p.ink = look.OnScreen(c)
			}
		}
	}
}

// indexed is one of a terminal's 256 colours. The bright eight look like the first eight.
func indexed(n int) color.NRGBA {
	level := func(step int) uint8 { return uint8(min(step, 1)*55 + step*40) }
	switch {
	case n < 16:
		c := [...]uint32{0x8e91a0, 0xff8084, 0x4cc38a, 0xf5b544, 0x7aa2ff, 0xd592f5, 0x56c8d8, 0xdcdde4}[n%8]
		return color.NRGBA{R: uint8(c >> 16), G: uint8(c >> 8), B: uint8(c)}
	case n < 232:
		return color.NRGBA{R: level((n - 16) / 36), G: level((n - 16) / 6 % 6), B: level((n - 16) % 6)}
	}
	grey := uint8(8 + 10*(n-232))
	return color.NRGBA{R: grey, G: grey, B: grey}
}
