// Package look holds the window's colours, sizes and glyphs.
package look

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image/color"
	"math"
	"strconv"
	"strings"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
)

// Color names a colour by its purpose. The empty one is transparent.
type Color = fyne.ThemeColorName

// The window's colours. Fyne's own names are used where they mean the same, so that its widgets match.
const (
	Page   = theme.ColorNameBackground
	Ink    = theme.ColorNameForeground
	Faint  = theme.ColorNamePlaceHolder
	Line   = theme.ColorNameSeparator
	Hover  = theme.ColorNameHover
	Accent = theme.ColorNamePrimary
	OnFill = theme.ColorNameForegroundOnPrimary
	Good   = theme.ColorNameSuccess
	Warn   = theme.ColorNameWarning
	Bad    = theme.ColorNameError
	Marked = theme.ColorNameSelection
	Raised = theme.ColorNameOverlayBackground
	Shadow = theme.ColorNameShadow

	Side        Color = "side"
	Card        Color = "card"
	Well        Color = "well"
	Knob        Color = "knob"
	Edge        Color = "edge"
	Muted       Color = "muted"
	Chosen      Color = "chosen"
	Veil        Color = "veil"
	AccentFill  Color = "accentFill"
	BadFill     Color = "badFill"
	AccentWash  Color = "accentWash"
	GoodWash    Color = "goodWash"
	WarnWash    Color = "warnWash"
	BadWash     Color = "badWash"
	Screen      Color = "screen"
	ScreenInk   Color = "screenInk"
	ScreenFaint Color = "screenFaint"
)

// shades returns a colour as 0xRRGGBBAA, light and dark.
func shades(name Color) (light, dark uint32) {
	switch name {
	case Page:
		return 0xfbfbfcff, 0x111216ff
	case Side:
		return 0xf3f3f6ff, 0x0b0c0fff
	case Card, theme.ColorNameButton:
		return 0xffffffff, 0x191a20ff
	case Raised, theme.ColorNameMenuBackground:
		return 0xffffffff, 0x1e1f26ff
	case Well:
		return 0x14163c0c, 0xffffff0a
	case Knob:
		return 0xffffffff, 0x2f313bff
	case Ink:
		return 0x1c1d24ff, 0xececf1ff
	case Muted:
		return 0x5c5f6eff, 0xa0a3b1ff
	case Faint, theme.ColorNameDisabled:
		return 0x696d7dff, 0x898c9cff
	case Line:
		return 0xe6e6ebff, 0x2b2c35ff
	case Edge:
		return 0xd5d6deff, 0x3a3c48ff
	case Hover:
		return 0x14163c0d, 0xffffff0f
	case Chosen:
		return 0x14163c14, 0xffffff17
	case Veil:
		return 0x14162850, 0x000000a0
	case Shadow:
		return 0x14162806, 0x00000014
	case Accent:
		return 0x4f50d8ff, 0x989dffff
	case AccentFill:
		return 0x5558e3ff, 0x5b5fe8ff
	case AccentWash:
		return 0x5558e314, 0x7c83f71f
	case Marked, theme.ColorNameFocus:
		return 0x5558e338, 0x7c83f755
	case OnFill:
		return 0xffffffff, 0xffffffff
	case Good:
		return 0x167d4bff, 0x4cc38aff
	case GoodWash:
		return 0x1fa36318, 0x4cc38a1c
	case Warn:
		return 0x9c5d00ff, 0xf5b544ff
	case WarnWash:
		return 0xf5a62322, 0xf5b5441a
	case Bad:
		return 0xc62f35ff, 0xff8084ff
	case BadFill:
		return 0xd0353aff, 0xd0353aff
	case BadWash:
		return 0xdc3e4214, 0xff63691a
	case Screen:
		return 0x17181dff, 0x08090bff
	case ScreenFaint:
		return 0x8e91a0ff, 0x8e91a0ff
	case ScreenInk:
		return 0xdcdde4ff, 0xdcdde4ff
	case theme.ColorNameScrollBar:
		return 0x14163c40, 0xffffff38
	}
	if hex, ok := strings.CutPrefix(string(name), "#"); ok {
		c, _ := strconv.ParseUint(hex+"ff", 16, 32)
		return uint32(c), uint32(c)
	}
	return 0, 0
}

// OnScreen is a terminal's colour, lightened until it can be read on Screen.
func OnScreen(c color.NRGBA) Color {
	for luminance(c) < 0.22 {
		c.R, c.G, c.B = c.R+(255-c.R)/12, c.G+(255-c.G)/12, c.B+(255-c.B)/12
	}
	return Color(fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B))
}

func luminance(c color.NRGBA) float64 {
	linear := func(v uint8) float64 { return math.Pow((float64(v)/255+0.055)/1.055, 2.4) }
	return 0.2126*linear(c.R) + 0.7152*linear(c.G) + 0.0722*linear(c.B)
}

// Theme is Regroup's Fyne theme. Mode is "light", "dark", or empty to follow the system.
type Theme struct{ Mode string }

// Color implements fyne.Theme.
func (t Theme) Color(name Color, variant fyne.ThemeVariant) color.Color {
	switch name {
	case "", theme.ColorNameScrollBarBackground, theme.ColorNameInputBackground, theme.ColorNameInputBorder: // a field draws its own box
		return color.Transparent // this very value, which Fyne does not paint
	}
	switch t.Mode {
	case "light":
		variant = theme.VariantLight
	case "dark":
		variant = theme.VariantDark
	}
	c, dark := shades(name)
	if variant == theme.VariantDark {
		c = dark
	}
	if c == 0 {
		return theme.DefaultTheme().Color(name, variant)
	}
	return color.NRGBA{R: uint8(c >> 24), G: uint8(c >> 16), B: uint8(c >> 8), A: uint8(c)}
}

// Size implements fyne.Theme.
func (Theme) Size(name fyne.ThemeSizeName) float32 {
	switch name {
	case theme.SizeNameText:
		return 13
	case theme.SizeNameInnerPadding:
		return 7
	case theme.SizeNameInputRadius:
		return 6
	case theme.SizeNameScrollBar:
		return 9
	}
	return theme.DefaultTheme().Size(name)
}

// Font implements fyne.Theme.
func (Theme) Font(style fyne.TextStyle) fyne.Resource {
	if style.Monospace {
		return mono()
	}
	return theme.DefaultTheme().Font(style)
}

// mono is Fyne's fixed-width font with a deeper descent. Fyne rounds the baseline down, and at most sizes cuts the underscore off.
var mono = sync.OnceValue(func() fyne.Resource {
	const tableOffset, descender = 8, 6 // in an OpenType table record, and in the hhea table
	font := bytes.Clone(theme.DefaultTextMonospaceFont().Content())
	field := font[binary.BigEndian.Uint32(font[bytes.Index(font, []byte("hhea"))+tableOffset:])+descender:]
	binary.BigEndian.PutUint16(field, uint16(int16(binary.BigEndian.Uint16(field))*3/2))
	return fyne.NewStaticResource("mono.ttf", font)
})

// Icon implements fyne.Theme.
func (Theme) Icon(name fyne.ThemeIconName) fyne.Resource { return theme.DefaultTheme().Icon(name) }

// Wash is the pale background that goes with a signal colour.
func Wash(c Color) Color {
	switch c {
	case Accent:
		return AccentWash
	case Good:
		return GoodWash
	case Warn:
		return WarnWash
	case Bad:
		return BadWash
	}
	return Well
}
