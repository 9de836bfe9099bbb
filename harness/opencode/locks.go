package opencode

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"regroup/harness"
)

// dropDeadLocks removes the locks of OpenCode processes that have ended. OpenCode
// would show a blank screen until such a lock is a minute old. A power cut leaves
// one, and so does an import that ends before its background npm install.
func dropDeadLocks(ps harness.Processes, env harness.Env) {
	dir := filepath.Join(cmp.Or(env.Get("XDG_STATE_HOME"), filepath.Join(env.Get("HOME"), ".local", "state")), name, "locks")
	locks, _ := os.ReadDir(dir)
	for _, lock := range locks {
		if path := filepath.Join(dir, lock.Name()); strings.HasSuffix(path, ".lock") && isDead(ps, path) {
			_ = os.RemoveAll(path)
		}
	}
}

// isDead allows a new lock a second to name its holder.
func isDead(ps harness.Processes, lock string) bool {
	for range 20 {
		var holder struct {
			PID      int       `json:"pid"`
			Hostname string    `json:"hostname"`
			Since    time.Time `json:"createdAt"`
		}
		if text, _ := os.ReadFile(filepath.Join(lock, "meta.json")); json.Unmarshal(text, &holder) == nil {
			host, _ := os.Hostname()
			// After a reboot another process is likely to have that pid.
			return holder.Hostname == host && holder.PID > 0 && (!alive(holder.PID) || ps.StartedAt(holder.PID).After(holder.Since))
		}
		if _, err := os.Stat(lock); err != nil {
			return false
		}
		time.Sleep(50 * time.Millisecond)
	}
	return true
}
