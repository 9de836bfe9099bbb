// Package app holds what all use cases share: the store, the harnesses, who is
// calling, and one observation of every seat. Each subject has a package below it.
package app

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"sync"
	"time"

	"regroup/app/api"
	"regroup/app/host"
	"regroup/harness"
	"regroup/store"
)

// Core is one process's handle on Regroup. It is safe for concurrent use.
type Core struct {
	Store     *store.Store
	Harnesses harness.Set
	Paths     host.Paths
	// Self is the path that hooks, tools and panes run.
	Self string
	// Log goes to regroup.log in the data folder. It is never given a message's text or a variable's value.
	Log *slog.Logger
	// Caller is the seat whose agent started this process, or nil for the user.
	Caller *store.Seat
	// Shell is the caller's environment, and AtTerminal whether a person typed the command.
	// Shell is nil for the desktop, which has the login shell's.
	Shell      harness.Env
	AtTerminal bool

	patience time.Duration
	loginMu  sync.Mutex
	login    harness.Env
	loginAt  time.Time
	loginErr error
}

// Patience is how long a command waits for another's write.
const Patience = 30 * time.Second

// Open opens the store, with patience for other writers, and applies the events that hooks left.
// If only that fails, it returns the core with the error, for a hook to read from.
func Open(ctx context.Context, paths host.Paths, harnesses harness.Set, patience time.Duration) (*Core, error) {
	self, err := host.Self()
	if err != nil {
		return nil, err
	}
	if watchedElsewhere(paths) {
		return nil, errBlind()
	}
	db, err := store.Open(databasePath(paths), patience)
	if store.Damaged(err) {
		if err = Recover(ctx, paths); err == nil {
			db, err = store.Open(databasePath(paths), patience)
		}
	}
	if errors.Is(err, store.ErrNewer) {
		return nil, api.Errorf(api.CodeNewer, "%v", err).Then("upgrade Regroup; the database is untouched")
	}
	if err != nil {
		return nil, explain(paths, err)
	}
	c := &Core{Store: db, Harnesses: harnesses, Paths: paths, Self: self, Log: NewLog(paths), patience: patience}
	return c, explain(paths, c.applyLeftEvents(ctx))
}

// Outdated returns a function that reports whether a long-lived process should start anew:
// the program has been upgraded, or the database recovered.
func (c *Core) Outdated() func() bool {
	upgraded := host.Upgraded(c.Self)
	return func() bool { return upgraded() || c.Store.Replaced() && host.IsDir(c.Paths.Data) }
}

// Mend recovers the database if err says that it is damaged, and returns err with its remedy.
func (c *Core) Mend(ctx context.Context, err error) error {
	if store.Damaged(err) {
		return errors.Join(err, Recover(ctx, c.Paths))
	}
	return explain(c.Paths, err)
}

// explain gives the next step for a fault of the disk.
func explain(paths host.Paths, err error) error {
	if store.Unwritable(err) {
		return api.Errorf(api.CodeUnknown, "the database cannot be written: %v", err).
			Then("free some disk space, and check that %s and all in it can be written", paths.Data)
	}
	return err
}

// Harness returns the harness of that name, or an error that lists the known ones.
func (c *Core) Harness(name string) (harness.Harness, error) {
	if h := c.Harnesses.Get(name); h != nil {
		return h, nil
	}
	return nil, Unknown("harness", name, c.Harnesses.Names())
}

// Ref names a stored session to its harness.
func Ref(s store.Session) harness.Ref { return harness.Ref{Home: s.Home, Session: s.Key} }

// Identity returns a running process as the store records it.
func Identity(ps *host.Procs, pid int) store.Process {
	return store.Process{Boot: host.Boot(), PID: pid, Start: ps.Start(pid)}
}

// NewLog returns the logger of regroup.log.
func NewLog(paths host.Paths) *slog.Logger {
	return slog.New(slog.NewTextHandler(logFile(paths.In("regroup.log")), nil))
}

// logFile opens the log for each line, so that most commands never touch it and any process may rotate it.
type logFile string

func (path logFile) Write(line []byte) (int, error) {
	const limit = 1 << 20
	if info, err := os.Stat(string(path)); err == nil && info.Size() > limit {
		_ = os.Rename(string(path), string(path)+".1")
	}
	f, err := path.open()
	if err != nil {
		return 0, err
	}
	n, err := f.Write(line)
	return n, errors.Join(err, f.Close())
}

func (path logFile) open() (*os.File, error) {
	return os.OpenFile(string(path), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}
