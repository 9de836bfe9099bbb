package codex

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"regroup/harness"
)

// titleLag is how long the title may be behind the locks after a change of thread.
const titleLag = 3 * time.Second

// startUp is how long a launch may hold its lock and still not take a prompt.
const startUp = 20 * time.Second

// Observe reads the thread from the agent's locks and its state from the
// rollout. It asks for the title only where those cannot tell.
func (h *Harness) Observe(ps harness.Processes, a harness.Agent) (harness.Live, error) {
	threads := heldBy(ps.OpenFiles(a.PID))
	if isDaemon(ps, a.PID) {
		if i := indexOf(threads, a.Session); i >= 0 {
			return h.live(threads[i])
		}
		return harness.Live{State: harness.Gone}, nil
	}
	if len(threads) == 0 {
		return h.withoutLock(ps, a)
	}
	shown := h.onScreen(threads)
	live, err := h.live(shown)
	if err != nil || a.RunDir == "" {
		return live, err
	}
	launching := len(threads) == 1 && time.Since(a.Started) < startUp && shown.id == a.Session
	if launching || len(threads) > 1 || live.State == harness.Working {
		text := a.Title()
		titled := slices.IndexFunc(threads, func(t held) bool { return strings.Contains(text, t.id[:titleIDLength]) })
		switch {
		case launching && text != "" && (titled < 0 || strings.Contains(text, "Starting")):
			return startUpScreen(a), nil
		case titled >= 0 && threads[titled].id != shown.id && time.Since(shown.loaded).Abs() > titleLag && !threads[titled].rollout.origin().attached:
			live, err = h.live(threads[titled])
		}
		if strings.Contains(text, "Action Required") {
			live.State, live.Reason = harness.NeedsYou, "asks for an approval or an answer"
		}
	}
	lost, _ := os.ReadFile(filepath.Join(a.RunDir, lostFile))
	live.Lost = string(lost)
	return live, err
}

// titleIDLength is how much of a thread's id the title shows.
const titleIDLength = 29

func (h *Harness) live(thread held) (harness.Live, error) {
	live := harness.Live{State: harness.Idle, Session: thread.id}
	t, err := h.tail(thread.rollout)
	if errors.Is(err, fs.ErrNotExist) {
		return live, nil
	} else if err != nil {
		return harness.Live{}, err
	}
	// Settings from before this load gave way to the command line.
	if live.Dir = t.dir; !t.chosenAt.Before(thread.loaded.Truncate(time.Millisecond)) {
		live.Choices = harness.Choices{Model: t.model, Mode: t.mode.String()}
	}
	// A turn from before this load neither runs nor says anything about today's login.
	recent := !t.at.Before(thread.loaded.Truncate(time.Millisecond))
	switch {
	case recent && t.turn == turnStarted:
		live.State = harness.Working
	case recent && t.loggedOut:
		live.State, live.Reason, live.LoginError = harness.NeedsYou, "was refused by its provider and needs a new login", true
	case t.limited && (recent || t.resetAt.After(time.Now())):
		live.State, live.Reason, live.ResetAt = harness.Limited, "hit its usage limit", t.resetAt
	}
	return live, nil
}

// withoutLock observes an agent that is still starting, or whose threads the shared daemon holds.
func (h *Harness) withoutLock(ps harness.Processes, a harness.Agent) (harness.Live, error) {
	if !h.Recognise(ps, a.PID) {
		return harness.Live{State: harness.Starting}, nil
	}
	if a.RunDir != "" {
		return startUpScreen(a), nil
	}
	if optionsOf(ps, a.PID).has(flagNoDaemon) {
		return harness.Live{State: harness.Starting}, nil
	}
	// Nothing says which of the daemon's threads this terminal shows, so only a known one is followed.
	opened, err := h.Open(ps, a.Home)
	if i := slices.IndexFunc(opened, func(o harness.Opened) bool { return o.Shared && o.Session == a.Session }); i >= 0 {
		a.PID = opened[i].PID
		return h.Observe(ps, a)
	}
	return harness.Live{State: harness.Starting}, err
}
