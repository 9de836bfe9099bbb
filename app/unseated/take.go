package unseated

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/harness"
	"regroup/store"
)

// sighting is an agent that was started by hand, and what it has open.
type sighting struct {
	harness harness.Harness
	found   harness.Found
	env     harness.Env
	kind    store.LaunchKind
	pid     int
	// session is empty where only the candidates are known.
	session    string
	candidates []string
}

func flagNames(args []string) []string {
	var names []string
	for _, arg := range args {
		if name, _, _ := strings.Cut(arg, "="); strings.HasPrefix(name, "-") {
			names = append(names, name)
		}
	}
	return names
}

func dismissalOf(launch store.Launch, session string) store.Dismissal {
	if launch.Kind != store.Shared {
		session = ""
	}
	return store.Dismissal{Process: launch.Process, Key: session}
}

// take gives a sighted agent the seat that its session has, or else a new role.
func (f *Finder) take(ctx context.Context, ps *host.Procs, seen sighting) error {
	c, name := f.core, seen.harness.Info().Name
	process := app.Identity(ps, seen.pid)
	launch := store.Launch{Kind: seen.kind, Created: store.Now(), Process: process, AgentPID: process.PID, AgentStart: process.Start, Verified: true}
	// Asked before the transaction too, so that an agent that is left alone costs no write.
	if _, ok, err := f.place(c.Store, launch, seen); !ok {
		return err
	}
	settings := store.Settings{Harness: name, Home: seen.found.Home, Dir: seen.found.Dir, Model: seen.found.Model, Args: seen.found.Args}
	app.Record(&settings, seen.harness, seen.env, c.Login(ctx))
	var seat, before store.Seat
	err := c.Store.Write(ctx, func(tx *store.Store) (err error) {
		var ok bool
		if before, ok, err = f.place(tx, launch, seen); !ok {
			return err
		}
		if seat = before; seat.ID == 0 {
			if seat, err = Create(ctx, tx, settings, seen.session); err != nil {
				return err
			}
		}
		if seat, err = occupy(ctx, tx, seat.ID, launch, settings, seen.found.Dropped); err != nil || len(seen.candidates) == 0 {
			return err
		}
		return tx.ChangeOrigin(ctx, seat.ID, func(o *store.Origin) { o.Candidates = seen.candidates })
	})
	if err != nil || seat.Session.Key == "" {
		return err
	}
	if before.Launch.ID != 0 {
		_ = os.RemoveAll(c.RunDir(app.TicketOf(before)))
	}
	return c.Remember(ctx, seat)
}

// place returns the seat that a sighted agent takes back, or a zero one if it
// needs a new role. It returns false for an agent that is to be left alone.
func (f *Finder) place(db *store.Store, launch store.Launch, seen sighting) (store.Seat, bool, error) {
	if launch.Start == 0 {
		return store.Seat{}, false, nil
	}
	if launch.Kind == store.Found {
		// Another command may have found it since the seats were read.
		seats, err := db.SeatsRunBy(launch.Boot, []int{launch.PID})
		if err != nil || slices.ContainsFunc(seats, func(s store.Seat) bool { return s.Launch.Process == launch.Process && s.Launch.Ended == 0 }) {
			return store.Seat{}, false, err
		}
	}
	seat, err := db.SeatOf(seen.harness.Info().Name, seen.session)
	if errors.Is(err, store.ErrNotFound) {
		// A dismissal is no bar to a seat that its session has been given since.
		dismissed, err := db.Dismissed(dismissalOf(launch, seen.session))
		return store.Seat{}, err == nil && !dismissed, err
	}
	return seat, err == nil && f.free(seat, seen.found.Home), err
}

// free reports whether an agent in that home may take a seat back. The same id in another home is another conversation.
func (f *Finder) free(seat store.Seat, home string) bool {
	return !app.Runs(host.Look(), seat.Launch) && host.SameFile(seat.Session.Home, home) && f.core.NewHold().Claim(&seat, "") == nil
}

