package closure

import (
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/xsd"
	"github.com/gyre-rdf/gyre/reasoner/internal/rules"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/pairs"
	"github.com/gyre-rdf/gyre/store/parallel"
)

// The literal index has the ill-typed literals under illTypedKey, and each
// literal that is not its value's canonical form under the hash of that form.
// Most literals are neither, and cost nothing.
const illTypedKey ontology.ID = 0

func valueKey(canonical ontology.Term) ontology.ID { return ontology.ID(ontology.Hash(canonical) | 1) }

// Literals relates a store's literals by value. It is safe for concurrent use.
type Literals struct {
	snapshot *store.Snapshot
	fresh    []pairs.Pair // index entries that the snapshot lacks
	illTyped []pairs.Pair
	variants bool
}

// NewLiterals reads a snapshot's literal index.
func NewLiterals(s *store.Snapshot) *Literals {
	l := &Literals{snapshot: s}
	if size := s.Len(store.Literals); size > 0 {
		l.illTyped = s.ReadKey(store.Literals, store.BySubject, illTypedKey).In(store.BySubject)
		l.variants = size > len(l.illTyped)
	}
	return l
}

// Index adds the transaction's literals from the given ID on, and returns the next.
func (l *Literals) Index(txn *store.Txn, from ontology.ID) ontology.ID {
	_, limit := l.snapshot.Limits()
	count := int(limit - from)
	found := make([][]pairs.Pair, parallel.Workers(count))
	parallel.Each(len(found), count, func(share int) {
		for i := share * count / len(found); i < (share+1)*count/len(found); i++ {
			id := from + ontology.ID(i)
			term := l.snapshot.Term(id)
			if canonical, ok := xsd.Canonical(term); !ok {
				found[share] = append(found[share], pairs.Of(illTypedKey, id))
			} else if canonical != term {
				found[share] = append(found[share], pairs.Of(valueKey(canonical), id))
			}
		}
	})
	entries := pairs.Sort(slices.Concat(found...))
	txn.Change(store.Literals, pairs.Set{}, pairs.NewSet(store.BySubject, entries))
	illTyped := pairs.Prefix(entries, illTypedKey)
	l.fresh, l.illTyped = pairs.Merge(l.fresh, entries), pairs.Merge(l.illTyped, illTyped)
	l.variants = l.variants || len(entries) > len(illTyped)
	return limit
}

// Kinds says what the store has seen.
func (l *Literals) Kinds() rules.Literals {
	return rules.Literals{IllTyped: len(l.illTyped) > 0, Variants: l.variants}
}

// IllTyped reports whether a literal's lexical form is invalid for its supported datatype.
func (l *Literals) IllTyped(id ontology.ID) bool {
	_, found := slices.BinarySearch(l.illTyped, pairs.Of(illTypedKey, id))
	return found
}

// Variants appends the terms with the same value as id, itself included.
func (l *Literals) Variants(dst []ontology.ID, id ontology.ID) []ontology.ID {
	if !l.variants || !id.IsLiteral() || l.IllTyped(id) {
		return append(dst, id)
	}
	return l.WithValueOf(dst, l.snapshot.Term(id))
}

// WithValueOf appends the store's terms that have the same value as a term.
func (l *Literals) WithValueOf(dst []ontology.ID, term ontology.Term) []ontology.ID {
	canonical, ok := xsd.Canonical(term)
	if !ok {
		canonical = term
	}
	if id := l.snapshot.Lookup(canonical); id != 0 {
		dst = append(dst, id)
	}
	if !l.variants || !ok {
		return dst
	}
	stored, fresh := l.snapshot.Cursor(store.Literals, store.BySubject), store.RunCursor(l.fresh)
	for _, id := range fresh.Values(stored.Values(nil, valueKey(canonical)), valueKey(canonical)) {
		if value, _ := xsd.Canonical(l.snapshot.Term(id)); value == canonical {
			dst = append(dst, id)
		}
	}
	return dst
}
