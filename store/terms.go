package store

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"unsafe"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store/pairs"
	"github.com/gyre-rdf/gyre/store/parallel"
)

// The dictionary is blocks of terms in ID order, and a table from hash to ID.
// In a block each term is the length of the prefix that it shares with the one
// before, the length of the rest, and the rest. Terms are never removed.
const (
	blockTerms = 64
	// A term longer than longTerm has a key of its own and is empty in its
	// block, so that blocks stay cheap to read and to extend.
	longTerm = 512
)

// Limits implements part of Dataset.
func (s *Snapshot) Limits() (resources, literals ontology.ID) {
	if s.fresh == nil {
		return s.meta.Resources, s.meta.Literals
	}
	resources, literals = s.fresh.Limits()
	return s.fromFresh(resources), s.fromFresh(literals)
}

// storedLimit returns the first ID of id's kind that is not committed, and the kind's first ID.
func (s *Snapshot) storedLimit(id ontology.ID) (limit, first ontology.ID) {
	if id.IsLiteral() {
		return s.meta.Literals, ontology.LiteralBit
	}
	return s.meta.Resources, ontology.FirstFreeID
}

func (s *Snapshot) fromFresh(id ontology.ID) ontology.ID {
	if id < ontology.FirstFreeID {
		return id
	}
	limit, first := s.storedLimit(id)
	return id - first + limit
}

