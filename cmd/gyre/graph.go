package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gyre-rdf/gyre"
	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/ontology/syntax/iri"
	"github.com/gyre-rdf/gyre/store/sparql/results"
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

// textSource lets -f FILE stand for the argument that holds SPARQL.
type textSource struct {
	field string
	path  string
	stdin func() io.Reader
}

func (a *app) newTextSource(command *cobra.Command, field string) *textSource {
	source := &textSource{field: field, stdin: a.stdin}
	command.Flags().StringVarP(&source.path, "file", "f", "", "Read the "+field+" from `FILE`; - is standard input.")
	return source
}

// fill reads the file, if one was named, into the form.
func (s *textSource) fill(f *form) error {
	switch _, given := f.arguments[s.field]; {
	case given == (s.path != ""):
		return fault.New(fault.Input, "usage", "give the %s once: as an argument, or with -f FILE", s.field)
	case given:
		var text string
		if json.Unmarshal(f.arguments[s.field], &text) == nil && !strings.ContainsAny(text, "{ ") {
			if _, err := os.Stat(text); err == nil {
				return fault.New(fault.Input, "usage", "%s is a file, not the text of the %s", text, s.field).WithFix("pass it with -f")
			}
		}
		return nil
	}
	var text []byte
	var err error
	if s.path == "-" {
		text, err = io.ReadAll(s.stdin())
	} else {
		text, err = os.ReadFile(s.path)
	}
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err != nil {
		return fault.New(fault.Input, "unreadable", "%w", err)
	}
	if !utf8.Valid(text) {
		return fault.New(fault.Input, "not_utf8", "the %s is not UTF-8", s.field).At(fault.Place{File: s.path}).WithFix("save it as UTF-8")
	}
	f.set(s.field, string(text))
	return nil
}

// fillWithBase also makes the file's own IRI the base, unless one was given.
func (s *textSource) fillWithBase(f *form) error {
	if _, given := f.arguments["base"]; !given && s.path != "" && s.path != "-" {
		base, err := iri.FromPath(s.path)
		if err != nil {
			return err
		}
		f.set("base", base)
	}
	return s.fill(f)
}

// locate puts the file's name on an error in its text.
func (s *textSource) locate(err error) error {
	if err == nil {
		return nil
	}
	return api.InFile(err, cmp.Or(s.path, s.field))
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
