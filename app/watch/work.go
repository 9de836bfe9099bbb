package watch

import "regroup/app"

func workDuties(*app.Core) []Duty { return nil }
