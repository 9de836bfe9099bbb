package store

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

var errLocked = errors.New("the database is locked by another command")

// queue waits for this writer's turn, and returns what ends it. SQLite would sleep between tries, ever longer, and leave the database
// idle in a crowd such as a restore; the kernel wakes the next at once. SQLite's own lock still
// keeps writers apart, so where the folder cannot be locked they go without the queue.
func (s *Store) queue() (func(), error) {
	fd, err := syscall.Open(filepath.Dir(s.path), os.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return func() {}, nil //nolint:nilerr // see above
	}
	leave := func() {
		// Closing is not enough while a child that has not reached its exec shares the descriptor.
		_ = syscall.Flock(fd, syscall.LOCK_UN)
		_ = syscall.Close(fd)
	}
	if !errors.Is(syscall.Flock(fd, syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		return leave, nil
	}
	turn := make(chan struct{})
	go func() {
		_ = syscall.Flock(fd, syscall.LOCK_EX)
		close(turn)
	}()
	select {
	case <-turn:
		return leave, nil
	case <-time.After(s.patience):
		go func() {
			<-turn
			leave()
		}()
		return nil, errLocked
	}
}
