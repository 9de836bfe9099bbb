// Package single keeps a program to one instance, which later ones reach through a file and not a port.
package single

import (
	"context"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"regroup/ui/prefs"
)

// Instance is the right to be the one instance of a name.
type Instance struct {
	// Requests holds the newest of what later instances have asked.
	Requests <-chan string

	name string
	lock *flock.Flock
	stop context.CancelFunc
}

// New listens for requests before it claims anything, so that none falls in between.
func New(name string) (*Instance, error) {
	path, err := prefs.Path(name + ".lock")
	if err != nil {
		return nil, err
	}
	requests := make(chan string, 1)
	ctx, stop := context.WithCancel(context.Background())
	i := &Instance{Requests: requests, name: name, lock: flock.New(path), stop: stop}
	var last string
	err = prefs.WatchFile(ctx, name+".request", func() {
		// One write can be several events.
		text, _ := prefs.Read(name + ".request")
		if _, request, ok := strings.Cut(string(text), "\n"); ok && string(text) != last {
			last = string(text)
			select {
			case <-requests:
			default:
			}
			requests <- request
		}
	})
	return i, err
}

// Claim reports whether this is now the one instance.
func (i *Instance) Claim() (bool, error) { return i.lock.TryLock() }

// Ask hands a request to the one instance.
func (i *Instance) Ask(request string) error {
	return prefs.Write(i.name+".request", []byte(time.Now().Format(time.RFC3339Nano)+"\n"+request))
}

// Await claims the name as soon as it is free, and reports false if it is not in time.
func (i *Instance) Await(limit time.Duration) bool {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	claimed, _ := i.lock.TryLockContext(ctx, 50*time.Millisecond)
	return claimed
}

// Release gives the name up.
func (i *Instance) Release() {
	i.stop()
	_ = i.lock.Unlock()
}
