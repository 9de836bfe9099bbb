// Under the race detector the sandbox adds this file to Regroup's programs. Nobody reads the stderr of
// a hook or a pane, and Regroup gives its children a clean environment, so each sets GORACE for itself.
package main

import (
	"os"
	"path/filepath"
	"syscall"
)

var raceFolder string

func init() {
	if os.Getenv("GORACE") != "" {
		_ = os.Unsetenv("GORACE")
		return
	}
	self, _ := os.Executable()
	options := "GORACE=atexit_sleep_ms=0 exitcode=0 log_path=" + filepath.Join(raceFolder, filepath.Base(self))
	panic(syscall.Exec(self, os.Args, append(os.Environ(), options)))
}
