package notices

import (
	"cmp"
	"fmt"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/messages"
	"regroup/store"
)

func reachable(seat *app.Seen) bool { return seat.State == api.Idle || seat.State == api.Working }

// stateOf passes on to the notify command what the desktop reads from the status.
func (s *survey) stateOf(seat *app.Seen) {
	switch {
	case seat.Alarm():
		text := fmt.Sprintf("%s. To bring it back: regroup restore %s", sentence(seat), seat.Target())
		s.add(fmt.Sprintf("offline %d %d", seat.ID, seat.Launch.ID), true, settle, s.toUser(api.NoticeOffline, seat, text))
	case seat.State == api.NeedsYou:
		s.add(fmt.Sprintf("needs_you %d %d", seat.ID, seat.Launch.ID), true, settle, s.toUser(api.NoticeNeedsYou, seat, sentence(seat)+"; "+seat.Why.Next))
	}
}

// unreachable tells the role above of a role that has work and cannot do it, or else the user.
func (s *survey) unreachable(seat *app.Seen) {
	charge, has := s.charges[seat.ID]
	if !has || charge.State == string(api.Blocked) || reachable(seat) {
		return
	}
	text := fmt.Sprintf("%s, and has task %d “%s”.", sentence(seat), charge.TaskID, charge.Title)
	toAbove, toUser := fmt.Sprintf("unreachable %d", seat.ID), fmt.Sprintf("unreachable %d user", seat.ID)
	_, userKnows := s.told[toUser]
	// The user's own doing is no news to the user, and no reason for a turn.
	planned := seat.State == api.Stopped || seat.State == api.Vacant || seat.Intent == store.Parked
	ripe := seat.State != api.Starting && !seat.Team.Paused && !userKnows
	above := s.v.Seat(seat.ReportsTo)

	s.add(toAbove, ripe && above != nil && reachable(above), s.wait, func(tx *store.Store) error {
		next := " Wait for it, or give the task to another role."
		if seat.State == api.Offline && !planned {
			next = " Bring it back with restore_team, or give the task to another role."
		}
		_, err := messages.Post(s.ctx, tx, above.Seat, messages.Own{Text: text + next, Note: planned, Topic: toAbove, Task: charge.TaskID})
		return err
	})
	// A usage limit has a notice of its own.
	alone := above == nil || !reachable(above) && above.State != api.Starting
	s.add(toUser, ripe && alone && !planned && seat.State != api.Limited, s.wait, s.toUser(api.NoticeUnreachable, seat, text))
}

// undelivered tells the user of an agent that sits idle and does not get its messages.
func (s *survey) undelivered(seat *app.Seen) {
	waking := s.backlogs[seat.ID].Waking
	if waking == 0 || !seat.Alive {
		return
	}
	s.add(fmt.Sprintf("undelivered %d", seat.ID), seat.State == api.Idle && !seat.Acting && !seat.Team.Paused, s.wait+defaultWait, func(tx *store.Store) error {
		why := cmp.Or(seat.Live.Lost, s.courier.Obstacle(seat.ID), "they have not shown up in its conversation")
		if !messages.Reaches(s.c, seat) {
			why = "it was started by hand"
		}
		return s.toUser(api.NoticeUnreachable, seat,
			fmt.Sprintf("%s is idle, and its messages wait: %s. Look at it, or run: regroup restart %s", seat.Name, why, seat.Target()))(tx)
	})
}

// idleTeam tells the user of a team where nothing will happen by itself. It is told once for each state of the board.
func (s *survey) idleTeam(board store.OpenBoard) {
	var idle *app.Seen
	stalled := true
	for _, seat := range s.v.Seats {
		if seat.TeamID != board.TeamID || !seat.State.Running() {
			continue
		}
		idle, stalled = seat, stalled && seat.State == api.Idle && !seat.Acting && s.backlogs[seat.ID].Waking == 0
	}
	text := fmt.Sprintf("Every agent is idle, and %d tasks are open.", board.Open)
	if board.Open == 1 {
		text = "Every agent is idle, and a task is open."
	}
	s.add(fmt.Sprintf("idle %d %d %d", board.TeamID, board.Open, board.Updated), idle != nil && stalled && !idle.Team.Paused, 2*s.wait,
		s.toUser(api.NoticeTeamIdle, idle, text))
}
