package api

import (
	"context"
	"io"
	"time"

	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/reasoner"
)

// Reasoned is the closure of some documents, held in memory.
type Reasoned struct {
	Asserted   int     `json:"asserted"`
	Inferred   int     `json:"inferred"`
	Violations int     `json:"violations"`
	ParseMS    float64 `json:"parse_ms"`
	ReasonMS   float64 `json:"reason_ms"` // all that follows parsing and interning

	Closure *reasoner.Closure `json:"-"`
}

// Reason reads documents and computes their closure, with no store.
func Reason(ctx context.Context, documents Documents, input Input, options reasoner.Options) (Reasoned, error) {
	start := time.Now()
	batch, err := documents.Read(ctx, input, syntax.Options{KeepLabels: true})
	if err != nil {
		return Reasoned{}, err
	}
	parsed := time.Now()
	closure, err := reasoner.Reason(ctx, batch, options)
	if err != nil {
		return Reasoned{}, err
	}
	return Reasoned{
		Asserted: closure.Asserted, Inferred: closure.Inferred, Violations: closure.Violations,
		ParseMS: milliseconds(parsed.Sub(start)), ReasonMS: milliseconds(time.Since(parsed)), Closure: closure,
	}, nil
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// Export writes the closure as N-Triples.
func (r Reasoned) Export(ctx context.Context, out io.Writer) error {
	return export(ctx, r.Closure.Export, reasoner.ScopeClosure, out, syntax.NTriples, nil)
}
