//go:build linux

package winetest

import (
	"bufio"
	"encoding/json"
	"io"
	"net"
	"slices"
	"sync"

	"golang.org/x/text/encoding/unicode"

	"regroup/harness/harnesstest"
)

// distribution plays WSL's Ubuntu for the stand-in wsl.exe: any --exec boots it, and no --list does.
type distribution struct {
	*harnesstest.Machine
	address string

	mu      sync.Mutex
	stopped bool
	// polls counts the questions whether it runs, since it stopped.
	polls int
}

func newDistribution(m *harnesstest.Machine) *distribution {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	m.Must(err)
	m.T.Cleanup(func() { _ = listener.Close() })
	d := &distribution{Machine: m, address: listener.Addr().String()}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go d.serve(conn)
		}
	}()
	return d
}

// shutDown is `wsl --shutdown`.
func (d *distribution) shutDown() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.Reboot()
	d.stopped, d.polls = true, 0
}

func (d *distribution) state() (stopped bool, polls int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.stopped, d.polls
}

type answer struct {
	Stdout, Stderr []byte
	Exit           *int
}

// stream sends what is written to it as answers.
type stream struct {
	conn net.Conn
	wrap func([]byte) answer
}

func (s stream) Write(b []byte) (int, error) {
	return len(b), json.NewEncoder(s.conn).Encode(s.wrap(b))
}

func (d *distribution) serve(conn net.Conn) {
	defer func() { _ = conn.Close() }()
	in := bufio.NewReader(conn)
	line, _ := in.ReadBytes('\n')
	var args []string
	_ = json.Unmarshal(line, &args)
	code := d.run(args, in,
		stream{conn, func(b []byte) answer { return answer{Stdout: b} }},
		stream{conn, func(b []byte) answer { return answer{Stderr: b} }})
	_ = json.NewEncoder(conn).Encode(answer{Exit: &code})
}

func (d *distribution) run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	d.mu.Lock()
	if len(args) < 4 || !slices.Equal(args[:3], []string{"-d", "Ubuntu", "--exec"}) {
		defer d.mu.Unlock()
		names := "docker-desktop\r\nUbuntu\r\n"
		if slices.Contains(args, "--running") && d.stopped {
			names = "docker-desktop\r\n"
			d.polls++
		}
		_, _ = io.WriteString(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().Writer(stdout), names)
		return 0
	}
	d.stopped = false
	cmd := d.Command(args[3:]...)
	d.mu.Unlock()
	cmd.Stdout, cmd.Stderr = stdout, stderr
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return 1
	}
	go func() {
		_, _ = io.Copy(pipe, stdin)
		_ = pipe.Close()
	}()
	_ = cmd.Run()
	return cmd.ProcessState.ExitCode()
}
