package notices

import (
	"fmt"
	"slices"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/messages"
	"regroup/assets"
	"regroup/store"
)

// retryLimit is how often a role tries again when its reset is unknown, or has passed in vain.
const retryLimit = 30 * time.Minute

// limits tells the user once for each account that is at a usage limit.
func (s *survey) limits() {
	accounts := map[string][]*app.Seen{}
	for _, seat := range s.v.Seats {
		subject := "limited " + seat.Harness + " " + seat.Home
		accounts[subject] = append(accounts[subject], seat)
	}
	for subject, account := range accounts {
		trying := s.resume(s.told[subject], account)
		i := slices.IndexFunc(account, func(seat *app.Seen) bool { return seat.State == api.Limited })
		switch {
		case i >= 0:
			s.add(subject, true, settle, s.toUser(api.NoticeLimited, account[i], limitText(account[i])))
		case trying || !slices.ContainsFunc(account, reachable):
			// Nothing shows yet that it is over.
			s.add(subject, false, 0, nil)
		}
	}
}

func limitText(seat *app.Seen) string {
	text := sentence(seat) + ", and the messages of each role that does so wait."
	if reset := seat.Live.ResetAt; !reset.IsZero() {
		text += " It resets on " + reset.Format("Mon 15:04") + "."
	}
	if !seat.Team.ResumeAfterLimit {
		text += " To go on after the reset, give it a prompt."
	}
	return text
}

// resume has the limited roles of one account go on after the reset, if their team has opted in,
// and reports whether one is trying now. The next goes when the last has ended its turn or kept
// it up for a while. After one that met the limit again, all wait for the next round.
func (s *survey) resume(began store.Time, account []*app.Seen) (trying bool) {
	var next *app.Seen
	for _, seat := range account {
		subject := fmt.Sprintf("resume %d", seat.ID)
		tried, was := s.told[subject]
		switch since := time.Since(tried.Time()).Abs(); {
		case was && since < retryLimit:
			s.add(subject, false, 0, nil)
			done := seat.State == api.Idle && s.backlogs[seat.ID].Waking == 0
			trying = trying || seat.State == api.Limited || !done && since < s.wait
		case was || began == 0 || seat.State != api.Limited || !seat.Team.ResumeAfterLimit || seat.Team.Paused || !seat.Ready():
		case next == nil || resetOf(seat, began).Before(resetOf(next, began)):
			next = seat
		}
	}
	if next == nil || trying || time.Now().Before(resetOf(next, began)) {
		return trying
	}
	s.add(fmt.Sprintf("resume %d", next.ID), true, 0, func(tx *store.Store) error {
		_, err := messages.Post(s.ctx, tx, next.Seat, messages.Own{Text: assets.LimitReset, First: true, Topic: messages.LimitTopic})
		return err
	})
	return true
}

func resetOf(seat *app.Seen, began store.Time) time.Time {
	if seat.Live.ResetAt.IsZero() {
		return began.Time().Add(retryLimit)
	}
	return seat.Live.ResetAt
}
