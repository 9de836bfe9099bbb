package autostart

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/windows/registry"
)

func TestRunKeyFollowsTaskManagersSwitch(t *testing.T) {
	if before, err := Status(); err != nil || before.Kind != "" {
		t.Fatalf("this test needs an account with no entry of its own: %+v, %v", before, err)
	}
	// Not t.TempDir, which Wine 8 cannot remove.
	program := filepath.Join(os.TempDir(), "regroup-desktop.exe")
	t.Setenv("REGROUP_HOME", `C:\my data`)
	want := func(on bool, step error) {
		t.Helper()
		if s, err := Status(); step != nil || err != nil || s.On != on {
			t.Fatalf("got %+v, %v, %v; want on: %t", s, step, err, on)
		}
	}
	turnOn := func() error {
		_, err := On(program)
		return err
	}
	t.Cleanup(func() { want(false, errors.Join(Off(), os.Remove(program))) })
	want(false, os.WriteFile(program, nil, 0o700))
	want(true, turnOn())
	want(true, inKey(runKey, func(key registry.Key) error {
		line, _, err := key.GetStringValue(valueName)
		if line != `"`+program+`" --login --home "C:\my data"` {
			t.Errorf("the entry runs %s", line)
		}
		return err
	}))
	want(false, inKey(approvedKey, func(key registry.Key) error {
		return key.SetBinaryValue(valueName, []byte{3, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8})
	}))
	want(true, turnOn())
}
