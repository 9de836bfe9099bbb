//go:build linux

package main

import "testing"

func TestOnlyAStepToFewerRightsIsNarrower(t *testing.T) {
	const readOnly, free = "sandbox_mode=read-only approval_policy=on-request", "sandbox_mode=danger-full-access approval_policy=never"
	for _, tt := range []struct {
		harness, mode, than string
		want                bool
	}{
		{"claude", "plan", "acceptEdits", true}, {"claude", "auto", "default", false}, {"claude", "default", "default", false},
		{"codex", readOnly, free, true}, {"codex", free, readOnly, false}, {"codex", readOnly + " model_reasoning_effort=low", readOnly, false},
		{"opencode", "plan", "build", true}, {"opencode", "build", "build+auto", true}, {"opencode", "docs", "build", false},
	} {
		if got := harnesses().Get(tt.harness).Narrower(tt.mode, tt.than); got != tt.want {
			t.Errorf("%s: %q narrower than %q is %v", tt.harness, tt.mode, tt.than, got)
		}
	}
}
