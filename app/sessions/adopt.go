package sessions

import (
	"context"
	"errors"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/handoff"
	"regroup/app/host"
	"regroup/app/restore"
	"regroup/app/teams"
	"regroup/app/unseated"
	"regroup/store"
	"regroup/tmux"
)

// Adoption is one session on its way to a role.
type Adoption struct {
	core       *app.Core
	request    api.Adopt
	team, name string
	session    choice
	settings   store.Settings
	// role is nil if it is new. from is the unseated role that has the session, or nil.
	role, from *app.Seen
	hold       *app.Hold
}

// Adopt seats a session, running or not, and creates the role if it is new. It
// starts and ends no agent unless the request forces that.
func Adopt(ctx context.Context, c *app.Core, request api.Adopt) (api.None, error) {
	if err := c.UserOnly("seat a session"); err != nil {
		return api.None{}, err
	}
	v, err := unseated.Observe(ctx, c)
	if err != nil {
		return api.None{}, err
	}
	a, err := Prepare(ctx, c, v, request)
	if err != nil {
		return api.None{}, err
	}
	defer a.hold.End(ctx)
	if a.role != nil && a.role == a.from {
		return api.None{}, a.again(ctx, v)
	}
	restart, err := a.makeRoom(ctx)
	if err != nil {
		return api.None{}, err
	}
	seat, err := a.Commit(ctx, c.Store)
	if err != nil {
		return api.None{}, err
	}
	a.Tidy(ctx, seat)
	if err := c.Remember(ctx, seat); err != nil || !restart {
		return api.None{}, err
	}
	out, err := restore.Start(ctx, c, []int64{seat.ID}, restore.Options{Hold: a.hold, Insist: true})
	if err == nil && !out.OK() {
		o := out.Roles[0]
		return api.None{}, api.Errorf(o.Code, "the session is seated, but its agent is not up: %s", o.Reason).Then("%s", o.Remedy)
	}
	return api.None{}, err
}

// Prepare finds the session and the roles that a request concerns, in a view of all seats. It changes nothing.
func Prepare(ctx context.Context, c *app.Core, v *app.View, request api.Adopt) (a *Adoption, err error) {
	a = &Adoption{core: c, request: request, hold: c.NewHold()}
	if a.team, a.name = app.Split(request.Target); a.team == api.Unseated {
		_, err = c.Seat(request.Target)
	} else {
		_, _, err = app.NewTarget(request.Target)
	}
	if err != nil {
		return nil, err
	}
	if a.session, err = choose(ctx, c, request.Session, request.Home); err != nil {
		return nil, err
	}
	var role store.Seat
	for _, s := range v.Seats {
		if s.Team.Name == a.team && s.Name == a.name {
			a.role, role = s, s.Seat
		}
		if s.Harness == a.session.Harness && s.Session.Key == a.session.Session {
			a.from = s
		}
	}
	if a.from != nil && (a.from != a.role && a.from.Team.Name != api.Unseated || a.from.ID != a.session.place.ID) {
		return nil, seatedAlready(a.from.Seat)
	}
	if a.settings = a.session.launchSettings(ctx, c, role); a.unsure() {
		// The agent goes on as it was started.
		a.settings = role.Settings
		origin, err := c.Store.Origin(role.ID)
		a.session.dropped = origin.Dropped
		return a, err
	}
	return a, nil
}

func seatedAlready(seat store.Seat) error {
	free := "release"
	if seat.Team.Name == api.Unseated {
		free = "dismiss"
	}
	return api.Errorf(api.CodeExists, "session %s is the seat of %s, and one session has one seat", seat.Session.Key, seat.Target()).
		Then("to move it, first run: regroup %s %s", free, seat.Target())
}

