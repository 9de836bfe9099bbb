//go:build linux

package harnesstest

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"

	"regroup/harness"
)

// Subject is a harness under test.
type Subject struct {
	Rig     Rig
	Harness harness.Harness
	// Look takes a new look at the processes.
	Look func() harness.Processes
	// Prepare, if set, changes each new machine.
	Prepare func(*Machine)
}

// Driver calls a harness as Regroup would, and takes Regroup's place as hook and
// MCP server. Its machine shares the test's process table, so a test that has
// one must not be parallel.
type Driver struct {
	*Machine
	Subject
	Ctx context.Context
	// Dir is a trusted folder, with a name that needs quoting.
	Dir string

	t     *testing.T
	relay *relay
}

// The name and the instructions of each Setup.
const (
	SeatName = "shop/касса"
	SeatDuty = `You keep the "till" for $5; it's your duty.`
)

// Drive boots a machine for one story.
func (s Subject) Drive(t *testing.T) *Driver {
	t.Helper()
	d := &Driver{Machine: NewBenchMachine(t), Subject: s, Ctx: t.Context(), t: t}
	d.Dir = d.Project("the shop's 店")
	if s.Prepare != nil {
		s.Prepare(d.Machine)
	}
	d.relay = newRelay(d)
	return d
}

// Check fails the test, and goes on, unless ok.
func (d *Driver) Check(ok bool, format string, args ...any) {
	d.t.Helper()
	if !ok {
		d.t.Errorf(format, args...)
	}
}

// Setup returns a seat in the default home that has no session yet.
func (d *Driver) Setup(args ...string) harness.Setup {
	d.t.Helper()
	d.Must(d.Harness.CheckArgs(args))
	own := harness.Env{selfVar + "=" + selfValue}
	cache := d.Path("cache")
	d.Must(os.MkdirAll(cache, 0o700))
	return harness.Setup{
		Ref: harness.Ref{Home: d.Harness.Home(d.Env)}, Dir: d.Dir, Name: SeatName, Instructions: SeatDuty, Args: args,
		Program: []string{filepath.Join(d.Bin, d.Rig.Name)}, Env: harness.Env(d.Env).With(own...),
		Self: d.relay.program, SelfEnv: own, CacheDir: cache,
	}
}

// Create gives a seat an empty session.
func (d *Driver) Create(s harness.Setup) harness.Setup {
	d.t.Helper()
	var err error
	s.Session, err = d.Harness.Create(d.Ctx, s)
	d.Must(err)
	return s
}

// History checks a session against a mark.
func (d *Driver) History(ref harness.Ref, known string) harness.History {
	d.t.Helper()
	history, err := d.Harness.History(ref, known)
	d.Must(err)
	return history
}

// Holder returns the process that has a session open, or may have, or else 0.
func (d *Driver) Holder(ref harness.Ref) int {
	d.t.Helper()
	opened, err := d.Harness.Open(d.Look(), ref.Home)
	d.Must(err)
	for _, o := range opened {
		if o.Session == ref.Session || slices.Contains(o.Candidates, ref.Session) {
			return o.PID
		}
	}
	return 0
}

// Running is an agent in a terminal. Its Setup follows it from session to session.
type Running struct {
	Pane
	Setup harness.Setup

	d       *Driver
	root    int
	started time.Time
	runDir  string
}

// Launch starts a seat's agent, and does not wait for it.
func (d *Driver) Launch(s harness.Setup) *Running {
	d.t.Helper()
	runDir, err := os.MkdirTemp(d.Home, ".launch")
	d.Must(err)
	launch := s
	launch.RunDir, launch.Env = runDir, s.Env.With("PWD="+s.Dir)
	launch.Procs = d.Look()
	command, err := d.Harness.Command(d.Ctx, launch)
	d.Must(err)
	a := d.ByHand(s, command)
	a.runDir = runDir
	return a
}

// ByHand runs a command in the seat's folder, as a user would. An empty Env is the machine's.
func (d *Driver) ByHand(s harness.Setup, c harness.Command) *Running {
	d.t.Helper()
	if len(c.Env) == 0 {
		c.Env = d.Env
	}
	// In a file, since tmux would cut and expand the words.
	started := time.Now()
	script := d.Write(".start"+strconv.FormatInt(started.UnixNano(), 36), "cd "+shellquote.Join(s.Dir)+
		" && exec setpriv --inh-caps=-all --ambient-caps=-all env -i "+shellquote.Join(slices.Concat(c.Env, c.Args)...)+"\n")
	a := &Running{Pane: d.Terminal(d.Home, "sh", script), Setup: s, d: d, started: started}
	a.findRoot()
	return a
}

