package watch

import "regroup/app"

func handoffDuties(*app.Core) []Duty { return nil }
