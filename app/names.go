package app

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"

	"regroup/app/api"
	"regroup/store"
)

const longestName = 64

// Split takes a target apart. The role is empty for a whole team.
func Split(target string) (team, role string) {
	// macOS and Linux spell "й" differently.
	team, role, _ = strings.Cut(norm.NFC.String(target), "/")
	return team, role
}

// NamesRole reports whether a target is meant for a role. "shop/" is one whose name a script has lost, not the whole team.
func NamesRole(target string) bool { return strings.Contains(target, "/") }

// NewTarget checks the names of a role that is to be made, and returns them.
func NewTarget(target string) (team, role string, err error) {
	if team, role = Split(target); role == "" {
		return "", "", api.Errorf(api.CodeUsage, "%q names no role", target).Then("write it as TEAM/ROLE, such as shop/lead")
	}
	if err := CheckTeamName(team); err != nil {
		return "", "", err
	}
	return team, role, CheckRoleName(role)
}

// CheckTeamName refuses what cannot name a team.
func CheckTeamName(name string) error { return checkName("team", name, api.Unseated) }

// CheckRoleName refuses what cannot name a role.
func CheckRoleName(name string) error { return checkName("role", name, api.User, "regroup", "all") }

// checkName admits only what no shell, tmux format or markup gives a meaning to.
func checkName(kind, name string, reserved ...string) error {
	odd := func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.Nd) && r != '-' && r != '_' }
	switch {
	case utf8.RuneCountInString(name) > longestName:
		return api.Errorf(api.CodeInvalid, "the %s name is longer than %d characters", kind, longestName).Then("shorten it")
	case name == "" || name[0] == '-' || strings.ContainsFunc(name, odd):
		return api.Errorf(api.CodeInvalid, "%q cannot name a %s", name, kind).Then("use letters of any language, digits, _ and -, with no - at the start")
	case slices.Contains(reserved, strings.ToLower(name)):
		return api.Errorf(api.CodeInvalid, "%q is reserved", name).Then("choose another %s name", kind)
	}
	return nil
}

// Unknown is the error for a name that is not among the known ones. It offers the near ones.
func Unknown(kind, name string, known []string) *api.Error {
	const shown = 12
	err := api.Errorf(api.CodeNotFound, "no %s named %q", kind, name)
	near := slices.DeleteFunc(slices.Clone(known), func(other string) bool {
		return len(name) > 4*longestName || levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(other)) > 2
	})
	switch {
	case len(near) > 0:
		return err.Then("did you mean %s?", strings.Join(near[:min(len(near), shown)], " or "))
	case len(known) > shown:
		return err.Then("there are %s and %d more", strings.Join(known[:shown], ", "), len(known)-shown)
	case len(known) > 0:
		return err.Then("choose from: %s", strings.Join(known, ", "))
	}
	return err.Then("there is none yet; make one with: regroup add TEAM/ROLE --harness claude")
}

// Team returns a team that the caller may reach.
func (c *Core) Team(name string) (store.Team, error) {
	name, _ = Split(name)
	if err := c.reach(name); err != nil {
		return store.Team{}, err
	}
	team, err := c.Store.TeamNamed(name)
	if !errors.Is(err, store.ErrNotFound) {
		return team, err
	}
	teams, err := c.Store.Teams()
	if err != nil {
		return team, err
	}
	var names []string
	for _, t := range teams {
		names = append(names, t.Name)
	}
	return team, Unknown("team", name, names)
}

// Seat returns the seat of team/role, if the caller may reach it.
func (c *Core) Seat(target string) (store.Seat, error) {
	team, role := Split(target)
	if role == "" {
		return store.Seat{}, api.Errorf(api.CodeUsage, "%q names no role", target).Then("write it as TEAM/ROLE")
	}
	if err := c.reach(team); err != nil {
		return store.Seat{}, err
	}
	seat, err := c.Store.SeatNamed(team, role)
	if !errors.Is(err, store.ErrNotFound) {
		return seat, err
	}
	seats, err := c.Seats(team)
	if err != nil {
		return seat, err
	}
	var names []string
	for _, s := range seats {
		names = append(names, s.Target())
	}
	return seat, Unknown("role", target, names)
}

// Seats returns the seats of a role, of a team, or with "" all that the caller may reach.
func (c *Core) Seats(target string) ([]store.Seat, error) {
	switch {
	case NamesRole(target):
		seat, err := c.Seat(target)
		if err != nil {
			return nil, err
		}
		return []store.Seat{seat}, nil
	case target == "" && c.Caller == nil:
		return c.Store.Seats()
	case target == "":
		return c.Store.TeamSeats(c.Caller.TeamID)
	}
	team, err := c.Team(target)
	if err != nil {
		return nil, err
	}
	return c.Store.TeamSeats(team.ID)
}
