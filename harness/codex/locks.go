package codex

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"regroup/harness"
)

const lockDir = "thread-writer-locks"

// held is a thread that a process has loaded. Codex keeps its lock file open
// for just that long, so the process's open files tell, and no lock is ever tried:
// a Codex that is starting would lose its own to the try.
type held struct {
	id, lock string
	// loaded is when the lock file was made. Codex makes it anew for each load.
	loaded time.Time
	// rollout has no path until a new thread's first turn.
	rollout rollout
}

func lockID(path string) string {
	if id, ok := strings.CutSuffix(filepath.Base(path), ".lock"); ok && filepath.Base(filepath.Dir(path)) == lockDir && isID(id) {
		return id
	}
	return ""
}

// heldBy returns the threads among a process's open files, the one loaded last first.
func heldBy(files map[int]string) []held {
	var threads []held
	rollouts := map[string]rollout{}
	for _, path := range files {
		if r, ok := parseRollout(path); ok && r.age() >= rollouts[r.thread].age() {
			rollouts[r.thread] = r
		}
		if id := lockID(path); id != "" && indexOf(threads, id) < 0 {
			if info, err := os.Stat(path); err == nil {
				threads = append(threads, held{id: id, lock: path, loaded: info.ModTime()})
			}
		}
	}
	for i, t := range threads {
		threads[i].rollout = rollouts[t.id]
	}
	slices.SortFunc(threads, func(a, b held) int { return b.loaded.Compare(a.loaded) })
	return threads
}

func indexOf(threads []held, id string) int {
	return slices.IndexFunc(threads, func(t held) bool { return t.id == id })
}

// Recognise knows Codex by its program's name. The helpers that it runs from
// the same file, the sandbox for one, go by other names.
func (*Harness) Recognise(ps harness.Processes, pid int) bool {
	// Nix runs it as .codex-wrapped.
	if !strings.HasPrefix(strings.TrimPrefix(ps.Name(pid), "."), name) {
		return false
	}
	args := ps.Args(pid)
	if len(args) == 0 {
		return false
	}
	program := filepath.Base(args[0])
	// A download from the release page carries its platform in its name.
	return program == name || strings.HasPrefix(program, "codex-x86_64-") || strings.HasPrefix(program, "codex-aarch64-")
}

// isDaemon reports whether a process serves terminals that connect to it.
func isDaemon(ps harness.Processes, pid int) bool {
	all := optionsOf(ps, pid)
	return all.value("") == "app-server" && all.has("--managed-daemon")
}

// lockedIn lists the threads that have a lock file, which a crash may have left behind.
func lockedIn(home string) ([]string, error) {
	dir := filepath.Join(home, lockDir)
	names, err := namesIn(dir)
	var ids []string
	for _, entry := range names {
		if id := lockID(filepath.Join(dir, entry)); id != "" {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// Abandoned lists the threads whose lock file no exit has removed. The open ones are among them.
func (*Harness) Abandoned(_ harness.Processes, home string) []string {
	ids, _ := lockedIn(home)
	return ids
}

// Signals lists the lock folder, which shows a change of thread, and the folders
// of the loaded threads' rollouts: a turn that fails raises no hook.
func (h *Harness) Signals(home string) []string {
	dirs := []string{dayDir(home, time.Now())}
	ids, _ := lockedIn(home)
	for _, id := range ids {
		// A thread keeps its rollout for as long as its lock file.
		if r, err := h.loaded.get(filepath.Join(home, lockDir, id+".lock"), func(rollout) (rollout, error) {
			return current(harness.Ref{Home: home, Session: id})
		}); err == nil {
			dirs = append(dirs, filepath.Dir(r.path))
		}
	}
	slices.Sort(dirs)
	return append(slices.Compact(dirs), filepath.Join(home, lockDir))
}
