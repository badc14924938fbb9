package main

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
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
			if input, err := os.Stat(file); err == nil && os.SameFile(input, output) {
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
	export := func(out io.Writer) error { return result.Export(ctx, out) }
	switch {
	case path != "" && path != "-":
		err = writeFile(path, export)
	case !a.json:
		err = export(a.stdout)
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

// writeFile replaces a file only once all of the new one is written. What is
// not a plain file, such as a device, a pipe or a link, is written in place.
func writeFile(path string, write func(io.Writer) error) error {
	target, mode, flags := path+"."+rand.Text()+".partial", os.FileMode(0o666), os.O_WRONLY|os.O_CREATE|os.O_TRUNC
	if old, err := os.Lstat(path); err == nil && old.Mode().IsRegular() {
		mode = old.Mode()
	} else if err == nil {
		target = path
	}
	file, err := os.OpenFile(target, flags, mode)
	if err != nil {
		return fault.New(fault.Failure, "unwritable", "cannot write %s: %w", path, errors.Unwrap(err))
	}
	if err = errors.Join(write(file), file.Close()); target == path {
		return err
	}
	if err == nil {
		err = os.Rename(target, path)
	}
	if err != nil {
		_ = os.Remove(target) // the first error is the one to report
	}
	return err
}