// occupy makes a running agent a seat's own. A real role keeps its launch settings.
func occupy(ctx context.Context, tx *store.Store, roleID int64, launch store.Launch, settings store.Settings, dropped []string) (store.Seat, error) {
	seat, err := tx.Change(ctx, roleID, func(_ *store.Store, seat *store.Seat) error {
		launch.ID = 0
		seat.Launch, seat.Intent, seat.Problem = launch, store.Run, store.Problem{}
		// The user is at the keyboard, and needs no note about the turn that was cut off.
		seat.Session.CutOff = false
		if seat.Team.Name == api.Unseated {
			settings.Dir, settings.Home = seat.Dir, cmp.Or(seat.Session.Home, seat.Home)
			seat.Settings = settings
		}
		return nil
	})
	if err != nil || seat.Team.Name != api.Unseated {
		return seat, err
	}
	return seat, tx.ChangeOrigin(ctx, roleID, func(o *store.Origin) { o.Dropped, o.Active, o.LongIdle = dropped, store.Now(), false })
}

// handOver gives a seat back to an unseated agent that has switched to its session, as with /resume.
func (f *Finder) handOver(ctx context.Context, v *app.View) error {
	var errs []error
	for _, s := range v.Seats {
		if !switched(s) {
			continue
		}
		if owner, err := f.core.Store.SeatOf(s.Harness, s.Live.Session); err != nil || !f.free(owner, s.Home) {
			continue
		}
		errs = append(errs, f.core.Store.Write(ctx, func(tx *store.Store) error {
			owner, err := tx.SeatOf(s.Harness, s.Live.Session)
			if err != nil || !f.free(owner, s.Home) || !unchanged(tx, s.Seat) {
				return err
			}
			origin, err := tx.Origin(s.ID)
			if err != nil {
				return err
			}
			if _, err := occupy(ctx, tx, owner.ID, s.Launch, s.Settings, origin.Dropped); err != nil {
				return err
			}
			return Drop(ctx, tx, s.Seat)
		}))
	}
	return errors.Join(errs...)
}

// switched reports whether an unseated agent in the user's terminal shows a session that its seat could not follow it to.
func switched(s *app.Seen) bool {
	return s.Team.Name == api.Unseated && s.Launch.Kind == store.Found && s.Live.Session != "" && s.Live.Session != s.Session.Key
}

// unchanged reports whether a seat still has the team, launch and intent that it was read with.
func unchanged(tx *store.Store, seat store.Seat) bool {
	now, err := tx.Seat(seat.ID)
	return err == nil && now.TeamID == seat.TeamID && now.Launch.ID == seat.Launch.ID && now.Intent == seat.Intent && now.Action == seat.Action
}

// Create makes a role in the unseated team, named after its folder and harness. session may be empty.
func Create(ctx context.Context, db *store.Store, settings store.Settings, session string) (store.Seat, error) {
	var seat store.Seat
	err := db.Write(ctx, func(tx *store.Store) error {
		team, err := tx.EnsureTeam(ctx, api.Unseated)
		if err != nil {
			return err
		}
		others, err := tx.Roles(team.ID)
		if err != nil {
			return err
		}
		stem := strings.TrimPrefix(NameFrom(filepath.Base(settings.Dir))+"-"+settings.Harness, "-")
		role := store.Role{TeamID: team.ID, Intent: store.Run, Settings: settings}
		role.Name = Unused(stem, func(name string) bool {
			return slices.ContainsFunc(others, func(r store.Role) bool { return r.Name == name })
		})
		if err := tx.CreateRole(ctx, &role); err != nil {
			return err
		}
		seat, err = tx.Change(ctx, role.ID, func(tx *store.Store, seat *store.Seat) error {
			if session == "" {
				return nil
			}
			return tx.Sit(seat, session)
		})
		return errors.Join(err, tx.ChangeOrigin(ctx, role.ID, func(o *store.Origin) { o.Active = store.Now() }))
	})
	return seat, err
}

// NameFrom keeps of any text what a role's name may hold. That may be nothing.
func NameFrom(text string) string {
	const longest = 40
	words := strings.FieldsFunc(norm.NFC.String(text), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.Nd) && r != '_' })
	name := []rune(strings.Join(words, "-"))
	return strings.TrimSuffix(string(name[:min(len(name), longest)]), "-")
}

// Unused returns stem, or the first of stem-2, stem-3 and so on that is not taken.
func Unused(stem string, taken func(string) bool) string {
	name := stem
	for n := 2; taken(name); n++ {
		name = fmt.Sprintf("%s-%d", stem, n)
	}
	return name
}

// Drop deletes an unseated role inside a transaction. Its sessions keep their launch settings.
func Drop(ctx context.Context, tx *store.Store, seat store.Seat) error {
	return errors.Join(tx.KeepFormer(ctx, seat), tx.DeleteRole(ctx, seat.ID))
}
