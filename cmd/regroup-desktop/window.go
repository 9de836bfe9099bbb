package main

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"

	"regroup/ui/place"
	"regroup/ui/window"
)

// runWindow shows the window until the user closes it. Each place from next raises it there.
func runWindow(first place.Place, next <-chan place.Place) (err error) {
	defer func() {
		// With no display, GLFW logs the cause and panics at its next call.
		if cause := recover(); strings.HasPrefix(fmt.Sprint(cause), "NotInitialized") {
			err = errors.New("no window could be opened; it needs a display with OpenGL")
		} else if cause != nil {
			panic(cause)
		}
	}()
	// The first frame makes a few MB of garbage, and would wait for its collection.
	debug.SetGCPercent(-1)
	app.SetMetadata(fyne.AppMetadata{ID: "regroup", Name: "Regroup", Migrations: map[string]bool{"fyneDo": true}})
	a := app.New()
	var w *window.Window
	// Fyne follows the system's light or dark only if no theme is set by the time it runs.
	a.Lifecycle().SetOnStarted(func() {
		w = window.New(a, first, window.Options{Post: fyne.Do})
		w.Window.SetMaster()
		go func() {
			// This queues behind the system's answer, so the first frame has the right colours.
			fyne.DoAndWait(w.Window.Show)
			debug.SetGCPercent(40) // most of the heap is fonts, which Go would otherwise let double
			for at := range next {
				w.Post(func() {
					w.Visit(at)
					w.Window.RequestFocus()
				})
			}
		}()
	})
	a.Run()
	w.Close()
	return nil
}
