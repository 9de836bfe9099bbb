package kit

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"

	"regroup/ui/window/look"
)

// font measures and draws a line. Fyne builds a shaper for each text and draws each letter anew, which
// took a third of the time to open. It gets only the lines that need shaping, or have an emoji.
type font struct {
	size       float32
	bold, mono bool
}

func (f font) style() fyne.TextStyle { return fyne.TextStyle{Bold: f.bold, Monospace: f.mono} }

func (f font) height() float32 {
	if f.mono {
		return round(f.size * 1.4)
	}
	return ceil(f.size * 1.5)
}

func ceil(v float32) float32 { return float32(math.Ceil(float64(v))) }

// letter is where a character comes from, and its width. One with no font is Fyne's to draw.
type letter struct {
	from    *sfnt.Font
	index   sfnt.GlyphIndex
	advance float32
}

type letterKey struct {
	font font
	r    rune
}

type stampKey struct {
	letterKey
	scale    float32
	quarters fixed.Int26_6 // of a pixel, right of the grid
}

// These are used on the UI thread only.
var (
	letters = map[letterKey]letter{}
	stamps  = map[stampKey]*image.Alpha{}
	scratch sfnt.Buffer
)

// large is the size at which widths are asked for, so that their rounding does not add up.
const large = 1024

func (f font) letter(r rune) letter {
	l, ok := letters[letterKey{f, r}]
	if ok {
		return l
	}
	if l.from, l.index = look.Letter(r, f.bold, f.mono); l.from == nil {
		l.advance = f.byFyne(string(r))
	} else {
		wide, _ := l.from.GlyphAdvance(&scratch, l.index, large<<6, 0)
		l.advance = float32(wide) / 64 * f.size / large
	}
	letters[letterKey{f, r}] = l
	return l
}

func (f font) byFyne(s string) float32 { return fyne.MeasureText(s, f.size, f.style()).Width }

func (f font) draws(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return f.letter(r).from == nil })
}

// width ignores kerning, so that the widths of parts add up.
func (f font) width(s string) (w float32) {
	for _, r := range s {
		w += f.letter(r).advance
	}
	return w
}

// fit returns how many bytes of s fit into width.
func (f font) fit(s string, width float32) int {
	for i, r := range s {
		if width -= f.letter(r).advance; width < -slack {
			return i
		}
	}
	return len(s)
}

// shaped is the width of s as it is drawn.
func (f font) shaped(s string) float32 {
	if !f.draws(s) {
		return f.byFyne(s)
	}
	return f.set(s, func(rune, float32) {})
}

// set tells where each letter begins, and returns where the last one ends.
func (f font) set(s string, at func(r rune, x float32)) (x float32) {
	var last letter
	for _, r := range s {
		l := f.letter(r)
		if l.from == last.from && r < 0x500 {
			kern, _ := l.from.Kern(&scratch, last.index, l.index, large<<6, 0)
			x += float32(kern) / 64 * f.size / large
		}
		at(r, x)
		x, last = x+l.advance, l
	}
	return x
}

// overhang is the room, beside a line, for letters that reach past their width.
const overhang = 2

// picture draws a line at so many pixels per point, with its capitals centred.
func (f font) picture(s string, ink color.Color, w, h int, scale float32) image.Image {
	const halfCapital = 0.357
	picture, paint := image.NewRGBA(image.Rect(0, 0, w, h)), image.NewUniform(ink)
	baseline := int(round(float32(h)/2 + f.size*halfCapital*scale))
	f.set(s, func(r rune, x float32) {
		quarters := int(round((x + overhang) * scale * 4))
		stamp := f.stamp(stampKey{letterKey{f, r}, scale, fixed.Int26_6(quarters % 4)})
		draw.DrawMask(picture, stamp.Rect.Add(image.Pt(quarters/4, baseline)), paint, image.Point{}, stamp, stamp.Rect.Min, draw.Over)
	})
	return picture
}

// stamp is a letter's shape, around its origin.
func (f font) stamp(key stampKey) *image.Alpha {
	if stamps[key] == nil {
		if len(stamps) > 20_000 {
			clear(stamps)
		}
		stamps[key] = &image.Alpha{}
		face, _ := opentype.NewFace(f.letter(key.r).from, &opentype.FaceOptions{Size: float64(f.size * key.scale), DPI: 72})
		if area, mask, _, _, ok := face.Glyph(fixed.Point26_6{X: key.quarters * 16}, key.r); ok {
			stamps[key] = &image.Alpha{Pix: slices.Clone(mask.(*image.Alpha).Pix), Stride: area.Dx(), Rect: area}
		}
	}
	return stamps[key]
}
