package watch

import (
	"regroup/app"
	"regroup/app/handoff"
)

func handoffDuties(c *app.Core) []Duty {
	return []Duty{
		{"let restored agents go on", handoff.Waker(c)},
		{"read the context fill", handoff.Reader(c)},
		{"keep handoff files in step", handoff.FileKeeper(c)},
	}
}
