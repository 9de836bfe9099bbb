package spawn

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// HideWindow is left off: it would also hide the first window of a graphical child.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP}
}
