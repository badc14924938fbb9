package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/step/remote"
)

type workerRequest struct {
	Slots *int `json:"slots,omitempty" help:"How many steps to run at once (4)."`
}

func (a *app) workerCommand() *cobra.Command {
	return requestCommand("worker", "Run the steps of remote loops, taken from Temporal", func(command *cobra.Command, request workerRequest) error {
		service, err := a.open()
		if err != nil {
			return err
		}
		config := service.Engine.Config
		executor, configured := service.Engine.Steps.(*remote.Executor)
		if !configured {
			return fault.New(fault.Input, "no_temporal", "the configuration has no [temporal] section").WithFix("add one with the server's address")
		}
		options := remote.ServeOptions{Ceiling: config.Ceiling, Logger: service.Log}
		if request.Slots != nil {
			if options.Slots = *request.Slots; options.Slots < 1 {
				return fault.New(fault.Input, "invalid_limit", "slots is %d", options.Slots).WithFix("give 1 or more")
			}
		}
		return service.Supervise(command.Context(), func(ctx context.Context) error {
			return remote.Serve(ctx, *config.Temporal, executor.Executor, options)
		})
	})
}
