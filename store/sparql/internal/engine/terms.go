package engine

import (
	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/sparql/internal/algebra"
	"github.com/gyre-rdf/gyre/store/sparql/internal/function"
)

// terms extends the dataset's dictionary with local terms: computed ones, and
// constants that the dataset lacks. A computed term is looked up in the dataset
// only if it is to be matched, so a term may have both a local ID and a stored
// one. The stored one, if there is any, is its public ID.
type terms struct {
	run       *run
	data      store.Dataset
	resources ontology.ID // the first local ID of each kind
	literals  ontology.ID
	local     ontology.Dictionary
	publicIDs [2][]ontology.ID // of local resources and literals; 0 until asked

	values []cachedValue // direct-mapped
	misses int
}

type cachedValue struct {
	id    ontology.ID
	value function.Value
}

const (
	bytesPerTerm    = 40 // a dictionary's overhead
	minCachedValues = 8
	maxCachedValues = 1 << 12
)

func (t *terms) init(r *run, data store.Dataset) {
	t.run, t.data = r, data
	t.resources, t.literals = data.Limits()
}

func (t *terms) isLocal(id ontology.ID) bool {
	return id >= t.literals || id >= t.resources && !id.IsLiteral()
}

// dense numbers the stored IDs without a gap, in their order.
func (t *terms) dense(id ontology.ID) int {
	if id.IsLiteral() {
		return int(t.resources) + id.Index()
	}
	return int(id)
}

// id returns a term's public ID.
func (t *terms) id(term ontology.Term) ontology.ID {
	if term == "" {
		return 0
	}
	if id := t.data.Lookup(term); id != 0 {
		return id
	}
	id := t.intern(term)
	if t.isLocal(id) {
		*t.publicID(id) = id
	}
	return id
}

// intern returns an ID for a term without asking the dataset.
func (t *terms) intern(term ontology.Term) ontology.ID {
	id := t.local.Intern(term)
	side, index, first := 0, int(id)-int(ontology.FirstFreeID), t.resources
	switch {
	case id.IsLiteral():
		side, index, first = 1, id.Index(), t.literals
	case index < 0:
		return id
	}
	if index == len(t.publicIDs[side]) {
		t.publicIDs[side] = append(t.publicIDs[side], 0)
		t.run.reserve(len(term) + bytesPerTerm)
	}
	return first + ontology.ID(index)
}

func (t *terms) publicID(local ontology.ID) *ontology.ID {
	if local.IsLiteral() {
		return &t.publicIDs[1][local-t.literals]
	}
	return &t.publicIDs[0][local-t.resources]
}

func (t *terms) public(id ontology.ID) ontology.ID {
	if !t.isLocal(id) {
		return id
	}
	known := t.publicID(id)
	if *known == 0 {
		if *known = t.data.Lookup(t.term(id)); *known == 0 {
			*known = id
		}
	}
	return *known
}

func (t *terms) term(id ontology.ID) ontology.Term {
	switch {
	case id == 0:
		return ""
	case !t.isLocal(id):
		return t.data.Term(id)
	case id.IsLiteral():
		return t.local.Term(ontology.LiteralBit + id - t.literals)
	}
	return t.local.Term(ontology.FirstFreeID + id - t.resources)
}

// value returns a term's value, in a place that the next call may overwrite.
func (t *terms) value(id ontology.ID) *function.Value {
	if t.misses >= 4*len(t.values) && len(t.values) < maxCachedValues {
		t.values, t.misses = make([]cachedValue, max(minCachedValues, 8*len(t.values))), 0
	}
	cached := &t.values[int(id)&(len(t.values)-1)]
	if cached.id != id {
		*cached = cachedValue{id, function.Of(t.term(id))}
		t.misses++
	}
	return &cached.value
}

// idFor converts an ID to the kind that a variable holds.
func (r *run) idFor(v algebra.Var, id ontology.ID) ontology.ID {
	if r.symbols.Matched.Has(v) || r.given.Has(v) {
		return r.terms.public(id)
	}
	return id
}

// operand is a position in a pattern: a variable's cell in the row, or a cell with a constant.
type operand struct {
	cell *ontology.ID
	// variable is 0 for a constant, and so for a variable that the caller gave.
	variable algebra.Var
}

func (r *run) operand(n algebra.Node) operand {
	switch {
	case n.Term != "":
		return operand{cell: new(r.terms.id(n.Term))}
	case r.given.Has(n.Var):
		return operand{cell: &r.row[n.Var]}
	}
	return operand{&r.row[n.Var], n.Var}
}

// constant returns the operand's ID, or 0 if it is a variable.
func (o operand) constant() ontology.ID {
	if o.variable != 0 {
		return 0
	}
	return *o.cell
}

// tryEach gives an empty cell each of the IDs in turn.
func (r *run) tryEach(cell *ontology.ID, ids []ontology.ID, next step) bool {
	more := true
	for i := 0; more && i < len(ids); i++ {
		*cell = ids[i]
		more = !r.halted() && next()
	}
	*cell = 0
	return more
}
