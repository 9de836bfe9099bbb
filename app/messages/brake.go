package messages

import (
	"context"
	"fmt"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/store"
)

// A quick loop meets the first rate, and a slow one, or one that keeps changing the subject, the second.
const (
	defaultRate = 12
	shortWindow = 10 * time.Minute
	longWindow  = 12 * time.Hour
	longFactor  = 10
)

// brake holds an agent's message if it has woken that role too often. Those
// that follow a held one are held too, which keeps them in order.
func brake(ctx context.Context, c *app.Core, tx *store.Store, m *store.Message) error {
	now := m.At.Time()
	rate, err := tx.RateOf(*m, store.At(now.Add(-longWindow)), store.At(now.Add(-shortWindow)))
	if err != nil {
		return err
	}
	// A settings file that cannot be read gives the defaults: the brake stays on.
	config, _ := c.Config()
	most := defaultRate
	if config.BrakeMessages > 0 {
		most = config.BrakeMessages
	}
	m.Counted = !m.Note
	if !rate.Held && (m.Note || rate.Lately < most && rate.InAll/longFactor < most) {
		return nil
	}
	if m.State = string(api.MessageHeld); rate.Held {
		return nil
	}
	sent := fmt.Sprintf("%d messages in 10 minutes", rate.Lately)
	if rate.Lately < most {
		sent = fmt.Sprintf("%d messages in 12 hours", rate.InAll)
	}
	return tx.AddNotice(ctx, store.Notice{
		TeamID: m.TeamID, Kind: string(api.NoticeBraked), Role: m.From.Name,
		Text: fmt.Sprintf("%s has sent %s %s, so further ones are held. To let them go: regroup let-go %s", m.From.Name, m.To.Name, sent, c.Caller.Team.Name),
	})
}

// LetGo queues a team's held messages, starts its rates anew, and returns how many were held.
func LetGo(ctx context.Context, c *app.Core, name string) (held int64, err error) {
	if err := c.UserOnly("let held messages go"); err != nil {
		return 0, err
	}
	team, err := Team(c, name)
	if err != nil {
		return 0, err
	}
	err = c.Store.Write(ctx, func(tx *store.Store) error {
		held, err = tx.LetGo(team.ID)
		return err
	})
	return held, err
}
