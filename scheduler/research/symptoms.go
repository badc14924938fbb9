package research

import (
	"context"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// linkSymptoms says which concepts the failures of unfinished loops name.
func (e *Engine) linkSymptoms(ctx context.Context) error {
	type failure struct {
		Failure ontology.Term
		Summary string
	}
	failures, err := record.Select[failure](ctx, e.graph, record.Closure(`
		SELECT DISTINCT ?failure ?summary {
			VALUES ?status { "pending" "running" "paused" "waiting" "stopped" }
			?loop gyre:status ?status ; gyre:hit ?failure . ?failure gyre:summary ?summary
		}`, nil))
	if err != nil {
		return err
	}
	var symptoms []ontology.Triple
	for _, f := range failures {
		concepts, err := e.corpus.Concepts(ctx, f.Summary)
		if err != nil {
			return err
		}
		for _, concept := range concepts {
			symptoms = append(symptoms, ontology.Triple{S: f.Failure, P: record.Vocab("symptomOf"), O: concept.ID})
		}
	}
	return e.corpus.Restate(ctx, "<urn:gyre:symptoms>", symptoms)
}
