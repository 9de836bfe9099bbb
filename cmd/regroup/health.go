package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"regroup/app/api"
)

func healthCommands() []*cobra.Command {
	return []*cobra.Command{{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { fmt.Println("regroup", api.Version) },
	}}
}