// again is the adoption of a role's own session, which accepts a record that ends early.
func (a *Adoption) again(ctx context.Context, v *app.View) error {
	c := a.core
	if a.role.Alive {
		return a.describeRole(ctx)
	}
	seat, err := a.hold.Take(ctx, a.role.ID, "taking up a session")
	if err != nil {
		return err
	}
	// The vault first: only what it cannot put back is given up.
	if step, _ := restore.Ready(ctx, c, v, seat, c.Login(ctx)); step.Why != nil && step.Why.Code == api.CodeSessionShort {
		seat, err = c.Store.Change(ctx, seat.ID, func(_ *store.Store, seat *store.Seat) error {
			seat.Session.Mark, seat.Session.Talked, seat.Session.CutOff, seat.Problem = "", false, false, store.Problem{}
			return nil
		})
		if err == nil {
			err = c.Remember(ctx, seat)
		}
	}
	return errors.Join(err, a.describeRole(ctx))
}

// describeRole gives a role that was there before the duty and reporting line of the request.
func (a *Adoption) describeRole(ctx context.Context) error {
	edit := api.Edit{Target: a.request.Target}
	if a.request.Duty != "" {
		edit.Duty = &a.request.Duty
	}
	if a.request.ReportsTo != "" {
		edit.ReportsTo = &a.request.ReportsTo
	}
	if edit.Duty == nil && edit.ReportsTo == nil {
		return nil
	}
	return teams.Edit(ctx, a.core, edit, "")
}

// unsure reports whether the role's agent runs, and the session may well be the one that it has open.
func (a *Adoption) unsure() bool {
	return a.role != nil && a.role.Alive && a.role.Session.Key == "" && a.role.Harness == a.session.Harness && (a.from == nil || !a.from.Alive)
}

// makeRoom ends the agents that stand in the way, if the request allows it, and reports whether it did.
func (a *Adoption) makeRoom(ctx context.Context) (bool, error) {
	if a.role == nil {
		return false, nil
	}
	var running []*app.Seen
	var why *api.Error
	// A pane is marked for good with the role that it was started for.
	if a.from != nil && a.from.Alive && a.from.Launch.Kind == store.Managed {
		running, why = append(running, a.from), api.Errorf(api.CodeConfirm, "%s can move to a role that exists only by a restart", a.from.Target())
	}
	if a.role.Alive && !a.unsure() {
		running, why = append(running, a.role), api.Errorf(api.CodeConfirm, "%s runs on session %s, and its agent would have to end", a.role.Target(), a.role.Session.Key)
	}
	if why != nil && !a.request.Force {
		return false, why.Then("to go on, and lose any draft or running turn, add --force")
	}
	if err := a.describeRole(ctx); err != nil {
		return false, err
	}
	var seats []store.Seat
	for _, s := range running {
		if err := restore.Stoppable(s); err != nil {
			return false, err
		}
		if _, err := a.hold.Take(ctx, s.ID, "taking up a session"); err != nil {
			return false, err
		}
		seats = append(seats, s.Seat)
	}
	if len(seats) == 0 {
		return false, nil
	}
	err := restore.Stop(ctx, a.core, seats...)
	for _, s := range running {
		if s.Alive = false; err == nil {
			err = handoff.Leave(ctx, a.core, s.Seat)
		}
	}
	return true, err
}

// Commit seats the session in one transaction, or in the caller's.
func (a *Adoption) Commit(ctx context.Context, db *store.Store) (seat store.Seat, err error) {
	err = db.Write(ctx, func(tx *store.Store) error {
		// The watcher may have found the session's agent meanwhile.
		from, err := tx.SeatOf(a.session.Harness, a.session.Session)
		switch {
		case errors.Is(err, store.ErrNotFound):
			err = nil
		case err == nil && from.Team.Name != api.Unseated:
			err = seatedAlready(from)
		case err == nil:
			err = a.hold.Claim(new(from), "")
		}
		if err != nil {
			return err
		}
		if a.role != nil {
			seat = a.role.Seat
		} else if seat, err = teams.Create(ctx, tx, a.team, store.Role{Name: a.name, Duty: a.request.Duty, Intent: store.Run}, a.request.ReportsTo); err != nil {
			return err
		}
		if a.role == nil && from.ID != 0 {
			seat, err = promote(ctx, tx, from, seat)
		} else {
			seat, err = a.sit(ctx, tx, seat.ID, from)
		}
		if err != nil {
			return err
		}
		return tx.ChangeOrigin(ctx, seat.ID, func(o *store.Origin) {
			if o.Candidates, o.Active = nil, store.Now(); seat.ID != from.ID {
				o.Dropped = a.session.dropped
			}
		})
	})
	return seat, err
}

