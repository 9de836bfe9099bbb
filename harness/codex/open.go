package codex

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"regroup/harness"
)

// Open lists the threads of a home that any Codex has loaded, or has been started to resume.
func (h *Harness) Open(ps harness.Processes, home string) ([]harness.Opened, error) {
	locks, err := lockedIn(home)
	if err != nil {
		return nil, err
	}
	pids, err := ps.Own()
	opened, served := h.holders(ps, pids, home, locks)
	for _, pid := range pids {
		id, chooses := h.resumes(ps, pid)
		switch {
		case id == "" && !chooses:
		case slices.ContainsFunc(opened, func(o harness.Opened) bool { return o.PID == pid || id != "" && o.Session == id }):
		case id != "":
			opened = append(opened, harness.Opened{PID: pid, Session: id})
		case served.After(ps.StartedAt(pid)) && !optionsOf(ps, pid).has(flagNoDaemon):
		case harness.SameFile(h.Home(ps.Environ(pid)), home):
			// Codex chooses by an index of its own, so until it holds a lock it may be on its way to any.
			listed, unread := h.List(home)
			o := harness.Opened{PID: pid}
			for _, l := range listed {
				o.Candidates = append(o.Candidates, l.Session)
			}
			opened, err = append(opened, o), errors.Join(err, unread)
		}
	}
	return opened, err
}

// holders lists who holds a home's locks, and says when its daemon last took one.
func (h *Harness) holders(ps harness.Processes, pids []int, home string, locks []string) (opened []harness.Opened, served time.Time) {
	for _, pid := range pids {
		if len(locks) == 0 || !h.Recognise(ps, pid) {
			continue
		}
		files := ps.OpenFiles(pid)
		if len(files) == 0 && h.Home(ps.Environ(pid)) == home {
			// Its files cannot be listed, so it may hold any of them.
			opened = append(opened, harness.Opened{PID: pid, Candidates: locks})
		}
		for _, t := range heldBy(files) {
			if harness.SameFile(filepath.Dir(t.lock), filepath.Join(home, lockDir)) && !t.rollout.origin().attached {
				shared := isDaemon(ps, pid)
				opened = append(opened, harness.Opened{PID: pid, Session: t.id, Shared: shared})
				if shared && t.loaded.After(served) {
					served = t.loaded
				}
			}
		}
	}
	return opened, served
}

// lingers is how long Codex keeps a thread loaded after its user has left it.
const lingers = time.Minute

// resumes returns the thread that a process is on its way to. Codex draws its prompt box, and shows
// its dialogs, before it takes the lock. A thread's id is unique, so the home need not be asked.
// With --last, or a name in place of the id, Codex chooses the thread.
func (h *Harness) resumes(ps harness.Processes, pid int) (id string, chooses bool) {
	var all options
	own := h.Recognise(ps, pid)
	if own {
		all = optionsOf(ps, pid)
	} else if slices.Contains([]string{"node", "MainThread"}, ps.Name(pid)) {
		// npm's launcher, which may not have started Codex yet.
		if args := ps.Args(pid); len(args) > 2 && strings.TrimSuffix(filepath.Base(args[1]), ".js") == name {
			all = parse(args[2:])
		}
	}
	words := all.without(func(o option) bool { return o.flag != "" })
	if len(words) == 0 || words[0].value != "resume" || !all.interactive() {
		return "", false
	}
	recent := time.Since(ps.StartedAt(pid)) <= lingers
	if len(words) < 2 || !isID(words[1].value) {
		return "", recent && (len(words) > 1 || all.has("--last")) && (own || len(ps.Children(pid)) == 0)
	}
	// Later on, a launcher or a terminal of the daemon's may be on any thread.
	if !recent && (!own || !all.has(flagNoDaemon)) {
		return "", false
	}
	return words[1].value, false
}
