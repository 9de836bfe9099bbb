package opencode

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"regroup/harness"
)

const (
	// usualStart is how long a launch is left to start before its log is searched for prompts.
	usualStart = 20 * time.Second
	// boxCorner is the lower left corner of the prompt box.
	boxCorner = "╹"
)

// state is the file that the TUI plugin keeps.
type state struct {
	PID int `json:"pid"`
	// Starting is set until the screen takes keys, and Off once the user has switched the plugin off.
	Starting bool `json:"starting"`
	Off      bool `json:"off"`
	// NoProvider is set while OpenCode has no model to talk to.
	NoProvider bool `json:"noProvider"`
	facts
	Busy bool `json:"busy"`
	// Permission is what an open dialog asks to use.
	Permission string `json:"permission"`
	Question   bool   `json:"question"`
	// Retry is set from a failed try of a request until the model answers.
	Retry *struct {
		Message string `json:"message"`
		At      int64  `json:"at"`
		Next    int64  `json:"next"`
	} `json:"retry"`
	// Failure is what ended the last turn.
	Failure *failure `json:"failure"`
	// Behind lists the sessions that the user has left in mid-turn, and that work on.
	Behind []string `json:"behind"`
}

// readState returns the zero state until the plugin has reported.
func readState(runDir string) (state, error) {
	var s state
	path := filepath.Join(runDir, stateFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &s)
	}
	if err != nil {
		return s, fmt.Errorf("read %s: %w", path, err)
	}
	return s, nil
}

func (s state) live() harness.Live {
	live := harness.Live{State: harness.Idle, Session: s.Session, Dir: s.Dir, Choices: s.choices()}
	var wait time.Duration
	if s.Retry != nil {
		wait = time.Duration(s.Retry.Next-s.Retry.At) * time.Millisecond
	}
	switch {
	case s.Starting:
		live.State = harness.Starting
	case s.NoProvider:
		live.State, live.LoginError, live.Reason = harness.NeedsYou, true, "has no provider (/connect adds one)"
	case s.Permission != "":
		live.State, live.Reason = harness.NeedsYou, "asks for permission to use "+s.Permission
	case s.Question:
		live.State, live.Reason = harness.NeedsYou, "asks a question"
	case s.Retry != nil && waitsOutLimit(s.Retry.Message, wait):
		live.State, live.Reason = harness.Limited, limitReason
		// A longer wait is the provider's word. A shorter one is only OpenCode's back-off.
		if wait > longestBackOff {
			live.ResetAt = time.UnixMilli(s.Retry.Next)
		}
	case s.Busy:
		live.State = harness.Working
	case s.Failure != nil:
		s.Failure.explain(&live)
	}
	return live
}

func (*openCode) Recognise(ps harness.Processes, pid int) bool {
	if !strings.Contains(ps.Name(pid), name) {
		return false
	}
	// A script has its interpreter here. OpenCode also starts itself as Bun, for language servers.
	args := ps.Args(pid)
	return len(args) > 0 && slices.Contains([]string{name, name + ".exe", "." + name, "." + name + "-wrapped"}, filepath.Base(args[0])) &&
		harness.Env(ps.Environ(pid)).Get("BUN_BE_BUN") == ""
}

func (o *openCode) Observe(ps harness.Processes, a harness.Agent) (harness.Live, error) {
	if a.RunDir == "" {
		live, _, err := o.observeBare(ps, a)
		return live, err
	}
	s, err := readState(a.RunDir)
	if err != nil {
		return harness.Live{}, err
	}
	if s.PID == a.PID && !s.Off {
		return s.live(), nil
	}
	return o.observeSilent(ps, a, s.Off || pluginsOff(ps, a.PID))
}

// observeSilent is for a launch whose plugin does not report: not yet, or not at all.
// OpenCode loads its plugins before it draws the prompt box, which tells the two apart.
func (o *openCode) observeSilent(ps harness.Processes, a harness.Agent, off bool) (harness.Live, error) {
	title := a.Title()
	titled := title == "OpenCode" || strings.HasPrefix(title, "OC | ")
	var up bool
	if off {
		up = titled || title == "" || strings.Contains(a.Screen(), boxCorner)
	} else {
		up = titled && strings.Contains(a.Screen(), boxCorner)
	}
	if !up && time.Since(a.Started) < usualStart {
		return harness.Live{State: harness.Starting}, nil
	}
	live, prompted, err := o.observeBare(ps, a)
	if s, err := readState(a.RunDir); err == nil && s.PID == a.PID && !s.Off {
		return s.live(), nil
	}
	if !up && !prompted {
		return harness.Live{State: harness.Starting}, err
	}
	live.Lost = "Regroup's plugin has not loaded"
	if off {
		live.Lost = "Regroup's plugin is switched off"
	}
	live.Lost += ", so there are no messages and no briefing, and a change of session shows only at its first prompt"
	return live, err
}

