package tray

import (
	"context"

	"fyne.io/systray"

	"regroup/assets"
	"regroup/ui/notify"
)

// joinDesktop reports whether there is a session bus, without which systray crashes. The tray ends with that bus.
func (t *tray) joinDesktop() bool {
	conn, err := notify.Bus()
	if err == nil {
		context.AfterFunc(conn.Context(), t.quit)
	}
	return err == nil
}

// prepareIcon sets the name by which a panel remembers the icon, which systray reads only at its start.
func prepareIcon() { systray.SetTitle("Regroup") }

func iconBytes(icon assets.Icon) []byte { return icon.PNG() }
