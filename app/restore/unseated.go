package restore

import (
	"regroup/app"
	"regroup/app/api"
	"regroup/store"
)

// unconfirmed says what the user must settle before an agent that was started by hand may come back.
func unconfirmed(*app.Core, store.Seat) *api.Error { return nil }

// unticked reports whether a seat comes back only when it is named.
func unticked(*app.Core, store.Seat) bool { return false }
