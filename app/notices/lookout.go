package notices

import (
	"context"
	"errors"
	"strings"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/messages"
	"regroup/store"
)

const (
	defaultWait = 30 * time.Second
	// settle lets a state that only passes by, as at a restart, go untold.
	settle = 2 * time.Second
)

// matter is something that holds now. It is told once for as long as it holds, across reboots too.
type matter struct {
	subject string
	// after is how long it must have been ripe.
	after time.Duration
	// tell is nil while it holds and is not ripe.
	tell func(tx *store.Store) error
}

// Lookout finds what somebody must be told of.
type Lookout struct {
	c       *app.Core
	courier *messages.Courier
	// ripe is since when each subject could have been told.
	ripe map[string]time.Time
}

// NewLookout returns a lookout for the watcher.
func NewLookout(c *app.Core, courier *messages.Courier) *Lookout {
	return &Lookout{c: c, courier: courier}
}

// Look tells what has held long enough, forgets what no longer holds, and returns when to look again.
func (l *Lookout) Look(ctx context.Context, v *app.View) (again time.Duration, err error) {
	s, err := l.survey(ctx, v)
	if err != nil {
		return 0, err
	}
	holds, ripe := map[string]bool{}, map[string]time.Time{}
	var tell []matter
	for _, m := range s.matters {
		holds[m.subject] = true
		if _, told := s.told[m.subject]; told || m.tell == nil {
			continue
		}
		since, known := l.ripe[m.subject]
		if !known {
			since = time.Now()
		}
		ripe[m.subject] = since
		if left := m.after - time.Since(since); left <= 0 {
			tell = append(tell, m)
		} else if again == 0 || left < again {
			again = left
		}
	}
	l.ripe = ripe
	var over []string
	for subject := range s.told {
		if !holds[subject] {
			over = append(over, subject)
		}
	}
	if len(tell)+len(over) == 0 {
		return again, nil
	}
	return again, l.c.Store.Write(ctx, func(tx *store.Store) error {
		var errs []error
		for _, subject := range over {
			// A role that has not heard of it yet need not any more.
			errs = append(errs, tx.Untell(subject), tx.CancelTopic(0, subject))
		}
		for _, m := range tell {
			errs = append(errs, tx.Tell(m.subject), m.tell(tx))
		}
		return errors.Join(append(errs, s.flush(tx))...)
	})
}

// survey is one look at all teams.
type survey struct {
	ctx     context.Context
	v       *app.View
	courier *messages.Courier
	c       *app.Core

	wait     time.Duration
	told     map[string]store.Time
	charges  map[int64]store.Charge
	backlogs map[int64]store.Backlog

	matters []matter
	notices []store.Notice
}

func (l *Lookout) survey(ctx context.Context, v *app.View) (*survey, error) {
	s := &survey{ctx: ctx, v: v, c: l.c, courier: l.courier, wait: defaultWait, charges: map[int64]store.Charge{}, backlogs: map[int64]store.Backlog{}}
	// A settings file that cannot be read gives the defaults.
	if config, _ := l.c.Config(); config.WaitSeconds > 0 {
		s.wait = time.Duration(min(config.WaitSeconds, 7*24*3600)) * time.Second
	}
	told, err := l.c.Store.Told()
	charges, chargesErr := l.c.Store.Charges()
	backlogs, backlogsErr := l.c.Store.Backlogs()
	boards, boardsErr := l.c.Store.OpenBoards()
	s.told = told
	for _, charge := range charges {
		s.charges[charge.RoleID] = charge
	}
	for _, backlog := range backlogs {
		s.backlogs[backlog.RoleID] = backlog
	}
	for _, seat := range v.Seats {
		s.stateOf(seat)
		s.unreachable(seat)
		s.undelivered(seat)
	}
	for _, board := range boards {
		s.idleTeam(board)
	}
	s.limits()
	return s, errors.Join(err, chargesErr, backlogsErr, boardsErr)
}

func (s *survey) add(subject string, ripe bool, after time.Duration, tell func(*store.Store) error) {
	if !ripe {
		tell = nil
	}
	s.matters = append(s.matters, matter{subject, after, tell})
}

// toUser tells the user about a role.
func (s *survey) toUser(kind api.NoticeKind, seat *app.Seen, text string) func(*store.Store) error {
	return func(*store.Store) error {
		n := store.Notice{TeamID: seat.TeamID, Kind: string(kind), Role: seat.Name, Text: text}
		if kind == api.NoticeTeamIdle {
			n.Role = ""
		}
		n.Seen = kind == api.NoticeOffline || kind == api.NoticeNeedsYou
		s.notices = append(s.notices, n)
		return nil
	}
}

// flush stores the notices. Those of one kind in one team become one, so a reboot rings a phone once a team.
func (s *survey) flush(tx *store.Store) error {
	type group struct {
		team int64
		kind string
	}
	var merged []*store.Notice
	first := map[group]*store.Notice{}
	for _, n := range s.notices {
		if into := first[group{n.TeamID, n.Kind}]; into != nil {
			into.Role, into.Text = "", into.Text+"\n"+n.Text
			continue
		}
		first[group{n.TeamID, n.Kind}], merged = &n, append(merged, &n)
	}
	for _, n := range merged {
		if err := tx.AddNotice(s.ctx, *n); err != nil {
			return err
		}
	}
	return nil
}

// sentence joins a state and its reason.
func sentence(seat *app.Seen) string {
	switch {
	case seat.Why == nil:
		return seat.Name + " is " + strings.ReplaceAll(string(seat.State), "_", " ")
	case seat.State == api.NeedsYou || seat.State == api.Limited:
		return seat.Name + " " + seat.Why.Cause
	}
	return seat.Name + " is " + string(seat.State) + " (" + seat.Why.Cause + ")"
}
