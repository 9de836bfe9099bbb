// Package bridge serves the desktop's operations and its change feed over stdio.
package bridge

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/app/status"
)

const (
	// poll catches what no commit tells of: a watcher that was killed, or a command that died in mid-operation.
	poll         = 15 * time.Second
	requestLimit = 4 << 20
)

type bridge struct {
	c *app.Core
	// busy is read-locked from a request's first byte to its answer, so that an upgrade falls between requests.
	busy    sync.RWMutex
	sending sync.Mutex
	out     *json.Encoder
}

// Program is what the bridge needs of the program around it.
type Program struct {
	// Restart is called when the program has been upgraded and no request is open.
	Restart func() error
	// AtLogin is doctor's finding about start at login.
	AtLogin func() api.Finding
}

// Serve answers requests until in ends, and then finishes those under way.
func Serve(ctx context.Context, c *app.Core, in *os.File, out io.Writer, program Program) error {
	b := &bridge{c: c, out: json.NewEncoder(out)}
	b.send(api.Frame{Hello: &api.Hello{Protocol: api.Protocol, Version: api.Version, Boot: host.Boot(), Home: c.Paths.Home}})
	go b.feed(ctx, program.Restart)
	err := b.read(ctx, in, allOps(program))
	b.busy.Lock()
	defer b.busy.Unlock()
	return err
}

// A desktop that has gone cannot be told so, and its operations still finish.
func (b *bridge) send(frame api.Frame) {
	b.sending.Lock()
	defer b.sending.Unlock()
	_ = b.out.Encode(frame)
}

func (b *bridge) read(ctx context.Context, in *os.File, ops map[string]op) error {
	lines := bufio.NewReaderSize(in, 64<<10)
	for {
		// Waiting here takes no byte, which a restart would lose.
		if _, err := unix.Poll([]unix.PollFd{{Fd: int32(in.Fd()), Events: unix.POLLIN}}, -1); errors.Is(err, unix.EINTR) {
			continue
		}
		b.busy.RLock()
		err := b.take(ctx, ops, lines)
		for err == nil && lines.Buffered() > 0 {
			err = b.take(ctx, ops, lines)
		}
		if b.busy.RUnlock(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// take reads one request, and answers it in the background.
func (b *bridge) take(ctx context.Context, ops map[string]op, lines *bufio.Reader) error {
	var line []byte
	for more := true; more; {
		part, prefix, err := lines.ReadLine()
		if err != nil {
			return err
		}
		if line, more = append(line, part...), prefix; len(line) > requestLimit {
			return api.Errorf(api.CodeInvalid, "a request is over the limit of %d MiB", requestLimit>>20)
		}
	}
	b.busy.RLock()
	go func() {
		defer b.busy.RUnlock()
		b.send(answer(ctx, b.c, ops, line))
	}()
	return nil
}

func answer(ctx context.Context, c *app.Core, ops map[string]op, line []byte) api.Frame {
	var request api.Request
	if err := json.Unmarshal(line, &request); err != nil {
		return api.Frame{Error: api.Errorf(api.CodeUsage, "a request cannot be read: %v", err)}
	}
	op, known := ops[request.Op]
	if !known {
		return api.Frame{ID: request.ID, Error: api.Errorf(api.CodeOlder, "this core (%s) has no operation %q", api.Version, request.Op).Then("upgrade Regroup on that machine")}
	}
	result, err := op.run(ctx, c, request.Params)
	return api.Frame{ID: request.ID, Result: result, Error: api.AsError(c.Mend(ctx, err))}
}

// feed sends the status at the start, and whenever it has changed.
func (b *bridge) feed(ctx context.Context, restart func() error) {
	bell := host.NewBell(b.c.Store.Bell())
	defer bell.Close()
	upgraded := b.c.Outdated()
	var last []byte
	var checked time.Time
	for stored := true; ctx.Err() == nil; {
		if upgraded() && b.busy.TryLock() {
			b.sending.Lock()
			b.c.Log.Error("start the upgraded bridge", "err", restart())
			b.sending.Unlock()
			b.busy.Unlock()
		}
		began := time.Now()
		now, err := status.Of(ctx, b.c, api.Target{})
		// A commit is passed on even if no role shows it: the board or the log may have changed.
		if text, _ := json.Marshal(now); err == nil && (stored || !bytes.Equal(text, last)) {
			last = text
			b.send(api.Frame{Status: &now})
		} else if err != nil {
			err = b.c.Mend(ctx, err)
			b.c.Log.Warn("read the status", "err", err)
			// The desktop must not go on showing the last one as true. After a recovery a new bridge sends the next.
			if !upgraded() {
				b.send(api.Frame{Error: api.AsError(err)})
			}
		}
		if !now.Watcher && time.Since(checked) > 2*time.Second {
			checked = time.Now()
			b.c.EnsureWatcher()
		}
		_ = host.Pause(ctx, min(2*time.Since(began), 200*time.Millisecond))
		stored = bell.Wait(ctx, poll)
	}
}
