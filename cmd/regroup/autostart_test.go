//go:build linux

package main

import (
	"strings"
	"testing"

	"regroup/harness/harnesstest"
	"regroup/packaging/autostart"
)

func TestAutostartOfTheCoreAloneIsAUnitAndSaysWhatItLacks(t *testing.T) {
	t.Parallel()
	m := harnesstest.NewMachine(t)
	if said := m.Regroup("autostart", "status"); !strings.Contains(said, "is off") {
		t.Errorf("at first: %s", said)
	}
	if said := m.Regroup("autostart", "on"); !strings.Contains(said, "~/.config/systemd/user/regroup.service") || !strings.Contains(said, "loginctl enable-linger") {
		t.Errorf("on: %s", said)
	}
	state := harnesstest.JSON[autostart.State](m, "autostart", "status")
	if !state.On || !strings.Contains(m.Read(state.Path), `ExecStart="`+m.Bin+`/regroup" "serve"`) {
		t.Errorf("%+v must name the link, which an upgrade keeps", state)
	}
	if harnesstest.JSON[autostart.State](m, "autostart", "off").On || harnesstest.Exists(state.Path) {
		t.Error("it is still on")
	}
	m.Refused(2, "autostart", "yes")
	if r := m.Try("", "WSL_DISTRO_NAME=Ubuntu", "regroup", "autostart", "on"); r.Code != 1 || !strings.Contains(r.Stderr, "Regroup for Windows") {
		t.Errorf("in WSL: %+v", r)
	}
}

// The sandbox has no systemd. This shows what is asked of it, and that its refusal costs no agent.
func TestServerAndWatcherAskForScopesOfTheirOwn(t *testing.T) {
	t.Parallel()
	m := harnesstest.NewMachine(t)
	m.UseStandIn()
	m.Write(m.Runtime+"/systemd/private", "")
	m.Write(m.Bin+"/systemd-run", "#!/bin/sh\necho \"$*\" >>~/scopes\nwhile [ \"$1\" != -- ]; do shift; done\nshift\nexec \"$@\"\n")
	m.Add("shop/lead", "claude", m.Project("shop"))
	m.Add("blog/lead", "claude", m.Path("shop"))
	m.Wait("the watcher", func() bool { return m.Status().Watcher })
	if asked := m.Read("scopes"); strings.Count(asked, "start-server") != 1 || !strings.Contains(asked, "regroup serve") || !strings.HasPrefix(asked, "--user --scope") {
		t.Errorf("want one scope for the server, whatever the teams, and one for the watcher:\n%s", asked)
	}

	m.Reboot()
	m.Write(m.Runtime+"/systemd/private", "")
	m.Write(m.Bin+"/systemd-run", "#!/bin/sh\necho Failed to connect to bus >&2\nexit 1\n")
	m.Regroup("restore")
	m.Wait("the watcher", func() bool { return m.Status().Watcher })
}
