//go:build linux

package harnesstest

import "net/http"

// Codex is the rig of that harness.
var Codex = Rig{
	Name:      "codex",
	Configure: func(*Machine, string, []string) {},
	Serve:     func(*http.ServeMux, *Model) {},
}
