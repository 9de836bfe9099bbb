package restore

import (
	"regroup/app"
	"regroup/store"
)

// waiting counts the messages that will wake a seat's agent once it is back.
func waiting(*app.Core, store.Seat) int { return 0 }