func (a *Running) findRoot() {
	var err error
	a.root, err = strconv.Atoi(a.format("#{pane_pid}"))
	a.d.Must(err)
}

// Await is its pane's, after which the process may be another.
func (a *Running) Await(text string) {
	a.d.t.Helper()
	a.Pane.Await(text)
	a.findRoot()
}

// Open starts a seat's agent, and waits until it is idle on the seat's session.
func (d *Driver) Open(s harness.Setup) *Running {
	d.t.Helper()
	a := d.Launch(s)
	a.Until("idle on its session", func(l harness.Live) bool { return l.State == harness.Idle && l.Session == s.Session })
	a.Await(d.Rig.Ready)
	return a
}

func (a *Running) format(format string) string {
	return strings.TrimSpace(a.Tmux("display-message", "-p", "-t", a.ID, format))
}

// Agent is what Regroup would know of it now.
func (a *Running) Agent() harness.Agent {
	agent := harness.Agent{
		Ref: a.Setup.Ref, PID: a.root, Started: a.started, RunDir: a.runDir,
		Title: func() string { return a.format("#{pane_title}") }, Screen: a.Screen,
	}
	if a.runDir == "" {
		agent.Title = func() string { return "" }
		agent.Screen = agent.Title
	}
	ps := a.d.Look()
	for pids := []int{a.root}; len(pids) > 0; pids = append(pids[1:], ps.Children(pids[0])...) {
		if a.d.Harness.Recognise(ps, pids[0]) {
			agent.PID = pids[0]
			break
		}
	}
	return agent
}

// Live is what it shows now.
func (a *Running) Live() harness.Live {
	a.d.t.Helper()
	live, err := a.d.Harness.Observe(a.d.Look(), a.Agent())
	a.d.Must(err)
	return live
}

// Until waits for it to show something, and returns that.
func (a *Running) Until(what string, match func(harness.Live) bool) (live harness.Live) {
	a.d.t.Helper()
	defer func() {
		if !match(live) {
			a.d.t.Logf("it last showed %+v", live)
		}
	}()
	began := time.Now()
	a.d.Wait("the agent to be "+what, func() bool {
		if a.revive(&began) {
			a.findRoot()
		}
		if a.ended() {
			a.d.t.Fatalf("the agent ended before it was %s", what)
		}
		live = a.Live()
		return match(live)
	})
	return live
}

// Is waits for a state.
func (a *Running) Is(state harness.State) harness.Live {
	a.d.t.Helper()
	return a.Until(string(state), func(l harness.Live) bool { return l.State == state })
}

// Talk takes one whole turn, and returns the request that began it.
func (a *Running) Talk(text string) Request {
	a.d.t.Helper()
	request := a.Say(text)
	if await := a.d.Rig.AwaitReply; await != nil {
		await(a.M, a.Setup.Home, request.Session, text)
	}
	a.Settle()
	return request
}

// Settle waits until a turn that has begun is over and stored.
func (a *Running) Settle() {
	a.d.t.Helper()
	a.Until("idle, with its turn stored", func(l harness.Live) bool {
		if l.State != harness.Idle || l.Session == "" {
			return false
		}
		a.Setup.Session = l.Session
		history := a.d.History(a.Setup.Ref, "")
		return history.Mark != "" && !history.CutOff
	})
}

// Deliver hands over a message, as soon as the agent takes one.
func (a *Running) Deliver(key, text string) {
	a.d.t.Helper()
	a.d.Wait("the agent to take "+key, func() bool { return a.offer(key, text) })
}

// Stop ends it with SIGTERM.
func (a *Running) Stop() {
	a.d.t.Helper()
	a.d.Signal("TERM", a.Agent().PID)
	a.AwaitEnd()
}

// AwaitEnd waits until its process is gone.
func (a *Running) AwaitEnd() {
	a.d.t.Helper()
	a.d.Wait("the agent to end", a.ended)
}

func (a *Running) ended() bool { return a.d.Look().Start(a.root) == 0 }
