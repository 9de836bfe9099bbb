package host

import (
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const childVar = "REGROUP_TEST_EXECS"

// The main thread stays busy, so that another one execs, as in a wrapper written in Go.
func init() { runtime.LockOSThread() }

func TestMain(m *testing.M) {
	left, err := strconv.Atoi(os.Getenv(childVar))
	if err != nil {
		os.Exit(m.Run())
	}
	if left > 0 {
		go func() { _ = syscall.Exec(os.Args[0], os.Args, []string{childVar + "=" + strconv.Itoa(left-1)}) }()
		time.Sleep(time.Hour)
	}
	// Much memory makes its threads outlast the leader when it is killed.
	heavy := []byte(strings.Repeat("x", 200<<20))
	_ = os.Stdout.Close()
	time.Sleep(time.Hour)
	runtime.KeepAlive(heavy)
}

func TestAProcessLivesThroughItsExecsAndEndsWithItsLeader(t *testing.T) {
	cmd := exec.Command(os.Args[0])
	cmd.Env = []string{childVar + "=50"}
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	pid, settled := cmd.Process.Pid, make(chan struct{})
	go func() {
		_, _ = out.Read(make([]byte, 1))
		close(settled)
	}()
	start := Look().Start(pid)
	for execing := true; execing; {
		select {
		case <-settled:
			execing = false
		default:
		}
		if !Look().Alive(Boot(), pid, start) {
			t.Fatal("it passed for ended during an exec")
		}
	}
	if err := cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	for state := ""; state != "Z"; {
		_, fields := statFields(readProc(pid, "stat", nil))
		state = fields[0]
	}
	if Look().Alive(Boot(), pid, start) {
		t.Fatal("it passed for alive after it was killed")
	}
}
