package tray

import (
	"log/slog"
	"slices"
	"time"

	"regroup/app/api"
	"regroup/ui/link"
	"regroup/ui/notify"
)

const (
	// gather is how long news waits for more of its kind.
	gather = 400 * time.Millisecond
	// sameEvent is how soon after one death another belongs to it, and corrects its notification.
	sameEvent = 10 * time.Second
	// retry is the pause after a notification server did not answer.
	retry = 2 * time.Second
	// brokenFor is how long a fault may last before the user hears of it. Most mend at the next attempt.
	brokenFor = 15 * time.Second
)

// alerts decides what the user is told. Only its own goroutine touches it.
type alerts struct {
	*tray
	told map[*link.Link]*told
	// again is when to look next although nothing changes.
	again   time.Time
	failing bool
}

// told is what the user has heard of one machine.
type told struct {
	deaths      map[death]bool
	lastDeath   time.Time
	waiting     map[death]bool
	notice      int64
	noticeAt    time.Time
	brokenSince time.Time
	broken      bool
}

func (t *tray) alert() {
	a := alerts{tray: t, told: map[*link.Link]*told{}}
	for {
		var due <-chan time.Time
		if !a.again.IsZero() {
			due = time.After(time.Until(a.again))
		}
		select {
		case <-t.retell:
			time.Sleep(gather)
		case <-due:
		case <-t.ctx.Done():
			return
		}
		a.tell(t.machines(), time.Now())
	}
}

func (a *alerts) lookAgain(at time.Time) {
	if a.again.IsZero() || at.Before(a.again) {
		a.again = at
	}
}

func (a *alerts) tell(machines []machine, now time.Time) {
	a.again = time.Time{}
	a.tellReports()
	for _, m := range machines {
		if a.told[m.Link] == nil {
			a.told[m.Link] = &told{deaths: map[death]bool{}}
		}
		told := a.told[m.Link]
		a.tellBroken(m, told, now)
		if m.Phase != link.Unreachable {
			a.tellOffline(m, told, now)
			a.tellWaiting(m, told)
			a.tellNotices(m, told)
		}
	}
}

// show reports whether the user has been told, or has chosen not to be.
func (a *alerts) show(topic string, n notify.Note) bool {
	return a.settings().Quiet || a.insist(topic, n)
}

func (a *alerts) insist(topic string, n notify.Note) bool {
	err := a.notifier.Show(topic, n)
	if err != nil {
		if !a.failing {
			slog.Warn("show a notification; trying on", "err", err)
		}
		a.lookAgain(time.Now().Add(retry))
	}
	a.failing = err != nil
	return err == nil
}

func (a *alerts) tellReports() {
	a.mu.Lock()
	reports := a.reports
	a.reports = nil
	a.mu.Unlock()
	reports = slices.DeleteFunc(reports, func(n notify.Note) bool { return a.insist("report "+n.Title, n) })
	a.mu.Lock()
	a.reports = append(reports, a.reports...)
	a.mu.Unlock()
}

func (a *alerts) tellBroken(m machine, told *told, now time.Time) {
	topic := "broken " + m.Machine.ID()
	switch {
	case !m.broken():
		told.brokenSince, told.broken = time.Time{}, false
		a.notifier.Close(topic)
	case told.brokenSince.IsZero():
		told.brokenSince = now
		fallthrough
	case now.Sub(told.brokenSince) < brokenFor:
		a.lookAgain(told.brokenSince.Add(brokenFor))
	case !told.broken:
		told.broken = a.show(topic, a.brokenNote(m))
	}
}

func (a *alerts) tellOffline(m machine, told *told, now time.Time) {
	topic := "offline " + m.Machine.ID()
	a.mu.Lock()
	roles := where(m.roles(), func(r role) bool { return r.alarming() && a.restoring[r.id()] == 0 })
	news := slices.ContainsFunc(roles, func(r role) bool { return !told.deaths[r.death()] && !a.explained[r.death()] })
	a.mu.Unlock()
	switch {
	case len(roles) == 0:
		told.lastDeath = time.Time{}
		a.notifier.Close(topic)
	case !news || now.Sub(told.lastDeath) < sameEvent:
		a.notifier.Update(topic, a.offlineNote(roles))
	case a.show(topic, a.offlineNote(roles)):
		told.lastDeath = now
	default:
		return
	}
	for _, r := range roles {
		told.deaths[r.death()] = true
	}
}

func (a *alerts) tellWaiting(m machine, told *told) {
	topic := "needs-you " + m.Machine.ID()
	roles := where(m.roles(), role.needsYou)
	switch {
	case len(roles) == 0:
		a.notifier.Close(topic)
	case !slices.ContainsFunc(roles, func(r role) bool { return !told.waiting[r.death()] }):
		a.notifier.Update(topic, a.waitingNote(roles))
	case !a.show(topic, a.waitingNote(roles)):
		return
	}
	told.waiting = map[death]bool{}
	for _, r := range roles {
		told.waiting[r.death()] = true
	}
}

func (a *alerts) tellNotices(m machine, told *told) {
	notices := m.Status.Notices
	if len(notices) == 0 || m.State.Client == nil {
		return
	}
	// A database that was put back from its backup gives ids out again, but at later times.
	old := func(n api.Notice) bool { return n.ID <= told.notice && !n.At.After(told.noticeAt) }
	fresh := slices.DeleteFunc(slices.Clone(notices), old)
	// A night's worth is one notification.
	size := 1
	if len(fresh) > 3 {
		size = len(fresh)
	}
	for batch := range slices.Chunk(fresh, size) {
		last := batch[len(batch)-1]
		if !a.show(noticeTopic(m.Machine, last), a.noticeNote(m.Machine, batch)) {
			break
		}
		told.notice = last.ID
		for _, n := range batch {
			if n.At.After(told.noticeAt) {
				told.noticeAt = n.At
			}
		}
	}
	var seen int64
	for i := 0; i < len(notices) && old(notices[i]); i++ {
		seen = notices[i].ID
	}
	if seen != 0 {
		// If this is lost, the next status holds the notice again, and so repeats it.
		go func() { _, _ = api.OpNoticeSeen.Call(a.ctx, m.State.Client, api.ID{ID: seen}) }()
	}
}
