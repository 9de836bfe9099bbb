package teams

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/harness"
	"regroup/store"
)

// Edit changes a role, or the settings of a team. Relative paths start at base.
func Edit(ctx context.Context, c *app.Core, e api.Edit, base string) error {
	if err := c.UserOnly("change a role or a team"); err != nil {
		return err
	}
	ofTeam := e.AutoRestore != nil || e.ResumeAfterLimit != nil
	ofRole := e != api.Edit{Target: e.Target, AutoRestore: e.AutoRestore, ResumeAfterLimit: e.ResumeAfterLimit}
	switch team, role := app.Split(e.Target); {
	case role == "" && app.NamesRole(e.Target):
		_, err := c.Seat(e.Target)
		return err
	case !ofTeam && !ofRole:
		return api.Errorf(api.CodeUsage, "there is nothing to change").Then("see: regroup edit --help")
	case role == "" && ofRole:
		return api.Errorf(api.CodeUsage, "that setting belongs to a role").Then("name it as %s/ROLE", team)
	case role != "" && ofTeam:
		return api.Errorf(api.CodeUsage, "that setting belongs to a whole team").Then("name only %s", team)
	case role == "":
		return editTeam(ctx, c, e)
	}
	seat, err := c.Seat(e.Target)
	if err != nil {
		return err
	}
	var env, login harness.Env
	if e.Environment || e.Wrapper != nil {
		env, login = c.UserEnv(ctx), c.Login(ctx)
	}
	_, err = c.Store.Change(ctx, seat.ID, func(tx *store.Store, seat *store.Seat) error {
		if err := errors.Join(editPost(tx, seat, e), editPlace(c, seat, e, base)); err != nil {
			return err
		}
		return editLaunch(c, seat, e, env, login)
	})
	return err
}

func editTeam(ctx context.Context, c *app.Core, e api.Edit) error {
	team, err := c.Team(e.Target)
	if err != nil {
		return err
	}
	return c.Store.ChangeTeam(ctx, team.ID, func(t *store.Team) {
		set(&t.AutoRestore, e.AutoRestore)
		set(&t.ResumeAfterLimit, e.ResumeAfterLimit)
	})
}

func set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

func editPost(tx *store.Store, seat *store.Seat, e api.Edit) (err error) {
	set(&seat.Duty, e.Duty)
	set(&seat.HandoffFile, e.HandoffFile)
	if e.ReportsTo != nil {
		seat.ReportsTo, err = superior(tx, seat.Team, seat.Name, *e.ReportsTo)
	}
	return errors.Join(err, checkDuty(seat.Duty), checkHandoffFile(seat.HandoffFile))
}

// A team file comes with a repository, so it must not be able to have a file elsewhere overwritten.
func checkHandoffFile(path string) error {
	if path != "" && !filepath.IsLocal(path) {
		return api.Errorf(api.CodeInvalid, "the handoff file %s is not inside the role's folder", path).Then("give a relative path, such as docs/HANDOFF.md")
	}
	return nil
}

// editPlace only names the new place. The next start carries the conversation there, when no agent has it open.
func editPlace(c *app.Core, seat *store.Seat, e api.Edit, base string) error {
	if e.Dir != nil {
		if setDir(seat, c.Paths.Abs(base, *e.Dir)); !host.IsDir(seat.Dir) {
			return noDir(seat.Dir)
		}
	}
	if e.Home != nil {
		if seat.Home = c.Paths.Abs(base, *e.Home); !host.IsDir(seat.Home) {
			return noHome(seat.Home)
		}
	}
	return nil
}

func editLaunch(c *app.Core, seat *store.Seat, e api.Edit, env, login harness.Env) error {
	h, err := c.Harness(seat.Harness)
	if err != nil {
		return err
	}
	seat.Problem = store.Problem{}
	if e.Model != nil {
		seat.SetModel(*e.Model)
	}
	if e.Args != nil {
		replaceArgs(seat, h, *e.Args)
	}
	set((*[]string)(&seat.Wrapper), e.Wrapper)
	if err := checkWords(c, seat.Settings); err != nil {
		return err
	}
	if e.Environment {
		app.Record(&seat.Settings, h, env, login)
	}
	if e.Wrapper != nil {
		if _, problem := c.Program(seat.Settings, login); problem != nil {
			return problem
		}
	}
	return nil
}

func setModel(seat *store.Seat, model string) {
	if model != seat.Model {
		seat.SetModel(model)
	}
}

func setArgs(seat *store.Seat, h harness.Harness, args []string) {
	if !slices.Equal(args, seat.Args) {
		replaceArgs(seat, h, args)
	}
}

func replaceArgs(seat *store.Seat, h harness.Harness, args []string) {
	if !slices.Equal(h.ModeGiven(seat.Args), h.ModeGiven(args)) {
		seat.ForgetMode()
	}
	seat.SetArgs(args)
}

func setDir(seat *store.Seat, dir string) {
	if seat.Session.Worktree != "" {
		seat.Session.Dir, seat.Session.Worktree = seat.Session.Worktree, ""
	}
	if dir != seat.Dir {
		seat.Dir, seat.Repo, seat.Branch = dir, "", ""
	}
}
