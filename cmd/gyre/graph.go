package main

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/store/sparql/results"
)

func (a *app) exportCommand() *cobra.Command {
	return requestCommand("export", "Write the closure, or its asserted or inferred part", func(command *cobra.Command, request api.ExportRequest) error {
		if a.json {
			return fault.New(fault.Input, "usage", "export writes RDF, not JSON").WithFix("leave out --json, or use gyre query --json")
		}
		session, err := a.session()
		if err != nil {
			return err
		}
		if err := session.Export(command.Context(), request, a.stdout); err != nil {
			return err
		}
		if notation, _ := syntax.ParseNotation(request.Format); !request.Asserted || notation.HasGraphs() {
			return nil
		}
		stats, err := session.Stats(command.Context(), api.Empty{})
		if stats.Graphs > 0 {
			a.notef("note: this format merges %s into one; --format nq or trig keeps them", count(stats.Graphs, "named graph"))
		}
		return err
	})
}

// adaptQuery streams the whole answer, where MCP and REST give a page.
func (a *app) adaptQuery(command *cobra.Command, f *form) {
	source := a.newTextSource(command, "query")
	name := command.Flags().String("format", "", "The `FORMAT`: table (the default), json, csv, tsv or xml; for a graph ttl (the default) or nt.")
	command.RunE = func(command *cobra.Command, _ []string) error {
		format, err := results.ParseFormat(*name)
		if a.json && format != "" && format != results.JSON {
			return fault.New(fault.Input, "usage", "--json and --format %s exclude each other", *name)
		} else if a.json {
			format = results.JSON
		}
		if err := cmp.Or(err, source.fillWithBase(f)); err != nil {
			return err
		}
		request, err := api.Decode[api.QueryRequest](f.arguments)
		if err != nil {
			return err
		}
		return source.locate(a.query(command.Context(), request, format))
	}
}

func (a *app) query(ctx context.Context, request api.QueryRequest, format results.Format) error {
	session, err := a.session()
	if err != nil {
		return err
	}
	writer := results.NewWriter(a.stdout, format)
	info, err := session.RunQuery(ctx, request.Whole(), writer)
	if err != nil {
		return err
	}
	if err := errors.Join(writer.Close(), a.stdout.Flush()); err != nil {
		return err
	}
	if info.Plan != nil {
		a.notef("%s", strings.TrimRight(info.Plan.String(), "\n"))
	}
	if info.Stale != "" {
		a.notef("warning: %s", info.Stale)
	}
	return nil
}

func (a *app) adaptUpdate(command *cobra.Command, op *api.Operation, f *form) {
	source := a.newTextSource(command, "update")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if err := source.fillWithBase(f); err != nil {
			return err
		}
		return source.locate(a.perform(command.Context(), op, f.arguments))
	}
}

// adaptRule takes a file in place of the text, and then names the rule after it by default.
func (a *app) adaptRule(command *cobra.Command, op *api.Operation, f *form) {
	source := a.newTextSource(command, "text")
	command.Example = "  gyre rules add uncle 'CONSTRUCT { ?c :uncle ?u } WHERE { ?c :parent/:brother ?u }'\n  gyre rules add uncle.rq"
	command.RunE = func(command *cobra.Command, args []string) error {
		// Every query has a brace, so a last argument without one is a path.
		if last := len(args) - 1; source.path == "" && last >= 0 && !strings.Contains(args[last], "{") {
			source.path = args[last]
			delete(f.arguments, op.Args[last])
		}
		if source.path == "" && len(args) == 1 {
			return fault.New(fault.Input, "missing_field", "a rule given as text needs a name").WithFix("use gyre rules add NAME TEXT")
		}
		if _, named := f.arguments["name"]; !named && source.path != "" {
			f.set("name", strings.TrimSuffix(filepath.Base(source.path), filepath.Ext(source.path)))
		}
		if err := source.fill(f); err != nil {
			return err
		}
		return source.locate(a.perform(command.Context(), op, f.arguments))
	}
}
