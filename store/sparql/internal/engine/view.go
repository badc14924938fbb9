package engine

import (
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/pairs"
	"github.com/gyre-rdf/gyre/store/sparql/internal/algebra"
)

// view is the dataset as FROM, USING or WITH have arranged it.
type view struct {
	data store.Dataset
	// chosen is the default graph if that is not the dataset's own.
	chosen store.Graph
	// If restricted, only the graphs in named, which ascend, are named graphs.
	restricted bool
	named      []ontology.ID
}

func (v *view) init(data store.Dataset, from algebra.Dataset, with ontology.Term) {
	v.data, v.restricted = data, !from.IsZero()
	if !v.restricted {
		if with == "" {
			return
		}
		from.Default = []ontology.Term{with}
	}
	v.named = v.existing(from.Named)
	var graphs merged
	for _, id := range v.existing(from.Default) {
		graphs = append(graphs, data.Graph(id))
	}
	if v.chosen = graphs; len(graphs) == 1 {
		v.chosen = graphs[0]
	}
}

func (v *view) existing(names []ontology.Term) (ids []ontology.ID) {
	for _, name := range names {
		if id := v.data.Lookup(name); id != 0 && v.data.HasGraph(id) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (v *view) admits(name ontology.ID) bool {
	_, found := slices.BinarySearch(v.named, name)
	return found || !v.restricted
}

// graph returns a named graph, or the default graph for 0.
func (r *run) graph(name ontology.ID) store.Graph {
	switch {
	case name == 0 && r.view.chosen != nil:
		return r.view.chosen
	case name != 0 && (r.terms.isLocal(name) || name.IsLiteral() || !r.view.admits(name)):
		return merged(nil)
	}
	return r.view.data.Graph(name)
}

func (r *run) hasGraph(name ontology.ID) bool {
	return !r.terms.isLocal(name) && r.view.admits(name) && r.view.data.HasGraph(name)
}

// graphs returns the named graphs that may hold a triple; 0 is any term.
func (r *run) graphs(s, p, o ontology.ID) []ontology.ID {
	const few = 16
	switch v := &r.view; {
	case r.terms.isLocal(s) || r.terms.isLocal(p) || r.terms.isLocal(o):
		return nil
	case !v.restricted:
		return v.data.Graphs(s, p, o)
	case len(v.named) <= few:
		return v.named
	default:
		return slices.DeleteFunc(slices.Clone(v.data.Graphs(s, p, o)), func(g ontology.ID) bool { return !v.admits(g) })
	}
}

// merged is the union of graphs.
type merged []store.Graph

func (m merged) Relation(predicate ontology.ID) store.Relation {
	parts := make(mergedRelation, len(m))
	for i, g := range m {
		parts[i] = g.Relation(predicate)
	}
	return parts
}

func (m merged) Predicates(s, o ontology.ID) (all []ontology.ID) {
	for _, g := range m {
		all = append(all, g.Predicates(s, o)...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

type mergedRelation []store.Relation

func (m mergedRelation) Scan(order store.Order, key ontology.ID, yield func([]pairs.Pair) bool) bool {
	var all []pairs.Pair
	for _, part := range m {
		part.Scan(order, key, func(run []pairs.Pair) bool {
			all = append(all, run...)
			return true
		})
	}
	return len(all) == 0 || yield(pairs.Sort(all))
}

func (m mergedRelation) Has(s, o ontology.ID) bool {
	return slices.ContainsFunc(m, func(part store.Relation) bool { return part.Has(s, o) })
}

func (m mergedRelation) Estimate(order store.Order, key ontology.ID) (sum int) {
	for _, part := range m {
		sum += part.Estimate(order, key)
	}
	return sum
}

func (m mergedRelation) Size() (sum store.Size) {
	for _, part := range m {
		size := part.Size()
		sum = store.Size{Triples: sum.Triples + size.Triples, Subjects: sum.Subjects + size.Subjects, Objects: sum.Objects + size.Objects}
	}
	return sum
}
