package scheduler

import (
	"context"
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/check"
	"github.com/gyre-rdf/gyre/scheduler/internal/machine"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/store/sparql"
)

// endQuery confines an end state to the asserted triples of the system graph
// and of the graphs that it names, so that nothing else can make it true.
func endQuery(text string) (record.Query, error) {
	parsed, err := sparql.ParseQuery(text, sparql.ParseOptions{Prefixes: ontology.StandardPrefixes()})
	if err != nil {
		problem := *fault.From(err)
		problem.Place.File = "end_state"
		return record.Query{}, &problem
	}
	if parsed.Form() != sparql.FormAsk {
		return record.Query{}, invalid("end_state is a query, but not an ASK")
	}
	graphs, system := parsed.Graphs(), []ontology.Term{ontology.SystemGraph}
	distinct := func(lists ...[]ontology.Term) []ontology.Term {
		return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
	}
	return record.Query{
		Text: text, Asserted: true,
		DefaultGraphs: distinct(system, graphs.From), NamedGraphs: distinct(system, graphs.FromNamed, graphs.Constants),
	}, nil
}

// requireEndState turns a result red unless the effect's query holds.
func (s *Scheduler) requireEndState(ctx context.Context, e machine.Effect, result *step.ValidateResult) error {
	query, err := endQuery(e.Query)
	if err != nil {
		return err
	}
	query.Timeout = e.Timeout
	holds, err := record.Ask(ctx, s.graph, query)
	if err != nil {
		return err
	}
	if e.Command == "" {
		result.Green, result.Summary = true, "the end_state query holds"
	}
	if !holds {
		const summary = "the end_state query does not hold"
		if result.Green {
			result.Green, result.Summary = false, summary
		}
		result.Failures = append(result.Failures, check.Failure{Fingerprint: record.Hash(e.Query), Summary: summary, Count: 1})
	}
	return nil
}
