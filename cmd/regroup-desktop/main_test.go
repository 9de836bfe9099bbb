//go:build linux

package main

import (
	"flag"
	"log"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"regroup/harness/harnesstest"
)

// The sandbox has another home, and so does not know this folder.
var cacheDir = flag.String("cache", "", "the user's cache folder")

func TestMain(m *testing.M) {
	if cache, _ := os.UserCacheDir(); harnesstest.Source() == "" {
		os.Args = append(os.Args, "-cache="+cache)
	}
	harnesstest.Main(func() int {
		// sshd gives each terminal to the group tty, if there is one, and the sandbox has no such id.
		if err := unix.Mount(os.DevNull, "/etc/group", "", unix.MS_BIND, ""); err != nil {
			log.Fatal("hide the groups in the sandbox: ", err)
		}
		return m.Run()
	}, programs()...)
}
