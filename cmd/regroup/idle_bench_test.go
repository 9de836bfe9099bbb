//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"regroup/harness/harnesstest"
)

// BenchmarkIdle watches 27 idle agents for a minute, with a bridge connected as a tray's is.
func BenchmarkIdle(b *testing.B) {
	m := standInTeam(b, 27)
	m.Bridge()
	// This lets the last backup and the like pass.
	time.Sleep(25 * time.Second)
	reportIdle(b, m.PIDs("regroup (serve|bridge|mcp)|^[^ ]*tmux"), time.Minute)
	b.ReportMetric(procMB(m.PIDs("regroup serve"), "smaps_rollup", "Pss:"), "watcher-MB")
}

// reportIdle watches processes for a while. It gives their mean, since some duties are rare, and in brackets the least and most of its thirds.
func reportIdle(b *testing.B, pids []int, while time.Duration) {
	var rates [3]float64
	for i := range rates {
		before := cpuTime(pids)
		time.Sleep(while / 3)
		rates[i] = (cpuTime(pids) - before).Seconds() / (while / 3).Minutes()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric((rates[0]+rates[1]+rates[2])/3, fmt.Sprintf("cpu-s/min(%.3f–%.3f)", slices.Min(rates[:]), slices.Max(rates[:])))
}

// cpuTime adds up the processes' threads, and their children that have ended.
func cpuTime(pids []int) (total time.Duration) {
	for _, pid := range pids {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
		for _, thread := range threads {
			var ns time.Duration
			text, _ := os.ReadFile(thread)
			_, _ = fmt.Sscan(string(text), &ns)
			total += ns
		}
		text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if fields := strings.Fields(string(text[strings.LastIndexByte(string(text), ')')+1:])); len(fields) > 14 {
			user, _ := strconv.Atoi(fields[13])
			system, _ := strconv.Atoi(fields[14])
			total += time.Duration(user+system) * 10 * time.Millisecond
		}
	}
	return total
}

// procMB adds up a figure that /proc gives in kB.
func procMB(pids []int, file, label string) (mb float64) {
	for _, pid := range pids {
		var kB float64
		text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
		_, figure, _ := strings.Cut(string(text), label)
		_, _ = fmt.Sscan(figure, &kB)
		mb += kB / 1024
	}
	return mb
}

// BenchmarkVault times one more turn's way into the vault, from the end of the turn, on a long transcript against a short one.
func BenchmarkVault(b *testing.B) {
	m := standInTeam(b, 2)
	long, short := m.Role("shop/r0"), m.Role("shop/r1")
	record, err := os.OpenFile(harnesstest.ClaudeTranscript(m, long.Session), os.O_APPEND|os.O_WRONLY, 0)
	m.Must(err)
	for range 5000 {
		_, err = fmt.Fprintf(record, "{\"type\":\"progress\",\"data\":%q}\n", strings.Repeat("x", 100<<10))
		m.Must(err)
	}
	m.Must(record.Close())
	turn := func(name, session string) func() time.Duration {
		pane, stamp := m.Pane(name), m.Data("vault/claude/"+session+"/mark")
		return func() time.Duration {
			before, _ := os.ReadFile(stamp)
			pane.Say(fmt.Sprint("turn ", time.Now().UnixNano()))
			began := time.Now()
			for now := before; string(now) == string(before); now, _ = os.ReadFile(stamp) {
				time.Sleep(time.Millisecond)
			}
			defer m.AwaitState(name, "idle")
			return time.Since(began)
		}
	}
	harnesstest.Compare(b, 15, turn("shop/r0", long.Session), turn("shop/r1", short.Session))
	b.ReportMetric(procMB(m.PIDs("regroup serve"), "status", "VmHWM:"), "peak-MB")
}
