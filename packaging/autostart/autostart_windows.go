package autostart

import (
	"bytes"
	"errors"
	"strings"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

const (
	runKey = `Software\Microsoft\Windows\CurrentVersion\Run`
	// approvedKey holds Task Manager's off switch.
	approvedKey = `Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run`
	valueName   = "Regroup"
)

func inKey(path string, do func(registry.Key) error) error {
	key, _, err := registry.CreateKey(registry.CURRENT_USER, path, registry.QUERY_VALUE|registry.SET_VALUE)
	if err != nil {
		return err
	}
	return errors.Join(unlessMissing(do(key)), key.Close())
}

func deleteValue(key registry.Key) error { return key.DeleteValue(valueName) }

func on(c command) error {
	if !c.tray {
		return errors.New("regroup-desktop.exe is not in this program's folder")
	}
	line := `"` + c.args[0] + `" ` + LoginFlag
	for _, v := range c.env {
		// A Run value sets no variables.
		if home, ok := strings.CutPrefix(v, "REGROUP_HOME="); ok {
			line += " --home " + windows.EscapeArg(home)
		}
	}
	return errors.Join(
		inKey(runKey, func(key registry.Key) error { return key.SetStringValue(valueName, line) }),
		inKey(approvedKey, deleteValue),
	)
}

func off() error { return errors.Join(inKey(runKey, deleteValue), inKey(approvedKey, deleteValue)) }

func status() (State, error) {
	var line string
	var approval []byte
	err := errors.Join(
		inKey(runKey, func(key registry.Key) (err error) {
			line, _, err = key.GetStringValue(valueName)
			return err
		}),
		inKey(approvedKey, func(key registry.Key) (err error) {
			approval, _, err = key.GetBinaryValue(valueName)
			return err
		}),
	)
	if err != nil || line == "" {
		return State{}, err
	}
	program, _, _ := strings.Cut(strings.TrimPrefix(line, `"`), `"`)
	// The last 8 bytes are the time at which the user turned it off.
	disabled := len(approval) >= 8 && !bytes.Equal(approval[len(approval)-8:], make([]byte, 8))
	return found(RunKey, `HKCU\`+runKey+`\`+valueName, program, disabled), nil
}
