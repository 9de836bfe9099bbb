//go:build linux

package harnesstest

import "net/http"

// OpenCode is the rig of that harness.
var OpenCode = Rig{
	Name:      "opencode",
	Configure: func(*Machine, string, []string) {},
	Serve:     func(*http.ServeMux, *Model) {},
}
