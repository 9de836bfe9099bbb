//go:build linux

package main

import (
	"slices"
	"strings"
	"testing"
)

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

func TestOnlyArgumentsAboutPermissionsGiveAnotherMode(t *testing.T) {
	for _, tt := range []struct {
		harness, before, after string
		differ                 bool
	}{
		{"claude", "--allow-dangerously-skip-permissions", "", true},
		{"claude", "--settings gone.json", "", true},
		{"claude", "", `--settings {"permissions":{"defaultMode":"plan"}}`, true},
		{"claude", "--dangerously-skip-permissions", "--add-dir /docs --dangerously-skip-permissions --settings {}", false},
		{"codex", "--yolo", "", true},
		{"codex", "-c sandbox_mode=read-only", "-c sandbox_mode=workspace-write", true},
		{"codex", "-s read-only", "--sandbox read-only -c model_reasoning_effort=high", false},
		{"opencode", "--agent plan", "--agent plan --auto", true},
		{"opencode", "--auto", "--auto --model mock/other", false},
	} {
		h := harnesses().Get(tt.harness)
		if same := slices.Equal(h.ModeGiven(strings.Fields(tt.before)), h.ModeGiven(strings.Fields(tt.after))); same == tt.differ {
			t.Errorf("%s: %q and %q give the same: %v", tt.harness, tt.before, tt.after, same)
		}
	}
}
