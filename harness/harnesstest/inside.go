//go:build linux

package harnesstest

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
)

// Inside returns the path by which a test reaches a file as the running machine sees it, with its own mounts.
func (m *Machine) Inside(path string) string {
	if m.flat {
		return m.Path(path)
	}
	return fmt.Sprintf("/proc/%d/root%s", m.init, m.Path(path))
}

// Mount mounts a file system in the machine, until its power goes. Flags and data are those of mount(2).
func (m *Machine) Mount(source, target, kind string, flags uintptr, data string) {
	m.T.Helper()
	self, err := os.Executable()
	m.Must(err)
	// mount(8) refuses any user but root, whatever its capabilities.
	cmd := exec.Command("nsenter", "--target", strconv.Itoa(m.init), "--mount", "--preserve-credentials",
		self, source, m.Path(target), kind, strconv.Itoa(int(flags)), data)
	cmd.Env = []string{stageVar + "=mount"}
	if out, err := cmd.CombinedOutput(); err != nil {
		m.T.Fatalf("mount %s: %v\n%s", target, err, out)
	}
}

// Process is a live process, as the machine numbers it.
type Process struct {
	PID, Parent int
	// Line is its command line, with spaces between the words.
	Line string
}

// Processes lists the machine's processes, without starting one.
func (m *Machine) Processes() []Process {
	entries, _ := os.ReadDir(m.Inside("/proc"))
	var all []Process
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, alive := m.Process(pid); alive {
				all = append(all, p)
			}
		}
	}
	return all
}

// Process returns one process, or false if it has ended.
func (m *Machine) Process(pid int) (Process, bool) {
	dir := m.Inside("/proc/" + strconv.Itoa(pid))
	stat, _ := os.ReadFile(dir + "/stat")
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) < 2 || fields[0] == "Z" || fields[0] == "X" {
		return Process{}, false
	}
	parent, _ := strconv.Atoi(fields[1])
	line, _ := os.ReadFile(dir + "/cmdline")
	return Process{PID: pid, Parent: parent, Line: strings.ReplaceAll(string(line), "\x00", " ")}, true
}
