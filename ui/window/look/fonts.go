package look

import (
	"cmp"
	"io"
	"log"
	"os"
	"slices"
	"sync"
	"unicode"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/fontscan"
	"golang.org/x/image/font/sfnt"
)

var (
	plainFont, boldFont, monoFont = bundled(theme.DefaultTextFont), bundled(theme.DefaultTextBoldFont), bundled(theme.DefaultTextMonospaceFont)
	plainHan, boldHan             = installedHan(font.WeightNormal), installedHan(font.WeightBold)
)

// Letter finds a letter that stands alone: Latin, Cyrillic, Greek, Chinese, or a sign. The font is nil
// for one that joins or changes its neighbours, for an emoji, and where no font has it.
func Letter(r rune, bold, mono bool) (*sfnt.Font, sfnt.GlyphIndex) {
	own, han := plainFont, plainHan
	switch {
	case mono:
		own = monoFont
	case bold:
		own, han = boldFont, boldHan
	}
	var fonts []func() *sfnt.Font
	switch {
	case unicode.In(r, unicode.Mark, unicode.Cf) || r > 0xffff:
	case r >= 0x2e80 && r <= 0x9fff, r >= 0xff00 && r <= 0xffef:
		fonts = append(fonts, han)
	case unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Greek, unicode.Common):
		fonts = append(fonts, own, monoFont)
	}
	for _, load := range fonts {
		if f := load(); f != nil {
			if index, _ := f.GlyphIndex(nil, r); index != 0 {
				return f, index
			}
		}
	}
	return nil, 0
}

func bundled(resource func() fyne.Resource) func() *sfnt.Font {
	return sync.OnceValue(func() *sfnt.Font {
		f, _ := sfnt.Parse(resource().Content())
		return f
	})
}

// installedHan is the system's font with the simplified forms, nearest to a weight. It is read from
// its file letter by letter. Fyne would take any font that has the letter, and never a bold one.
func installedHan(weight font.Weight) func() *sfnt.Font {
	families := []string{"notosanscjksc", "sourcehansanssc", "notosanssc", "microsoftyahei", "pingfangsc", "hiraginosansgb", "wenquanyimicrohei"}
	return sync.OnceValue(func() *sfnt.Font {
		all, _ := fontscan.SystemFonts(log.New(io.Discard, "", 0), "")
		all = slices.DeleteFunc(all, func(f fontscan.Footprint) bool { return !slices.Contains(families, f.Family) })
		slices.SortStableFunc(all, func(a, b fontscan.Footprint) int {
			offA, offB := a.Aspect.Weight-weight, b.Aspect.Weight-weight
			return cmp.Or(slices.Index(families, a.Family)-slices.Index(families, b.Family), cmp.Compare(offA*offA, offB*offB))
		})
		for _, found := range all {
			file, err := os.Open(found.Location.File)
			if err != nil {
				continue
			}
			if set, err := sfnt.ParseCollectionReaderAt(file); err == nil {
				if f, err := set.Font(int(found.Location.Index)); err == nil {
					return f
				}
			}
			_ = file.Close()
		}
		return nil
	})
}
