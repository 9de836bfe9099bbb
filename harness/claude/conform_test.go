//go:build linux

package claude_test

import (
	"testing"

	"regroup/app/host"
	"regroup/harness"
	"regroup/harness/claude"
	"regroup/harness/harnesstest"
)

func TestMain(m *testing.M) { harnesstest.Main(m.Run) }

func look() harness.Processes { return host.Look() }

func subject() harnesstest.Subject {
	return harnesstest.Subject{Rig: harnesstest.Claude, Harness: claude.New(), Look: look}
}

func TestConformance(t *testing.T) { subject().Conform(t) }

// The stand-in is worth something only while it passes for the real program.
func TestStandInConforms(t *testing.T) {
	s := subject()
	s.Prepare, s.Rig.Subagent = (*harnesstest.Machine).UseStandIn, nil
	s.Conform(t)
}
