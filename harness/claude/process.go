package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"regroup/harness"
)

// entry is a running Claude Code's own record, sessions/PID.json. The key file beside it is a secret.
type entry struct {
	Session    string `json:"sessionId"`
	Dir        string `json:"cwd"`
	ProcStart  string `json:"procStart"`
	Socket     string `json:"messagingSocketPath"`
	Status     string `json:"status"`
	WaitingFor string `json:"waitingFor"`
	Entrypoint string `json:"entrypoint"`
	// These are in milliseconds.
	StartedAt  int64 `json:"startedAt"`
	PromptedAt int64 `json:"promptedAt"`
	StatusAt   int64 `json:"statusUpdatedAt"`
}

func registry(home string) string { return filepath.Join(home, "sessions") }

// registered returns a live process's entry, or a zero one. Files outlive a kill and a reboot.
func (h *Harness) registered(ps harness.Processes, home string, pid int) (entry, error) {
	if ps.Start(pid) == 0 {
		return entry{}, nil
	}
	path := filepath.Join(registry(home), strconv.Itoa(pid)+".json")
	var e entry
	for try := 0; ; try++ {
		text, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			return entry{}, nil
		} else if err != nil {
			return entry{}, err
		}
		if err = json.Unmarshal(text, &e); err == nil && e.StartedAt != 0 {
			break
		}
		err = cmp.Or(err, errors.New("its format is not one that Regroup knows"))
		// A power cut may have left it broken, or its owner is rewriting it in place.
		if info, gone := os.Stat(path); gone != nil || info.ModTime().Before(ps.StartedAt(pid)) || !h.Recognise(ps, pid) {
			return entry{}, nil
		} else if try == 20 {
			return entry{}, fmt.Errorf("%s: %w", path, err)
		}
		time.Sleep(5 * time.Millisecond)
	}
	started := time.UnixMilli(e.StartedAt)
	current := started.After(ps.StartedAt(pid).Add(-time.Second))
	if raw, err := strconv.ParseUint(e.ProcStart, 10, 64); err == nil {
		// The boot time moves when the clock is set, as after a sleep under WSL.
		current = raw == ps.Start(pid) && (started.After(ps.Booted()) || h.Recognise(ps, pid))
	}
	if !current {
		return entry{}, nil
	}
	return e, nil
}

// Abandoned lists the sessions that were open when their agent was killed, as by a
// power cut. An orderly exit removes the entry.
func (h *Harness) Abandoned(ps harness.Processes, home string) (sessions []string) {
	files, _ := os.ReadDir(registry(home))
	for _, file := range files {
		number, ok := strings.CutSuffix(file.Name(), ".json")
		pid, err := strconv.Atoi(number)
		var e entry
		if !ok || err != nil || readJSON(filepath.Join(registry(home), file.Name()), &e) != nil || !isSession(e.Session) || oneShot(e.Entrypoint) {
			continue
		}
		if live, err := h.registered(ps, home, pid); err == nil && live.Session == "" {
			sessions = append(sessions, e.Session)
		}
	}
	return sessions
}

func oneShot(entrypoint string) bool { return strings.HasPrefix(entrypoint, "sdk") }

// Recognise implements harness.Observer.
func (*Harness) Recognise(ps harness.Processes, pid int) bool {
	_, ok := commandLine(ps, pid)
	return ok
}

// commandLine returns the arguments of a Claude Code process. It goes by the
// first word, since a wrapper script called claude has that name too.
func commandLine(ps harness.Processes, pid int) ([]string, bool) {
	name := ps.Name(pid)
	// The native installer's binaries are named by their version.
	if !strings.HasPrefix(name, program) && name != "node" && strings.Trim(name, "0123456789.") != "" {
		return nil, false
	}
	args := ps.Args(pid)
	switch {
	case len(args) == 0:
		return nil, false
	case strings.TrimSuffix(filepath.Base(args[0]), ".exe") == program, strings.HasSuffix(filepath.Dir(args[0]), "/claude/versions"):
		return args[1:], true
	case len(args) > 1 && strings.HasSuffix(args[1], "/@anthropic-ai/claude-code/cli.js"):
		return args[2:], true
	}
	return nil, false
}

