//go:build linux

package harnesstest

import (
	"slices"
	"testing"
	"time"
)

// Compare runs ours and its floor in turn, after a round to warm up, and reports
// their medians, the ratio and the spread of ours. The floor may be nil. Run it with -benchtime 1x.
func Compare(b *testing.B, rounds int, ours, floor func() time.Duration) {
	b.Helper()
	var times, floors []time.Duration
	for range rounds + 1 {
		if floor != nil {
			floors = append(floors, floor())
		}
		times = append(times, ours())
	}
	Report(b, "", times[1:], floors[min(1, len(floors)):])
}

// Report gives the figures of Compare for times taken otherwise. prefix begins each unit.
func Report(b *testing.B, prefix string, times, floors []time.Duration) {
	ms := func(all []time.Duration, part float64) float64 {
		return slices.Sorted(slices.Values(all))[int(part*float64(len(all)-1)+0.5)].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ms(times, 0.5), prefix+"ms")
	b.ReportMetric(ms(times, 0.1), prefix+"ms-p10")
	b.ReportMetric(ms(times, 0.9), prefix+"ms-p90")
	if len(floors) > 0 {
		b.ReportMetric(ms(floors, 0.5), prefix+"floor-ms")
		b.ReportMetric(ms(times, 0.5)/ms(floors, 0.5), prefix+"x-floor")
	}
}

// Timed returns a function that runs a command, which must succeed, and tells how long it took.
func (m *Machine) Timed(args ...string) func() time.Duration {
	return func() time.Duration {
		began := time.Now()
		m.Run(args...)
		return time.Since(began)
	}
}
