// Package link keeps the desktop connected to the bridge of each machine: this
// computer, a WSL distribution, or a host that the user's ssh reaches.
package link

import (
	"context"
	"os/exec"
	"sync"
	"time"

	"regroup/app/api"
)

// The codes of the errors that only the desktop meets.
const (
	CodeUnreachable    api.Code = "unreachable"
	CodeNoWSL          api.Code = "no_wsl"
	CodeNoDistribution api.Code = "no_distribution"
)

// Phase is how a connection stands.
type Phase string

// The phases of a connection.
const (
	// Connecting lasts until the first attempt has ended, and while a distribution boots.
	Connecting Phase = "connecting"
	Connected  Phase = "connected"
	// Unreachable says nothing of the machine's agents. The link tries again by itself.
	Unreachable Phase = "unreachable"
	// Asleep is a WSL distribution that is not running. Only the user's order boots it.
	Asleep Phase = "asleep"
)

// State is a connection at one moment.
type State struct {
	Phase Phase
	// Err is set while Unreachable.
	Err *api.Error
	// Status is the newest one: out of date while Unreachable, and the last known roles, offline, while Asleep.
	Status api.Status
	// Client is nil unless Connected.
	Client *api.Client
}

// The pause between attempts doubles from the first to the longest.
const (
	firstPause   = 250 * time.Millisecond
	longestPause = 30 * time.Second
)

// Link is the connection to one machine. Its methods are safe from any goroutine.
type Link struct {
	Machine Machine

	command func() *exec.Cmd
	changed func()
	close   context.CancelFunc
	closed  <-chan struct{}
	asked   chan struct{} // the user wants an attempt now

	mu    sync.Mutex // guards state and next
	state State
	next  chan struct{} // closed at the next change
}

// Open connects to a machine, and again whenever the connection is lost. It calls
// changed, from another goroutine, after each change of State.
func Open(m Machine, changed func()) *Link { return OpenCommand(m, m.bridge, changed) }

// OpenCommand is Open with another way to start the bridge.
func OpenCommand(m Machine, command func() *exec.Cmd, changed func()) *Link {
	ctx, cancel := context.WithCancel(context.Background())
	l := &Link{
		Machine: m, command: command, changed: changed, close: cancel, closed: ctx.Done(),
		asked: make(chan struct{}, 1), state: State{Phase: Connecting}, next: make(chan struct{}),
	}
	go l.run(ctx)
	return l
}

// Close leaves the bridge, which finishes what it was asked.
func (l *Link) Close() { l.close() }

// State returns how the connection stands now.
func (l *Link) State() State {
	state, _ := l.watch()
	return state
}

// Retry makes an attempt now. It boots a distribution that is asleep, so call it only on the user's order.
func (l *Link) Retry() {
	select {
	case l.asked <- struct{}{}:
	default:
	}
}

// Client returns the connection for an order of the user's. Where there is none it waits for one Retry.
func (l *Link) Client(ctx context.Context) (*api.Client, error) {
	state, next := l.watch()
	if state.Phase == Unreachable || state.Phase == Asleep {
		l.Retry()
	}
	for state.Client == nil {
		select {
		case <-next:
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-l.closed:
			return nil, api.ErrClosed
		}
		if state, next = l.watch(); state.Err != nil {
			return nil, state.Err
		}
	}
	return state.Client, nil
}

// Attach returns the command that attaches a terminal of this computer to a team or role.
func (l *Link) Attach(ctx context.Context, target string) ([]string, error) {
	client, err := l.Client(ctx)
	if err != nil {
		return nil, err
	}
	argv, err := api.OpAttach.Call(ctx, client, api.Target{Target: target})
	if err != nil {
		return nil, err
	}
	return l.Machine.inTerminal(argv.Args), nil
}

func (l *Link) watch() (State, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.state, l.next
}

func (l *Link) set(state State) {
	l.mu.Lock()
	l.state = state
	close(l.next)
	l.next = make(chan struct{})
	l.mu.Unlock()
	l.changed()
}

func (l *Link) run(ctx context.Context) {
	asked := false
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		began := time.Now()
		var err *api.Error
		if l.Machine.Kind == WSL {
			err = l.attemptWSL(ctx, asked)
		} else {
			err = l.attempt(ctx)
		}
		if ctx.Err() != nil {
			return
		}
		if l.State().Phase == Connected && time.Since(began) > longestPause {
			pause = firstPause
		}
		if err != nil {
			l.set(State{Phase: Unreachable, Err: err, Status: l.State().Status})
		}
		if l.Machine.Kind == WSL {
			pause = wslPause
		}
		select {
		case <-ctx.Done():
			return
		case <-l.asked:
			asked = true
		case <-time.After(pause):
			asked = false
		}
	}
}

// attempt follows one bridge for as long as it lives, and says why it ended.
func (l *Link) attempt(ctx context.Context) *api.Error {
	p, err := start(ctx, l.Machine, l.command())
	if err != nil {
		return err
	}
	return l.follow(ctx, p, func(api.Status) {})
}

func (l *Link) follow(ctx context.Context, p *process, seen func(api.Status)) *api.Error {
	for {
		select {
		case status, open := <-p.client.Statuses():
			if !open && p.client.Fault() != nil {
				p.leave()
				return p.client.Fault()
			}
			if !open {
				return p.end()
			}
			seen(status)
			l.set(State{Phase: Connected, Status: status, Client: p.client})
			// An order from before this connection must not boot the machine after it.
			select {
			case <-l.asked:
			default:
			}
		case <-ctx.Done():
			p.leave()
			return nil
		}
	}
}
