package app

import (
	"cmp"
	"time"

	"regroup/app/api"
	"regroup/app/host"
	"regroup/harness"
	"regroup/store"
)

// judge sets the state and its reason from what is stored and what was seen.
func (s *Seen) judge() {
	s.State, s.Why = s.verdict()
}

func (s *Seen) verdict() (api.State, *api.Error) {
	problem := AsError(s.Problem)
	switch {
	case s.Alive && !s.Launch.Astray:
		return s.running()
	case s.Intent == store.Vacant:
		return api.Vacant, nil
	case s.Acting && s.Intent == store.Run:
		return api.Starting, nil
	case s.Intent == store.Stopped:
		return api.Stopped, problem
	case problem != nil:
		return api.Offline, problem
	case s.Intent == store.Parked:
		return api.Offline, api.Errorf(api.CodeParked, "parked")
	case s.Launch.ID == 0:
		return api.Offline, api.Errorf(api.CodeNeverStarted, "not started yet")
	case s.Unsettled():
		return api.Offline, api.Errorf(api.CodeRebooted, "the machine went down during its last restore")
	case s.Launch.Boot != host.Boot():
		return api.Offline, api.Errorf(api.CodeRebooted, "the machine restarted")
	case !s.Launch.Verified:
		return api.Offline, api.Errorf(api.CodeExited, "its start did not finish")
	}
	return api.Offline, api.Errorf(api.CodeDied, "its agent ended")
}

func (s *Seen) running() (api.State, *api.Error) {
	look := func(code api.Code, cause string) (api.State, *api.Error) {
		err := api.Errorf(code, "%s", cause)
		if s.Launch.Pane == "" {
			return api.NeedsYou, err.Then("answer it in its terminal")
		}
		return api.NeedsYou, err.Then("run: regroup attach %s", s.Target())
	}
	switch state := s.Live.State; {
	case state == harness.NeedsYou && s.Live.LoginError:
		return look(api.CodeLogin, cmp.Or(s.Live.Reason, "needs a login"))
	case state == harness.NeedsYou:
		return look(api.CodeDialog, cmp.Or(s.Live.Reason, "waits at a dialog"))
	case !s.Launch.Verified && time.Since(s.Agent.Started) > StartLimit:
		return look(api.CodeDialog, "has not opened its session after two minutes")
	case state == "" && s.Live.Lost != "" && time.Since(s.Agent.Started) > unreadableLimit:
		return look(api.CodeUnknown, s.Live.Lost)
	case !s.Launch.Verified || state == harness.Starting || state == "":
		return api.Starting, nil
	case state == harness.Limited:
		return api.Limited, api.Errorf(api.CodeLimit, "%s", cmp.Or(s.Live.Reason, "hit a usage limit"))
	case s.Live.Session != "" && s.Live.Session != s.Session.Key:
		return api.State(state), api.Errorf(api.CodeSessionOpen, "shows session %s, which is another role's; its seat keeps its own", s.Live.Session)
	default:
		return api.State(state), nil
	}
}

// Alarm reports whether an offline role is news to the user: Regroup did not
// plan its end, and nobody has just been told that its start failed.
func (s *Seen) Alarm() bool {
	if s.State != api.Offline || s.Launch.ID == 0 {
		return false
	}
	return s.Launch.Boot != host.Boot() || s.Intent == store.Run && s.Launch.Verified
}

// Unsettled reports whether the machine went down while a restore held the seat, which may have been the cause.
func (s *Seen) Unsettled() bool {
	return (s.Action.Text == WaitingToStart || s.Action.Text == BeingStarted) && s.Action.Boot != host.Boot()
}

// AsError returns a stored problem as an error, or nil.
func AsError(p store.Problem) *api.Error {
	if p.Code == "" {
		return nil
	}
	return &api.Error{Code: api.Code(p.Code), Cause: p.Cause, Next: p.Next}
}

// AsProblem returns an error as the store keeps it.
func AsProblem(err error) store.Problem {
	e := api.AsError(err)
	return store.Problem{Code: string(e.Code), Cause: e.Cause, Next: e.Next}
}
