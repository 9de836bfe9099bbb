package teams

import (
	"context"
	"errors"
	"slices"
	"strings"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/app/restore"
	"regroup/store"
)

// Add creates a role, or fills a vacant one, and waits for its agent. Relative paths start at base.
func Add(ctx context.Context, c *app.Core, request api.NewRole, base string, progress func(restore.Progress)) (api.Outcomes, error) {
	var none api.Outcomes
	if err := c.UserOnly("add a role"); err != nil {
		return none, err
	}
	team, name, err := app.NewTarget(request.Target)
	if err != nil {
		return none, err
	}
	role := store.Role{Name: name, Duty: request.Duty, Intent: store.Run}
	if role.Settings, err = Settle(ctx, c, request.Settings, base); err != nil {
		return none, err
	}
	if err := c.CheckTmux(ctx); err != nil {
		return none, err
	}
	var made worktrees
	if request.Worktree {
		err = made.give(ctx, c, &role.Settings, team, name)
	}
	hold := c.NewHold()
	defer hold.End(ctx)
	var seat store.Seat
	if err == nil {
		err = c.Store.Write(ctx, func(tx *store.Store) (err error) {
			if seat, err = fill(ctx, tx, team, role, request.ReportsTo); err == nil {
				_, err = tx.Change(ctx, seat.ID, func(_ *store.Store, seat *store.Seat) error { return hold.Claim(seat, "starting") })
			}
			return err
		})
	}
	if err != nil {
		return none, errors.Join(err, made.undo(ctx))
	}
	return start(ctx, c, []store.Seat{seat}, restore.Options{Hold: hold, Progress: progress, Insist: true})
}

// Create stores a new role, and its team if that is new. It checks all but the role's Settings.
func Create(ctx context.Context, tx *store.Store, teamName string, role store.Role, reportsTo string) (store.Seat, error) {
	if err := checkDuty(role.Duty); err != nil {
		return store.Seat{}, err
	}
	err := tx.Write(ctx, func(tx *store.Store) error {
		team, err := tx.EnsureTeam(ctx, teamName)
		if err != nil {
			return err
		}
		if _, err := tx.SeatNamed(teamName, role.Name); err == nil {
			return exists(teamName + "/" + role.Name)
		}
		if role.ReportsTo, err = superior(tx, team, role.Name, reportsTo); err != nil {
			return err
		}
		role.TeamID = team.ID
		return tx.CreateRole(ctx, &role)
	})
	if err != nil {
		return store.Seat{}, err
	}
	return tx.Seat(role.ID)
}

func exists(target string) error {
	return api.Errorf(api.CodeExists, "%s exists already", target).Then("choose another name, or change it with: regroup edit %s", target)
}

// open reports whether a seat has nothing to lose: it is vacant, or its first start failed.
func open(seat store.Seat) bool {
	unused := seat.Problem.Code != "" && !seat.Launch.Verified && !seat.Session.Talked && seat.Session.Mark == "" && seat.Session.ForkOf == ""
	return !app.Runs(host.Look(), seat.Launch) && (seat.Intent == store.Vacant || unused)
}

// fill creates a role, or gives an open one new settings. That keeps its duty and reporting line unless new ones are given.
func fill(ctx context.Context, tx *store.Store, team string, role store.Role, reportsTo string) (store.Seat, error) {
	seat, err := tx.SeatNamed(team, role.Name)
	if err != nil {
		return Create(ctx, tx, team, role, reportsTo)
	}
	return tx.Change(ctx, seat.ID, func(tx *store.Store, seat *store.Seat) (err error) {
		if !open(*seat) {
			return exists(seat.Target())
		}
		if err := tx.KeepFormer(ctx, *seat); err != nil {
			return err
		}
		seat.Settings, seat.Intent, seat.SessionRow, seat.Session = role.Settings, store.Run, 0, store.Session{}
		if role.Duty != "" {
			seat.Duty = role.Duty
		}
		if reportsTo != "" {
			seat.ReportsTo, err = superior(tx, seat.Team, seat.Name, reportsTo)
		}
		// What was unknown of an adopted agent says nothing of its successor.
		return errors.Join(err, checkDuty(role.Duty), tx.ChangeOrigin(ctx, seat.ID, func(o *store.Origin) { o.Dropped, o.Candidates = nil, nil }))
	})
}

// start lends the caller's secrets, and says on the first day which roles a restore would lack them for.
func start(ctx context.Context, c *app.Core, seats []store.Seat, options restore.Options) (api.Outcomes, error) {
	options.Lend = true
	var ids []int64
	for _, seat := range seats {
		ids = append(ids, seat.ID)
	}
	out, err := restore.Start(ctx, c, ids, options)
	for i := range out.Roles {
		o := &out.Roles[i]
		seat := seats[max(0, slices.IndexFunc(seats, func(s store.Seat) bool { return s.Name == o.Role }))]
		if why := app.MissingSecrets(seat, c.Login(ctx)); why != nil && o.Code == "" {
			o.Code, o.Reason, o.Remedy = why.Code, "a restore would be refused: "+why.Cause, why.Next
		} else if len(seat.Stray) > 0 && o.Code == "" {
			o.Code, o.Reason = api.CodeSecretMissing, "a restore will work only if its wrapper sets "+strings.Join(seat.Stray, " and ")
		}
	}
	return out, err
}