// Tidy sees to the pane that the session had in the unseated team, after Commit: a live one
// moves to its new team, and a dead one is closed. A failure leaves it where it was.
func (a *Adoption) Tidy(ctx context.Context, seat store.Seat) {
	c := a.core
	if a.from == nil {
		return
	}
	if unseated.Sweep(ctx, c, a.from); !a.from.Alive || a.from.Launch.Kind != store.Managed {
		return
	}
	err := c.Arrange(ctx, func(server tmux.Server, panes []tmux.Pane) error {
		team, err := c.Store.TeamSeats(seat.TeamID)
		if pane, ok := app.PaneOf(panes, seat.ID); ok && err == nil {
			return server.Do(ctx, tmux.MoveWindow(pane.ID, app.SessionOf(panes, team), seat.Team.Name, seat.Name)...)
		}
		return err
	})
	if err != nil {
		c.Log.Warn("move a window", "role", seat.Target(), "err", err)
	}
}

// promote puts an unseated role in the place of a new one. It keeps its id, and
// so its agent's hooks, tools and pane, and its earlier sessions.
func promote(ctx context.Context, tx *store.Store, from, made store.Seat) (store.Seat, error) {
	if err := tx.DeleteRole(ctx, made.ID); err != nil {
		return made, err
	}
	return tx.Change(ctx, from.ID, func(_ *store.Store, seat *store.Seat) error {
		seat.Team, seat.TeamID, seat.Name, seat.Duty, seat.ReportsTo = made.Team, made.TeamID, made.Name, made.Duty, made.ReportsTo
		seat.Intent = store.Run
		if !app.Runs(host.Look(), seat.Launch) {
			seat.Launch, seat.Session.CutOff = store.Launch{}, false
		}
		return nil
	})
}

// sit makes the session a role's current one. from is the unseated role that it leaves, or zero.
func (a *Adoption) sit(ctx context.Context, tx *store.Store, roleID int64, from store.Seat) (store.Seat, error) {
	if from.ID != 0 {
		if err := unseated.Drop(ctx, tx, from); err != nil {
			return from, err
		}
	}
	return tx.Change(ctx, roleID, func(tx *store.Store, seat *store.Seat) error {
		if err := a.hold.Claim(new(*seat), ""); err != nil {
			return err
		}
		ps := host.Look()
		switch {
		case a.unsure():
		case app.Runs(ps, seat.Launch):
			return api.Errorf(api.CodeBusy, "%s has been started meanwhile", seat.Target()).Then("try again")
		case app.Runs(ps, from.Launch):
			// Its hooks and tools name the role that it was started for, so it has none now.
			if seat.Launch = from.Launch; seat.Launch.Kind != store.Shared {
				seat.Launch.Kind = store.Found
			}
			seat.Launch.ID = 0
		default:
			seat.Launch = store.Launch{}
		}
		if err := tx.KeepFormer(ctx, *seat); err != nil {
			return err
		}
		seat.Settings, seat.Intent, seat.Problem = a.settings, store.Run, store.Problem{}
		if err := errors.Join(handoff.Unwake(ctx, tx, seat.SessionRow), tx.Sit(seat, a.session.Session)); err != nil {
			return err
		}
		// What any seat knew of the session holds for this one, and so does where its record lies.
		if known := a.session.place.row; known.ID != 0 {
			seat.Session.Mark, seat.Session.Talked, seat.Session.ForkOf = known.Mark, known.Talked, known.ForkOf
			if known.RoleID == seat.ID || known.RoleID == from.ID {
				seat.Session.Dir, seat.Session.Home, seat.Session.Worktree = known.Dir, known.Home, known.Worktree
			}
		}
		seat.Session.CutOff = false
		return nil
	})
}
