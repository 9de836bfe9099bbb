package app

import (
	"context"
	"os"
	"time"

	"regroup/app/api"
	"regroup/app/host"
)

// WatcherLock is the file that the watcher holds for life.
func (c *Core) WatcherLock() string { return watcherLock(c.Paths) }

func watcherLock(paths host.Paths) string { return paths.In("watcher.lock") }

// LockWatcher waits to become the watcher. The lock file says which processes it sees.
func (c *Core) LockWatcher(ctx context.Context) (unlock func(), err error) {
	// Before the lock is taken, so that it is never held with an earlier boot in it. A full disk leaves it empty.
	_ = os.WriteFile(c.WatcherLock(), []byte(host.Boot()), 0o600)
	return host.Lock(ctx, c.WatcherLock())
}

// watchedElsewhere reports whether the watcher runs among other processes than this one can see.
func watchedElsewhere(paths host.Paths) bool {
	foreign := func() bool {
		boot, _ := os.ReadFile(watcherLock(paths))
		return len(boot) > 0 && string(boot) != host.Boot()
	}
	// Read again, since the first watcher of this boot may have begun in between.
	return foreign() && host.Locked(watcherLock(paths)) && foreign()
}

// errBlind keeps a command that would take every agent for dead from storing that.
func errBlind() error {
	return api.Errorf(api.CodeForbidden, "this command runs in a sandbox or container from which the agents cannot be seen").
		Then("use a plain terminal, or as an agent Regroup's MCP tools")
}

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
	if c.Caller == nil {
		c.StartWatcher()
	}
}

// StartWatcher is EnsureWatcher whoever calls. It is for the MCP server, which harnesses run outside their sandbox.
func (c *Core) StartWatcher() {
	if c.WatcherRuns() {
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
