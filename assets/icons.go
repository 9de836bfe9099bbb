package assets

import "embed"

//go:generate go run icons/render.go

//go:embed icons/*.svg icons/*.png icons/*.ico
var icons embed.FS

// Icon is one of Regroup's pictures.
type Icon string

// The app's icon, and the tray's. The tray's differ in shape as well as in colour.
const (
	IconApp      Icon = "app"
	IconWell     Icon = "well"
	IconNeedsYou Icon = "needs-you"
	IconOffline  Icon = "offline"
)

// PNG is the icon at 256 pixels for the app, 64 for the tray.
func (i Icon) PNG() []byte { return i.file(".png") }

// ICO is the icon as Windows wants it, in several sizes.
func (i Icon) ICO() []byte { return i.file(".ico") }

// SVG is the icon's source.
func (i Icon) SVG() []byte { return i.file(".svg") }

func (i Icon) file(ext string) []byte {
	data, _ := icons.ReadFile("icons/" + string(i) + ext) // embedded for each constant above
	return data
}
