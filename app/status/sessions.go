package status

import "regroup/app"

func addSessions(*app.Core, *report) error { return nil }
