package api

import (
	"cmp"
	"context"
	"io"
	"strings"
	"time"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/store/sparql"
)

// Empty is the request of an operation that takes nothing.
type Empty struct{}

// Documents names RDF files to read.
type Documents struct {
	Files  []string `json:"files" help:"RDF files, plain or compressed; on the command line, - is standard input."`
	Base   string   `json:"base,omitempty" help:"The IRI that relative IRIs are resolved against; by default the file's own."`
	Format string   `json:"format,omitempty" help:"nt, nq, ttl, trig, rdfxml or jsonld; detected by default."`
}

// Input is what a command line has beside its arguments. The zero Input has nothing.
type Input struct {
	Stdin func() io.Reader
	// Progress is told how far each document has been read. The total is 0 if unknown.
	Progress func(name string, read, total int64)
}

// Read parses all the documents into one batch, with the options that they do not give themselves.
func (d Documents) Read(ctx context.Context, input Input, options syntax.Options) (*ontology.Batch, error) {
	if len(d.Files) == 0 {
		return nil, fault.New(fault.Input, "missing_field", "files names no file")
	}
	options.Base, options.Format = d.Base, syntax.Notation(d.Format)
	batch := &ontology.Batch{}
	for _, path := range d.Files {
		if input.Progress != nil {
			options.Progress = func(read, total int64) { input.Progress(path, read, total) }
		}
		var err error
		if path == "-" && input.Stdin != nil {
			named := options
			named.Name = "<stdin>"
			err = syntax.Read(ctx, batch, input.Stdin(), named)
		} else {
			err = syntax.ReadFile(ctx, batch, path, options)
		}
		if err != nil {
			return nil, err
		}
	}
	return batch, nil
}

// GraphName returns the term of a graph's IRI, which may be in angle brackets. "" is the default graph.
func GraphName(iri string) (ontology.Term, error) {
	if iri == "" {
		return "", nil
	}
	name := ontology.IRI(strings.TrimSuffix(strings.TrimPrefix(iri, "<"), ">"))
	return name, syntax.Validate(name)
}

// LoadRequest asks for documents to be added to the graph.
type LoadRequest struct {
	Documents
	Graph string `json:"graph,omitempty" help:"The IRI of the named graph that receives the triples; by default the default graph."`
}

// Load adds documents and their consequences, all or nothing.
func (s *Session) Load(ctx context.Context, request LoadRequest) (reasoner.Commit, error) {
	graph, err := GraphName(request.Graph)
	if err != nil {
		return reasoner.Commit{}, err
	}
	if err := s.confineAll(request.Files); err != nil {
		return reasoner.Commit{}, err
	}
	batch, err := request.Read(ctx, s.Input, syntax.Options{Graph: graph})
	if err != nil {
		return reasoner.Commit{}, err
	}
	return s.Engine.Graph.Load(ctx, reasoner.Load{Batch: batch})
}

// UpdateRequest is a SPARQL Update.
type UpdateRequest struct {
	Update   string   `json:"update" help:"The text of a SPARQL 1.1 Update."`
	Asserted bool     `json:"asserted,omitempty" help:"Match WHERE against the dataset as loaded, with no inferences."`
	Base     string   `json:"base,omitempty" help:"The IRI that relative IRIs are resolved against."`
	Timeout  Duration `json:"timeout,omitzero" help:"Give up after this long, such as 30s."`
}

// Update changes the graph and its closure in one commit.
func (s *Session) Update(ctx context.Context, request UpdateRequest) (reasoner.Commit, error) {
	return s.RunUpdate(ctx, reasoner.Update{
		Text: request.Update, Asserted: request.Asserted, Base: request.Base, Timeout: time.Duration(request.Timeout),
	})
}

// RunUpdate runs an update within what the session may do.
func (s *Session) RunUpdate(ctx context.Context, update reasoner.Update) (reasoner.Commit, error) {
	if err := s.Permit(Deletes); err != nil {
		return reasoner.Commit{}, err
	}
	update.AllowFiles, update.Timeout = !s.remote(), s.limitTime(update.Timeout)
	return s.Engine.Graph.Update(ctx, update)
}

// ExportRequest selects triples and a format for them.
type ExportRequest struct {
	Asserted bool   `json:"asserted,omitempty" help:"Only what was loaded; nq and trig keep its named graphs."`
	Inferred bool   `json:"inferred,omitempty" help:"Only what was inferred."`
	Format   string `json:"format,omitempty" help:"nt (the default), nq, ttl or trig."`
}

