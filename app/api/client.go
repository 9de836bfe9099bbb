package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
)

// ErrClosed is returned by calls on a bridge that has gone.
var ErrClosed = errors.New("the connection to Regroup's core was lost")

// Client is one connection to a bridge.
type Client struct {
	Hello Hello

	statuses chan Status
	done     chan struct{}
	fault    *Error

	sending sync.Mutex
	out     *json.Encoder

	mu      sync.Mutex // guards lastID and waiting
	lastID  uint64
	waiting map[uint64]chan Frame
}

// Connect reads the bridge's Hello from r, and then serves calls until r ends.
func Connect(r io.Reader, w io.Writer) (*Client, error) {
	in := json.NewDecoder(r)
	var first Frame
	if err := in.Decode(&first); err != nil {
		return nil, fmt.Errorf("no greeting from Regroup's core: %w", err)
	}
	switch {
	case first.Error != nil:
		return nil, first.Error
	case first.Hello == nil:
		return nil, errors.New("no greeting from Regroup's core")
	case first.Hello.Protocol > Protocol:
		return nil, Errorf(CodeNewer, "the core (%s) is newer than this app (%s)", first.Hello.Version, Version).Then("upgrade Regroup on this computer")
	case first.Hello.Protocol < Protocol:
		return nil, Errorf(CodeOlder, "the core (%s) is older than this app (%s)", first.Hello.Version, Version).Then("upgrade Regroup on that machine")
	}
	c := &Client{
		Hello:    *first.Hello,
		statuses: make(chan Status, 1),
		done:     make(chan struct{}),
		out:      json.NewEncoder(w),
		waiting:  map[uint64]chan Frame{},
	}
	go c.read(in)
	return c, nil
}

// Statuses is the change feed. It holds only the newest Status, and is closed when the bridge goes.
func (c *Client) Statuses() <-chan Status { return c.statuses }

// Fault says, once Statuses is closed, why the bridge could not read a status. It is nil if the bridge just went.
func (c *Client) Fault() *Error { return c.fault }

func (c *Client) read(in *json.Decoder) {
	defer close(c.statuses)
	defer close(c.done)
	for {
		var f Frame
		if in.Decode(&f) != nil {
			return
		}
		if f.ID == 0 && f.Error != nil {
			c.fault = f.Error
			return
		}
		if f.Status != nil {
			select {
			case <-c.statuses:
			default:
			}
			c.statuses <- *f.Status
			continue
		}
		c.mu.Lock()
		answer := c.waiting[f.ID]
		delete(c.waiting, f.ID)
		c.mu.Unlock()
		if answer != nil {
			answer <- f
		}
	}
}

// Call runs the operation. The bridge finishes it even if ctx ends or the client goes.
func (op Op[In, Out]) Call(ctx context.Context, c *Client, in In) (Out, error) {
	var out Out
	params, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	f, err := c.call(ctx, op.Name, params)
	if err != nil {
		return out, err
	}
	if f.Error != nil {
		return out, f.Error
	}
	err = json.Unmarshal(f.Result, &out)
	return out, err
}

func (c *Client) call(ctx context.Context, op string, params json.RawMessage) (Frame, error) {
	answer := make(chan Frame, 1)
	c.mu.Lock()
	c.lastID++
	id := c.lastID
	c.waiting[id] = answer
	c.mu.Unlock()

	c.sending.Lock()
	err := c.out.Encode(Request{ID: id, Op: op, Params: params})
	c.sending.Unlock()
	if err != nil {
		return Frame{}, ErrClosed
	}
	select {
	case f := <-answer:
		return f, nil
	case <-ctx.Done():
		return Frame{}, ctx.Err()
	case <-c.done:
		if len(answer) > 0 {
			return <-answer, nil
		}
		return Frame{}, ErrClosed
	}
}
