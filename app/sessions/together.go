package sessions

import (
	"slices"
	"sync"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/harness"
	"regroup/store"
)

const (
	// sameMoment is how far apart a shutdown's last writes to two records may lie.
	sameMoment = 3 * time.Second
	// lastMinutes is how long before the last sign of life of a boot a session counts as in use at its end.
	lastMinutes = 2 * time.Minute
)

// abandoner is a harness that leaves a trace of the sessions that it had open when it was killed.
type abandoner interface {
	Abandoned(ps harness.Processes, home string) []string
}

// endings finds the sessions that ended together. A power cut shows in the
// traces that nobody cleared away; an orderly shutdown in records that all end at one moment.
type endings struct {
	cat    *catalog
	open   map[api.SessionRef]bool
	booted time.Time
	// lastBoot returns those that went down with the last boot, and its last sign of life. Few pages need it.
	lastBoot func() (map[*entry]bool, time.Time)
}

func (cat *catalog) endings(v *app.View, seats *seating, open map[api.SessionRef]bool) endings {
	// The margin is for the kernel's coarse clocks.
	ends := endings{cat: cat, open: open, booted: v.Procs.Booted().Add(20 * time.Millisecond)}
	ends.lastBoot = sync.OnceValues(func() (map[*entry]bool, time.Time) { return ends.cut(v, seats) })
	return ends
}

func (ends endings) cut(v *app.View, seats *seating) (cut map[*entry]bool, at time.Time) {
	cat, cut := ends.cat, map[*entry]bool{}
	traced, traces := map[api.SessionRef]bool{}, map[string]bool{}
	for _, ref := range cat.homes {
		if h, ok := cat.core.Harnesses.Get(ref.Harness).(abandoner); ok {
			traces[ref.Harness] = true
			for _, ref.Session = range h.Abandoned(v.Procs, ref.Home) {
				traced[ref] = true
			}
		}
	}
	for _, e := range cat.entries {
		if e.updated.After(ends.booted) {
			continue
		}
		if at.IsZero() {
			at = e.updated
		}
		p := seats.of(e)
		seated := p.current() && p.Intent == store.Run && p.Launch.Verified && p.Launch.Boot != host.Boot()
		if (traced[e.SessionRef] || seated || !traces[e.Harness] && at.Sub(e.updated) < lastMinutes) && ends.closed(e) {
			cut[e] = true
		}
	}
	return cut, at
}

// closed reports whether a session was an agent's in a terminal, and is not open now.
func (ends endings) closed(e *entry) bool {
	ends.cat.describe(e)
	return !ends.open[e.SessionRef] && !e.oneShot
}

// of returns when a session ended together with others, or the zero time.
func (ends endings) of(e *entry) time.Time {
	if !ends.closed(e) {
		return time.Time{}
	}
	if !e.updated.After(ends.booted) {
		if cut, at := ends.lastBoot(); cut[e] && len(cut) > 1 {
			return at
		}
	}
	all := ends.cat.entries
	first, _ := slices.BinarySearchFunc(all, e.updated, func(other *entry, at time.Time) int { return at.Compare(other.updated) })
	if first == len(all) || e.err != nil {
		return time.Time{}
	}
	// More records than any machine runs agents were copied there, not closed.
	const most = 300
	linked := func(i int) bool { return i > 0 && i < len(all) && all[i-1].updated.Sub(all[i].updated) <= sameMoment }
	last := first
	for linked(first) && last-first <= most {
		first--
	}
	for linked(last+1) && last-first <= most {
		last++
	}
	if last-first < most && slices.ContainsFunc(all[first:last+1], func(other *entry) bool { return other != e && ends.closed(other) }) {
		return all[first].updated
	}
	return time.Time{}
}
