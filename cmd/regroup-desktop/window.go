package main

import (
	"errors"

	"regroup/ui/place"
)

func runWindow(place.Place, <-chan place.Place) error { return errors.New("this build has no window") }
