package main

import "github.com/spf13/cobra"

func handoffCommands() []*cobra.Command { return nil }
