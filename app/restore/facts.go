package restore

import (
	"cmp"
	"slices"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/app/vault"
	"regroup/harness"
	"regroup/store"
)

// Gather reads what the plan for a seat depends on. It changes nothing.
func Gather(c *app.Core, v *app.View, seat store.Seat, login harness.Env) Facts {
	f := Facts{Seat: seat, DirMissing: !host.IsDir(seat.WorkDir())}
	_, noProgram := c.Program(seat.Settings, login)
	f.Obstacle = cmp.Or(unmounted(c, seat), noProgram, app.MissingSecrets(seat, login), unconfirmed(c, seat))
	h := c.Harnesses.Get(seat.Harness)
	if h == nil || seat.Session.Key == "" {
		return f
	}
	if f.Holder, f.Unknown = holder(v, seat); f.Unknown != nil {
		return f
	}
	for _, f.Home = range homes(seat) {
		if f.History, f.Unknown = h.History(harness.Ref{Home: f.Home, Session: seat.Session.Key}, seat.Session.Mark); f.History.Found || f.Unknown != nil {
			break
		}
	}
	f.InVault = f.History.Torn || vault.Of(c, seat.Session).Holds()
	if parent := seat.Session.ForkOf; parent != "" && !f.History.Found && f.Unknown == nil {
		var history harness.History
		history, f.Unknown = h.History(harness.Ref{Home: seat.Home, Session: parent}, "")
		f.ParentFound = history.Found
	}
	return f
}

// homes lists where a seat's session may be: where it last ran, and where an edit has sent it.
func homes(seat store.Seat) []string {
	return slices.Compact([]string{cmp.Or(seat.Session.Home, seat.Home), seat.Home})
}

func holder(v *app.View, seat store.Seat) (*Holder, error) {
	var maybe *Holder
	for _, home := range homes(seat) {
		opened, err := v.Open(seat.Harness, home)
		for _, o := range opened {
			if o.Session == seat.Session.Key {
				return &Holder{PID: o.PID, Sure: true}, nil
			}
			if slices.Contains(o.Candidates, seat.Session.Key) {
				maybe = &Holder{PID: o.PID}
			}
		}
		if err != nil {
			return maybe, err
		}
	}
	return maybe, nil
}

// Obstacle says why a running agent would not come back if it ended now, or returns nil.
func Obstacle(c *app.Core, v *app.View, s *app.Seen, login harness.Env) *api.Error {
	if !s.Alive {
		return nil
	}
	facts := Gather(c, v, s.Seat, login)
	facts.Holder = nil
	return Plan(facts).Why
}
