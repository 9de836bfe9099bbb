package notices

import (
	"fmt"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/messages"
	"regroup/assets"
	"regroup/store"
)

// retryLimit is how often a role tries again when its reset is unknown, or has passed in vain.
const retryLimit = 30 * time.Minute

// resume has the limited roles of one account go on after the reset, if their
// team has opted in. The next goes when the last has ended its turn or kept it
// up for a while, and none goes after one that met the limit again.
func (s *survey) resume(limit string, account []*app.Seen) {
	began, known := s.told[limit]
	if !known {
		return
	}
	var next *app.Seen
	free := true
	for _, seat := range account {
		subject := fmt.Sprintf("resume %d", seat.ID)
		tried, was := s.told[subject]
		if since := time.Since(tried.Time()); was && since < retryLimit {
			s.add(subject, false, 0, nil)
			failed := seat.State == api.Limited && !seat.Live.ResetAt.After(time.Now())
			free = free && !failed && (since > s.wait || seat.State == api.Idle && s.backlogs[seat.ID].Waking == 0)
			continue
		}
		if seat.State != api.Limited || !seat.Team.ResumeAfterLimit || seat.Team.Paused || !seat.Ready() {
			continue
		}
		if next == nil || resetOf(seat, began).Before(resetOf(next, began)) {
			next = seat
		}
	}
	if next == nil || !free || time.Now().Before(resetOf(next, began)) {
		return
	}
	s.add(fmt.Sprintf("resume %d", next.ID), true, 0, func(tx *store.Store) error {
		_, err := messages.Post(s.ctx, tx, next.Seat, messages.Own{Text: assets.LimitReset, First: true, Topic: messages.LimitTopic})
		return err
	})
}

func resetOf(seat *app.Seen, began store.Time) time.Time {
	if seat.Live.ResetAt.IsZero() {
		return began.Time().Add(retryLimit)
	}
	return seat.Live.ResetAt
}
