package notices

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/store"
)

const (
	commandLimit = 30 * time.Second
	// A command that fails is tried again after 2, 4, 8 … seconds: at login the network may not be up yet.
	commandTries = 6
)

// Pipe gives each notice to the user's notify command, in order.
type Pipe struct {
	c         *app.Core
	failures  int
	notBefore time.Time
}

// NewPipe returns a pipe for the watcher.
func NewPipe(c *app.Core) *Pipe { return &Pipe{c: c} }

// Flush passes on what is new, and returns when to try again.
func (p *Pipe) Flush(ctx context.Context, _ *app.View) (time.Duration, error) {
	if wait := time.Until(p.notBefore); wait > 0 {
		return wait, nil
	}
	pending, err := p.c.Store.UnpipedNotices()
	if err != nil || len(pending) == 0 {
		return 0, err
	}
	config, err := p.c.Config()
	if err != nil {
		// They wait for the file to be mended.
		return 0, err
	}
	if strings.TrimSpace(config.NotifyCommand) == "" {
		return 0, p.c.Store.NoticesPiped(ctx, pending[len(pending)-1].ID)
	}
	for _, n := range pending {
		failure := p.run(ctx, config.NotifyCommand, n)
		switch {
		case ctx.Err() != nil:
			return 0, nil
		case failure == nil:
			p.failures = 0
		default:
			p.failures++
		}
		if p.failures > 0 && p.failures < commandTries {
			p.notBefore = time.Now().Add(time.Second << p.failures)
			return time.Until(p.notBefore), errors.Join(failure, p.complain(ctx, n, failure))
		}
		if err := p.c.Store.NoticesPiped(ctx, n.ID); err != nil {
			return 0, err
		}
	}
	return 0, nil
}

// complain tells the user in the other ways, once the second try has failed too.
func (p *Pipe) complain(ctx context.Context, n store.Notice, failure error) error {
	if p.failures != 2 {
		return nil
	}
	return p.c.Store.AddNotice(ctx, store.Notice{
		TeamID: n.TeamID, Kind: string(api.NoticeNotifyFailed), Piped: true,
		Text: fmt.Sprintf("Your %v. Try it in a shell, with a line of JSON on stdin.", failure),
	})
}

// run keeps none of the command's output, which may repeat a key from its text.
func (p *Pipe) run(ctx context.Context, command string, n store.Notice) error {
	event, err := json.Marshal(export(n))
	if err != nil {
		return err
	}
	env := p.c.Login(ctx).With(p.c.Paths.Env()...)
	ctx, cancel := context.WithTimeout(ctx, commandLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	cmd.Dir, cmd.Env, cmd.Stdin = p.c.Paths.Home, env, bytes.NewReader(append(event, '\n'))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("notify_command failed (%w)", err)
	}
	return nil
}
