//go:build linux

package main

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

// BenchmarkTeamCommands times each command on teams and roles beside `regroup version`.
func BenchmarkTeamCommands(b *testing.B) {
	for _, roles := range []int{27, 100, 270} {
		b.Run(fmt.Sprint(roles), func(b *testing.B) {
			m := standInTeam(b, roles)
			seedWork(m, map[int]int{27: 30, 100: 2000, 270: 10_000}[roles], map[int]int{27: 300, 100: 7000, 270: 100_000}[roles])
			// As after a restore: a pane that has just been typed into costs a look at its screen.
			m.Reboot()
			m.Regroup("restore")
			version := m.Timed("regroup", "version")
			for _, command := range []string{"status", "status --json", "status shop/r1", "screen shop/r1", "edit shop/r1 --duty work", "restore", "restore --dry-run", "up shop", "doctor"} {
				b.Run(command, func(b *testing.B) {
					harnesstest.Compare(b, 21, m.Timed(strings.Fields("regroup "+command)...), version)
				})
			}
			// Each of these is timed once a round, and the round ends as it began.
			steps := []string{"add shop/new --harness claude --dir shop", "restart shop/new", "drill shop/new", "rename shop/new old", "stop shop/old", "release shop/old", "remove shop/old"}
			times := make([][]time.Duration, len(steps))
			for range 7 {
				for i, step := range steps {
					times[i] = append(times[i], m.Timed(strings.Fields("regroup "+step)...)())
				}
			}
			for i, step := range steps {
				b.Run(strings.Fields(step)[0], func(b *testing.B) { harnesstest.Report(b, "", times[i], nil) })
			}
			bridge := m.Bridge()
			b.Run("bridge status", func(b *testing.B) {
				harnesstest.Compare(b, 21, func() time.Duration {
					began := time.Now()
					_, err := api.OpStatus.Call(context.Background(), bridge, api.Target{})
					m.Must(err)
					return time.Since(began)
				}, nil)
			})
		})
	}
}
