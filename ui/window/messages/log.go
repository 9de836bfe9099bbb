package messages

import (
	"slices"

	"regroup/app/api"
	"regroup/ui/window/desk"
)

const pageSize = 50

// log is the part of a filtered log that has been read: its newest page, kept live, and those before it.
type log struct {
	filter   api.MessageQuery
	messages []api.Message
	more     bool
	newest   desk.Query[api.MessageQuery, api.Messages]
	paging   bool
}

func (l *log) update(d *desk.Desk, m *desk.Machine) {
	query := l.filter
	query.Limit = pageSize
	// The live page reaches back to the oldest message whose state can still change.
	if i := slices.IndexFunc(l.messages, waits); i >= 0 {
		query.Limit += (len(l.messages) - i) / pageSize * pageSize
	}
	l.newest.OnAnswer = l.merge
	l.newest.Live(d, m, api.OpMessages, query)
}

func waits(m api.Message) bool { return m.State == api.MessageQueued || m.State == api.MessageHeld }

// merge keeps the older messages only where the page joins them, so the log has no gap.
func (l *log) merge(page api.Messages) {
	joint := -1
	if len(page.Messages) > 0 {
		joint = slices.IndexFunc(l.messages, func(m api.Message) bool { return m.ID == page.Messages[0].ID })
	}
	if joint <= 0 {
		joint, l.more = 0, page.More
	}
	l.messages = append(l.messages[:joint], page.Messages...)
}

func (l *log) earlier(d *desk.Desk, m *desk.Machine) {
	query := l.filter
	query.Before, query.Limit, l.paging = l.messages[0].ID, 2*pageSize, true
	desk.Call(d, m, api.OpMessages, query, func(page api.Messages, err error) {
		l.paging = false
		if d.Fail(err); err == nil && len(l.messages) > 0 && l.messages[0].ID == query.Before {
			l.messages, l.more = append(page.Messages, l.messages...), page.More
		}
	})
}
