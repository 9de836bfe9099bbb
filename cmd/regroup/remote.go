package main

import "context"

// runRemote runs a command line that begins with --host on that machine, and reports whether it was one.
func runRemote(context.Context, []string) (code int, remote bool) { return 0, false }