// Term implements part of Dataset.
func (s *Snapshot) Term(id ontology.ID) ontology.Term {
	if id < ontology.FirstFreeID {
		return ontology.FixedTerm(id)
	}
	limit, first := s.storedLimit(id)
	if id >= limit && s.fresh != nil {
		return s.fresh.Term(id - limit + first)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if terms := s.termBlockLocked(id); int(id%blockTerms) < len(terms) {
		if term := terms[id%blockTerms]; term != "" {
			return term
		}
		if value, found := s.getLocked(idKey(tagLongTerm, id)); found {
			return ontology.Term(value)
		}
	}
	s.failLocked(corrupt("term %d is missing", id))
	return ""
}

func (s *Snapshot) termBlockLocked(id ontology.ID) []ontology.Term {
	start := id - id%blockTerms
	if block := s.termBlocks[start]; block != nil {
		return block.terms
	}
	limit, _ := s.storedLimit(id)
	if start >= limit {
		return nil
	}
	// A block only grows, so its length is its version.
	count := int(min(blockTerms, limit-start))
	block, err := s.store.cached(1<<63|uint64(start)<<8|uint64(count), func() (*decodedBlock, error) {
		value, _ := s.getLocked(idKey(tagTerms, start))
		return decodeTerms(value, count)
	})
	if err != nil {
		s.failLocked(corrupt("the block of terms from %d: %w", start, err))
		return nil
	}
	s.holdLocked(block.size)
	s.termBlocks[start] = block
	return block.terms
}

func decodeTerms(value []byte, count int) (*decodedBlock, error) {
	var parts [blockTerms]struct {
		shared int
		rest   []byte
	}
	size, previous := 0, 0
	for i := range count {
		shared, n := binary.Uvarint(value)
		rest, m := binary.Uvarint(value[max(n, 0):])
		if n <= 0 || m <= 0 || shared > uint64(previous) || rest > uint64(len(value)-n-m) {
			return nil, errors.New("malformed")
		}
		parts[i].shared, parts[i].rest, value = int(shared), value[n+m:][:rest], value[n+m:][rest:]
		previous = int(shared + rest)
		size += previous
	}
	text := make([]byte, 0, size) // never reallocated, so the terms can point into it
	terms := make([]ontology.Term, count)
	var last ontology.Term
	for i, part := range parts[:count] {
		at := len(text)
		text = append(append(text, last[:part.shared]...), part.rest...)
		last = ontology.Term(unsafe.String(unsafe.SliceData(text[at:]), len(text)-at))
		terms[i] = last
	}
	return &decodedBlock{terms: terms, size: size + 16*count}, nil
}

// Lookup implements part of Dataset.
func (s *Snapshot) Lookup(term ontology.Term) ontology.ID {
	if id := ontology.Fixed(term); id != 0 {
		return id
	}
	if s.fresh != nil {
		if id := s.fresh.Lookup(term); id != 0 {
			return s.fromFresh(id)
		}
	}
	s.mu.Lock()
	id, known := s.ids[term]
	s.mu.Unlock()
	if known {
		return id
	}
	hashes := s.Cursor(Rel{space: spaceTermHashes}, BySubject)
	id = s.findStored(&hashes, term, ontology.Hash(term))
	if id != 0 { // which stays true in later states
		s.mu.Lock()
		defer s.mu.Unlock()
		s.holdLocked(len(term) + 48)
		s.ids[ontology.Term(strings.Clone(string(term)))] = id
	}
	return id
}

func (s *Snapshot) findStored(hashes *Cursor, term ontology.Term, hash uint32) (id ontology.ID) {
	hashes.Scan(ontology.ID(hash), func(candidates []pairs.Pair) bool {
		for _, p := range candidates {
			if s.Term(p.Value()) == term {
				id = p.Value()
				return false
			}
		}
		return true
	})
	return id
}

// Intern returns a term's ID, adding the term if it is new.
func (t *Txn) Intern(term ontology.Term) ontology.ID {
	if id := t.base.Lookup(term); id != 0 || term == "" {
		return id
	}
	return t.base.fromFresh(t.base.fresh.Intern(term))
}

// idMap renumbers a batch's terms. The nil map changes nothing.
type idMap struct{ resources, literals []ontology.ID }

func (m *idMap) slot(id ontology.ID) *ontology.ID {
	if id.IsLiteral() {
		return &m.literals[id.Index()]
	}
	return &m.resources[id]
}

func (m *idMap) of(id ontology.ID) ontology.ID {
	if m == nil {
		return id
	}
	return *m.slot(id)
}

// importTerms finds the IDs of a dictionary's terms. Terms that the store
// lacks are added if add is set, and otherwise map to 0.
func (t *Txn) importTerms(terms *ontology.Dictionary, add bool) *idMap {
	view := t.base
	if resources, literals := view.Limits(); add && resources == ontology.FirstFreeID && literals == ontology.LiteralBit {
		*view.fresh = *terms
		return nil
	}
	resources, literals := terms.Limits()
	m := &idMap{make([]ontology.ID, resources), make([]ontology.ID, literals.Index())}
	for id := range ontology.FirstFreeID {
		m.resources[id] = id
	}
	hashed := hashTerms(terms, func(id ontology.ID) ontology.ID { return id })
	hashes := view.Cursor(Rel{space: spaceTermHashes}, BySubject)
	for _, p := range hashed {
		*m.slot(p.Value()) = view.findStored(&hashes, terms.Term(p.Value()), uint32(p.Key()))
	}
	// New terms are numbered in the batch's order, which keeps its locality.
	for _, ids := range addedIDs(terms) {
		for id := ids[0]; id < ids[1]; id++ {
			if slot := m.slot(id); *slot == 0 && add {
				*slot = view.fromFresh(view.fresh.Intern(terms.Term(id)))
			} else if *slot == 0 {
				*slot = view.fromFresh(view.fresh.Lookup(terms.Term(id)))
			}
		}
	}
	return m
}

// addedIDs returns the half-open ranges of a dictionary's resources and literals.
func addedIDs(terms *ontology.Dictionary) [2][2]ontology.ID {
	resources, literals := terms.Limits()
	return [2][2]ontology.ID{{ontology.FirstFreeID, resources}, {ontology.LiteralBit, literals}}
}

// hashTerms returns the run of (hash, renumbered ID) of a dictionary's terms.
func hashTerms(terms *ontology.Dictionary, renumber func(ontology.ID) ontology.ID) []pairs.Pair {
	ranges := addedIDs(terms)
	hashed := pairs.Make(int(ranges[0][1] - ranges[0][0] + ranges[1][1] - ranges[1][0]))[:0]
	for _, ids := range ranges {
		for id := ids[0]; id < ids[1]; id++ {
			hashed = append(hashed, pairs.Of(ontology.ID(ontology.Hash(terms.Term(id))), renumber(id)))
		}
	}
	return pairs.Sort(hashed)
}

// termEntries encodes the new terms, in key order.
func (s *Snapshot) termEntries() []entry {
	var starts []ontology.ID
	for _, ids := range addedIDs(s.fresh) {
		first, limit := s.fromFresh(ids[0]), s.fromFresh(ids[1])
		for start := first - first%blockTerms; first < limit && start < limit; start += blockTerms {
			starts = append(starts, start)
		}
	}
	blocks, long := make([]entry, len(starts)), make([][]entry, len(starts))
	parallel.Each(len(starts), len(starts)*blockTerms, func(i int) { blocks[i], long[i] = s.encodeTerms(starts[i]) })
	return append(slices.Concat(long...), blocks...)
}

func (s *Snapshot) encodeTerms(start ontology.ID) (block entry, long []entry) {
	limit, literals := s.Limits()
	if start.IsLiteral() {
		limit = literals
	}
	stored, _ := s.storedLimit(start)
	var buffer [2048]byte
	value := buffer[:0]
	var previous ontology.Term
	for id := start; id < min(start+blockTerms, limit); id++ {
		var term ontology.Term
		if id < stored {
			s.mu.Lock()
			if terms := s.termBlockLocked(id); terms != nil {
				term = terms[id-start]
			}
			s.mu.Unlock()
		} else if term = s.Term(id); len(term) > longTerm {
			long, term = append(long, entry{idKey(tagLongTerm, id), []byte(term)}), ""
		}
		shared := 0
		for shared < min(len(term), len(previous)) && term[shared] == previous[shared] {
			shared++
		}
		value = binary.AppendUvarint(binary.AppendUvarint(value, uint64(shared)), uint64(len(term)-shared))
		value, previous = append(value, term[shared:]...), term
	}
	return entry{idKey(tagTerms, start), slices.Clone(value)}, long
}
