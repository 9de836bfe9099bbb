package kit

import (
	"math"
	"runtime"
	"strings"
	"unicode"
	"unicode/utf8"

	"fyne.io/fyne/v2"

	"regroup/ui/window/look"
)

type font struct {
	size       float32
	bold, mono bool
}

func (f font) style() fyne.TextStyle { return fyne.TextStyle{Bold: f.bold, Monospace: f.mono} }

// source names the font of a text that needs no other. Without one, Fyne loads its emoji font
// again for each style and looks through the system's, which takes most of the window's memory.
func (f font) source(s string) fyne.Resource {
	if strings.ContainsFunc(s, func(r rune) bool {
		return r > 'ſ' && (r < 'Ѐ' || r > 'џ') && !strings.ContainsRune("…•–—‘’“”", r)
	}) {
		return nil
	}
	return look.Theme{}.Font(f.style())
}

// lift raises a line that begins in Chinese. Fyne takes the baseline from the first letter's font, and Linux's Noto CJK has a low one.
func (f font) lift(s string) float32 {
	if first, _ := utf8.DecodeRuneInString(s); runtime.GOOS == "linux" && !f.mono && unicode.Is(unicode.Han, first) {
		return round(f.size / 8)
	}
	return 0
}

// shaped is the exact width of s.
func (f font) shaped(s string) float32 {
	size, _ := fyne.CurrentApp().Driver().RenderedTextSize(s, f.size, f.style(), f.source(s))
	return size.Width
}

func (f font) height() float32 {
	if f.mono {
		return round(f.size * 1.4)
	}
	return ceil(f.size * 1.5)
}

func ceil(v float32) float32 { return float32(math.Ceil(float64(v))) }

type letter struct {
	font font
	r    rune
}

// advances is used on the UI thread only.
var advances = map[letter]float32{}

// advance is a letter's width. Adding these up ignores kerning, and is a hundred times faster than shaping.
func (f font) advance(r rune) float32 {
	w, ok := advances[letter{f, r}]
	if !ok {
		w = f.shaped(string(r))
		advances[letter{f, r}] = w
	}
	return w
}

func (f font) width(s string) (w float32) {
	for _, r := range s {
		w += f.advance(r)
	}
	return w
}

// fit returns how many bytes of s fit into width.
func (f font) fit(s string, width float32) int {
	for i, r := range s {
		if width -= f.advance(r); width < -slack {
			return i
		}
	}
	return len(s)
}
