package sessions

import (
	"slices"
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
	cat  *catalog
	open map[api.SessionRef]bool
	// cut are those that went down with the last boot, whose last sign of life was at cutAt.
	cut   map[*entry]bool
	cutAt time.Time
}

func (cat *catalog) endings(v *app.View, seats *seating, open map[api.SessionRef]bool) endings {
	ends := endings{cat: cat, open: open, cut: map[*entry]bool{}}
	traced, traces := map[api.SessionRef]bool{}, map[string]bool{}
	for _, ref := range cat.homes {
		if h, ok := cat.core.Harnesses.Get(ref.Harness).(abandoner); ok {
			traces[ref.Harness] = true
			for _, ref.Session = range h.Abandoned(v.Procs, ref.Home) {
				traced[ref] = true
			}
		}
	}
	// The margin is for the kernel's coarse clocks.
	booted := v.Procs.Booted().Add(20 * time.Millisecond)
	for _, e := range cat.entries {
		if e.updated.After(booted) {
			continue
		}
		if ends.cutAt.IsZero() {
			ends.cutAt = e.updated
		}
		p := seats.of(e)
		seated := p.current() && p.Intent == store.Run && p.Launch.Verified && p.Launch.Boot != host.Boot()
		if (traced[e.SessionRef] || seated || !traces[e.Harness] && ends.cutAt.Sub(e.updated) < lastMinutes) && ends.closed(e) {
			ends.cut[e] = true
		}
	}
	return ends
}

// closed reports whether a session was an agent's in a terminal, and is not open now.
func (ends endings) closed(e *entry) bool {
	ends.cat.describe(e)
	return !ends.open[e.SessionRef] && !e.oneShot
}

// of returns when a session ended together with others, or the zero time.
func (ends endings) of(e *entry) time.Time {
	if ends.cut[e] && len(ends.cut) > 1 {
		return ends.cutAt
	}
	all := ends.cat.entries
	first, _ := slices.BinarySearchFunc(all, e.updated, func(other *entry, at time.Time) int { return at.Compare(other.updated) })
	if !ends.closed(e) || first == len(all) || e.err != nil {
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
