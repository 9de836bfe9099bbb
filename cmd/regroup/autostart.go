package main

import "github.com/spf13/cobra"

func autostartCommands() []*cobra.Command { return nil }
