//go:build linux

package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

var (
	campaignSeed   = flag.Uint64("faults.seed", 1, "the seed of the campaign's first machine; each further one takes the next")
	campaignRounds = flag.Int("faults.rounds", 30, "how many rounds the campaign has")
	campaignReal   = flag.Bool("faults.real", false, "use the three real harnesses in place of stand-ins")
)

// roundsPerMachine keeps the conversations short, and a failure quick to replay from its machine's seed.
const roundsPerMachine = 15

// TestCampaign kills parts of a busy team at random instants, and holds Regroup to what it had acknowledged.
// The seed fixes what is done and what is killed. The scheduler has a say in the instant.
func TestCampaign(t *testing.T) {
	t.Parallel()
	total := &tally{counts: map[string]int{}}
	t.Cleanup(func() { t.Log(total) })
	for first := 0; first < *campaignRounds; first += roundsPerMachine {
		seed := *campaignSeed + uint64(first/roundsPerMachine)
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			c := newCampaign(emptyShop(t), seed, total)
			for c.round = range min(roundsPerMachine, *campaignRounds-first) {
				c.play()
				total.add("rounds")
			}
			c.drain()
			t.Log("so far", total.findings())
		})
	}
}

// tally counts what a campaign has done and found.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(what string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[what]++
}

func (t *tally) findings() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return fmt.Sprintf("%d rounds: %d lost, %d wrong, %d doubled, %d stuck", t.counts["rounds"], t.counts[lost], t.counts[wrong], t.counts[doubled], t.counts[stuck])
}

func (t *tally) String() string {
	text := t.findings()
	for _, what := range slices.Sorted(maps.Keys(t.counts)) {
		if strings.Contains(what, " ") {
			text += fmt.Sprintf("\n%6d %s", t.counts[what], what)
		}
	}
	return text
}

// campaign is one machine's part.
type campaign struct {
	shop
	ledger
	dice    *rand.Rand
	total   *tally
	round   int
	members []*member
	// begun counts the actions of this burst. struck ends it, and dark is set if the power has gone.
	begun        atomic.Int64
	struck, dark atomic.Bool
	// restoring is how long the last restore of an agent took.
	restoring time.Duration
}

// member is a role, with what the campaign knows of it. One goroutine at a time acts for it.
type member struct {
	api.Role
	rig   harnesstest.Rig
	model string
	// may lists the known sessions that it may be on, and mayBeNew allows one not seen before.
	may      []string
	mayBeNew bool
	// hit is set once its agent has been killed, and cycled once a command was to end it.
	hit    atomic.Bool
	cycled bool
	// doomed is set when such a command was cut short, so that its agent may yet end.
	doomed bool
}

func (m *member) target() string { return "shop/" + m.Name }

func newCampaign(s shop, seed uint64, total *tally) *campaign {
	c := &campaign{shop: s, ledger: newLedger(), dice: rand.New(rand.NewPCG(seed, 0)), total: total, restoring: 100 * time.Millisecond}
	rigs := harnesstest.Rigs
	if !*campaignReal {
		s.UseStandIn()
		rigs = slices.Repeat([]harnesstest.Rig{harnesstest.Claude}, 3)
	}
	s.Must(os.Mkdir(s.Path("witness"), 0o700))
	s.Write(".config/regroup/config.toml", "brake_messages = 100000\n")
	s.Model.Script(c.overhear)
	for i, rig := range rigs {
		name, above := []string{"lead", "api", "web"}[i], []string{"user", "lead", "api"}[i]
		role := s.Add("shop/"+name, rig.Name, s.dir, "--reports-to", above, "--duty", "Be "+name)
		c.members = append(c.members, &member{Role: role, rig: rig, mayBeNew: true, cycled: true})
	}
	c.settle()
	return c
}

// play is one round: work and a kill, perhaps a restore and another kill, then a restore and the checks.
func (c *campaign) play() {
	kinds := []string{"everything", "tmux", "the watcher", "the restorer", "agents"}
	kind := kinds[c.dice.IntN(len(kinds))]
	actions, delay := 2+c.dice.Int64N(8), c.span(30*time.Millisecond)
	if *campaignReal {
		c.changeRealSession()
		delay *= 50
	}
	var busy []func()
	for i, m := range c.members {
		dice, cycle := c.ownDice(), kind == "the restorer" && i == c.round%len(c.members)
		busy = append(busy, func() { c.work(m, dice, cycle) })
	}
	dice := c.ownDice()
	c.burst(kind, func() {
		for c.begun.Load() < actions && !c.t.Failed() {
			time.Sleep(time.Millisecond)
		}
		time.Sleep(delay)
	}, append(busy, func() { c.keepBooks(dice, 6) }))

	if again, delay := kinds[c.dice.IntN(len(kinds))], c.span(c.restoring); c.dice.IntN(2) == 0 && kind != "the watcher" {
		restore, dice := func() { c.Try("", "regroup", "restore") }, c.ownDice()
		c.burst(again, func() { time.Sleep(delay) }, append(slices.Repeat([]func(){restore}, 1+c.dice.IntN(2)), func() { c.keepBooks(dice, 2) }))
	}
	if m := c.members[c.dice.IntN(len(c.members))]; c.dice.IntN(3) == 0 && m.hit.Load() {
		c.openByHand(m)
	}
	c.settle()
}

func (c *campaign) ownDice() *rand.Rand { return rand.New(rand.NewPCG(c.dice.Uint64(), 0)) }

func (c *campaign) span(most time.Duration) time.Duration {
	return time.Duration(c.dice.Float64() * float64(most))
}

