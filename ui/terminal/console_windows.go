package terminal

import "golang.org/x/sys/windows"

// inConsole has the shell start a command, which gives it a console of its own. os/exec would hand it NUL as its input.
func inConsole(args []string) error {
	program, err := windows.UTF16PtrFromString(args[0])
	if err != nil {
		return err
	}
	rest, err := windows.UTF16PtrFromString(windows.ComposeCommandLine(args[1:]))
	if err != nil {
		return err
	}
	return windows.ShellExecute(0, nil, program, rest, nil, windows.SW_SHOWNORMAL)
}
