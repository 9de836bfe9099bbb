package host

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"
)

// This is the one test of the system calls behind a look that also runs on a Mac, in the release workflow.
func TestLookAtAChildOnAnySystem(t *testing.T) {
	const marker = "REGROUP_TEST_CHILD=a b"
	if slices.Contains(os.Environ(), marker) {
		_, _ = os.Stdout.WriteString("\n")
		_, _ = os.Stdin.Read(make([]byte, 1))
		return
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	self, err := os.Executable()
	must(err)
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(err)
	file, err := os.Create(filepath.Join(dir, "open file"))
	must(err)
	defer file.Close()
	// The test's own program, since macOS hides the environment of the system's.
	child := exec.CommandContext(t.Context(), self, "-test.run", t.Name(), "", "last word")
	child.Dir, child.Env, child.ExtraFiles = dir, []string{marker}, []*os.File{file}
	_, err = child.StdinPipe()
	must(err)
	ready, err := child.StdoutPipe()
	must(err)
	must(child.Start())
	_, err = ready.Read(make([]byte, 1))
	must(err)

	ps, pid := Look(), child.Process.Pid
	start := ps.Start(pid)
	if ps.Parent(pid) != os.Getpid() || !slices.Contains(ps.Children(os.Getpid()), pid) || !ps.Alive(Boot(), pid, start) || ps.Interactive(pid) {
		t.Errorf("parent %d, start %d, boot %q", ps.Parent(pid), start, Boot())
	}
	if age := time.Since(ps.StartedAt(pid)); age.Abs() > time.Hour || ps.Booted().After(time.Now()) {
		t.Errorf("started %s ago, booted at %s", age, ps.Booted())
	}
	if !slices.Equal(ps.Args(pid), child.Args) || !slices.Contains(ps.Environ(pid), marker) || ps.Dir(pid) != dir || ps.OpenFiles(pid)[3] != file.Name() {
		t.Errorf("%q with %q in %q, holding %v", ps.Args(pid), ps.Environ(pid), ps.Dir(pid), ps.OpenFiles(pid))
	}
	must(Signal(pid, start, syscall.SIGKILL))
	if !AwaitExit(t.Context(), pid, start) || child.Wait() == nil {
		t.Error("it did not end by the signal")
	}
}
