package main

import (
	"context"
	"fmt"

	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/reality"
	"github.com/gyre-rdf/gyre/scheduler/research"
)

// meansNo reports whether a result calls for exit code 3.
func meansNo(result any) bool {
	switch r := result.(type) {
	case api.ExplainResult:
		return !r.Entailed
	case api.CheckResult:
		return !r.Consistent
	case api.VerifyResult:
		return !r.OK
	case api.DoctorResult:
		return !r.OK
	case api.LoopResult:
		return r.Drove && !r.Done
	case scheduler.SwarmResult:
		return !r.Done
	case research.ReviewResult:
		return !r.Passed
	case reality.Verification:
		return !r.Intact
	}
	return false
}

// render lays a result out for people.
func (a *app) render(ctx context.Context, result any) ([]byte, error) {
	p := &page{names: syntax.NewAbbreviator(nil)}
	switch r := result.(type) {
	case scheduler.DiffResult:
		return []byte(r.Patch), nil // exactly, for git apply
	case transcript:
		return []byte(r.Text), nil
	case api.ExplainResult, api.CheckResult:
		prefixes, err := a.service.Engine.Graph.Prefixes(ctx)
		if err != nil {
			return nil, err
		}
		p.names = syntax.NewAbbreviator(prefixes)
	}
	if !p.graphView(result) && !p.loopView(result) && !p.researchView(result) && !p.realityView(result) && !p.upkeepView(result) {
		return nil, fmt.Errorf("a %T has no text form", result)
	}
	return []byte(neutralise(p.String())), nil
}
