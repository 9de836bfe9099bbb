package app

import (
	"context"
	"os"
	"time"

	"regroup/app/host"
)

// WatcherLock is the file that the watcher holds for life.
func (c *Core) WatcherLock() string { return c.Paths.In("watcher.lock") }

// WatcherRuns reports whether the watcher is up.
func (c *Core) WatcherRuns() bool { return host.Locked(c.WatcherLock()) }

// AwaitWatcher reports whether the watcher is up, or comes up within a few seconds.
func (c *Core) AwaitWatcher(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	for !c.WatcherRuns() {
		if host.Pause(ctx, 10*time.Millisecond) != nil {
			return false
		}
	}
	return true
}

// EnsureWatcher starts the watcher if it is down. A failure is logged, since every command works without it.
func (c *Core) EnsureWatcher() {
	// An agent's command may run in a sandbox, which the watcher must not inherit.
	if c.Caller != nil || c.WatcherRuns() {
		return
	}
	log, err := logFile(c.Paths.In("regroup.log")).open()
	if err == nil {
		defer log.Close()
		env := append(host.SessionEnv(), "PATH="+host.JoinPaths(os.Getenv("PATH"), host.SystemPath))
		err = host.Detach([]string{c.Self, "serve", "--unless-running"}, append(env, c.Paths.Env()...), log)
	}
	if err != nil {
		c.Log.Error("start the watcher", "err", err)
	}
}
