package main

import "github.com/spf13/cobra"

func workCommands() []*cobra.Command { return nil }
