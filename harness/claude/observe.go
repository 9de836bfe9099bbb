package claude

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"regroup/harness"
)

const (
	// silentStart is how long a start may show nothing known before the user is asked to look.
	silentStart = 45 * time.Second
	// flushTime is how far the transcript may lag behind the registry.
	flushTime = 600 * time.Millisecond
)

// Observe implements harness.Observer.
func (h *Harness) Observe(ps harness.Processes, a harness.Agent) (harness.Live, error) {
	e, err := h.registered(ps, a.Home, a.PID)
	if err != nil {
		return harness.Live{}, err
	}
	if e.Session == "" || e.Status == "" {
		return starting(a), nil
	}
	words, _ := commandLine(ps, a.PID)
	settings := h.effective(a.Home, cmp.Or(ps.Dir(a.PID), e.Dir), parseArgs(words))
	end := h.settled(harness.Ref{Home: a.Home, Session: e.Session}, e)
	// What the transcript shows from before this start may no longer hold.
	fresh := end.at.UnixMilli() >= e.StartedAt
	live := harness.Live{State: harness.Idle, Session: e.Session, Dir: e.Dir}
	// Hooks know sooner and better than the transcript, where there are any.
	if fresh && (a.RunDir == "" || settings.hooksOff == "true") {
		live.Choices = harness.Choices{Model: end.model, Mode: end.mode}
	}
	if a.RunDir != "" && a.Screen != nil && typedLately(a.PID, time.UnixMilli(e.StartedAt)) {
		live.Choices.Mode = cmp.Or(shownMode(a.Screen()), live.Choices.Mode)
	}
	live.Lost, live.Holds = settings.lost(a.RunDir != "", live.Choices.Mode), settings.holds(a.RunDir != "", live.Choices.Mode)

	// A lead's entry says busy for as long as a teammate has a pane, so there the transcript tells.
	between := e.Status == "busy" && !end.open && end.at.UnixMilli() >= e.PromptedAt && hasTeammates(a.Home, e.Session)
	switch {
	case e.Status == "busy" && !between, e.Status == "shell" && fresh && end.open:
		live.State = harness.Working
	case end.failure == limitFailure && (fresh || end.resetAt.After(time.Now())):
		live.State, live.Reason, live.ResetAt = harness.Limited, "hit a usage limit", end.resetAt
	case end.failure == loginFailure && fresh:
		live.State, live.Reason, live.LoginError = harness.NeedsYou, "needs a new login or API key", true
	case e.Status == "waiting" && e.WaitingFor == "permission prompt":
		live.State, live.Reason = harness.NeedsYou, "asks for permission"
	case e.Status == "waiting":
		live.State, live.Reason = harness.NeedsYou, "waits for an answer in a dialog"
	}
	return live, nil
}

// settled returns how a running agent's transcript ends. A turn's last records
// are written a moment after the registry says idle, and whether the turn failed
// is among them, so it waits for those. A transcript that cannot be read tells nothing.
func (h *Harness) settled(ref harness.Ref, e entry) (end ending) {
	deadline := time.UnixMilli(min(e.StatusAt, time.Now().UnixMilli())).Add(flushTime)
	for {
		if path := h.locateRunning(ref, e.Dir); path != "" {
			end, _ = h.ending(path)
		}
		at := end.at.UnixMilli()
		behind := e.PromptedAt > max(at, 0) || end.open && at >= e.StartedAt
		if e.Status != "idle" || !behind || time.Now().After(deadline) {
			return end
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// starting reads the screen of an agent that is not in the registry yet.
func starting(a harness.Agent) harness.Live {
	var screen string
	if a.Screen != nil {
		screen = strings.ToLower(strings.Join(strings.Fields(a.Screen()), " "))
	}
	for _, dialog := range []struct {
		text, reason string
		login        bool
	}{
		{"i trust this folder", "asks whether to trust the folder", false},
		{"running in bypass permissions mode", "asks you to accept that it bypasses permissions", false},
		{"found in this project", "asks whether to use the project's MCP servers", false},
		{"use this api key", "asks whether to use the API key", true},
		{"select login method", "asks you to log in", true},
		{"choose the text style", "asks its first-run questions", true},
		{"enter to confirm", "shows a start-up dialog", false},
		{"press enter to continue", "shows a start-up dialog", false},
	} {
		if strings.Contains(screen, dialog.text) {
			return harness.Live{State: harness.NeedsYou, Reason: dialog.reason, LoginError: dialog.login}
		}
	}
	// A pane that is still blank is a slow start. Outside the managed server there is no telling.
	if !a.Started.IsZero() && time.Since(a.Started) > silentStart && (screen != "" || a.RunDir == "") {
		return harness.Live{State: harness.NeedsYou, Reason: "has not finished starting, and may show a dialog"}
	}
	return harness.Live{State: harness.Starting}
}

// promptBox returns the lines between the last two rules, and those under them. A dialog has neither.
func promptBox(screen string) (box, footer []string) {
	lines := strings.Split(screen, "\n")
	bottom := -1
	for i, line := range slices.Backward(lines) {
		switch {
		case !strings.HasPrefix(line, "──"):
		case bottom < 0:
			bottom = i
		default:
			return lines[i+1 : bottom], lines[bottom+1:]
		}
	}
	return nil, nil
}

// HasDraft implements harness.Observer. A suggested prompt differs from a draft only in colour, and counts as one.
func (*Harness) HasDraft(screen string) bool {
	box, _ := promptBox(screen)
	words := strings.Fields(strings.Join(box, " "))
	if len(words) < 2 {
		return false
	}
	text := strings.Join(words[1:], " ")
	hint := strings.HasPrefix(text, `Try "`) && strings.HasSuffix(text, `"`) ||
		text == "Once fixed, send a message" || strings.HasPrefix(text, "Press up to edit queued")
	return !hint
}
