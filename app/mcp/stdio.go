package mcp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sys/unix"
)

const (
	// lineLimit is far above the largest text that a tool takes, however it is escaped.
	lineLimit = 8 << 20
	restAfter = 3 * time.Second
)

// stdio is the SDK's stdio transport with what an upgrade needs: it reads
// nothing ahead, and knows when no request is open. A bad line does not end it.
type stdio struct {
	in       *bufio.Reader
	upgraded func() bool
	restart  func()
	// rested is set while no request has come since the memory was given back, and worked after a tool call.
	rested, worked bool

	// changed guards stdout and open, and tells when a request has been answered.
	changed *sync.Cond
	open    map[jsonrpc.ID]bool
}

func newStdio(upgraded func() bool) *stdio {
	return &stdio{in: bufio.NewReader(os.Stdin), upgraded: upgraded, changed: sync.NewCond(new(sync.Mutex)), open: map[jsonrpc.ID]bool{}}
}

func (s *stdio) Connect(context.Context) (sdk.Connection, error) { return s, nil }
func (*stdio) SessionID() string                                 { return "" }
func (*stdio) Close() error                                      { return nil }

func (s *stdio) Read(context.Context) (jsonrpc.Message, error) {
	for {
		if s.in.Buffered() == 0 {
			s.await()
		}
		line, err := s.line()
		if len(line) == 0 && err != nil {
			s.drain()
			return nil, err
		}
		if len(line) == 0 {
			continue
		}
		message, err := jsonrpc.DecodeMessage(line)
		s.changed.L.Lock()
		if err != nil {
			fmt.Printf(`{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":"not one JSON-RPC message of at most %d MiB"}}`+"\n", jsonrpc.CodeParseError, lineLimit>>20)
		} else if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
			s.open[request.ID], s.rested, s.worked = true, false, s.worked || request.Method == "tools/call"
		}
		if s.changed.L.Unlock(); err == nil {
			return message, nil
		}
	}
}

// await waits for input without taking a byte, which a restart would lose. It restarts after an upgrade, and
// when the tools come to rest: only that gives back what SQLite and the garbage collector took for them.
func (s *stdio) await() {
	for ready := 0; ready == 0; {
		timeout := int(restAfter.Milliseconds())
		if s.rested {
			timeout = -1
		}
		var err error
		if ready, err = unix.Poll([]unix.PollFd{{Fd: int32(unix.Stdin), Events: unix.POLLIN}}, timeout); errors.Is(err, unix.EINTR) {
			ready = 0
			continue
		}
		s.changed.L.Lock()
		if len(s.open) == 0 && (ready == 0 && s.worked || s.upgraded()) {
			s.restart()
		}
		if s.rested = ready == 0 && len(s.open) == 0; s.rested {
			debug.FreeOSMemory()
		}
		s.changed.L.Unlock()
	}
}

// line returns the next line, cut short at the limit.
func (s *stdio) line() (line []byte, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		if part, err = s.in.ReadSlice('\n'); len(line) < lineLimit {
			line = append(line, part...)
		}
	}
	if err != nil {
		err = io.EOF
	}
	return bytes.TrimSpace(line), err
}

// drain lets the calls under way finish, since a script closes stdin right after its last request.
func (s *stdio) drain() {
	s.changed.L.Lock()
	defer s.changed.L.Unlock()
	for len(s.open) > 0 {
		s.changed.Wait()
	}
}

func (s *stdio) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	s.changed.L.Lock()
	defer s.changed.L.Unlock()
	if err == nil {
		_, err = os.Stdout.Write(append(line, '\n'))
	}
	if response, ok := message.(*jsonrpc.Response); ok {
		delete(s.open, response.ID)
		s.changed.Broadcast()
	}
	return err
}
