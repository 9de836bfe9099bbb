package main

import (
	"errors"
	"runtime/debug"
	"sync/atomic"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"

	"regroup/ui/place"
	"regroup/ui/window"
)

// runWindow shows the window until the user closes it. Each place from next raises it there.
func runWindow(first place.Place, next <-chan place.Place) error {
	// The first frame makes a few MB of garbage, and would wait for three collections.
	percent := debug.SetGCPercent(-1)
	app.SetMetadata(fyne.AppMetadata{ID: "regroup", Name: "Regroup", Migrations: map[string]bool{"fyneDo": true}})
	a := app.New()
	w := window.New(a, first, window.Options{Post: fyne.Do})
	defer w.Close()
	go func() {
		for at := range next {
			w.Post(func() {
				w.Visit(at)
				w.Window.RequestFocus()
			})
		}
	}()
	var started atomic.Bool
	a.Lifecycle().SetOnStarted(func() {
		started.Store(true)
		debug.SetGCPercent(percent)
	})
	w.Window.SetMaster()
	w.Window.ShowAndRun()
	if !started.Load() {
		return errors.New("no window could be opened; it needs a display with OpenGL")
	}
	return nil
}
