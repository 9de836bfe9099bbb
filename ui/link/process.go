package link

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"regroup/app/api"
)

const (
	// greetingLimit allows for a distribution that boots, and for a migration.
	greetingLimit = 2 * time.Minute
	// lastWords is how much of a bridge's stderr is kept.
	lastWords = 2000
)

// process is one run of a bridge.
type process struct {
	machine Machine
	cmd     *exec.Cmd
	client  *api.Client
	in      io.Closer
	out     *os.File
	said    tail
	ended   chan struct{}
}

// start runs a bridge, and waits for its greeting.
func start(ctx context.Context, m Machine, cmd *exec.Cmd) (*process, *api.Error) {
	p := &process{machine: m, cmd: cmd, ended: make(chan struct{})}
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, api.AsError(err)
	}
	// Not StdoutPipe, which Wait would close with answers still in it.
	out, childOut, err := os.Pipe()
	if err != nil {
		return nil, api.AsError(err)
	}
	p.in, p.out = in, out
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = childOut, &p.said, time.Second
	if err := errors.Join(cmd.Start(), childOut.Close()); err != nil {
		_ = out.Close()
		return nil, m.missing(err)
	}
	go func() {
		_ = cmd.Wait()
		close(p.ended)
		// A daemon that the user's profile started may hold the pipe open.
		time.AfterFunc(time.Second, func() { _ = out.Close() })
	}()

	ctx, cancel := context.WithTimeout(ctx, greetingLimit)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })()
	lines := bufio.NewReader(out)
	if m.Kind != Local {
		p.skipLogin(lines)
	}
	if p.client, err = api.Connect(lines, in); err == nil {
		return p, nil
	}
	why := p.end()
	if refusal, ok := errors.AsType[*api.Error](err); ok {
		return nil, refusal
	}
	if ctx.Err() != nil {
		return nil, api.Errorf(api.CodeTimeout, "Regroup's core did not answer in %s", greetingLimit)
	}
	return nil, why
}

// skipLogin reads up to the greeting. What comes instead of one, such as wsl.exe's complaint, is the cause.
func (p *process) skipLogin(lines *bufio.Reader) {
	var before tail
	for {
		line, err := lines.ReadSlice('\n')
		if strings.TrimSpace(string(line)) == greeting {
			return
		}
		_, _ = before.Write(line)
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			_, _ = io.WriteString(&p.said, before.String())
			return
		}
	}
}

// leave lets the bridge finish what it was asked, and end.
func (p *process) leave() { _ = p.in.Close() }

// end leaves a bridge that has stopped talking, and says why it did.
func (p *process) end() *api.Error {
	p.leave()
	select {
	case <-p.ended:
	case <-time.After(5 * time.Second):
		_ = p.cmd.Process.Kill()
		<-p.ended
	}
	return p.machine.explain(p.cmd.ProcessState.ExitCode(), p.said.String())
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(b []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, b...)
	t.text = t.text[max(0, len(t.text)-lastWords):]
	return len(b), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.ToValidUTF8(string(t.text), "")
}
