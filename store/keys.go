package store

import (
	"cmp"
	"encoding/binary"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store/pairs"
)

// The first byte of a key.
const (
	tagLongTerm = 'L' // + ID: a term too long for its block
	tagTerms    = 'T' // + first ID: a block of terms
	tagMeta     = 'm'
	tagTable    = 't' // + table: its header; + table + bound: a block of pairs
	tagValue    = 'v' // + name: a named value
)

// space is a family of relations. The numbers are part of the format.
type space uint8

const (
	// Kept in both orders.
	spaceClosure  space = 1 // per predicate, over representatives
	spaceAsserted space = 2 // per predicate and graph
	spaceEquality space = 3 // (member, representative), for every member of a set of equal terms
	spaceContents space = 4 // (graph, predicate) that have triples, for named graphs

	// Kept by subject only.
	firstOneWay     space = 16
	spaceNamedUnion space = 16 // per predicate, the triples of all named graphs
	spaceTermHashes space = 17 // (hash, ID)
	spaceGraphs     space = 18 // (everyKey, named graph)
	spaceLiterals   space = 19 // (key, literal), keyed as the reasoner likes
	spacePredicates space = 20 // (everyKey, predicate); never shrinks

	// The hints, which never shrink either. They come last and in this order.
	spaceSubjectHint space = 32 // (bucket, predicate)
	spaceObjectHint  space = 33 // (bucket, predicate)
	spaceSubjectIn   space = 34 // (term, named graph)
	spaceObjectIn    space = 35 // (term, named graph)
)

// everyKey is the key of a plain list.
const everyKey ontology.ID = 1

// hintKey returns the key under which a term is hinted. For predicates that is
// its bucket of four neighbouring IDs, which mostly share them. Neighbours do
// not share their graphs.
func (s space) hintKey(id ontology.ID) ontology.ID {
	if s == spaceSubjectHint || s == spaceObjectHint {
		return id | 3
	}
	return id
}

// Rel names a stored set of pairs.
type Rel struct {
	space            space
	predicate, graph ontology.ID
}

// Closure names the closure's triples of one predicate.
func Closure(predicate ontology.ID) Rel { return Rel{space: spaceClosure, predicate: predicate} }

var (
	// Equality pairs each member of a set of equal terms with the set's representative.
	Equality = Rel{space: spaceEquality}
	// Literals indexes literals under keys of the reasoner's choosing, by subject only.
	Literals = Rel{space: spaceLiterals}
)

func asserted(graph, predicate ontology.ID) Rel { return Rel{spaceAsserted, predicate, graph} }

func namedUnion(predicate ontology.ID) Rel { return Rel{space: spaceNamedUnion, predicate: predicate} }

var bothOrders = []Order{BySubject, ByObject}

func (r Rel) orders() []Order {
	if r.space >= firstOneWay {
		return bothOrders[:1]
	}
	return bothOrders
}

// tableID is one order of a relation.
type tableID struct {
	Rel
	order Order
}

const (
	tableKeyLen = 11
	blockKeyLen = tableKeyLen + 8
)

func (t tableID) appendKey(dst []byte) []byte {
	dst = append(dst, tagTable, byte(t.space))
	dst = binary.BigEndian.AppendUint32(dst, uint32(t.predicate))
	dst = binary.BigEndian.AppendUint32(dst, uint32(t.graph))
	return append(dst, byte(t.order))
}

func parseTableKey(key []byte) tableID {
	id := func(at int) ontology.ID { return ontology.ID(binary.BigEndian.Uint32(key[at:])) }
	return tableID{Rel{space(key[1]), id(2), id(6)}, Order(key[10])}
}

// appendBlockKey keys a block by the greatest pair that it may hold, so that
// one forward seek finds the block for any pair.
func (t tableID) appendBlockKey(dst []byte, bound pairs.Pair) []byte {
	return binary.BigEndian.AppendUint64(t.appendKey(dst), uint64(bound))
}

// compare orders relations as their keys do.
func (r Rel) compare(other Rel) int {
	if r.space != other.space {
		return int(r.space) - int(other.space)
	}
	return cmp.Compare(pairs.Of(r.predicate, r.graph), pairs.Of(other.predicate, other.graph))
}

func idKey(tag byte, id ontology.ID) []byte {
	return binary.BigEndian.AppendUint32(append(make([]byte, 0, 5), tag), uint32(id))
}

func valueKey(name string) []byte { return append([]byte{tagValue}, name...) }

// meta is the commit marker, which every commit rewrites.
type meta struct {
	Commit, Stamp       uint64
	Triples             int64 // distinct asserted triples
	Closure             int64 // pairs in the closure's relations
	Resources, Literals ontology.ID
}

var emptyMeta = meta{Resources: ontology.FirstFreeID, Literals: ontology.LiteralBit}

// entry is one write to Pebble. A nil value deletes.
type entry struct{ key, value []byte }
