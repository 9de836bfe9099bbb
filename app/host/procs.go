package host

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"
)

// stat is what one read tells of a process. The zero value is one that is gone.
type stat struct {
	parent  int
	start   uint64
	name    string
	stopped bool
}

// Procs is one look at the machine's processes. It reads only what is asked
// for, once. It is safe for concurrent use.
type Procs struct {
	stats memo[stat]
	args  memo[[]string]
	files memo[map[int]string]
	own   func() ([]int, error)
}

// Look begins a new look.
func Look() *Procs {
	return &Procs{own: sync.OnceValues(ownProcesses)}
}

// memo keeps the first answer for each pid.
type memo[T any] struct {
	mu      sync.Mutex
	answers map[int]T
}

func (m *memo[T]) get(pid int, read func(int) T) T {
	m.mu.Lock()
	answer, known := m.answers[pid]
	m.mu.Unlock()
	if known || pid <= 0 {
		return answer
	}
	answer = read(pid)
	m.mu.Lock()
	defer m.mu.Unlock()
	if first, known := m.answers[pid]; known {
		return first
	}
	if m.answers == nil {
		m.answers = map[int]T{}
	}
	m.answers[pid] = answer
	return answer
}

func (p *Procs) stat(pid int) stat { return p.stats.get(pid, readStat) }

// Args is a process's command line.
func (p *Procs) Args(pid int) []string { return slices.Clone(p.args.get(pid, readArgs)) }

// OpenFiles returns the paths behind a process's descriptors. Callers share the map.
func (p *Procs) OpenFiles(pid int) map[int]string { return p.files.get(pid, readOpenFiles) }

// Own lists the processes of this user.
func (p *Procs) Own() ([]int, error) { return p.own() }

// Parent returns 0 for a process that is gone.
func (p *Procs) Parent(pid int) int { return p.stat(pid).parent }

// Start is the kernel's raw start time, which tells a process from a later one with its pid.
func (p *Procs) Start(pid int) uint64 { return p.stat(pid).start }

// Name is the kernel's short name of the program.
func (p *Procs) Name(pid int) string { return p.stat(pid).name }

// Suspended reports whether a process is stopped, as by Ctrl-Z.
func (p *Procs) Suspended(pid int) bool { return p.stat(pid).stopped }

// Alive reports whether the process of that boot, pid and start time still runs.
func (p *Procs) Alive(boot string, pid int, start uint64) bool {
	return start != 0 && boot == Boot() && p.Start(pid) == start
}

// Ancestors lists pid and the processes above it, nearest first.
func (p *Procs) Ancestors(pid int) []int {
	var chain []int
	for ; pid > 1 && len(chain) < 256; pid = p.Parent(pid) {
		chain = append(chain, pid)
	}
	return chain
}

// scanChildren finds children by asking every process for its parent.
func (p *Procs) scanChildren(pid int) []int {
	all, _ := p.Own()
	var children []int
	for _, other := range all {
		if p.Parent(other) == pid {
			children = append(children, other)
		}
	}
	return children
}

// Boot identifies this run of the machine.
func Boot() string { return bootID() }

// Signal sends a signal to a process, unless its pid has passed to another.
func Signal(pid int, start uint64, signal syscall.Signal) error {
	// On Linux this holds the process by descriptor, so the check and the signal concern the same one.
	process, err := os.FindProcess(pid)
	if err != nil {
		return err
	}
	defer func() { _ = process.Release() }()
	if start == 0 || readStat(pid).start != start {
		return nil
	}
	if err := process.Signal(signal); !errors.Is(err, os.ErrProcessDone) {
		return err
	}
	return nil
}

// AwaitExit reports whether the process ended before ctx did.
func AwaitExit(ctx context.Context, pid int, start uint64) bool {
	gone := func() bool { return start == 0 || readStat(pid).start != start }
	if exit, err := exitFile(pid); err == nil {
		defer exit.Close()
		defer context.AfterFunc(ctx, func() { _ = exit.SetReadDeadline(time.Now()) })()
		if conn, err := exit.SyscallConn(); err == nil {
			_ = conn.Read(func(uintptr) bool { return gone() })
		}
	}
	// Kernels with no descriptor for an exit are polled.
	for !gone() {
		if Pause(ctx, 200*time.Millisecond) != nil {
			return false
		}
	}
	return true
}

// Pause waits between two looks at a condition.
func Pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
