package look

import (
	"fmt"
	"image"
	"image/color"
	"strings"

	"github.com/fyne-io/oksvg"
	"github.com/srwiley/rasterx"
)

// Glyph is a line drawing on a grid of 24, as SVG elements.
type Glyph string

const (
	ring  = `<circle cx="12" cy="12" r="8.5"/>`
	solid = ` fill="currentColor"/>`
)

// Each state of a role has a shape of its own, so that colour is never the only sign.
const (
	Vacant   Glyph = `<path d="M9.8 3.8h4.4M9.8 20.2h4.4M3.8 9.8v4.4M20.2 9.8v4.4M6 6h.1M18 6h.1M6 18h.1M18 18h.1"/>`
	Starting Glyph = `<path d="M12 3v3M12 18v3M3 12h3M18 12h3M5.6 5.6l2.2 2.2M16.2 16.2l2.2 2.2M5.6 18.4l2.2-2.2M16.2 7.8l2.2-2.2"/>`
	Working  Glyph = ring + `<path d="M10.3 9l4.6 3l-4.6 3z"` + solid
	Idle     Glyph = ring + `<circle cx="12" cy="12" r="3"` + solid
	Alert    Glyph = `<path d="M12 3.5l9.5 16.5h-19zM12 10v4M12 17h.1"/>`
	Limited  Glyph = `<path d="M6 3.5h12M6 20.5h12M7.5 3.5v3.5l9 10v3.5M16.5 3.5v3.5l-9 10v3.5"/>`
	Offline  Glyph = ring + `<path d="M6.2 6.2l11.6 11.6"/>`
	Stopped  Glyph = `<rect x="5.5" y="5.5" width="13" height="13" rx="2" ry="2"/>`
	Unknown  Glyph = ring + `<path d="M9.6 10c0-3.2 4.8-3.2 4.8-.2c0 1.6-2.4 1.6-2.4 3.2M12 16h.1"/>`
)

// The states of a task.
const (
	Todo    Glyph = ring
	Doing   Glyph = ring + `<path d="M12 7.5c6 0 6 9 0 9z"` + solid
	Review  Glyph = `<path d="M2.5 12c4.5-8.5 14.5-8.5 19 0c-4.5 8.5-14.5 8.5-19 0z"/><circle cx="12" cy="12" r="2.5"/>`
	Blocked Glyph = ring + `<path d="M8 12h8"/>`
	Done    Glyph = ring + `<path d="M8.3 12.3l2.6 2.6l4.8-5.3"/>`
)

// Things and actions.
const (
	Team     Glyph = `<circle cx="12" cy="5.5" r="2.5"/><circle cx="5.5" cy="18.5" r="2.5"/><circle cx="18.5" cy="18.5" r="2.5"/><path d="M12 8v4M5.5 16v-4h13v4"/>`
	History  Glyph = ring + `<path d="M12 7.5v4.5l3 2"/>`
	Health   Glyph = `<path d="M3 12h4l3-7.5l4 15l3-7.5h4"/>`
	Settings Glyph = `<path d="M4 7.5h8M18 7.5h2M4 16.5h2M12 16.5h8"/><circle cx="15" cy="7.5" r="2.7"/><circle cx="9" cy="16.5" r="2.7"/>`
	Search   Glyph = `<circle cx="10.5" cy="10.5" r="6.5"/><path d="M15.5 15.5l5 5"/>`
	Plus     Glyph = `<path d="M12 5v14M5 12h14"/>`
	Close    Glyph = `<path d="M6 6l12 12M18 6l-12 12"/>`
	Tick     Glyph = `<path d="M5 12.5l4.5 4.5l9.5-10"/>`
	More     Glyph = `<circle cx="5" cy="12" r=".9"/><circle cx="12" cy="12" r=".9"/><circle cx="19" cy="12" r=".9"/>`
	Down     Glyph = `<path d="M7 10l5 5l5-5"/>`
	Right    Glyph = `<path d="M10 7l5 5l-5 5"/>`
	Terminal Glyph = `<rect x="3" y="4.5" width="18" height="15" rx="2.5" ry="2.5"/><path d="M7.5 9.5l2.5 2.5l-2.5 2.5M13 15h3.5"/>`
	Restore  Glyph = `<path d="M4 12c0 4.4 3.6 8 8 8s8-3.6 8-8s-3.6-8-8-8c-3.2 0-5.5 2-8 4.5M4 4v4.5h4.5"/>`
	Message  Glyph = `<path d="M4 7q0-2.5 2.5-2.5h11q2.5 0 2.5 2.5v7q0 2.5-2.5 2.5h-9l-4.5 4z"/>`
	Send     Glyph = `<path d="M12 19v-14M6 11l6-6l6 6"/>`
	Board    Glyph = `<rect x="3.5" y="4" width="17" height="16" rx="2.5" ry="2.5"/><path d="M8 8v6M12 8v3M16 8v8"/>`
	Note     Glyph = `<path d="M5.5 3.5h8.5l4.5 4.5v12.5h-13zM9 12h6M9 16h6"/>`
	Folder   Glyph = `<path d="M3.5 5h6l2 3h9v11h-17z"/>`
	Machine  Glyph = `<rect x="3" y="4.5" width="18" height="12" rx="2" ry="2"/><path d="M8.5 20.5h7M12 16.5v4"/>`
	Advice   Glyph = `<path d="M12 3q1 8 9 9q-8 1-9 9q-1-8-9-9q8-1 9-9z"/>`
	Copy     Glyph = `<rect x="9" y="9" width="11.5" height="11.5" rx="2" ry="2"/><path d="M5 15h-1.5v-11.5h11.5v1.5"/>`
	Info     Glyph = ring + `<path d="M12 11.5v4.5M12 8h.1"/>`
	Person   Glyph = `<circle cx="12" cy="8" r="4"/><path d="M4.5 20.5c1-7.5 14-7.5 15 0"/>`
	Link     Glyph = `<path d="M9.5 7.5h-2c-6 0-6 9 0 9h2M14.5 7.5h2c6 0 6 9 0 9h-2M8.5 12h7"/>`
	Pause    Glyph = `<path d="M9 5.5v13M15 5.5v13"/>`
)

// Draw renders the glyph in a square of that many pixels. Fyne's own SVG images
// are parsed again at each refresh, and do not scale their strokes.
func (g Glyph) Draw(pixels int, c color.NRGBA) image.Image {
	img := image.NewRGBA(image.Rect(0, 0, pixels, pixels))
	source := fmt.Sprintf(`<svg viewBox="0 0 24 24"><g fill="none" stroke="currentColor" stroke-width="%f" stroke-linecap="round" stroke-linejoin="round">%s</g></svg>`,
		float64(pixels)/12, g)
	icon, err := oksvg.ReadReplacingCurrentColor(strings.NewReader(source), fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B))
	if err != nil {
		panic(err) // the glyphs are constants
	}
	icon.SetTarget(0, 0, float64(pixels), float64(pixels))
	icon.Draw(rasterx.NewDasher(pixels, pixels, rasterx.NewScannerGV(pixels, pixels, img, img.Bounds())), 1)
	return img
}
