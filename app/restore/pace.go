package restore

import (
	"cmp"
	"runtime"
	"slices"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
)

const (
	// memoryReserve is left for the desktop and the agents' own tools.
	memoryReserve = 256 << 20
	heavyAgent    = 512 << 20
	// stuckAfter frees the place of an agent that is waiting for something other than the CPU.
	stuckAfter = 20 * time.Second
)

type account struct{ harness, home string }

// pace decides how many agents start at once.
type pace struct {
	// light is set once an agent has shown that starting costs next to nothing.
	light bool
	// proven accounts have had an agent start; lockedOut ones have one that asks for a login.
	proven    []account
	lockedOut map[account]string
}

func (j *job) account() account { return account{j.seat.Harness, j.seat.Home} }

func (p *pace) arrived(j *job, s *app.Seen) {
	p.light = !j.since.IsZero() && time.Since(j.since) < 250*time.Millisecond
	if !s.Live.LoginError {
		p.proven = append(p.proven, j.account())
		return
	}
	if p.lockedOut == nil {
		p.lockedOut = map[account]string{}
	}
	p.lockedOut[j.account()] = j.seat.Target()
}

// verdict is what the pace says of one queued job: start it, or with why set, do not.
type verdict struct {
	*job
	result api.Result
	why    *api.Error
}

// next picks the queued jobs that start now, leads first, and those that cannot.
func (p *pace) next(r *run) []verdict {
	queue, starting := r.in(queued), r.in(launched)
	if len(queue) == 0 {
		return nil
	}
	// After the leads come the heaviest, which would otherwise finish alone with cores to spare.
	weight := func(j *job) uint64 { return r.c.Harnesses.Get(j.seat.Harness).Info().Memory }
	slices.SortStableFunc(queue, func(a, b *job) int {
		return cmp.Or(cmp.Compare(min(a.seat.ReportsTo, 1), min(b.seat.ReportsTo, 1)), cmp.Compare(weight(b), weight(a)))
	})
	// A start waits for a third of its time. More at once would only slow the lead and the slowest.
	room := max(2, 3*runtime.NumCPU()/2)
	if p.light {
		room *= 10
	}
	// A heavy one takes longest, and gets a core to itself.
	places := func(j *job) int { return 1 + int(min(weight(j)/heavyAgent, 1)) }
	free, known := host.FreeMemory()
	need := uint64(memoryReserve)
	for _, j := range starting {
		need += weight(j)
		if time.Since(j.since) < stuckAfter {
			room -= places(j)
		}
	}
	var verdicts []verdict
	for _, j := range queue {
		h := r.c.Harnesses.Get(j.seat.Harness)
		short := known && !r.Insist && free < need+h.Info().Memory
		switch first := p.lockedOut[j.account()]; {
		case first != "" && !r.Insist:
			verdicts = append(verdicts, verdict{j, api.Held, api.Errorf(api.CodeLogin, "not started, since %s asks for a login to the same account", first).
				Then("log in there (regroup attach %s), then restore again", first)})
		case room <= 0 || short && len(starting) > 0:
		case short:
			verdicts = append(verdicts, verdict{j, api.Failed, api.Errorf(api.CodeLowMemory, "only %d MB of memory are free", free>>20).
				Then("close something and restore again, or start it regardless: regroup restore %s", j.seat.Target())})
		// Agents that refresh one login at once log each other out.
		case !slices.Contains(p.proven, j.account()) && slices.ContainsFunc(starting, func(other *job) bool { return other.account() == j.account() }) &&
			h.MayRefresh(j.seat.Home, r.c.AgentEnv(j.seat.Settings, j.env)):
		default:
			room, need, starting = room-places(j), need+h.Info().Memory, append(starting, j)
			verdicts = append(verdicts, verdict{job: j})
		}
	}
	return verdicts
}
