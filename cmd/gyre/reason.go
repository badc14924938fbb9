package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/gyre-rdf/gyre"
	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/ontology/fault"
)

// shownViolations is how many gyre reason spells out.
const shownViolations = 10

func (a *app) reasonCommand() *cobra.Command {
	var path string
	command := requestCommand("reason", "Give the OWL 2 RL closure of RDF files as N-Triples, with no store", func(command *cobra.Command, documents api.Documents) error {
		return a.reason(command.Context(), documents, path)
	}, "files")
	command.Flags().StringVarP(&path, "output", "o", "", "Write the closure to `FILE`. With --json and no file, only counts and times are printed.")
	return command
}

func (a *app) reason(ctx context.Context, documents api.Documents, path string) error {
	if output, err := os.Stat(path); err == nil && output.Mode().IsRegular() {
		for _, file := range documents.Files {
			input, err := os.Stat(file)
			if file == "-" {
				input, err = os.Stdin.Stat()
			}
			if err == nil && os.SameFile(input, output) {
				return fault.New(fault.Input, "usage", "the output would replace the input %s", file).WithFix("give -o another file")
			}
		}
	}
	config := gyre.DefaultConfig()
	if dir, err := a.dataDir(); err == nil {
		if config, err = gyre.LoadConfig(dir); err != nil {
			return err
		}
	}
	result, err := api.Reason(ctx, documents, a.input(), config.Reasoner)
	if err != nil {
		return err
	}
	a.progress.clear()
	switch {
	case path != "" && path != "-":
		err = api.WriteFile(path, 0o666, func(file *os.File) error { return result.Export(ctx, file) })
	case !a.json:
		err = result.Export(ctx, a.stdout)
	}
	switch {
	case err != nil:
		return err
	case a.json:
		return a.print(ctx, result)
	}
	for _, note := range result.Closure.Notes() {
		a.notef("note: %s", note)
	}
	if result.Violations == 0 {
		return nil
	}
	violations, err := result.Closure.Check(ctx, shownViolations)
	a.notef("inconsistent: %s", count(result.Violations, "violation"))
	for _, violation := range violations {
		a.notef("  %s: %s", violation.Rule, violation.Message)
	}
	if err != nil {
		a.notef("  they cannot be listed: %v", err) // the closure itself is whole
	}
	return nil
}
