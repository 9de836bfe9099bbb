package host

import (
	"errors"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"regroup/app/host/xnu"
)

func readStat(pid int) stat {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	// The kernel announces an exit before the process is a zombie.
	if err != nil || info.Proc.P_stat == xnu.Zombie || info.Proc.P_flag&xnu.Exiting != 0 {
		return stat{}
	}
	return stat{
		parent: int(info.Eproc.Ppid), name: unix.ByteSliceToString(info.Proc.P_comm[:]), stopped: info.Proc.P_stat == xnu.Stopped,
		// The kernel notes the time once, at the fork, so setting the clock does not move it.
		start: uint64(info.Proc.P_starttime.Nano() / int64(time.Microsecond)),
	}
}

var bootID = sync.OnceValue(func() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid")
	return id
})

func ownProcesses() ([]int, error) {
	all, err := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	own := make([]int, len(all))
	for i := range all {
		own[i] = int(all[i].Proc.P_pid)
	}
	return own, err
}

// Children lists a process's children.
func (p *Procs) Children(pid int) []int { return p.scanChildren(pid) }

// StartedAt is when a process started.
func (p *Procs) StartedAt(pid int) time.Time { return time.UnixMicro(int64(p.Start(pid))) }

// Booted is when this run of the machine began.
func (p *Procs) Booted() time.Time { return p.StartedAt(1) }

func commandLine(pid int) (args, env []string) {
	raw, _ := unix.SysctlRaw("kern.procargs2", pid)
	return xnu.CommandLine(raw)
}

func readArgs(pid int) []string {
	args, _ := commandLine(pid)
	return args
}

// Environ is the environment that a process started with.
func (p *Procs) Environ(pid int) []string {
	_, env := commandLine(pid)
	return env
}

// kernel makes the system call behind libproc, whose own functions would need cgo.
func kernel(call, pid, flavor, arg int, buf []byte) int {
	n, _, errno := syscall.Syscall6(syscall.SYS_PROC_INFO, uintptr(call), uintptr(pid), uintptr(flavor), uintptr(arg),
		uintptr(unsafe.Pointer(unsafe.SliceData(buf))), uintptr(len(buf)))
	if errno != 0 {
		return 0
	}
	return int(n)
}

// Dir is a process's working folder.
func (p *Procs) Dir(pid int) string { return xnu.Kernel(kernel).Dir(pid) }

func readOpenFiles(pid int) map[int]string { return xnu.Kernel(kernel).OpenFiles(pid) }

// Interactive reports whether a process reads from a terminal.
func (p *Procs) Interactive(pid int) bool {
	return strings.HasPrefix(xnu.Kernel(kernel).File(pid, 0), "/dev/tty")
}

// exitFile becomes readable when the process ends: a kqueue that holds that one event.
func exitFile(pid int) (*os.File, error) {
	queue, err := unix.Kqueue()
	if err != nil {
		return nil, err
	}
	unix.CloseOnExec(queue)
	exit := unix.Kevent_t{Ident: uint64(pid), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD, Fflags: unix.NOTE_EXIT}
	if _, err := unix.Kevent(queue, []unix.Kevent_t{exit}, nil, nil); err != nil {
		return nil, errors.Join(err, unix.Close(queue))
	}
	// Go waits only on a file that has this flag. Where a kqueue does not keep it, the caller polls.
	_ = unix.SetNonblock(queue, true)
	return os.NewFile(uintptr(queue), "kqueue"), nil
}

// FreeMemory returns the bytes that new programs can have before the kernel reports pressure, and whether that is known.
func FreeMemory() (uint64, bool) {
	total, errTotal := unix.SysctlUint64("hw.memsize")
	percent, errPercent := unix.SysctlUint32("kern.memorystatus_level")
	return total / 100 * uint64(percent), errTotal == nil && errPercent == nil && percent > 0
}
