package tray

import (
	"unsafe"

	"golang.org/x/sys/windows"

	"regroup/assets"
)

// joinDesktop reports whether Explorer has its taskbar yet. systray offers its icon only once.
func (*tray) joinDesktop() bool {
	findWindow := windows.NewLazySystemDLL("user32.dll").NewProc("FindWindowExW")
	taskbar, _, _ := findWindow.Call(uintptr(windows.GetDesktopWindow()), 0, uintptr(unsafe.Pointer(windows.StringToUTF16Ptr("Shell_TrayWnd"))), 0)
	return taskbar != 0
}

func prepareIcon() {}

func iconBytes(icon assets.Icon) []byte { return icon.ICO() }