func (h *Harness) homeOf(ps harness.Processes, pid int) string {
	return h.Home(harness.Env(ps.Environ(pid)).With("PWD=" + ps.Dir(pid)))
}

// Open implements harness.Observer.
func (h *Harness) Open(ps harness.Processes, home string) ([]harness.Opened, error) {
	pids, err := ps.Own()
	if err != nil {
		return nil, err
	}
	files, err := os.ReadDir(registry(home))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listed := map[string]bool{}
	for _, file := range files {
		listed[file.Name()] = true
	}
	var open []harness.Opened
	for _, pid := range pids {
		var e entry
		if listed[strconv.Itoa(pid)+".json"] {
			if e, err = h.registered(ps, home, pid); err != nil {
				return nil, err
			}
		}
		o := harness.Opened{PID: pid, Session: e.Session}
		if o.Session != "" {
			open = append(open, o)
			continue
		}
		if args, ok := commandLine(ps, pid); ok && (len(ps.Environ(pid)) == 0 || harness.SameFile(h.homeOf(ps, pid), home)) {
			if o, err = h.opening(ps, home, pid, parseArgs(args)); err != nil {
				return nil, err
			}
		}
		if o.Session != "" || len(o.Candidates) > 0 {
			open = append(open, o)
		}
	}
	return open, nil
}

// opening tells the session of a process that has no entry: one that is starting, one at a dialog, or a teammate.
func (h *Harness) opening(ps harness.Processes, home string, pid int, args flags) (harness.Opened, error) {
	o := harness.Opened{PID: pid}
	resumed := args.value("--resume")
	switch {
	case args.has("--session-id"):
		o.Session = args.value("--session-id")
	case args.has("--fork-session"):
	case isSession(resumed):
		o.Session = resumed
	case args.has("--team-name"):
		o.Session = h.teammateSession(teammate{home, args.value("--team-name"), args.value("--agent-name"), ps.Dir(pid), ps.StartedAt(pid).Unix()})
	case args.has("--continue") || resumed != "":
		// The newest of its folder, or one by name.
		stored, err := listProject(project(home, ps.Dir(pid)))
		if err != nil {
			return o, err
		}
		slices.SortFunc(stored, func(a, b harness.Listed) int { return b.Updated.Compare(a.Updated) })
		for i, s := range stored {
			if resumed == "" && i == 0 || resumed != "" && h.titled(harness.Ref{Home: home, Session: s.Session}, resumed) {
				o.Candidates = append(o.Candidates, s.Session)
			}
		}
	}
	return o, nil
}

func (h *Harness) titled(ref harness.Ref, title string) bool {
	summary, err := h.Describe(ref)
	return err != nil || strings.EqualFold(summary.Title, title)
}

// Inspect implements harness.Observer.
func (h *Harness) Inspect(ps harness.Processes, pid int) (harness.Found, bool) {
	words, ok := commandLine(ps, pid)
	if !ok || !ps.Interactive(pid) {
		return harness.Found{}, false
	}
	args := parseArgs(words)
	found := harness.Found{Home: h.homeOf(ps, pid), Dir: ps.Dir(pid), Model: args.value("--model")}
	for i, f := range args.without("--model") {
		switch {
		case f.use == elsewhere, f.name == "" && isSubcommand(f.words[0]) && !slices.ContainsFunc(args[:i], func(f flag) bool { return f.name == "" }):
			return harness.Found{}, false
		case f.name == "":
		case f.use == safe, f.use == file && !slices.ContainsFunc(f.values, inline):
			found.Args = append(found.Args, f.words...)
		case f.use == private, f.use == file:
			found.Dropped = append(found.Dropped, f.name)
		}
	}
	// With its output piped, it is a one-shot run even without --print.
	if out := ps.OpenFiles(pid)[1]; out != "" && (!strings.HasPrefix(out, "/dev/") || out == os.DevNull) {
		return harness.Found{}, false
	}
	return found, true
}

func isSubcommand(word string) bool {
	return slices.Contains(strings.Fields(`accept-program agents attach auth auto-mode config daemon doctor gateway import install kill
		logs mcp plugin plugins purge remote-control respawn rm setup-token stop ultrareview update upgrade`), word)
}

// Signals implements harness.Observer.
func (*Harness) Signals(home string) []string { return []string{registry(home)} }
