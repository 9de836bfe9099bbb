//go:build linux

package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"regroup/app/api"
)

// busy has the team work until a seeded instant, at which end takes the guest down.
// The instant is counted in messages, so that it falls as deep into the work on any machine.
func (r *run) busy(end func() error) error {
	left, fraction := 3+r.dice.IntN(8), r.dice.Float64()
	due, failed := make(chan time.Duration, 1), make(chan error, 4)
	var workers errgroup.Group
	for _, step := range []func(*rand.Rand) error{r.plan, r.typeIn, r.scribble, func(dice *rand.Rand) error {
		began := time.Now()
		_, err := r.send(pick(dice, r.readers()))
		if left--; left == 0 {
			due <- time.Duration(2 * fraction * float64(time.Since(began)))
		}
		return err
	}} {
		dice := rand.New(rand.NewPCG(r.dice.Uint64(), 0))
		workers.Go(func() (err error) {
			for err == nil {
				err = step(dice)
			}
			failed <- err
			return nil
		})
	}
	select {
	case err := <-failed:
		return fmt.Errorf("while the power was on: %w", err)
	case wait := <-due:
		time.Sleep(wait)
	}
	if len(failed) > 0 {
		return fmt.Errorf("while the power was on: %w", <-failed)
	}
	if err := end(); err != nil {
		return err
	}
	return workers.Wait()
}

func pick[T any](dice *rand.Rand, from []T) T { return from[dice.IntN(len(from))] }

// readers are the roles that take messages.
func (r *run) readers() []*roleRecord {
	return slices.DeleteFunc(slices.Clone(r.record.roles), func(role *roleRecord) bool { return role.name == typist })
}

func (r *run) send(role *roleRecord) (string, error) {
	word := r.record.newWord(role)
	err := r.vm.regroup("send", role.target(), word)
	if err == nil {
		role.ackWord()
		r.tally.messages.Add(1)
	}
	return word, err
}

// plan changes the board or a link.
func (r *run) plan(dice *rand.Rand) (err error) {
	switch choice := dice.IntN(3); {
	case choice == 0:
		err = r.relink(dice)
	case choice == 1 && len(r.record.tasks) > 0:
		err = r.moveTask(dice)
	default:
		err = r.addTask()
	}
	if err == nil {
		r.tally.changes++
	}
	return err
}

// relink has a role report to one that is before it in the record, so that no circle can form.
func (r *run) relink(dice *rand.Rand) error {
	i := 1 + dice.IntN(len(r.record.roles)-1)
	role, boss := r.record.roles[i], pick(dice, r.record.roles[:i]).name
	role.boss.ask(boss)
	err := r.vm.regroup("edit", role.target(), "--reports-to", boss)
	if err == nil {
		role.boss.ack()
	}
	return err
}

func (r *run) addTask() error {
	task := &taskRecord{entry: entry{text: fmt.Sprint("task-", r.record.words.Add(1))}, state: fact{acked: string(api.Todo)}}
	r.record.tasks = append(r.record.tasks, task)
	added, err := query[api.Task](r.vm, "task", "add", team, task.text)
	task.id, task.acked = added.ID, err == nil
	return err
}

func (r *run) moveTask(dice *rand.Rand) error {
	task, state, assignee := pick(dice, r.record.tasks), string(pick(dice, api.TaskStates)), pick(dice, r.readers()).name
	task.state.ask(state)
	task.assignee.ask(assignee)
	err := r.vm.regroup("task", "set", strconv.FormatInt(task.id, 10), "--state", state, "--assign", assignee)
	if err == nil {
		task.state.ack()
		task.assignee.ack()
	}
	return err
}

// typeIn has the typist take a turn or begin a new session. Either is acknowledged once status shows it.
func (r *run) typeIn(dice *rand.Rand) error {
	role := r.record.role(typist)
	if dice.IntN(3) > 0 {
		_, err := r.prompt(role)
		if err == nil {
			err = r.awaitTypist("idle", func(now api.Role) bool { return now.State == api.Idle })
		}
		if err == nil {
			role.ackWord()
			r.tally.turns++
		}
		return err
	}
	role.clearing = true
	if err := r.press("/clear"); err != nil {
		return err
	}
	return r.awaitTypist("in a new session", func(now api.Role) bool {
		if now.Session != role.session() {
			role.moveTo(now.Session)
			r.tally.clears++
		}
		return !role.clearing
	})
}

func (r *run) awaitTypist(what string, is func(api.Role) bool) error {
	return await(func() (string, error) {
		roles, err := r.roles()
		if err != nil || is(roles[typist]) {
			return "", err
		}
		return typist + " is not " + what, nil
	})
}

func (r *run) prompt(role *roleRecord) (Conversation, error) {
	word := r.record.newWord(role)
	if err := r.press(word); err != nil {
		return Conversation{}, err
	}
	return call[Conversation](r.vm, "Heard", word)
}

func (r *run) press(line string) error {
	if r.typing == nil {
		return errors.New(typist + " has no pane")
	}
	_, err := r.vm.run("tmux", "-S", r.typing.Socket, "send-keys", "-t", r.typing.Pane, line, "Enter")
	return err
}

func (r *run) scribble(*rand.Rand) error {
	control, err := call[Control](r.vm, "Scribble", 100)
	if err == nil {
		r.record.control = control
		time.Sleep(2 * time.Second)
	}
	return err
}