// burst runs the actors side by side, strikes when wait returns, and waits for them and for the victims.
func (c *campaign) burst(kind string, wait func(), actors []func()) {
	c.begun.Store(0)
	var acting sync.WaitGroup
	for _, act := range actors {
		acting.Go(act)
	}
	chosen := 1 + c.dice.IntN(1<<len(c.members)-1)
	wait()
	c.struck.Store(true)
	victims := c.strike(kind, chosen)
	acting.Wait()
	if c.dark.Swap(false) {
		c.Boot()
	}
	c.struck.Store(false)
	c.awaitEnd(victims)
	c.stopIfFailed()
}

var (
	agentLine    = regexp.MustCompile(`^(\S*node )?\S*(claude|codex|opencode)\S* (.* )?(--resume|--session-id|resume|--session)[ =]`)
	watcherLine  = regexp.MustCompile(`^\S*regroup serve`)
	restorerLine = regexp.MustCompile(`^\S*regroup (restore|restart|rotate)`)
	serverLine   = regexp.MustCompile(`^\S*tmux .*/regroup/tmux .*start-server`)
)

// strike kills one kind of thing, or else the agents whose bits are set in chosen. It returns the processes that must end.
func (c *campaign) strike(kind string, chosen int) (victims []int) {
	var killed []int
	switch kind {
	case "everything":
		c.dark.Store(true)
		for _, m := range c.members {
			m.hit.Store(true)
		}
		c.Cut()
		c.total.add("kills of " + kind)
		return nil
	case "tmux":
		for _, m := range c.members {
			m.hit.Store(true)
		}
		victims, killed = c.running(agentLine), c.running(serverLine)
	case "the watcher":
		killed = c.running(watcherLine)
	case "the restorer":
		killed = c.running(restorerLine)
	}
	if len(killed) == 0 {
		kind = "agents"
		panes := c.Try("", "tmux", "-S", c.Data("tmux"), "list-panes", "-a", "-F", "#{window_name}/#{pane_dead} #{pane_pid}").Stdout
		for i, m := range c.members {
			if _, rest, ok := strings.Cut(panes, m.Name+"/0 "); ok && chosen>>i&1 == 1 {
				pid, _ := strconv.Atoi(strings.Fields(rest)[0])
				m.hit.Store(true)
				killed = append(killed, pid)
			}
		}
	}
	if len(killed) > 0 {
		c.total.add("kills of " + kind)
	}
	return append(victims, c.kill(killed...)...)
}

// kill sends SIGKILL, and returns the processes that end by it: an agent's launcher takes the agent along.
func (c *campaign) kill(pids ...int) []int {
	args, victims := []string{"kill", "-KILL"}, slices.Clone(pids)
	for _, pid := range pids {
		args = append(args, strconv.Itoa(pid))
	}
	for _, p := range c.Processes() {
		if slices.Contains(pids, p.Parent) && agentLine.MatchString(p.Line) {
			victims = append(victims, p.PID)
		}
	}
	c.Try("", args...)
	return victims
}

func (c *campaign) running(line *regexp.Regexp) (pids []int) {
	for _, p := range c.Processes() {
		if line.MatchString(p.Line) {
			pids = append(pids, p.PID)
		}
	}
	return pids
}

func (c *campaign) alive(pid int) bool {
	_, alive := c.Process(pid)
	return alive
}

func (c *campaign) awaitEnd(pids []int) {
	c.Wait(fmt.Sprint("the end of ", pids), func() bool { return !slices.ContainsFunc(pids, c.alive) })
}

// openByHand resumes an offline role's session in another terminal, where no restore may open it again.
func (c *campaign) openByHand(m *member) {
	role := c.Role(m.target())
	if role.State != api.Offline || len(c.promptsOf(role.Session)) == 0 || len(c.running(regexp.MustCompile(`regroup exec`))) > 0 {
		return
	}
	terminal := c.Terminal(c.dir, m.rig.Resume(role.Session)...)
	terminal.Await(m.rig.Ready)
	c.total.add("sessions opened by hand")
	if o := c.restoreAll(m)[m.Name]; o.Outcome == api.Restored {
		c.broken(doubled, "%s was restored while its session was open in another terminal", m.Name)
	}
	c.checkAgents()
	c.stopIfFailed()
	pid, _ := strconv.Atoi(strings.TrimSpace(terminal.Tmux("display-message", "-p", "-t", terminal.ID, "#{pane_pid}")))
	c.awaitEnd(c.kill(pid))
}

// restoreAll runs up to three restores at once. None may fail a role but the one that is open elsewhere.
func (c *campaign) restoreAll(elsewhere *member) map[string]api.Outcome {
	results := make([]harnesstest.Result, 1+c.dice.IntN(3))
	var all sync.WaitGroup
	began := time.Now()
	for i := range results {
		all.Go(func() { results[i] = c.Try("", "regroup", "restore", "--json") })
	}
	all.Wait()
	outcomes := map[string]api.Outcome{}
	for _, r := range results {
		var out api.Outcomes
		if json.Unmarshal([]byte(r.Stdout), &out) != nil || len(out.Roles) != len(c.members) {
			c.broken(stuck, "a restore gave %+v", r)
		}
		for _, o := range out.Roles {
			switch {
			case o.Outcome == api.Restored && outcomes[o.Role].Outcome == api.Restored:
				c.broken(doubled, "%s was restored twice at once", o.Role)
			case o.Outcome == api.Restored:
				outcomes[o.Role], c.restoring = o, time.Since(began)
				c.total.add("agents restored")
			case o.Outcome != api.AlreadyRunning && (elsewhere == nil || o.Role != elsewhere.Name):
				c.broken(stuck, "a restore gave %+v", o)
			}
		}
	}
	return outcomes
}
