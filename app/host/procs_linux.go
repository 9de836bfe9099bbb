package host

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// ticks is USER_HZ, which is fixed in Linux's interface.
const ticks = 100

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

func readStat(pid int) stat {
	// A thread that execs takes over the pid, and a read at that instant finds the leader that it replaces.
	if s := readStatOnce(pid); s.start != 0 {
		return s
	}
	return readStatOnce(pid)
}

func readStatOnce(pid int) stat {
	var buf [1024]byte
	name, fields := statFields(readProc(pid, "stat", buf[:0]))
	// A leader is a zombie while another of its threads execs, and also while the others are on their way out.
	if fields == nil || (fields[0] == "Z" || fields[0] == "X") && !hasLiveThread(pid) {
		return stat{}
	}
	s := stat{name: name, stopped: fields[0] == "T"}
	s.parent, _ = strconv.Atoi(fields[1])
	s.start, _ = strconv.ParseUint(fields[19], 10, 64)
	return s
}

func hasLiveThread(pid int) bool {
	const exitingOrSignalled, sigkill = 0x4 | 0x400, 1 << 8
	threads, _ := numbered(procPath(pid, "task"))
	return slices.ContainsFunc(threads, func(thread int) bool {
		_, fields := statFields(readProc(pid, "task/"+strconv.Itoa(thread)+"/stat", nil))
		if fields == nil {
			return false
		}
		flags, _ := strconv.ParseUint(fields[6], 10, 64)
		pending, _ := strconv.ParseUint(fields[28], 10, 64)
		return flags&exitingOrSignalled == 0 && pending&sigkill == 0
	})
}

// readProc appends a file of a process to buf. It takes half the system calls of
// os.ReadFile, which counts: this runs for every process of every look.
func readProc(pid int, name string, buf []byte) []byte {
	fd, err := unix.Open(procPath(pid, name), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = unix.Close(fd) }()
	for {
		buf = slices.Grow(buf, 1024)
		n, _ := unix.Read(fd, buf[len(buf):cap(buf)])
		if buf = buf[:len(buf)+max(n, 0)]; len(buf) < cap(buf) {
			return buf
		}
	}
}

// statFields returns the name in a stat line and the fields after it, or nil.
func statFields(line []byte) (string, []string) {
	open, closing := bytes.IndexByte(line, '('), bytes.LastIndexByte(line, ')')
	if open < 0 || closing < open {
		return "", nil
	}
	if fields := strings.Fields(string(line[closing+1:])); len(fields) > 28 {
		return string(line[open+1 : closing]), fields
	}
	return "", nil
}

// The start of process 1 is part of it, since a WSL distribution or a container
// starts again under the same kernel.
var bootID = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return fmt.Sprintf("%s.%d", bytes.TrimSpace(id), readStat(1).start)
})

func numbered(dir string) ([]int, error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	names, err := f.Readdirnames(-1)
	return numbers(names), err
}

func numbers(words []string) []int {
	var out []int
	for _, word := range words {
		if n, err := strconv.Atoi(word); err == nil {
			out = append(out, n)
		}
	}
	return out
}

func ownProcesses() ([]int, error) {
	all, err := numbered("/proc")
	var own []int
	uid := os.Getuid()
	for _, pid := range all {
		var info unix.Stat_t
		if unix.Stat(procPath(pid, ""), &info) == nil && int(info.Uid) == uid {
			own = append(own, pid)
		}
	}
	return own, err
}

// Children lists a process's children.
func (p *Procs) Children(pid int) []int {
	threads, _ := numbered(procPath(pid, "task"))
	var children []int
	for _, thread := range threads {
		list, err := os.ReadFile(procPath(pid, "task/"+strconv.Itoa(thread)+"/children"))
		if err != nil && thread == pid {
			// The kernel was built without these lists.
			return p.scanChildren(pid)
		}
		children = append(children, numbers(strings.Fields(string(list)))...)
	}
	return children
}

// StartedAt is when a process started, by today's clock.
func (p *Procs) StartedAt(pid int) time.Time {
	var up unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &up)
	return time.Now().Add(time.Duration(p.Start(pid))*(time.Second/ticks) - time.Duration(up.Nano()))
}

// Booted is when this run of the machine began.
func (p *Procs) Booted() time.Time { return p.StartedAt(1) }

func words(pid int, name string) []string {
	text := readProc(pid, name, nil)
	if len(text) == 0 {
		return nil
	}
	return strings.Split(strings.TrimRight(string(text), "\x00"), "\x00")
}

func readArgs(pid int) []string { return words(pid, "cmdline") }

// Environ is the environment that a process started with.
func (p *Procs) Environ(pid int) []string { return words(pid, "environ") }

// Dir is a process's working folder.
func (p *Procs) Dir(pid int) string {
	dir, _ := os.Readlink(procPath(pid, "cwd"))
	return strings.TrimSuffix(dir, " (deleted)")
}

func readOpenFiles(pid int) map[int]string {
	fds, _ := numbered(procPath(pid, "fd"))
	files := make(map[int]string, len(fds))
	for _, fd := range fds {
		if path, err := os.Readlink(procPath(pid, "fd/"+strconv.Itoa(fd))); err == nil {
			files[fd] = path
		}
	}
	return files
}

// Interactive reports whether a process reads from a terminal.
func (p *Procs) Interactive(pid int) bool {
	stdin, _ := os.Readlink(procPath(pid, "fd/0"))
	return strings.HasPrefix(stdin, "/dev/pts/") || strings.HasPrefix(stdin, "/dev/tty")
}

// exitFile becomes readable when the process ends.
func exitFile(pid int) (*os.File, error) {
	fd, err := unix.PidfdOpen(pid, unix.PIDFD_NONBLOCK)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "pidfd"), nil
}

// FreeMemory returns the bytes that new programs can have, swap included, and whether that is known.
func FreeMemory() (uint64, bool) {
	text, _ := os.ReadFile("/proc/meminfo")
	var free uint64
	for line := range strings.Lines(string(text)) {
		if f := strings.Fields(line); len(f) > 1 && (f[0] == "MemAvailable:" || f[0] == "SwapFree:") {
			kB, _ := strconv.ParseUint(f[1], 10, 64)
			free += kB << 10
		}
	}
	return free, strings.Contains(string(text), "MemAvailable:")
}