func pluginsOff(ps harness.Processes, pid int) bool {
	pure := strings.ToLower(harness.Env(ps.Environ(pid)).Get(pureVar))
	return pure == "1" || pure == "true" || argsOf(ps, pid).on("pure")
}

func argsOf(ps harness.Processes, pid int) commandLine {
	args := ps.Args(pid)
	return parseArgs(args[min(1, len(args)):])
}

func (o *openCode) Open(ps harness.Processes, home string) ([]harness.Opened, error) {
	pids, err := ps.Own()
	if err != nil {
		return nil, err
	}
	var all []harness.Opened
	for _, pid := range pids {
		if !o.Recognise(ps, pid) {
			continue
		}
		env := harness.Env(ps.Environ(pid))
		if env.Get(databaseVar) != "" || !harness.SameFile(homeIn(env), dataDir(home)) {
			continue
		}
		opened, err := o.openIn(ps, pid, home)
		if err != nil {
			return nil, err
		}
		all = append(all, opened...)
	}
	return all, nil
}

func (o *openCode) openIn(ps harness.Processes, pid int, home string) ([]harness.Opened, error) {
	var s state
	runDir := runDirIn(ps.Environ(pid))
	if runDir != "" {
		var err error
		if s, err = readState(runDir); err != nil {
			return nil, err
		}
	}
	line := argsOf(ps, pid)
	if s.PID != pid || s.Off {
		// A launch takes no keys before its plugin has loaded, unless that never happens.
		s.Starting = runDir != "" && s.PID == 0 && !pluginsOff(ps, pid)
		if !s.Starting || time.Since(ps.StartedAt(pid)) > usualStart {
			seen, err := o.sightIn(home, ps, pid)
			if err != nil || !s.Starting || len(seen.sessions) > 0 {
				return seen.opened(pid, line.kind() == server), err
			}
		}
	}
	if s.Starting {
		s.Session = line.value("session")
	}
	var opened []harness.Opened
	for _, session := range append([]string{s.Session}, s.Behind...) {
		if session != "" {
			opened = append(opened, harness.Opened{PID: pid, Session: session})
		}
	}
	return opened, nil
}

func (*openCode) Inspect(ps harness.Processes, pid int) (harness.Found, bool) {
	line, env := argsOf(ps, pid), harness.Env(ps.Environ(pid))
	if line.kind() != terminal || !ps.Interactive(pid) || env.Get(databaseVar) != "" {
		return harness.Found{}, false
	}
	// OpenCode enters the folder that its arguments name.
	found := harness.Found{Home: homeIn(env), Dir: ps.Dir(pid), Model: line.value("model")}
	found.Args = line.wordsOf(func(f flag) bool { return f.use == repeat })
	for _, f := range line.flags {
		if f.use == unknown {
			found.Dropped = append(found.Dropped, f.String())
		}
	}
	return found, true
}

// Signals leaves the database's folder out, where even a reader makes changes.
func (*openCode) Signals(home string) []string {
	return []string{filepath.Join(dataDir(home), "log")}
}

// HasDraft reads the prompt box: rows that start with ┃ above a line of ▀, the last of which names the agent.
func (*openCode) HasDraft(screen string) bool {
	lines := strings.Split(screen, "\n")
	for end, line := range slices.Backward(lines) {
		before, _, found := strings.Cut(line, boxCorner)
		if !found {
			continue
		}
		width := strings.Count(line, "▀")
		for _, row := range slices.Backward(lines[:max(0, end-1)]) {
			text, inBox := strings.CutPrefix(row, before+"┃")
			if !inBox {
				break
			}
			// A side bar may follow on the right.
			if cells := []rune(text); width > 0 && len(cells) > width {
				text = string(cells[:width])
			}
			if text = strings.TrimSpace(text); text != "" && !strings.HasPrefix(text, "Ask anything") {
				return true
			}
		}
		break
	}
	return false
}
