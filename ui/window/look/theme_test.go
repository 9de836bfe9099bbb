package look

import (
	"image/color"
	"testing"

	"fyne.io/fyne/v2/theme"
)

func TestTextHasTheContrastThatWCAGAsksFor(t *testing.T) {
	pairs := [][2]Color{{OnFill, AccentFill}, {OnFill, BadFill}, {ScreenInk, Screen}, {ScreenFaint, Screen}, {OnScreen(color.NRGBA{B: 0x80}), Screen}}
	for _, ink := range []Color{Ink, Muted, Faint, Accent, Good, Warn, Bad} {
		for _, back := range []Color{Page, Side, Card, Raised} {
			pairs = append(pairs, [2]Color{ink, back})
		}
	}
	for _, mode := range []string{"light", "dark"} {
		for _, pair := range pairs {
			of := func(c Color) float64 { return luminance(Theme{mode}.Color(c, theme.VariantLight).(color.NRGBA)) + 0.05 }
			if a, b := of(pair[0]), of(pair[1]); max(a, b)/min(a, b) < 4.5 {
				t.Errorf("%s: %s on %s is %.1f to 1", mode, pair[0], pair[1], max(a, b)/min(a, b))
			}
		}
	}
}
