//go:build linux

package main

import (
	"testing"

	"regroup/harness/harnesstest"
	"regroup/harness/harnesstest/demo/scene"
)

func TestOneClickBringsTheTeamBackAfterAPowerCutAndAfterAShutdown(t *testing.T) {
	t.Parallel()
	shop := scene.Gather(harnesstest.NewMachine(t), t.Logf)

	shop.PowerCut()
	note := shop.LogIn()
	shop.Screen.Screenshot("tray-login")
	if windows := shop.Screen.Windows(ourWindow); len(windows) > 0 {
		t.Error("a login must leave the window closed")
	}
	shop.Restore(note)

	shop.ShutDown()
	shop.Restore(shop.LogIn())
}
