package opencode

import (
	"fmt"
	"os"
)

// offsetOf returns where another process's descriptor stands, or 0.
func offsetOf(pid, fd int) int64 {
	var offset int64
	info, _ := os.ReadFile(fmt.Sprintf("/proc/%d/fdinfo/%d", pid, fd))
	_, _ = fmt.Sscanf(string(info), "pos: %d", &offset)
	return offset
}

// reopen opens the file behind another process's descriptor, even if it has been renamed or deleted.
func reopen(pid, fd int) (*os.File, error) { return os.Open(fmt.Sprintf("/proc/%d/fd/%d", pid, fd)) }
