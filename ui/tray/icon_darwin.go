package tray

import "regroup/assets"

// joinDesktop has nothing to wait for: a LaunchAgent of the Aqua session starts after the menu bar.
func (*tray) joinDesktop() bool { return true }

func prepareIcon() {}

func iconBytes(icon assets.Icon) []byte { return icon.PNG() }
