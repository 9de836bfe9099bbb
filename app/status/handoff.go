package status

import "regroup/app"

func addHandoff(*app.Core, *report) error { return nil }
