package main

import (
	"github.com/spf13/cobra"

	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/store/blob"
)

// markdownLog is a history that is to be printed as Markdown.
type markdownLog scheduler.LogResult

func (a *app) adaptLog(command *cobra.Command, op *api.Operation, f *form) {
	format := command.Flags().String("format", "text", "The `FORMAT`: text, markdown or json.")
	command.RunE = func(command *cobra.Command, _ []string) error {
		markdown := *format == "markdown" || *format == "md"
		if a.json = a.json || *format == "json"; !markdown && *format != "text" && *format != "json" {
			return fault.New(fault.Input, "unknown_format", "%q is not a format for a log", *format).WithFix("use text, markdown or json")
		}
		result, err := a.call(command.Context(), op, f.arguments)
		if err != nil {
			return err
		}
		if markdown {
			result = markdownLog(result.(scheduler.LogResult))
		}
		return a.print(command.Context(), result)
	}
}

// adaptStop opens neither the store nor the configuration: a stop must work when they do not.
func (a *app) adaptStop(command *cobra.Command, f *form) {
	command.RunE = func(command *cobra.Command, _ []string) error {
		request, err := api.Decode[api.StopRequest](f.arguments)
		if err != nil {
			return err
		}
		dir, err := a.dataDir()
		if err != nil {
			return err
		}
		result, err := api.StopDirectory(command.Context(), dir, request)
		if err != nil {
			return err
		}
		return a.print(command.Context(), result)
	}
}

type transcriptRequest struct {
	Blob string `json:"blob" help:"The digest of a transcript, check output or patch, from gyre loop log."`
}

type transcript struct {
	Text string `json:"text"`
}

func (a *app) transcriptCommand() *cobra.Command {
	return requestCommand("transcript", "Print what a worker or a check wrote", func(command *cobra.Command, request transcriptRequest) error {
		dir, err := a.dataDir()
		if err != nil {
			return err
		}
		text, err := api.ReadBlob(blob.New(dir), request.Blob)
		if err != nil {
			return err
		}
		return a.print(command.Context(), transcript{text})
	}, "blob")
}
