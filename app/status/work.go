package status

import "regroup/app"

func addWork(*app.Core, *report) error { return nil }
