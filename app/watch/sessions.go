package watch

import "regroup/app"

func sessionsDuties(*app.Core) []Duty { return nil }
