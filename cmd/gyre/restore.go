package main

import (
	"github.com/spf13/cobra"

	"github.com/gyre-rdf/gyre/api"
)

func (a *app) restoreCommand() *cobra.Command {
	return requestCommand("restore", "Fill an empty data directory from a backup", func(command *cobra.Command, request api.Copy) error {
		dir, err := a.dataDir()
		if err != nil {
			return err
		}
		result, err := api.Restore(command.Context(), request, dir)
		if err != nil {
			return err
		}
		return a.print(command.Context(), result)
	}, "dir")
}
