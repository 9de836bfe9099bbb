//go:build linux

package main

import (
	"fmt"
	"testing"
)

func TestAMessageThatTheHarnessHeldAndDroppedCanBeCancelled(t *testing.T) {
	d := emptyDesk(t, "")
	d.Write("shop/.claude/settings.json", `{"crossSessionInbound":"hold"}`)
	d.Add("shop/lead", "claude", d.dir)
	first := d.send("lead", "never approved")
	d.Pane("shop/lead").Await(fmt.Sprint("message ", first, " from"))
	next := d.send("lead", "the next one")
	d.Wait("the cancel to work", func() bool { return d.Try("", "regroup", "cancel", fmt.Sprint(first)).Code == 0 })
	d.Pane("shop/lead").Await(fmt.Sprint("message ", next, " from"))
}
