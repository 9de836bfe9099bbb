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

const megabyteOfTurns = 256

// writeArchive stores records, one an hour, whose prompts end in more. Every fourth is Codex's, and the rest are Claude Code's.
func writeArchive(m *harnesstest.Machine, records, turns int, more string) {
	dir, reply := m.Path("shop"), strings.Repeat("What was done, at some length. ", 115)
	event := func(kind, text string) string {
		return fmt.Sprintf(`{"timestamp":"2026-01-02T03:04:05.000Z","type":"event_msg","payload":{"type":%q,"message":%q}}`+"\n", kind, text)
	}
	claude := strings.Repeat(pastTurn(dir, "go on with the next step"+more, reply), turns)
	codex := strings.Repeat(event("user_message", "go on with the next step"+more)+event("agent_message", reply), turns)
	for n := 1; n <= records; n++ {
		prompt := fmt.Sprintf("errand-%d- for the shop%s", n, more)
		if n%4 != 0 {
			writePast(m, ".claude", n, pastTurn(dir, prompt, "ok")+claude)
			continue
		}
		at := time.Now().Add(-time.Duration(n) * time.Hour)
		id := fmt.Sprintf("%08x-%04x-7000-8000-000000000000", at.UnixMilli()>>16, at.UnixMilli()&0xffff)
		meta := fmt.Sprintf(`{"type":"session_meta","payload":{"id":%q,"cwd":%q,"source":"cli","git":{"branch":"main"}}}`+"\n", id, dir)
		path := m.Write(at.Format(".codex/sessions/2006/01/02/rollout-2006-01-02T15-04-05-")+id+".jsonl", meta+event("user_message", prompt)+codex)
		m.Must(os.Chtimes(path, at, at))
	}
}

// BenchmarkSessions reads records that lie in the page cache as far as they fit. It needs 5 GB of disk.
func BenchmarkSessions(b *testing.B) {
	m := harnesstest.NewBenchMachine(b)
	writeArchive(m, largeSet.records, largeSet.turns, "")
	floor, index, oldest := m.Write("floor.sh", sessionsFloor), m.Data("cache/sessions.index"), fmt.Sprintf("errand-%d-", largeSet.records)
	newest := m.Timed("regroup", "sessions", "--limit", "10")
	for want, printed := range map[string]string{
		"errand-8-": m.Run(floor), "errand-10-": m.Regroup("sessions", "--limit", "10"), oldest: m.Regroup("sessions", oldest),
	} {
		if !strings.Contains(printed, want) {
			b.Fatalf("%s is not in:\n%s", want, printed)
		}
	}
	indexed := func() {
		m.Wait("the index", func() bool { return harnesstest.Exists(index) && len(m.PIDs("regroup index")) == 0 })
	}
	indexed()
	b.Run("first-run", func(b *testing.B) {
		harnesstest.Compare(b, 5, func() time.Duration {
			defer indexed()
			m.Must(os.Remove(index))
			return newest()
		}, m.Timed(floor))
	})
	b.Run("making-the-index", func(b *testing.B) {
		m.Must(os.Remove(index))
		harnesstest.Report(b, "", []time.Duration{m.Timed("regroup", "index")()}, nil)
	})
	b.Run("later-run", func(b *testing.B) { harnesstest.Compare(b, 15, newest, nil) })
	b.Run("search-for-the-oldest", func(b *testing.B) { harnesstest.Compare(b, 15, m.Timed("regroup", "sessions", oldest), nil) })
}

// BenchmarkIdleByHand watches 27 idle agents that were started by hand, among 300 other processes.
func BenchmarkIdleByHand(b *testing.B) {
	m := harnesstest.NewBenchMachine(b)
	m.UseStandIn()
	dir := m.Project("shop")
	m.Start("sh", "-c", "for i in $(seq 300); do sleep 1000 & done; wait")
	m.Start("regroup", "serve")
	for n := range 27 {
		m.Terminal(dir, "claude", fmt.Sprint("errand ", n))
	}
	m.Wait("all to be found", func() bool { return strings.Count(m.Regroup("status"), `"errand `) == 27 })
	// A process is looked at closely for its first half minute.
	time.Sleep(35 * time.Second)
	watcher := m.PIDs("regroup serve")
	reportIdle(b, watcher, 30*time.Second)
	b.ReportMetric(procMB(watcher, "smaps_rollup", "Pss:"), "watcher-MB")
}
