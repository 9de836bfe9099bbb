//go:build linux

// Command demo plays a power cut and a restore in the test sandbox, on the real
// harnesses against a model mock. It needs no account, and touches nothing of the user's.
package main

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"

	"regroup/harness/harnesstest"
	"regroup/harness/harnesstest/demo/scene"
)

func main() {
	harnesstest.Main(func() int {
		s := &stage{began: time.Now()}
		s.run(play)
		if s.failed {
			return 1
		}
		return 0
	}, harnesstest.Desktop)
}

func play(s *stage) {
	s.Logf("This is a sandbox with its own processes, network and home. The agents are real; the model is a mock.")
	m := harnesstest.NewMachine(s)
	status := func() { fmt.Printf("\n$ regroup status\n%s\n", m.Regroup("status")) }

	shop := scene.Gather(m, s.Logf)
	status()
	shop.PowerCut()
	note := shop.LogIn()
	s.Logf("A picture of that desktop: %s", shop.Screen.Screenshot("demo-login"))
	status()
	shop.Restore(note)
	status()
	shop.Screen.Choose("Open Regroup")
	shop.Screen.AwaitWindow("^Regroup")
	shop.Screen.AwaitStill()
	s.Logf("A picture of the window: %s", shop.Screen.Screenshot("demo-restored"))
	s.Logf("To start a team of your own: regroup add shop/lead --harness claude")
}

// stage is to the demo what testing.T is to a test.
type stage struct {
	began    time.Time
	failed   bool
	cleanups []func()
}

func (s *stage) run(play func(*stage)) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		play(s)
	}()
	<-done
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
}

func (*stage) Helper() {}

func (s *stage) Cleanup(do func()) { s.cleanups = append(s.cleanups, do) }

func (s *stage) Failed() bool { return s.failed }

func (s *stage) Logf(format string, args ...any) {
	fmt.Printf("%3.0fs  %s\n", time.Since(s.began).Seconds(), fmt.Sprintf(format, args...))
}

func (s *stage) Fatalf(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "The demo failed:", fmt.Sprintf(format, args...))
	s.failed = true
	runtime.Goexit()
}
