package teams

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/app/restore"
	"regroup/store"
)

// Up makes the store say what a team file says, and starts the roles that are not running.
// It stores all of the file or none. Roles that the file lacks are left as they are.
func Up(ctx context.Context, c *app.Core, request api.TeamFile, progress func(restore.Progress)) (api.Outcomes, error) {
	if err := c.UserOnly("apply a team file"); err != nil {
		return api.Outcomes{}, err
	}
	if host.IsDir(request.Path) {
		request.Path = filepath.Join(request.Path, FileName)
	}
	file, err := readFile(request.Path)
	if err != nil {
		return api.Outcomes{}, err
	}
	if err := c.CheckTmux(ctx); err != nil {
		return api.Outcomes{}, err
	}
	var made worktrees
	var seats []store.Seat
	settings, err := file.settle(ctx, c, &made)
	if err == nil {
		err = c.Store.Write(ctx, func(tx *store.Store) (err error) {
			seats, err = file.save(ctx, c, tx, settings)
			return err
		})
	}
	if err != nil {
		return api.Outcomes{}, errors.Join(err, made.undo(ctx))
	}
	return start(ctx, c, seats, restore.Options{Progress: progress})
}

func (s source) settle(ctx context.Context, c *app.Core, made *worktrees) ([]store.Settings, error) {
	all := make([]store.Settings, len(s.Roles))
	for i, role := range s.Roles {
		wrapper, err := SplitWrapper(role.Wrapper)
		if err != nil {
			return nil, s.at(i, "wrapper", err)
		}
		given := api.Settings{Harness: role.Harness, Dir: role.Dir, Home: role.Home, Model: role.Model, Args: role.Args, Wrapper: wrapper}
		if all[i], err = Settle(ctx, c, given, filepath.Dir(s.path)); err != nil {
			return nil, s.at(i, blame(role, all[i], api.AsError(err).Code), err)
		}
		if err := checkHandoffFile(role.Handoff); err != nil {
			return nil, s.at(i, "handoff", err)
		}
	}
	for i, role := range s.Roles {
		if !role.Worktree {
			continue
		}
		// A role that has been renamed keeps the worktree that it has.
		if seat, err := c.Store.SeatNamed(s.Team, role.Name); err == nil && seat.Repo == all[i].Dir {
			all[i].Repo, all[i].Dir, all[i].Branch = seat.Repo, seat.Dir, seat.Branch
		} else if err := made.give(ctx, c, &all[i], s.Team, role.Name); err != nil {
			return nil, s.at(i, "worktree", err)
		}
	}
	return all, nil
}

// blame returns the key that one of Settle's errors is about.
func blame(role fileRole, s store.Settings, code api.Code) string {
	switch {
	case code == api.CodeFolderGone && host.IsDir(s.Dir):
		return "home"
	case code == api.CodeFolderGone:
		return "dir"
	case code == api.CodeBinaryGone && role.Wrapper != "":
		return "wrapper"
	case code == api.CodeInvalid:
		return "args"
	}
	return "harness"
}

func (s source) save(ctx context.Context, c *app.Core, tx *store.Store, settings []store.Settings) ([]store.Seat, error) {
	seats := make([]store.Seat, len(s.Roles))
	for i, role := range s.Roles {
		seat, err := tx.SeatNamed(s.Team, role.Name)
		if err != nil || open(seat) {
			seat, err = fill(ctx, tx, s.Team, store.Role{Name: role.Name, Intent: store.Run, Settings: settings[i]}, "")
		}
		if err == nil {
			seats[i], err = tx.Change(ctx, seat.ID, func(_ *store.Store, seat *store.Seat) error { return role.update(c, seat, settings[i]) })
		}
		if err != nil {
			return nil, s.at(i, "harness", err)
		}
	}
	// The lines come last, and from none: a role may report to a later one, and two may have changed places.
	for i, role := range s.Roles {
		_, err := tx.Change(ctx, seats[i].ID, func(tx *store.Store, seat *store.Seat) (err error) {
			seat.ReportsTo, err = superior(tx, seat.Team, seat.Name, role.ReportsTo)
			return err
		})
		if err != nil {
			return nil, s.at(i, "reports_to", err)
		}
	}
	return seats, tx.ChangeTeam(ctx, seats[0].TeamID, func(t *store.Team) {
		if s.Restore != "" {
			t.AutoRestore = s.Restore == "auto"
		}
		t.ResumeAfterLimit = *cmp.Or(s.ResumeAfterLimit, &t.ResumeAfterLimit)
	})
}

// update leaves a seat on its account unless the file names a home: the caller's shell may be set up for another.
func (r fileRole) update(c *app.Core, seat *store.Seat, s store.Settings) error {
	if seat.Harness != s.Harness {
		return api.Errorf(api.CodeInvalid, "%s has a %s session, which %s cannot open", seat.Target(), seat.Harness, s.Harness).
			Then("hand its work over first: regroup rotate %s --harness %s", seat.Target(), s.Harness)
	}
	seat.Duty, seat.ReportsTo, seat.HandoffFile, seat.Wrapper = r.Duty, 0, cmp.Or(r.Handoff, seat.HandoffFile), s.Wrapper
	setModel(seat, s.Model)
	setArgs(seat, c.Harnesses.Get(s.Harness), s.Args)
	if s.Dir != seat.Dir {
		setDir(seat, s.Dir)
	}
	if seat.Repo, seat.Branch = s.Repo, s.Branch; r.Home != "" {
		seat.Home = s.Home
	}
	return nil
}
