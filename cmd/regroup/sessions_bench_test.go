//go:build linux

package main

import (
	_ "embed"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"regroup/harness/harnesstest"
)

//go:embed testdata/sessions-floor.sh
var sessionsFloor string

// BenchmarkSessions lists transcripts of 1 MB each, which lie in the page cache as far as they fit.
// The large case needs 5 GB of disk.
func BenchmarkSessions(b *testing.B) {
	for _, size := range []struct {
		name        string
		transcripts int
	}{{"small", 50}, {"large", 5000}} {
		b.Run(size.name, func(b *testing.B) {
			m := harnesstest.NewBenchMachine(b)
			dir, floor, index := m.Path("shop"), m.Write("floor.sh", sessionsFloor), m.Data("cache/sessions.index")
			bulk := strings.Repeat(pastTurn(dir, "go on with the next step", strings.Repeat("What was done, at some length. ", 110)), 250)
			for n := 1; n <= size.transcripts; n++ {
				writePast(m, ".claude", n, pastTurn(dir, fmt.Sprintf("errand-%d- for the shop", n), "ok")+bulk)
			}
			m.Start("regroup", "serve")
			m.Wait("the watcher", func() bool { return m.Status().Watcher })
			timed := func(b *testing.B, want string, args ...string) time.Duration {
				began := time.Now()
				if out := m.Run(args...); !strings.Contains(out, want) {
					b.Fatalf("%q printed no %s:\n%s", args, want, out)
				}
				return time.Since(began)
			}
			b.Run("first-run", func(b *testing.B) {
				var floors, runs time.Duration
				for b.Loop() {
					floors += timed(b, pastID(10), floor)
					runs += timed(b, pastID(10), "regroup", "sessions", "--limit", "10")
					m.Wait("the index", func() bool { return os.Remove(index) == nil })
					m.Wait("its process to end", func() bool { return len(m.PIDs("regroup index")) == 0 })
				}
				b.ReportMetric(float64(runs)/float64(b.N), "ns/op")
				b.ReportMetric(float64(floors)/float64(b.N), "floor-ns/op")
				b.ReportMetric(float64(floors)/float64(runs), "times-faster")
			})
			b.Run("indexing", func(b *testing.B) {
				for b.Loop() {
					_ = os.Remove(index)
					m.Regroup("index")
				}
			})
			m.Regroup("index")
			b.Run("newest", func(b *testing.B) {
				for b.Loop() {
					timed(b, pastID(10), "regroup", "sessions", "--limit", "10")
				}
			})
			b.Run("search-oldest", func(b *testing.B) {
				for b.Loop() {
					timed(b, pastID(size.transcripts), "regroup", "sessions", fmt.Sprintf("errand-%d-", size.transcripts))
				}
			})
		})
	}
}
