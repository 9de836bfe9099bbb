// Package notices sees to it that nobody waits in silence: it tells a role or
// the user, once, when work is held up.
package notices

import (
	"context"

	"regroup/app"
	"regroup/app/api"
	"regroup/store"
)

// Unseen returns the newest notices that the user was not shown, oldest first. A negative limit means all.
func Unseen(c *app.Core, limit int) ([]api.Notice, error) {
	if err := c.UserOnly("read the user's notices"); err != nil {
		return nil, err
	}
	stored, err := c.Store.UnseenNotices(limit)
	all := make([]api.Notice, len(stored))
	for i, n := range stored {
		all[i] = export(n)
	}
	return all, err
}

// Seen records that the user was shown a notice and all before it.
func Seen(ctx context.Context, c *app.Core, in api.ID) (api.None, error) {
	if err := c.UserOnly("dismiss the user's notices"); err != nil {
		return api.None{}, err
	}
	return api.None{}, c.Store.NoticesSeen(ctx, in.ID)
}

func export(n store.Notice) api.Notice {
	return api.Notice{ID: n.ID, Kind: api.NoticeKind(n.Kind), Team: n.Team, Role: n.Role, Text: app.Printable(n.Text), At: n.At.Time()}
}
