//go:build linux

package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"regroup/app/api"
)

// roles returns the team as status shows it.
func (r *run) roles() (map[string]api.Role, error) {
	status, err := query[api.Status](r.vm, "status")
	if err != nil {
		return nil, err
	}
	if len(status.Teams) != 1 {
		return nil, fmt.Errorf("status shows %d teams", len(status.Teams))
	}
	roles := map[string]api.Role{}
	for _, role := range status.Teams[0].Roles {
		roles[role.Name] = role
	}
	return roles, nil
}

// awaitTeam waits until each role is up, with no command that would start one.
func (r *run) awaitTeam() (roles map[string]api.Role, err error) {
	err = await(func() (string, error) {
		if roles, err = r.roles(); err != nil {
			return "", err
		}
		for _, want := range r.record.roles {
			if role := roles[want.name]; role.State != api.Idle && role.State != api.Working {
				return fmt.Sprintf("%s is %q: %s", want.name, role.State, role.Reason), nil
			}
		}
		return "", nil
	})
	r.typing = roles[typist].Tmux
	return roles, err
}

// awaitProcess waits for a process of the user's by its name, and returns the cgroup of the oldest.
func (r *run) awaitProcess(name string) (string, error) {
	cgroup, err := r.vm.run("sh", "-c", `until pid=$(pgrep -o -x "$0"); do sleep 1; done; cat /proc/$pid/cgroup`, name)
	if err != nil {
		return "", fmt.Errorf("%s did not start: %w", name, err)
	}
	return cgroup, nil
}

// awaitService waits for the watcher before any command can have started one.
func (r *run) awaitService() error {
	cgroup, err := r.awaitProcess("regroup")
	if err == nil && !strings.HasSuffix(cgroup, "/regroup.service\n") {
		return fmt.Errorf("the watcher runs in %s", cgroup)
	}
	return err
}

// check holds all that came back to the record.
func (r *run) check() error {
	roles, err := r.awaitTeam()
	if err != nil {
		return err
	}
	if err := errors.Join(r.checkSeats(roles), r.checkTasks(), r.checkLog()); err != nil {
		return err
	}
	var probes errgroup.Group
	for _, role := range r.record.roles {
		probes.Go(func() error { return r.checkConversation(role) })
	}
	return probes.Wait()
}

func (r *run) checkSeats(roles map[string]api.Role) error {
	var errs []error
	for _, want := range r.record.roles {
		got := roles[want.name]
		errs = append(errs, want.boss.settle("the link of "+want.name, got.ReportsTo))
		// A session that never had a prompt may start again under another id.
		blank := !slices.ContainsFunc(want.words, func(e entry) bool { return e.acked })
		if !slices.Contains(want.sessions, got.Session) && want.name == typist && (want.clearing || blank) {
			want.moveTo(got.Session)
		}
		if want.clearing = false; got.Session != want.session() {
			errs = append(errs, fmt.Errorf("%s is in session %s, and was in %s", want.name, got.Session, want.session()))
		}
		for _, past := range want.sessions[:len(want.sessions)-1] {
			if !slices.Contains(got.PastSessions, past) {
				errs = append(errs, fmt.Errorf("%s has forgotten session %s", want.name, past))
			}
		}
	}
	return errors.Join(errs...)
}

func (r *run) checkTasks() error {
	board, err := query[api.Tasks](r.vm, "task", "list", team)
	if err != nil {
		return err
	}
	var errs []error
	r.record.tasks = slices.DeleteFunc(r.record.tasks, func(want *taskRecord) bool {
		i := slices.IndexFunc(board.Tasks, func(task api.Task) bool { return task.Title == want.text })
		if i < 0 {
			if want.acked {
				errs = append(errs, fmt.Errorf("%s is lost", want.text))
			}
			return true
		}
		got := board.Tasks[i]
		want.id, want.acked = got.ID, true
		errs = append(errs, want.state.settle("the state of "+want.text, string(got.State)), want.assignee.settle("the assignee of "+want.text, got.Assignee))
		return false
	})
	if len(board.Tasks) > len(r.record.tasks) {
		errs = append(errs, fmt.Errorf("the board has %d tasks, and should have %d", len(board.Tasks), len(r.record.tasks)))
	}
	return errors.Join(errs...)
}

func (r *run) checkLog() error {
	log, err := query[api.Messages](r.vm, "messages", team, "--role", api.User)
	if err != nil {
		return err
	}
	for _, role := range r.readers() {
		var got []string
		for _, m := range log.Messages {
			if m.To == role.name && wordLine.MatchString(m.Text) {
				got = append(got, m.Text)
			}
		}
		if role.words, err = settle("the log of "+role.name, role.words, got); err != nil {
			return err
		}
	}
	return nil
}

// checkConversation hands a role one more word. The request that brings it to
// the model must be of the role's session, and show each earlier word once.
func (r *run) checkConversation(role *roleRecord) (err error) {
	var heard Conversation
	if role.name == typist {
		heard, err = r.prompt(role)
	} else if word, failed := r.send(role); failed != nil {
		return failed
	} else {
		heard, err = call[Conversation](r.vm, "Heard", word)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", role.name, err)
	}
	if heard.Session != role.session() {
		return fmt.Errorf("the model heard %s in session %s, not in %s", role.name, heard.Session, role.session())
	}
	if role.words, err = settle("the conversation of "+role.name, role.words, heard.Words); err == nil && role.name == typist {
		// The model has heard it, but Regroup has not shown its turn as ended.
		role.words[len(role.words)-1].acked = false
	}
	return err
}

// checkControl notes whether the cut lost lines that were written and not synced.
func (r *run) checkControl() (lost int, err error) {
	was := r.record.control
	if r.record.control, err = call[Control](r.vm, "Scribble", 0); err != nil {
		return 0, err
	}
	if r.record.control.Synced < was.Synced {
		return 0, fmt.Errorf("the guest's disk lost synced lines: %d of %d are left", r.record.control.Synced, was.Synced)
	}
	return max(0, was.Unsynced-r.record.control.Unsynced), nil
}
