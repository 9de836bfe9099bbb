package restore

import (
	"strings"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/store"
)

// unconfirmed says what the user must settle before an agent that was started by hand may come back.
func unconfirmed(c *app.Core, seat store.Seat) *api.Error {
	origin, err := c.Store.Origin(seat.ID)
	if err != nil {
		return api.AsError(err)
	}
	return Unsettled(seat, origin)
}

// Unsettled is what keeps a role of that origin from being restored until the user decides, or nil.
func Unsettled(seat store.Seat, origin store.Origin) *api.Error {
	const shown = 5
	switch candidates := origin.Candidates; {
	case seat.Session.Key == "" && len(candidates) > 0:
		names := strings.Join(candidates[:min(len(candidates), shown)], ", ")
		if len(candidates) > shown {
			names += " or an older one"
		}
		return api.Errorf(api.CodeSessionUnsure, "Regroup cannot tell which session it had open, if any; it may be %s", names).
			Then("see them with: regroup history %s, and choose with: regroup adopt %[1]s --session ID", seat.Target())
	case len(origin.Dropped) > 0:
		return api.Errorf(api.CodeConfirm, "it may have run with %s, which Regroup did not store and which can change what it may do", strings.Join(origin.Dropped, ", ")).
			Then("add what it needs with regroup edit, or do without; then run: regroup confirm %s", seat.Target())
	}
	return nil
}

// unticked reports whether a seat comes back only when it is named.
func unticked(c *app.Core, seat store.Seat) bool {
	if seat.Team.Name != api.Unseated {
		return false
	}
	origin, _ := c.Store.Origin(seat.ID)
	return origin.LongIdle
}

// Closed reports whether an unseated role's agent has ended as a closed tab
// does, as far as is known yet. Such a role raises no alarm, and is about to leave.
func Closed(s *app.Seen, origin store.Origin) bool {
	switch l := s.Launch; {
	case s.Team.Name != api.Unseated || s.State.Running() || l.Ended == 0:
		return false
	case l.Quit != 0:
		return true
	default:
		// A restore that failed must not cost the role its place.
		return s.Intent == store.Run && l.Boot == host.Boot() && l.ID != origin.KeptLaunch && (l.Verified || !s.Session.Talked)
	}
}
