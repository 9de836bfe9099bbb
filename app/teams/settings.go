// Package teams makes, changes and removes teams and roles.
package teams

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/store"
)

const (
	dutyLimit = 8 << 10
	argsLimit = 64 << 10
)

// Settle checks launch settings, and completes them from the caller's environment. Relative paths start at base.
func Settle(ctx context.Context, c *app.Core, given api.Settings, base string) (store.Settings, error) {
	h, err := c.Harness(given.Harness)
	if err != nil {
		return store.Settings{}, err
	}
	env := c.UserEnv(ctx)
	s := store.Settings{
		Harness: given.Harness, Dir: c.Paths.Abs(base, given.Dir), Home: c.Paths.Abs(base, cmp.Or(given.Home, h.Home(env))),
		Model: given.Model, Args: given.Args, Wrapper: given.Wrapper,
	}
	app.Record(&s, h, env, c.Login(ctx))
	if given.Home != "" && !host.IsDir(s.Home) {
		return s, noHome(s.Home)
	}
	return s, check(ctx, c, s)
}

func noDir(dir string) error {
	return api.Errorf(api.CodeFolderGone, "the folder %s does not exist", dir).Then("check the path, or make it first")
}

func noHome(home string) error {
	return api.Errorf(api.CodeFolderGone, "the harness home %s does not exist", home).Then("check the path, or make the folder and log in there")
}

// check refuses settings that no agent could start with.
func check(ctx context.Context, c *app.Core, s store.Settings) error {
	if !host.IsDir(s.Dir) {
		return noDir(s.Dir)
	}
	if err := checkWords(c, s); err != nil {
		return err
	}
	if _, problem := c.Program(s, c.Login(ctx)); problem != nil {
		return problem
	}
	return nil
}

func checkWords(c *app.Core, s store.Settings) error {
	h, err := c.Harness(s.Harness)
	if err != nil {
		return err
	}
	switch words := strings.Join(slices.Concat(s.Args, s.Wrapper, store.Strings{s.Model}), " "); {
	case len(words) > argsLimit:
		return api.Errorf(api.CodeInvalid, "the arguments are over the limit of %d KiB", argsLimit>>10).Then("put the long ones in a file")
	case strings.ContainsRune(words, 0):
		return api.Errorf(api.CodeInvalid, "an argument holds a NUL character").Then("remove it")
	case !utf8.ValidString(words):
		return api.Errorf(api.CodeInvalid, "an argument is not UTF-8 text, so it could not be stored as it is").Then("convert it, or name the file through a link")
	case strings.HasPrefix(s.Model, "-"):
		return api.Errorf(api.CodeInvalid, "%q cannot name a model", s.Model).Then("give flags as arguments")
	}
	if err := h.CheckArgs(s.Args); err != nil {
		return api.Errorf(api.CodeInvalid, "%v", err)
	}
	return nil
}

func checkDuty(duty string) error {
	if len(duty) > dutyLimit {
		return api.Errorf(api.CodeInvalid, "the duty is over the limit of %d KiB", dutyLimit>>10).Then("shorten it: every turn carries it")
	}
	if strings.ContainsRune(duty, 0) {
		return api.Errorf(api.CodeInvalid, "the duty holds a NUL character").Then("remove it")
	}
	return nil
}

// superior returns the id of the role that one is to report to, or 0 for the user.
// role is the one that reports.
func superior(tx *store.Store, team store.Team, role, name string) (int64, error) {
	first, second := app.Split(name)
	if name = first; first == team.Name && second != "" {
		name = second
	} else if second != "" {
		return 0, api.Errorf(api.CodeInvalid, "a role of %s cannot report to %s/%s", team.Name, first, second).Then("choose a role of the same team")
	}
	if name == "" || name == api.User {
		return 0, nil
	}
	above, err := tx.SeatNamed(team.Name, name)
	if errors.Is(err, store.ErrNotFound) {
		roles, err := tx.Roles(team.ID)
		names := make([]string, len(roles))
		for i, role := range roles {
			names[i] = role.Name
		}
		return 0, cmp.Or[error](err, app.Unknown("role", name, names))
	}
	if err != nil {
		return 0, err
	}
	line, err := tx.Above(above.ID)
	if i := slices.Index(line, role); i >= 0 {
		return 0, api.Errorf(api.CodeInvalid, "the reporting line would be a cycle: %s → %s", role, strings.Join(line[:i+1], " → ")).Then("have one of them report to the user")
	}
	return above.ID, err
}
