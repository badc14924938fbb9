package ontology

import (
	"runtime"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// Hash narrows the search for a term. Stores keep it, so it never changes.
func Hash(t Term) uint32 { return uint32(xxh3.HashString(string(t)) >> 32) }

const (
	minArenaChunk = 1 << 10
	maxArenaChunk = 1 << 20
)

// span locates a term's bytes without a pointer, so the collector skips it.
type span struct{ chunk, offset, length uint32 }

// Dictionary numbers terms in memory, in order of first appearance. The
// vocabulary always has its fixed IDs. The zero Dictionary is empty and ready.
// Any number of goroutines may read it while none adds.
type Dictionary struct {
	slots  []uint64  // open addressing: hash in the high half, ID in the low
	spans  [2][]span // of resources from FirstFreeID, and of literals
	chunks [][]byte  // never moved or rewritten, so terms can point into them
}

// fixedSlots is a table of the vocabulary alone, laid out as Dictionary.slots.
var fixedSlots = func() (slots [1024]uint64) {
	for i, t := range vocabulary {
		place(slots[:], uint64(Hash(t))<<32|uint64(i+1))
	}
	return slots
}()

func place(slots []uint64, entry uint64) {
	mask := uint64(len(slots) - 1)
	i := entry >> 32 & mask
	for slots[i] != 0 {
		i = (i + 1) & mask
	}
	slots[i] = entry
}

// Fixed returns the ID that a vocabulary term has everywhere, or 0.
func Fixed(t Term) ID { return new(Dictionary).find(fixedSlots[:], t, Hash(t)) }

// FixedTerm returns the term of an ID below FirstFreeID; the zero Term if it has none.
func FixedTerm(id ID) Term {
	if id == 0 || int(id) > len(vocabulary) {
		return ""
	}
	return vocabulary[id-1]
}

// Limits returns the next resource ID and the next literal ID. The terms that
// were added have the IDs from FirstFreeID and from LiteralBit up to these.
func (d *Dictionary) Limits() (resources, literals ID) {
	return FirstFreeID + ID(len(d.spans[0])), LiteralBit + ID(len(d.spans[1]))
}

// Term returns the term of an ID that this dictionary gave out. It does not allocate.
func (d *Dictionary) Term(id ID) Term {
	var s span
	switch {
	case id.IsLiteral():
		s = d.spans[1][id.Index()]
	case id >= FirstFreeID:
		s = d.spans[0][id-FirstFreeID]
	default:
		return FixedTerm(id)
	}
	return Term(unsafe.String(&d.chunks[s.chunk][s.offset], s.length))
}

// Lookup returns a term's ID, or 0 if it was never added.
func (d *Dictionary) Lookup(t Term) ID { return d.lookup(t, Hash(t)) }

func (d *Dictionary) lookup(t Term, hash uint32) ID {
	if id := d.find(d.slots, t, hash); id != 0 {
		return id
	}
	if len(t) < 2 || t[0] != '<' {
		return 0
	}
	return d.find(fixedSlots[:], t, hash)
}

func (d *Dictionary) find(slots []uint64, t Term, hash uint32) ID {
	if len(slots) == 0 {
		return 0
	}
	mask := uint32(len(slots) - 1)
	for i := hash & mask; slots[i] != 0; i = (i + 1) & mask {
		if e := slots[i]; uint32(e>>32) == hash && d.Term(ID(e)) == t {
			return ID(e)
		}
	}
	return 0
}

// Intern returns a term's ID, adding a copy of the term if it is new. The zero Term has ID 0.
func (d *Dictionary) Intern(t Term) ID { return d.InternIf(t, nil) }

// InternIf is Intern, but a new term is added only if accept, unless nil,
// agrees. It returns 0 otherwise. So a parser checks each term only once.
func (d *Dictionary) InternIf(t Term, accept func(Term) bool) ID {
	if t == "" {
		return 0
	}
	hash := Hash(t)
	if id := d.lookup(t, hash); id != 0 || accept != nil && !accept(t) {
		return id
	}
	return d.add(t, hash)
}

// InternAll appends the IDs that Intern would return for the terms. In a large
// dictionary it is much faster, since it waits for many terms' memory at once.
func (d *Dictionary) InternAll(ids []ID, terms []Term) []ID {
	var hashes [prefetchGroup]uint32
	for group := range slices.Chunk(terms, len(hashes)) {
		for i, t := range group {
			hashes[i] = Hash(t)
		}
		d.prefetch(hashes[:len(group)])
		for i, t := range group {
			id := d.lookup(t, hashes[i])
			if id == 0 && t != "" {
				id = d.add(t, hashes[i])
			}
			ids = append(ids, id)
		}
	}
	return ids
}

const prefetchGroup = 32

// prefetch reads what looking the hashes up will probably read. The loads of
// each loop are independent, so their cache misses overlap.
func (d *Dictionary) prefetch(hashes []uint32) {
	if len(d.slots) == 0 {
		return
	}
	var entries [prefetchGroup]uint64
	for i, hash := range hashes {
		entries[i] = d.slots[hash&uint32(len(d.slots)-1)]
	}
	found := make([]Term, 0, prefetchGroup)
	for i, hash := range hashes {
		if e := entries[i]; e != 0 && uint32(e>>32) == hash {
			found = append(found, d.Term(ID(e)))
		}
	}
	var touched byte
	for _, t := range found {
		touched += t[0] + t[len(t)-1]
	}
	runtime.KeepAlive(touched)
}

// InternBytes is Intern for a term's spelling in a buffer that the caller keeps.
func (d *Dictionary) InternBytes(spelling []byte) ID {
	return d.Intern(Term(unsafe.String(unsafe.SliceData(spelling), len(spelling))))
}

// Reserve returns a resource ID for a term that is not known yet. Term must
// not be asked for it before Define.
func (d *Dictionary) Reserve() ID { return d.number(0, span{}) }

// Define gives a reserved ID its term, which must be new to the dictionary.
func (d *Dictionary) Define(id ID, t Term) {
	d.spans[0][id-FirstFreeID] = d.keep(t)
	place(d.slots, uint64(Hash(t))<<32|uint64(id))
}

// Reset empties the dictionary and keeps its memory, so every Term that it
// has returned becomes invalid.
func (d *Dictionary) Reset() {
	clear(d.slots)
	d.spans[0], d.spans[1] = d.spans[0][:0], d.spans[1][:0]
	if last := len(d.chunks) - 1; last >= 0 {
		d.chunks = append(d.chunks[:0], d.chunks[last][:0])
	}
}

func (d *Dictionary) add(t Term, hash uint32) ID {
	side := 0
	if t.IsLiteral() {
		side = 1
	}
	id := d.number(side, d.keep(t))
	place(d.slots, uint64(hash)<<32|uint64(id))
	return id
}

// keep copies a term into the arena.
func (d *Dictionary) keep(t Term) span {
	last := len(d.chunks) - 1
	if last < 0 || cap(d.chunks[last])-len(d.chunks[last]) < len(t) {
		size := minArenaChunk
		if last >= 0 {
			size = min(maxArenaChunk, 2*cap(d.chunks[last]))
		}
		d.chunks = append(d.chunks, make([]byte, 0, max(size, len(t))))
		last++
	}
	s := span{uint32(last), uint32(len(d.chunks[last])), uint32(len(t))}
	d.chunks[last] = append(d.chunks[last], t...)
	return s
}

// number gives out the next ID of a side, and makes room for it in the slots.
func (d *Dictionary) number(side int, s span) ID {
	if 2*(len(d.spans[0])+len(d.spans[1])) >= len(d.slots) {
		grown := make([]uint64, max(16, 2*len(d.slots)))
		clear(grown) // a fresh page that is read before it is written faults twice
		for _, e := range d.slots {
			if e != 0 {
				place(grown, e)
			}
		}
		d.slots = grown
	}
	id, literal := d.Limits()
	if side == 1 {
		id = literal
	}
	spans := d.spans[side]
	if len(spans) == cap(spans) && len(spans) < 1<<22 {
		spans = slices.Grow(spans, len(spans)) // append alone would copy five times as much
	}
	d.spans[side] = append(spans, s)
	return id
}
