package engine

import (
	"math/bits"
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/pairs"
)

// reader probes a relation. Once the probes have cost about as much as reading
// it all would, it does that and answers from memory. So an index join turns
// into a hash join when that is the better one, whatever the planner expected.
type reader struct {
	store.Relation
	run     *run
	indexes [2]*directory
	probes  [2]meter

	// members has a bit for each subject of the one object that is ever asked about.
	members []uint64
	checks  meter
}

// meter says when probes have paid for an index.
type meter struct{ count, due int }

const (
	// firstReview is the number of probes at which an index is first priced.
	firstReview = 32
	// One probe costs as much as copying pairsPerProbe pairs, or clearing bitsPerProbe bits.
	pairsPerProbe = 12
	bitsPerProbe  = 8192
)

// paid counts a probe, and reports true once: when their number reaches the price.
func (m *meter) paid(price func() int) bool {
	if m.count++; m.count == firstReview {
		m.due = max(firstReview, price())
	}
	return m.count == m.due
}

// each is Scan for a key that is not 0.
func (d *reader) each(order store.Order, key ontology.ID, yield func([]pairs.Pair) bool) bool {
	if index := d.index(order); index != nil {
		return yield(index.find(key))
	}
	return d.Scan(order, key, yield)
}

func (d *reader) has(s, o ontology.ID) bool {
	index := d.index(store.BySubject)
	if index == nil {
		return d.Has(s, o)
	}
	near, wanted := index.bucket(s), pairs.Of(s, o)
	i := pairs.Seek(near, wanted)
	return i < len(near) && near[i] == wanted
}

// hasMember is has for a reader that is always asked about the same object.
func (d *reader) hasMember(s, o ontology.ID) bool {
	if d.members != nil {
		return int(s/64) < len(d.members) && d.members[s/64]>>(s%64)&1 != 0
	}
	limit := int(d.run.terms.resources)
	price := func() int { return d.Estimate(store.ByObject, o)/(4*pairsPerProbe) + limit/bitsPerProbe }
	if d.checks.paid(price) && d.run.afford(limit/8) {
		members := make([]uint64, limit/64+1)
		d.members = members
		d.Scan(store.ByObject, o, func(run []pairs.Pair) bool {
			for _, p := range run {
				members[p.Value()/64] |= 1 << (p.Value() % 64)
			}
			return !d.run.halted()
		})
	}
	return d.Has(s, o)
}

func (d *reader) index(order store.Order) *directory {
	if d.indexes[order] == nil && d.probes[order].paid(func() int { return d.Size().Triples / pairsPerProbe }) {
		d.load(order)
	}
	return d.indexes[order]
}

const bytesPerIndexedPair = 12

func (d *reader) load(order store.Order) {
	expected := d.Size().Triples
	if !d.run.afford(expected * bytesPerIndexedPair) {
		return
	}
	all := make([]pairs.Pair, 0, expected)
	complete := d.Scan(order, 0, func(run []pairs.Pair) bool {
		all = append(all, run...)
		return len(all) <= 2*expected+1024 && !d.run.halted()
	})
	if d.run.reserve(-expected * bytesPerIndexedPair); !complete {
		return
	}
	if !slices.IsSorted(all) {
		all = pairs.Sort(all)
	}
	d.indexes[order] = newDirectory(&d.run.terms, all)
	d.run.reserve(len(all) * bytesPerIndexedPair)
}

// release gives back the memory of a reader that is no longer used.
func (d *reader) release() {
	d.run.reserve(-8 * max(0, len(d.members)-1))
	for _, index := range d.indexes {
		if index != nil {
			d.run.reserve(-len(index.run) * bytesPerIndexedPair)
		}
	}
}

// directory finds keys in a run by their high bits. IDs are dense, so that
// spreads them as well as a hash, and keeps neighbours together.
type directory struct {
	terms  *terms
	run    []pairs.Pair
	first  int
	shift  uint8
	starts []uint32
}

func newDirectory(t *terms, run []pairs.Pair) *directory {
	d := &directory{terms: t, run: run}
	if len(run) == 0 {
		return d
	}
	d.first = t.dense(run[0].Key())
	span := t.dense(run[len(run)-1].Key()) - d.first
	d.shift = uint8(bits.Len(uint(span / len(run))))
	d.starts = make([]uint32, span>>d.shift+2)
	for _, p := range run {
		d.starts[(t.dense(p.Key())-d.first)>>d.shift+1]++
	}
	for i := 1; i < len(d.starts); i++ {
		d.starts[i] += d.starts[i-1]
	}
	return d
}

// bucket returns a part of the run that has all the pairs with the key.
func (d *directory) bucket(key ontology.ID) []pairs.Pair {
	i := (d.terms.dense(key) - d.first) >> d.shift
	if i < 0 || i+1 >= len(d.starts) {
		return nil
	}
	return d.run[d.starts[i]:d.starts[i+1]]
}

func (d *directory) find(key ontology.ID) []pairs.Pair {
	near := d.bucket(key)
	return pairs.Prefix(near[pairs.Seek(near, pairs.Of(key, 0)):], key)
}

// source opens the relations of whichever graph is being read, and keeps them while it is.
type source struct {
	run   *run
	name  ontology.ID
	graph store.Graph

	predicate ontology.ID // of last
	last      *reader
	others    map[ontology.ID]*reader
}

// use selects a graph, and reports whether it is another than before.
func (s *source) use(name ontology.ID) bool {
	if s.graph != nil && s.name == name {
		return false
	}
	if s.last != nil && s.others == nil {
		s.last.release()
	}
	for _, d := range s.others {
		d.release()
	}
	*s = source{run: s.run, name: name, graph: s.run.graph(name)}
	return true
}

func (s *source) reader(predicate ontology.ID) *reader {
	if predicate == s.predicate {
		return s.last
	}
	if s.last != nil && s.others == nil {
		s.others = map[ontology.ID]*reader{s.predicate: s.last}
	}
	if s.predicate, s.last = predicate, s.others[predicate]; s.last != nil {
		return s.last
	}
	s.last = &reader{Relation: mergedRelation(nil), run: s.run}
	if !s.run.terms.isLocal(predicate) && !predicate.IsLiteral() {
		s.last.Relation = s.graph.Relation(predicate)
	}
	if s.others != nil {
		s.others[predicate] = s.last
	}
	return s.last
}
