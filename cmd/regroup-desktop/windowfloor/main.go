// Windowfloor is an empty Fyne window, which the benchmarks hold Regroup's against.
package main

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"
)

func main() {
	w := app.New().NewWindow("Floor")
	w.Resize(fyne.NewSize(1120, 720))
	w.ShowAndRun()
}
