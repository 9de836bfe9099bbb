//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// witness locks the open session, in the folder ~/witness if a test has made that. Where a
// live process has the lock, it leaves SESSION.twice there, however short the overlap is.
func (a *agent) witness() {
	_ = a.held.Close()
	path := filepath.Join(os.Getenv("HOME"), "witness", a.session)
	var err error
	if a.held, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600); err != nil {
		return
	}
	// Not flock, which a child would share until it execs.
	for lock := (syscall.Flock_t{Type: syscall.F_WRLCK}); syscall.FcntlFlock(a.held.Fd(), syscall.F_SETLK, &lock) != nil; {
		holder := lock
		if syscall.FcntlFlock(a.held.Fd(), syscall.F_GETLK, &holder) != nil {
			return
		}
		// A killed process keeps its locks until its last thread is gone.
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", holder.Pid))
		if len(stat) > 0 && !strings.Contains(string(stat), ") Z ") && !strings.Contains(string(stat), ") X ") {
			_ = os.WriteFile(path+".twice", fmt.Appendf(nil, "pids %d and %d", holder.Pid, os.Getpid()), 0o600)
			return
		}
	}
}
