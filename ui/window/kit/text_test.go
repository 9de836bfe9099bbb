package kit

import (
	"flag"
	"strings"
	"testing"
	"unicode"

	"fyne.io/fyne/v2/test"
	"pgregory.net/rapid"

	"regroup/ui/window/look"
)

func TestWrappedTextFitsAndLosesNothing(t *testing.T) {
	test.NewTempApp(t).Settings().SetTheme(look.Theme{})
	_ = flag.Set("rapid.seed", "1")
	letters := rapid.SampledFrom([]rune("aW iя-/.  \n\r\t\x1b\u202e负责。"))
	rapid.Check(t, func(t *rapid.T) {
		source, width := rapid.StringOfN(letters, 0, 120, -1).Draw(t, "text"), rapid.Float32Range(30, 300).Draw(t, "width")
		most := rapid.IntRange(0, 3).Draw(t, "lines")
		text := Body(source).Lines(most)
		b, shown := text.block(width), ""
		for _, l := range b.lines {
			if shown += l.text; text.font.width(l.text) > width+0.1 {
				t.Fatalf("%q is wider than %v", l.text, width)
			}
			if most == 0 && !strings.HasPrefix(b.text[l.start:], l.text) {
				t.Fatalf("%q is not at %d, so a selection would copy other text", l.text, l.start)
			}
		}
		if strings.ContainsFunc(shown, func(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }) {
			t.Fatalf("%q can hide or reorder text", shown)
		}
		whole := strings.Join(strings.Fields(shown), "") == strings.Join(strings.Fields(b.text), "")
		if most > 0 && len(b.lines) > most || !whole && (most == 0 || !strings.HasSuffix(shown, "…")) {
			t.Fatalf("%q is shown as %+v", source, b.lines)
		}
	})
}

func TestUnderscoreIsDrawnAtEverySize(t *testing.T) {
	test.NewTempApp(t).Settings().SetTheme(look.Theme{Mode: "light"})
	for size := float32(9); size <= 13; size++ {
		w := test.NewTempWindow(t, nil)
		NewStage(w.Canvas(), Code("").Sized(40).measure(0).AddWidthHeight(40, 0), func() Node { return Code("_").Sized(size) }).Redraw()
		picture, darkest := w.Canvas().Capture(), uint32(0xffff)
		for y := range picture.Bounds().Dy() {
			for x := range picture.Bounds().Dx() {
				red, _, _, _ := picture.At(x, y).RGBA()
				darkest = min(darkest, red)
			}
		}
		if darkest > 0xd000 {
			t.Errorf("no underscore at size %v", size)
		}
	}
}
