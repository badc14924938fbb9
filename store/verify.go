package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store/pairs"
)

// verifier collects what is wrong with a snapshot.
type verifier struct {
	*Snapshot
	faults []string
	named  map[ontology.ID][]pairs.Set // by predicate, the named graphs' triples
	filled []pairs.Pair                // what the contents table should hold
}

func (v *verifier) expect(ok bool, format string, args ...any) {
	if !ok {
		v.faults = append(v.faults, fmt.Sprintf(format, args...))
	}
}

// Verify reads every block, checks that the dictionary, orders, counts and
// hints agree, and returns a sentence for each fault.
func (s *Snapshot) Verify(ctx context.Context) ([]string, error) {
	s.mu.Lock()
	s.forget() // so that it is the disk that is checked
	s.mu.Unlock()
	v := verifier{Snapshot: s, named: map[ontology.ID][]pairs.Set{}}
	v.checkTerms()
	for _, rel := range s.relations() {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		v.checkRelation(rel)
	}
	triples := 0
	for _, p := range s.Predicates(0, 0) {
		triples += s.Supported(p).Len()
		v.expect(slices.Equal(pairs.UnionOf(v.named[p]).In(BySubject), s.Read(namedUnion(p), BySubject).In(BySubject)),
			"the union of the named graphs is wrong for %s", s.Term(p))
	}
	v.expect(triples == s.Triples(), "%d triples are asserted, but %d are counted", triples, s.Triples())
	v.expect(slices.Equal(pairs.Sort(v.filled), s.Read(contents, BySubject).In(BySubject)),
		"the list of each graph's predicates is wrong")
	return v.faults, s.Err()
}

// relations lists every relation that has a key.
func (s *Snapshot) relations() (rels []Rel) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for next := []byte{tagTable}; ; {
		key, _ := s.seekLocked(next, 1)
		if len(key) < tableKeyLen {
			return rels
		}
		rel := parseTableKey(key).Rel
		rels, next = append(rels, rel), tableID{rel, ByObject + 1}.appendKey(nil)
	}
}

func (v *verifier) checkTerms() {
	resources, literals := v.Limits()
	hashes := v.Read(Rel{space: spaceTermHashes}, BySubject).In(ByObject)
	want := int(resources-ontology.FirstFreeID) + literals.Index()
	v.expect(len(hashes) == want && pairs.KeyChanges(hashes) == max(0, want-1), "%d of %d terms can be looked up", len(hashes), want)
	wrong := 0
	for _, p := range hashes {
		if term := v.Term(p.Key()); ontology.Hash(term) != uint32(p.Value()) || term.IsLiteral() != p.Key().IsLiteral() {
			wrong++
		}
	}
	v.expect(wrong == 0, "%d terms do not match their hashes", wrong)
}

func (v *verifier) checkRelation(rel Rel) {
	set := v.Read(rel, BySubject)
	for _, order := range rel.orders() {
		t := v.table(tableID{rel, order})
		run := v.Read(rel, order).In(order)
		v.expect(slices.IsSorted(run) && slices.Equal(run, set.In(order)), "table %v disagrees with its other order", t.id)
		v.expect(t.readCounts() == t.recount(), "table %v has wrong counts", t.id)
	}
	if rel.space != spaceAsserted && rel.space != spaceClosure {
		return
	}
	v.expect(v.hints(spacePredicates, []ontology.ID{everyKey}, rel.predicate), "predicate %d is not listed", rel.predicate)
	for _, order := range rel.orders() {
		predicates, graphs := hintsOf(tableID{rel, order})
		v.expect(v.hints(predicates, hintKeys(predicates, set.In(order)), rel.predicate), "the hints miss triples of predicate %d", rel.predicate)
		v.expect(graphs == 0 || v.hints(graphs, hintKeys(graphs, set.In(order)), rel.graph), "the hints miss triples of graph %d", rel.graph)
	}
	if rel.graph != 0 {
		v.expect(v.HasGraph(rel.graph), "graph %s is not listed", v.Term(rel.graph))
		v.named[rel.predicate] = append(v.named[rel.predicate], set)
		v.filled = append(v.filled, pairs.Of(rel.graph, rel.predicate))
	}
}

// hints reports whether every key has the hint.
func (v *verifier) hints(in space, keys []ontology.ID, hint ontology.ID) bool {
	cursor := v.Cursor(Rel{space: in}, BySubject)
	return !slices.ContainsFunc(keys, func(key ontology.ID) bool { return !cursor.Has(pairs.Of(key, hint)) })
}
