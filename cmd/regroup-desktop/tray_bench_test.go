//go:build linux

package main

import (
	"fmt"
	"testing"
	"time"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

// soon looks more often than Machine.Wait, whose pauses would count as the tray's.
func soon(b *testing.B, done func() bool) {
	for began := time.Now(); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Since(began) > harnesstest.Patience {
			b.Fatal("timed out")
		}
	}
}

func BenchmarkDeathUntilTheTrayShowsIt(b *testing.B) {
	m := withFleet(b)
	s := loggedIn(m)
	var icon, note []time.Duration
	for range 7 {
		m.Regroup("restore")
		pid := m.AwaitState("fleet/w00", api.Idle).PID
		s.AwaitMenu("27 roles are running")
		m.Wait("the last notification to go", func() bool { return allClosed(s) })
		well, shown := string(s.IconPixels()), len(s.Notifications())
		died := time.Now()
		m.Signal("KILL", pid)
		soon(b, func() bool { return string(s.IconPixels()) != well })
		icon = append(icon, time.Since(died))
		soon(b, func() bool { return len(s.Notifications()) > shown })
		note = append(note, time.Since(died))
	}
	harnesstest.Report(b, "icon-", icon, nil)
	harnesstest.Report(b, "notification-", note, nil)
}

func BenchmarkTrayStartUntilTheNotification(b *testing.B) {
	m := withFleet(b)
	harnesstest.Compare(b, 7, func() time.Duration {
		m.Reboot()
		s := m.Desktop()
		began := time.Now()
		m.Start("regroup-desktop", "--login")
		soon(b, func() bool { return len(s.Notifications()) > 0 })
		return time.Since(began)
	}, nil)
}

// The tray has seen a login and a restore, as it will have on most days.
func BenchmarkMemoryOfTheTrayWithItsBridge(b *testing.B) {
	m := withFleet(b)
	var tray, bridge float64
	megabytes := func(pattern string) (pss float64) {
		line := m.Run("grep", "^Pss:", fmt.Sprintf("/proc/%d/smaps_rollup", m.PIDs(pattern)[0]))
		_, err := fmt.Sscanf(line, "Pss: %f", &pss)
		m.Must(err)
		return pss / 1024
	}
	for range 3 {
		m.Reboot()
		s := loggedIn(m)
		s.Press(s.AwaitNotification("27 roles are offline"), "Restore")
		awaitFleet(m)
		s.AwaitMenu("27 roles are running")
		tray, bridge = max(tray, megabytes(trayProcess)), max(bridge, megabytes("regroup bridge$"))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(tray, "MB-tray")
	b.ReportMetric(bridge, "MB-bridge")
}
