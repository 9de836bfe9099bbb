//go:build linux

package main

import (
	"testing"

	"regroup/harness/harnesstest"
)

func TestMain(m *testing.M) { harnesstest.Main(m.Run, commitFloor) }
