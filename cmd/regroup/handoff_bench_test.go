//go:build linux

package main

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"regroup/app"
	ht "regroup/harness/harnesstest"
)

// BenchmarkBriefing times brief, and the hook that carries it after a compaction, beside git status in the
// same folder: 5,000 files, 30 of them edited. With a commit since the handoff, git is asked two more things.
func BenchmarkBriefing(b *testing.B) {
	m := ht.NewBenchMachine(b)
	m.UseStandIn()
	l := newLongTask(m)
	for i := range 5000 {
		l.Write(fmt.Sprintf("shop/p%d/f%d.go", i%100, i), fmt.Sprintln("package p //", i))
	}
	// Files as old as the index would be read whole by every status.
	l.git("find . -name '*.go' -exec touch -d 2020-01-01 {} +; git add .; git commit -qm Files; for f in p1/f1*.go p2/f[23]*.go refund.go; do echo // >> $f; done")
	l.Add("shop/api", "claude", l.dir)
	l.addTask("Round partial refunds", "api")
	l.settle("shop/api")
	l.writeHandoff("shop/api", handoffWith("Show me before you push."))
	l.turn("shop/api", "Go on.")
	role := l.Role("shop/api")
	// The hook counts only an event of the seat's own process.
	launch := strings.TrimSpace(l.Run("sh", "-c", fmt.Sprintf("tr '\\0' '\\n' < /proc/%d/environ | grep ^%s=", role.PID, app.LaunchVar)))
	event := `{"hook_event_name":"SessionStart","source":"compact","session_id":"` + role.Session + `"}`

	timed := func(want, input string, args ...string) func() time.Duration {
		return func() time.Duration {
			cmd := l.Command(args...)
			if input != "" {
				cmd.Env, cmd.Stdin = append([]string{launch, "CLAUDE_PID=" + strconv.Itoa(role.PID)}, cmd.Env...), strings.NewReader(input)
			}
			began := time.Now()
			out, err := cmd.Output()
			took := time.Since(began)
			if err != nil || !strings.Contains(string(out), want) {
				b.Fatalf("%v\n%s", err, out)
			}
			return took
		}
	}
	floor := timed("refund.go", "", "git", "-C", l.dir, "status")
	for _, drift := range []struct{ name, want string }{{"", "Nothing has changed"}, {"-after-a-commit", "New commit"}} {
		b.Run("brief"+drift.name, func(b *testing.B) { ht.Compare(b, 60, timed(drift.want, "", "regroup", "brief", "shop/api"), floor) })
		b.Run("hook"+drift.name, func(b *testing.B) { ht.Compare(b, 60, timed(drift.want, event, "regroup", "hook", "claude"), floor) })
		l.git("git commit -qm More --allow-empty")
	}
}
