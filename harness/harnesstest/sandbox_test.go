//go:build linux

package harnesstest

import (
	"net"
	"strings"
	"testing"
)

func TestMain(m *testing.M) { Main(m.Run) }

func TestSandboxHasOnlyLoopback(t *testing.T) {
	interfaces, err := net.Interfaces()
	if err != nil {
		t.Fatal(err)
	}
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			t.Errorf("interface %s is up", i.Name)
		}
	}
}

func TestMachineSeesOnlyItsOwnProcessesAndLosesThemInACut(t *testing.T) {
	one, other := NewMachine(t), NewMachine(t)
	one.Terminal(one.Home, "sh", "-c", "echo started; sleep 4242").Await("started")
	if len(one.PIDs("sleep 4242")) == 0 || len(other.PIDs("sleep 4242")) != 0 {
		t.Error("a process must show in its own machine, and in no other")
	}
	one.Write("kept", "on disk")
	one.Reboot()
	if len(one.PIDs("sleep 4242")) != 0 || one.Run("cat", "kept") != "on disk" {
		t.Error("a power cut must end the processes and keep the files")
	}
	if got := one.Run("sh", "-c", "id -un; grep CapEff /proc/self/status"); !strings.HasPrefix(got, user) || !strings.Contains(got, "0000000000000000") {
		t.Errorf("commands must run as an ordinary user, got %q", got)
	}
}
