//go:build unix

package main

import "os"

func exit(code uint32) { os.Exit(int(code)) }
