package app

import (
	"os"
	"testing"

	"regroup/app/host"
)

func TestTheFirstWatcherOfABootIsNotTakenForOneElsewhere(t *testing.T) {
	c := &Core{Paths: host.Paths{Data: t.TempDir()}}
	for round := range 500 {
		if err := os.WriteFile(c.WatcherLock(), []byte("the last boot"), 0o600); err != nil {
			t.Fatal(err)
		}
		locked := make(chan func(), 1)
		go func() {
			unlock, _ := c.LockWatcher(t.Context())
			locked <- unlock
		}()
		for len(locked) == 0 {
			if watchedElsewhere(c.Paths) {
				t.Fatalf("in round %d a command was refused", round)
			}
		}
		(<-locked)()
	}
}
