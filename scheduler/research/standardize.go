package research

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

// maxDrift bounds each kind of drift in one report.
const maxDrift = 100

// termKind is properties or classes: how to find those in use and those declared, and how to align two.
type termKind struct{ noun, used, declaredAs, declaration, alignment string }

var termKinds = []termKind{
	{
		"property", `SELECT DISTINCT ?term { ?s ?term ?o } ORDER BY ?term`,
		"rdf:Property owl:ObjectProperty owl:DatatypeProperty owl:AnnotationProperty owl:TransitiveProperty", "rdf:Property", "rdfs:subPropertyOf",
	},
	{"class", `SELECT DISTINCT ?term { ?s a ?term } ORDER BY ?term`, "rdfs:Class owl:Class owl:Restriction", "owl:Class", "rdfs:subClassOf"},
}

func (c *cycle) standardize(ctx context.Context) (string, error) {
	for _, kind := range termKinds {
		drift, err := c.undeclared(ctx, kind)
		if err != nil {
			return "", err
		}
		c.drift = append(c.drift, drift[:min(len(drift), maxDrift)]...)
	}
	terms := len(c.drift)
	drift, err := c.nearDuplicates(ctx)
	c.drift = append(c.drift, drift[:min(len(drift), maxDrift)]...)
	return count(terms, "undeclared term") + ", " + count(len(c.drift)-terms, "near-duplicate concept"), err
}

// undeclared finds the terms that are used and not declared. It proposes a declared one whose name has the same stems, if there is one.
func (e *Engine) undeclared(ctx context.Context, kind termKind) ([]Drift, error) {
	used, err := record.Select[ontology.Term](ctx, e.graph, record.Closure(kind.used, nil))
	if err != nil {
		return nil, err
	}
	declared, err := record.Select[ontology.Term](ctx, e.graph,
		record.Closure(`SELECT DISTINCT ?term { VALUES ?kind { `+kind.declaredAs+` } ?term a ?kind } ORDER BY DESC(?term)`, nil))
	if err != nil {
		return nil, err
	}
	analyzer := new(words.Analyzer)
	gist := func(term ontology.Term) string {
		return analyzer.Name(spell(strings.ReplaceAll(localName(term), "_", " "))).Key
	}
	known, byGist := map[ontology.Term]bool{}, map[string]ontology.Term{}
	for _, term := range declared {
		// gyre's terms are never proposed for a user's: the alignment would feed their data to the patterns.
		if known[term] = true; term.IsIRI() && !strings.HasPrefix(term.Value(), ontology.Gyre) {
			byGist[gist(term)] = term
		}
	}
	var drift []Drift
	for _, term := range used {
		if known[term] || !term.IsIRI() || strings.HasPrefix(term.Value(), "http://www.w3.org/") {
			continue
		}
		proposal := "a " + kind.declaration
		if like := byGist[gist(term)]; like != "" && gist(term) != "" {
			proposal = kind.alignment + " " + syntax.Format(like)
		}
		drift = append(drift, Drift{term.Value(), "this " + kind.noun + " is used and not declared", syntax.Format(term) + " " + proposal + " ."})
	}
	return drift, nil
}

// nearDuplicates finds concepts whose names differ only in the order of their words, or in a space.
func (e *Engine) nearDuplicates(ctx context.Context) ([]Drift, error) {
	type concept struct {
		ID    ontology.Term
		Label string
	}
	concepts, err := record.Select[concept](ctx, e.graph,
		record.Closure(`SELECT ?id (MIN(?name) AS ?label) { ?id a gyre:Concept ; rdfs:label ?name } GROUP BY ?id ORDER BY ?id`, nil))
	if err != nil {
		return nil, err
	}
	analyzer := new(words.Analyzer)
	first := map[string]concept{}
	var drift []Drift
	for _, c := range concepts {
		unordered := strings.Join(slices.Sorted(strings.SplitSeq(analyzer.Name(c.Label).Key, "-")), "-")
		for _, form := range slices.Compact([]string{unordered, analyzer.Name(strings.ReplaceAll(c.Label, " ", "")).Key}) {
			other, seen := first[form]
			if !seen {
				first[form] = c
				continue
			}
			aligned, err := record.Ask(ctx, e.graph, record.Closure(`ASK { ?a gyre:broader ?b }`, record.Bindings{"a": c.ID, "b": other.ID}))
			if err != nil {
				return nil, err
			}
			if a, b := syntax.Format(c.ID), syntax.Format(other.ID); !aligned {
				drift = append(drift, Drift{
					c.ID.Value(), fmt.Sprintf("%q and %q may be one concept", c.Label, other.Label),
					fmt.Sprintf("%s gyre:broader %s . %[2]s gyre:broader %[1]s .", a, b),
				})
			}
			break
		}
	}
	return drift, nil
}
