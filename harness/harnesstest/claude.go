//go:build linux

package harnesstest

import "net/http"

// Claude is the rig of that harness.
var Claude = Rig{
	Name:      "claude",
	Configure: func(*Machine, string, []string) {},
	Serve:     func(*http.ServeMux, *Model) {},
}
