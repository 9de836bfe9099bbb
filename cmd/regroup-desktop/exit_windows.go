package main

import "golang.org/x/sys/windows"

// exit unloads no library. COM would release the toasts' callback, which is Go code, after Go has stopped.
func exit(code uint32) { _ = windows.TerminateProcess(windows.CurrentProcess(), code) }
