// Package sparql is SPARQL 1.1 Query and Update over a store.Dataset.
//
//	query, err := sparql.ParseQuery(`SELECT ?s { ?s a ?class }`, sparql.ParseOptions{})
//	...
//	var answer sparql.Answer
//	_, err = query.Run(ctx, dataset, sparql.RunOptions{Bindings: map[string]ontology.Term{"class": class}}, &answer)
package sparql

import (
	"cmp"
	"context"
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/sparql/internal/algebra"
	"github.com/gyre-rdf/gyre/store/sparql/internal/engine"
	"github.com/gyre-rdf/gyre/store/sparql/internal/parser"
)

// DefaultMaxMemory is what a query may hold, for sorting, grouping and the like, unless it is given a limit.
const DefaultMaxMemory = 2 << 30

// ParseOptions is what is in force before a text's own BASE and PREFIX.
type ParseOptions struct {
	Base     string
	Prefixes ontology.Prefixes // must not change afterwards
}

// ParseTerm reads one term as SPARQL writes it: also a prefixed name, a number or "a".
func ParseTerm(text string, options ParseOptions) (ontology.Term, error) {
	return parser.Term(text, options.Base, options.Prefixes)
}

// Query is a parsed query. It never changes, so any number of goroutines may run it.
type Query struct {
	parsed *algebra.Query
	head   Head
}

// ParseQuery reads a query.
func ParseQuery(text string, options ParseOptions) (*Query, error) {
	parsed, err := parser.Query(text, options.Base, options.Prefixes)
	if err != nil {
		return nil, err
	}
	q := &Query{parsed, Head{Form: FormGraph, Prefixes: parsed.Prefixes}}
	switch parsed.Form {
	case algebra.AskForm:
		q.head.Form = FormAsk
	case algebra.SelectForm:
		q.head.Form, q.head.Vars = FormSelect, make([]string, len(parsed.Root.Project))
		for i, v := range parsed.Root.Project {
			q.head.Vars[i] = parsed.Names[v]
		}
	}
	return q, nil
}

// Form returns the kind of answer that the query gives.
func (q *Query) Form() Form { return q.head.Form }

// Vars returns the variables of a SELECT, without their question marks.
func (q *Query) Vars() []string { return slices.Clone(q.head.Vars) }

// Graphs says which graphs a query names.
type Graphs struct {
	From, FromNamed []ontology.Term
	// Constants are the IRIs that follow GRAPH, and Variable says whether a variable ever does.
	Constants []ontology.Term
	Variable  bool
}

// Graphs returns the graphs that the query names, at any depth.
func (q *Query) Graphs() Graphs {
	g := Graphs{From: slices.Clone(q.parsed.From.Default), FromNamed: slices.Clone(q.parsed.From.Named)}
	for _, name := range q.parsed.Graphs {
		if name.Var != 0 {
			g.Variable = true
		} else {
			g.Constants = append(g.Constants, name.Term)
		}
	}
	slices.Sort(g.Constants)
	g.Constants = slices.Compact(g.Constants)
	return g
}

// RunOptions are the circumstances of one run of a query.
type RunOptions struct {
	// Bindings stand for their variables everywhere, as constants would, except
	// in a subquery that does not project them. Unknown names and zero terms are ignored.
	Bindings map[string]ontology.Term
	// DefaultGraphs and NamedGraphs, if either is set, replace FROM and FROM NAMED.
	DefaultGraphs, NamedGraphs []ontology.Term
	MaxMemory                  int64 // bytes; 0 is DefaultMaxMemory
	Plan                       bool  // return the plan
}

// Run evaluates the query until it is done, the sink fails or ctx ends.
func (q *Query) Run(ctx context.Context, data store.Dataset, options RunOptions, sink Sink) (*Plan, error) {
	if q.parsed.Unsupported != nil {
		return nil, q.parsed.Unsupported
	}
	for name, term := range options.Bindings {
		if term == "" {
			continue
		}
		if err := syntax.Validate(term); err != nil {
			return nil, fault.New(fault.Input, "invalid_binding", "the value of ?%s: %w", name, err)
		}
	}
	from := algebra.Dataset{Default: options.DefaultGraphs, Named: options.NamedGraphs}
	if from.IsZero() {
		from = q.parsed.From
	}
	head := q.head
	head.Vars = q.Vars()
	if err := sink.Head(head); err != nil {
		return nil, err
	}
	steps, err := engine.Query(ctx, data, q.parsed, engine.Options{
		Bindings: options.Bindings, From: from, MaxMemory: cmp.Or(options.MaxMemory, DefaultMaxMemory), Explain: options.Plan,
	}, sink.Row)
	if steps == nil {
		return nil, err
	}
	return planOf(steps), nil
}
