package main

import "github.com/spf13/cobra"

func sessionsCommands() []*cobra.Command { return nil }
