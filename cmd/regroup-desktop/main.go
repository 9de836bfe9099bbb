// Command regroup-desktop is Regroup's tray icon, its notifications and its window.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"os"
	"os/exec"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"regroup/app/api"
	"regroup/packaging/autostart"
	"regroup/ui/place"
	"regroup/ui/prefs"
	"regroup/ui/single"
	"regroup/ui/spawn"
	"regroup/ui/text"
	"regroup/ui/tray"
)

const usage = `Usage:
  regroup-desktop                 start the tray, and open the window
  regroup-desktop --login         start the tray alone
  regroup-desktop window [PLACE]  open the window alone

PLACE is teams, role, board, messages, sessions or settings, then what to show: 'role?team=shop&role=api'.

Flags:
  --home DIR   the same as REGROUP_HOME=DIR
  --version    print the version
`

func main() {
	login := flag.Bool(strings.TrimPrefix(autostart.LoginFlag, "--"), false, "")
	version := flag.Bool("version", false, "")
	flag.Func("home", "", func(dir string) error { return os.Setenv("REGROUP_HOME", dir) })
	flag.Usage = func() { fmt.Fprint(os.Stderr, usage) }
	flag.Parse()
	at, known := place.Parse(flag.Arg(1))

	var err error
	switch {
	case *version:
		fmt.Println("regroup-desktop", api.Version)
	case flag.NArg() == 0:
		err = trayMain(*login)
	case flag.Arg(0) == "window" && flag.NArg() <= 2 && known:
		err = windowMain(at)
	default:
		flag.Usage()
		os.Exit(2)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "regroup-desktop:", err)
		exit(1)
	}
	exit(0)
}

// windowMain opens the window, or sends the one that is open to the place.
func windowMain(at place.Place) error {
	instance, err := single.New("window")
	if err != nil {
		return err
	}
	defer instance.Release()
	if claimed, err := instance.Claim(); err != nil {
		return err
	} else if !claimed {
		return instance.Ask(at.String())
	}
	next := make(chan place.Place)
	go func() {
		for request := range instance.Requests {
			at, _ := place.Parse(request)
			next <- at
		}
	}()
	return runWindow(at, next)
}

func trayMain(login bool) error {
	self, err := autostart.Self()
	if err != nil {
		return err
	}
	instance, err := single.New("tray")
	if err != nil {
		return err
	}
	defer instance.Release()
	claimed, err := claimTray(instance, login)
	if err != nil || !claimed && login {
		return err
	}
	logFile, err := openLog()
	if err != nil {
		return err
	}
	window := func(at place.Place) *exec.Cmd {
		cmd := spawn.Command(self, "window", at.String())
		cmd.Stderr = logFile
		return cmd
	}
	if !claimed {
		return window(place.Place{}).Start()
	}
	log.SetOutput(logFile)
	// A program that starts at login has no terminal to crash to.
	_ = debug.SetCrashOutput(logFile, debug.CrashOptions{})
	// The tray runs all day, and holds little: Go would let 4 MB of garbage gather.
	debug.SetGCPercent(25)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx = untilReplaced(ctx, self)
	go func() {
		for request := range instance.Requests {
			if request != thisLogin() {
				stop()
			}
		}
	}()
	err = tray.Run(ctx, tray.Options{Login: login, Window: func(at place.Place) error {
		// A window that was ended by a signal, as at a logout, has not failed.
		if cmd := window(at); cmd.Run() != nil && (cmd.ProcessState == nil || cmd.ProcessState.ExitCode() > 0) {
			return errors.New(text.T("tray.see_log", logFile.Name()))
		}
		return nil
	}})
	if why := cmp.Or(err, context.Cause(ctx)); errors.Is(why, tray.ErrNoIcon) || errors.Is(why, errUpgraded) {
		slog.Info("starting again", "why", why)
		instance.Release()
		return spawn.Command(self, autostart.LoginFlag).Start()
	}
	return err
}

// claimTray takes over from a tray that outlived an earlier login, and could show nothing in this one.
func claimTray(instance *single.Instance, login bool) (bool, error) {
	const owner = "tray.login"
	claimed, err := instance.Claim()
	if err != nil {
		return false, err
	}
	if old, _ := prefs.Read(owner); !claimed && login && string(old) != thisLogin() {
		if err := instance.Ask(thisLogin()); err != nil {
			return false, err
		}
		claimed = instance.Await(10 * time.Second)
	}
	if !claimed {
		return false, nil
	}
	return true, prefs.Write(owner, []byte(thisLogin()))
}

// thisLogin differs between two graphical logins of one user.
func thisLogin() string {
	return os.ExpandEnv("$XDG_SESSION_ID $DISPLAY $WAYLAND_DISPLAY $XAUTHORITY $DBUS_SESSION_BUS_ADDRESS")
}

// openLog opens the log that the tray and its windows share, and empties it once it has grown.
func openLog() (*os.File, error) {
	const limit = 1 << 20
	path, err := prefs.Path("desktop.log")
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && info.Size() > limit {
		_ = os.Truncate(path, 0)
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}
