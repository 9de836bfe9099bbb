//go:build linux

package main

import (
	"flag"
	"os"
	"testing"

	"regroup/harness/harnesstest"
)

// The sandbox has another home, and so does not know this folder.
var cacheDir = flag.String("cache", "", "the user's cache folder")

func TestMain(m *testing.M) {
	if cache, _ := os.UserCacheDir(); harnesstest.Source() == "" {
		os.Args = append(os.Args, "-cache="+cache)
	}
	harnesstest.Main(m.Run, harnesstest.Desktop)
}
