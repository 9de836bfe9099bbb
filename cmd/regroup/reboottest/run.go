//go:build linux

package main

import (
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"regroup/app/api"
)

// run is one life of the guest's disk, through all its boots.
type run struct {
	options
	vm     *vm
	dice   *rand.Rand
	record record
	tally  tally
	// typing is the typist's pane in this boot.
	typing *api.Pane
}

// tally counts what was acknowledged, and the endings that were checked.
type tally struct {
	messages                          atomic.Int64
	changes, turns, clears            int
	cuts, withCodex, inRestore, lossy int
	reboots                           int
}

func (r *run) play() error {
	if err := r.install(); err != nil {
		return fmt.Errorf("install: %w", err)
	}
	log.Print("installed")
	if err := r.check(); err != nil {
		return fmt.Errorf("before any cut: %w", err)
	}
	for n := 1; n <= r.cuts; n++ {
		var err error
		if r.cuts-n < r.real && r.record.role(realRole) == nil {
			err = r.addCodex()
		}
		if err == nil {
			err = r.powerCut(n)
		}
		if err != nil {
			return fmt.Errorf("cut %d: %w", n, err)
		}
	}
	if r.cuts > 0 && r.tally.lossy == 0 {
		return errors.New("no cut lost an unsynced line of the control, so they prove nothing")
	}
	if err := r.restartService(); err != nil {
		return fmt.Errorf("restart the service: %w", err)
	}
	for _, late := range []bool{false, true} {
		if err := r.orderlyReboot(late); err != nil {
			return fmt.Errorf("orderly reboot %d: %w", r.tally.reboots+1, err)
		}
	}
	return nil
}

// up boots the guest, and waits for the first agent that Regroup starts by itself.
func (r *run) up() error {
	if err := r.vm.boot(); err != nil {
		return err
	}
	if err := r.awaitService(); err != nil {
		return err
	}
	_, err := r.awaitProcess("claude")
	return err
}

func (r *run) powerCut(n int) error {
	began := time.Now()
	if err := r.busy(func() error { r.vm.cut(); return nil }); err != nil {
		return err
	}
	cut := time.Now()
	if err := r.up(); err != nil {
		return err
	}
	booted := time.Now()
	lost, err := r.checkControl()
	if err == nil && n%7 == 0 {
		err = r.cutTheRestore()
	}
	if err == nil {
		err = r.check()
	}
	if err != nil {
		return err
	}
	r.tally.cuts++
	r.tally.lossy += min(lost, 1)
	if r.record.role(realRole) != nil {
		r.tally.withCodex++
	}
	log.Printf("cut %d: all is back; the control lost %d unsynced lines (busy %.0f s, boot %.0f s, restore and check %.0f s)",
		n, lost, cut.Sub(began).Seconds(), booted.Sub(cut).Seconds(), time.Since(booted).Seconds())
	return nil
}

// cutTheRestore cuts the power again while agents start. Regroup leaves the roles
// that it was starting to the user, since they may be what took the machine down.
func (r *run) cutTheRestore() error {
	time.Sleep(time.Duration(r.dice.Int64N(int64(2 * time.Second))))
	r.vm.cut()
	r.tally.inRestore++
	if err := r.vm.boot(); err != nil {
		return err
	}
	if err := r.awaitService(); err != nil {
		return err
	}
	return r.vm.regroup("restore")
}

// restartService has systemd restart the watcher, and then kill all that is in its cgroup.
func (r *run) restartService() error {
	before, err := r.awaitTeam()
	if err != nil {
		return err
	}
	if cgroup, err := r.awaitProcess("tmux: server"); err != nil || !strings.HasSuffix(cgroup, ".scope\n") {
		return errors.Join(err, fmt.Errorf("the tmux server has no scope of its own: %s", cgroup))
	}
	if _, err := r.vm.run("sh", "-ec", "systemctl --user restart regroup; systemctl --user kill --signal KILL regroup; systemctl --user restart regroup"); err != nil {
		return err
	}
	if err := r.check(); err != nil {
		return err
	}
	after, err := r.roles()
	for name, was := range before {
		if now := after[name]; err == nil && (now.PID != was.PID || now.Launch != was.Launch) {
			err = fmt.Errorf("%s had pid %d, and has %d", name, was.PID, now.PID)
		}
	}
	if err == nil {
		log.Print("the service was restarted and killed: each agent kept its process")
	}
	return err
}

// lateStop keeps the watcher running for a while after a shutdown has ended the agents, and leaves a witness of that.
const lateStop = `[Service]
ExecStop=/bin/sh -c 'pidwait -x "claude|codex"; sleep 10; kill -0 $MAINPID && touch %h/outlived'
`

// orderlyReboot runs `reboot` while the team is busy. systemd ends the agents and the watcher together, unless late is set.
func (r *run) orderlyReboot(late bool) error {
	if late {
		if err := r.vm.write(runtimeDir+"/systemd/user/regroup.service.d/late.conf", lateStop); err != nil {
			return err
		}
		if _, err := r.vm.run("systemctl", "--user", "daemon-reload"); err != nil {
			return err
		}
	}
	if err := r.busy(r.vm.reboot); err != nil {
		return err
	}
	if err := r.up(); err != nil {
		return err
	}
	if late {
		if _, err := r.vm.run("rm", "outlived"); err != nil {
			return fmt.Errorf("the watcher did not outlive the agents: %w", err)
		}
	}
	if lost, err := r.checkControl(); err != nil || lost > 0 {
		return errors.Join(err, fmt.Errorf("the control lost %d lines", lost))
	}
	if err := r.check(); err != nil {
		return err
	}
	r.tally.reboots++
	log.Printf("orderly reboot %d: all is back", r.tally.reboots)
	return nil
}

func (r *run) summary() string {
	t := &r.tally
	return fmt.Sprintf("Checked: %d cuts of a busy team (%d with Codex; %d lost unsynced lines of the control), %d more during a restore, %d orderly reboots.\n"+
		"Acknowledged: %d messages, %d changes to tasks and links, %d typed turns, %d new sessions.",
		t.cuts, t.withCodex, t.lossy, t.inRestore, t.reboots, t.messages.Load(), t.changes, t.turns, t.clears)
}

// diagnose prints what the guest can still tell of a failure.
func (r *run) diagnose() {
	text, err := r.vm.run("sh", "-c", `ps -eo pid,stat,time,cgroup:70,args | grep -v '\[' | cut -c-200; regroup status; cd .local/share/regroup; tail -n 40 regroup.log
		for pane in $(tmux -S tmux list-panes -a -F '#{pane_id}'); do tmux -S tmux capture-pane -p -t $pane | grep .; done; sync`)
	log.Println(text, err)
}
