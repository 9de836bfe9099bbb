//go:build linux

package main

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"regroup/app/api"
	"regroup/harness/harnesstest"
	"regroup/store"
)

// userDesk is a machine whose user starts agents by hand.
type userDesk struct {
	*harnesstest.Machine
	t   *testing.T
	dir string
}

func newUserDesk(t *testing.T) userDesk {
	t.Parallel()
	m := harnesstest.NewMachine(t)
	return userDesk{m, t, m.Project("shop")}
}

// newStandInDesk has its watcher running.
func newStandInDesk(t *testing.T) userDesk {
	d := newUserDesk(t)
	d.UseStandIn()
	d.watch()
	return d
}

func (d userDesk) watch() {
	d.Start("regroup", "serve")
	d.Wait("the watcher", func() bool { return d.Status().Watcher })
}

func (d userDesk) unseated() []api.Role {
	d.t.Helper()
	for _, team := range d.Status().Teams {
		if team.Name == api.Unseated {
			return team.Roles
		}
	}
	return nil
}

// found waits for an unseated role, and returns it with its name as team/role.
func (d userDesk) found(what string, match func(api.Role) bool) api.Role {
	d.t.Helper()
	var role api.Role
	d.Wait("an unseated role "+what, func() bool {
		roles := d.unseated()
		i := slices.IndexFunc(roles, match)
		if i >= 0 {
			role = roles[i]
		}
		return i >= 0
	})
	role.Name = api.Unseated + "/" + role.Name
	return role
}

// converse has the agent of a terminal take a turn, and returns its unseated role once that is over.
func (d userDesk) converse(p harnesstest.Pane, rig harnesstest.Rig, prompt string) api.Role {
	d.t.Helper()
	p.Await(rig.Ready)
	session := p.Say(prompt).Session
	idle := func(r api.Role) bool { return r.Session == session && r.State == api.Idle && r.Title != "" }
	if rig.AwaitReply != nil {
		rig.AwaitReply(d.Machine, d.found("on "+session, idle).Home, session, prompt)
	}
	return d.found("idle on "+session, idle)
}

// byHand starts Claude Code, or its stand-in, in a terminal, and has it take a turn.
func (d userDesk) byHand(prompt string, command ...string) (harnesstest.Pane, api.Role) {
	d.t.Helper()
	p := d.Terminal(d.dir, command...)
	return p, d.converse(p, harnesstest.Claude, prompt)
}

func (d userDesk) session(id string) api.Session {
	d.t.Helper()
	found := harnesstest.JSON[api.Sessions](d.Machine, "sessions", id).Sessions
	d.Want(len(found) == 1, "sessions %s: %+v", id, found)
	return found[0]
}

func (d userDesk) wantRestored(target, session string, args ...string) {
	d.t.Helper()
	o := d.Restore(args...)[target]
	d.Want(o.Outcome == api.Restored && o.Session == session, "restore of %s on %s: %+v", target, session, o)
}

func (d userDesk) store() *store.Store {
	d.t.Helper()
	db, err := store.Open(d.Data("regroup.db"), harnesstest.Patience)
	d.Must(err)
	return db
}

// age stands for waiting: it moves what is stored of the unseated roles back in time.
func (d userDesk) age(by time.Duration) {
	d.t.Helper()
	db := d.store()
	defer db.Close()
	back := func(times ...*store.Time) {
		for _, t := range times {
			if *t != 0 {
				*t = store.At(t.Time().Add(-by))
			}
		}
	}
	ctx := context.Background()
	d.Must(db.Write(ctx, func(tx *store.Store) error {
		seats, err := tx.Seats()
		for _, seat := range seats {
			_, err := tx.Change(ctx, seat.ID, func(_ *store.Store, seat *store.Seat) error {
				back(&seat.Launch.Created, &seat.Launch.Ended)
				return nil
			})
			d.Must(err)
			d.Must(tx.ChangeOrigin(ctx, seat.ID, func(o *store.Origin) { back(&o.Active) }))
		}
		return err
	}))
}

func (d userDesk) origin(target string) store.Origin {
	d.t.Helper()
	db := d.store()
	defer db.Close()
	team, role, _ := strings.Cut(target, "/")
	seat, err := db.SeatNamed(team, role)
	d.Must(err)
	origin, err := db.Origin(seat.ID)
	d.Must(err)
	return origin
}
