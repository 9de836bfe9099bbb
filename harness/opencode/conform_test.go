//go:build linux

package opencode

import (
	"testing"

	"regroup/app/host"
	"regroup/harness"
	"regroup/harness/harnesstest"
)

func TestMain(m *testing.M) { harnesstest.Main(m.Run) }

func subject() harnesstest.Subject {
	return harnesstest.Subject{Rig: harnesstest.OpenCode, Harness: New(), Look: func() harness.Processes { return host.Look() }}
}

func TestConformance(t *testing.T) { subject().Conform(t) }
