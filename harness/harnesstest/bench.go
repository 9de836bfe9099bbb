//go:build linux

package harnesstest

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

// Compare runs ours and its floor in turn, after a round to warm up, and reports
// their medians, their difference and their ratio. The floor may be nil. Run it with -benchtime 1x.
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

// Report gives the figures of Compare for times taken otherwise, each with its spread in brackets. prefix begins each unit.
func Report(b *testing.B, prefix string, times, floors []time.Duration) {
	report := func(s Spread, unit string) { b.ReportMetric(s.Median, prefix+unit+s.brackets()) }
	b.ReportMetric(0, "ns/op")
	ours := SpreadOf(times)
	if report(ours, "ms"); len(floors) == 0 {
		return
	}
	floor := SpreadOf(floors)
	report(floor, "ms-floor")
	b.ReportMetric(ours.Median-floor.Median, prefix+"ms-more")
	var ratios []float64
	for i := range times {
		ratios = append(ratios, times[i].Seconds()/floors[i].Seconds())
	}
	ratio := spread(ratios)
	ratio.Median = ours.Median / floor.Median
	report(ratio, "×floor")
}

// Spread is a median between the 10th and the 90th percentile.
type Spread struct{ Low, Median, High float64 }

// SpreadOf returns that of some times, in milliseconds.
func SpreadOf(times []time.Duration) Spread {
	var ms []float64
	for _, took := range times {
		ms = append(ms, took.Seconds()*1000)
	}
	return spread(ms)
}

func spread(values []float64) Spread {
	slices.Sort(values)
	at := func(part float64) float64 { return values[int(part*float64(len(values)-1)+0.5)] }
	return Spread{at(0.1), at(0.5), at(0.9)}
}

func (s Spread) String() string { return figure(s.Median) + " " + s.brackets() }

func (s Spread) brackets() string { return "(" + figure(s.Low) + "–" + figure(s.High) + ")" }

func figure(value float64) string {
	switch {
	case value < 2:
		return fmt.Sprintf("%.2f", value)
	case value < 20:
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.0f", value)
}

// Timed returns a function that runs a command, which must succeed, and tells how long it took.
func (m *Machine) Timed(args ...string) func() time.Duration {
	return func() time.Duration {
		began := time.Now()
		m.Run(args...)
		return time.Since(began)
	}
}