// Export writes the closure, or one part of it, as a document.
func (s *Session) Export(ctx context.Context, request ExportRequest, out io.Writer) error {
	scope := reasoner.ScopeClosure
	switch {
	case request.Asserted && request.Inferred:
		return fault.New(fault.Input, "bad_field", "asserted and inferred exclude each other").WithFix("give neither for both")
	case request.Asserted:
		scope = reasoner.ScopeAsserted
	case request.Inferred:
		scope = reasoner.ScopeInferred
	}
	prefixes, err := s.Engine.Graph.Prefixes(ctx)
	if err != nil {
		return err
	}
	return export(ctx, s.Engine.Graph.Export, scope, out, cmp.Or(syntax.Notation(request.Format), syntax.NTriples), prefixes)
}

type exporter func(context.Context, reasoner.Scope, func(ontology.Quad) error) error

func export(ctx context.Context, from exporter, scope reasoner.Scope, out io.Writer, notation syntax.Notation, prefixes ontology.Prefixes) error {
	writer, err := syntax.NewWriter(out, notation, prefixes)
	if err != nil {
		return err
	}
	if err := from(ctx, scope, writer.Write); err != nil {
		return err
	}
	return writer.Close()
}

// ExplainRequest names a triple.
type ExplainRequest struct {
	Subject   string `json:"subject" help:"A term as in SPARQL: <iri> or prefix:name."`
	Predicate string `json:"predicate" help:"A term as in SPARQL; a stands for rdf:type."`
	Object    string `json:"object" help:"A term as in SPARQL, which may be a literal such as \"text\"@en or 42."`
}

// ExplainResult says whether a triple holds, and why.
type ExplainResult struct {
	Entailed bool `json:"entailed"`
	ontology.Triple
	Proof *reasoner.Proof `json:"proof"`
}

// Explain finds a shortest proof of a triple.
func (s *Session) Explain(ctx context.Context, request ExplainRequest) (ExplainResult, error) {
	prefixes, err := s.Engine.Graph.Prefixes(ctx)
	if err != nil {
		return ExplainResult{}, err
	}
	var terms [3]ontology.Term
	for i, text := range []string{request.Subject, request.Predicate, request.Object} {
		if terms[i], err = parseTerm(text, prefixes); err != nil {
			return ExplainResult{}, InFile(err, []string{"subject", "predicate", "object"}[i])
		}
	}
	triple := ontology.Triple{S: terms[0], P: terms[1], O: terms[2]}
	proof, err := s.Engine.Graph.Explain(ctx, triple)
	return ExplainResult{Entailed: proof != nil, Triple: triple, Proof: proof}, err
}

// parseTerm also takes what is awkward in SPARQL and cannot mean anything else:
// an IRI with no brackets, which a shell would take for redirection, and a loop's id.
func parseTerm(text string, prefixes ontology.Prefixes) (ontology.Term, error) {
	term, err := sparql.ParseTerm(text, sparql.ParseOptions{Prefixes: prefixes})
	bare := strings.Contains(text, "://") || strings.HasPrefix(text, "urn:") || strings.HasPrefix(text, ontology.Loop)
	if err != nil && bare && syntax.Validate(ontology.IRI(text)) == nil {
		return ontology.IRI(text), nil
	}
	return term, err
}

// InFile names the text that an error's line and column are in.
func InFile(err error, name string) error {
	if failure := fault.From(err); failure.Place.Line > 0 && failure.Place.File == "" {
		return failure.At(fault.Place{File: name, Line: failure.Place.Line, Column: failure.Place.Column})
	}
	return err
}

// CheckRequest asks for inconsistencies.
type CheckRequest struct {
	Limit *int `json:"limit,omitempty" help:"The most violations to report; by default all, and 200 over MCP."`
}

// CheckResult lists inconsistencies with their proofs.
type CheckResult struct {
	Consistent bool                 `json:"consistent"`
	Violations []reasoner.Violation `json:"violations"`
	Truncated  bool                 `json:"truncated,omitempty"`
}

// Check reports the matches of rules that conclude false.
func (s *Session) Check(ctx context.Context, request CheckRequest) (CheckResult, error) {
	limit, err := s.pageSize(request.Limit)
	if err != nil {
		return CheckResult{}, err
	}
	violations, err := s.Engine.Graph.Check(ctx, limit+1)
	return CheckResult{
		Consistent: len(violations) == 0, Truncated: len(violations) > limit,
		Violations: append([]reasoner.Violation{}, violations[:min(limit, len(violations))]...),
	}, err
}

// PrefixesResult maps each predeclared prefix to its namespace.
type PrefixesResult struct {
	Prefixes ontology.Prefixes `json:"prefixes"`
}

// Prefixes returns the standard prefixes and those of loaded documents.
func (s *Session) Prefixes(ctx context.Context, _ Empty) (PrefixesResult, error) {
	prefixes, err := s.Engine.Graph.Prefixes(ctx)
	return PrefixesResult{prefixes}, err
}

// Stats counts what the graph holds.
func (s *Session) Stats(ctx context.Context, _ Empty) (reasoner.Stats, error) {
	return s.Engine.Graph.Stats(ctx)
}
