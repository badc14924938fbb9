package api

import (
	"context"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/store/sparql"
)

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
