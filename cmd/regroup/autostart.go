package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/packaging/autostart"
)

func autostartCommands() []*cobra.Command {
	cmd := &cobra.Command{
		Use: "autostart on|off|status", Short: "Start Regroup at login",
		Long:      "Start Regroup at login: the tray where regroup-desktop is installed, and otherwise the watcher alone.",
		ValidArgs: []string{"on", "off", "status"}, Args: cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = withoutWatcher(func(_ context.Context, c *app.Core, args []string) error {
		if err := setAutostart(c, args[0]); err != nil {
			return err
		}
		state, err := autostart.Status()
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(state)
		}
		printAutostart(c, state)
		return nil
	})
	return []*cobra.Command{cmd, manpageCommand()}
}

func setAutostart(c *app.Core, order string) error {
	if order == "status" {
		return nil
	}
	if err := c.UserOnly("change what starts at login"); err != nil {
		return err
	}
	if order == "off" {
		return autostart.Off()
	}
	if host.InWSL() {
		return api.Errorf(api.CodeInvalid, "a login to Windows starts nothing in WSL").Then("install Regroup for Windows, and turn on start at login in its Settings")
	}
	_, err := autostart.On(c.Self)
	return err
}

func printAutostart(c *app.Core, state autostart.State) {
	if state.On {
		fmt.Printf("Start at login is %s, by the %s %s\n", paint(green, "on"), state.Kind, oneLine(short(c, state.Path)))
	} else {
		fmt.Println("Start at login is off")
	}
	if state.Problem != "" {
		fmt.Printf("%s %s; %s\n", paint(yellow, "Note:"), oneLine(state.Problem), state.Remedy)
	}
}
