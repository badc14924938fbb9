package fulltext

import (
	"bytes"
	"encoding/binary"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/blevesearch/vellum"

	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

// headingWeight is how many occurrences in the text one in the heading is worth.
const headingWeight = 2

// segment indexes the passages of some sources. Only Source.Dead changes once it is built.
type segment struct {
	Sources []source
	// Owner, Number and Length describe each passage: its place in Sources, its number there, and its count of terms.
	Owner, Number, Length []uint32
	// Dictionary maps a term to its place in Postings, where uvarints give the
	// length of its list in bytes, then pairs of a gap between passages and a frequency.
	Dictionary, Postings []byte
}

type source struct {
	ID, Version string
	Project     string
	Length      uint32 // its count of terms
	Dead        bool   // changed or removed since
}

// postings yields the live passages that hold a term, with its frequency in each.
func (s *segment) postings(term string) iter.Seq2[uint32, float64] {
	return func(yield func(uint32, float64) bool) {
		dictionary, err := vellum.Load(s.Dictionary)
		if err != nil {
			return // not reached: the bytes are the builder's, under a checksum
		}
		offset, found, _ := dictionary.Get([]byte(term))
		if !found {
			return
		}
		size, n := binary.Uvarint(s.Postings[offset:])
		list := s.Postings[offset+uint64(n):][:size]
		for passage := uint32(0); len(list) > 0; {
			gap, n := binary.Uvarint(list)
			frequency, m := binary.Uvarint(list[n:])
			list, passage = list[n+m:], passage+uint32(gap)
			if !s.Sources[s.Owner[passage]].Dead && !yield(passage, float64(frequency)) {
				return
			}
		}
	}
}

type builder struct {
	segment
	analyzer words.Analyzer
	places   map[string]uint32 // of sources, by id
	added    map[[2]int]bool   // passages, by source and number
	lists    map[string]*postingList
	touched  []*postingList
}

type postingList struct {
	encoded   []byte
	last      uint32
	frequency uint64 // in the passage being added
}

func newBuilder(versions map[string]string) *builder {
	b := &builder{places: map[string]uint32{}, added: map[[2]int]bool{}, lists: map[string]*postingList{}}
	for _, id := range slices.Sorted(maps.Keys(versions)) {
		b.places[id] = uint32(len(b.Sources))
		b.Sources = append(b.Sources, source{ID: id, Version: versions[id]})
	}
	return b
}

// add indexes a passage, if its source is one of the builder's. One that comes again, under another name, counts once.
func (b *builder) add(p Passage) {
	owner, wanted := b.places[p.Source]
	identity := [2]int{int(owner), p.Number}
	if !wanted || b.added[identity] {
		return
	}
	b.added[identity] = true
	length := b.count(p.Heading, headingWeight) + b.count(p.Text, 1)
	b.count(p.Name, 1)
	b.Sources[owner].Project, _, _ = strings.Cut(p.Name, "/")
	b.Sources[owner].Length += length
	passage := uint32(len(b.Owner))
	b.Owner, b.Number, b.Length = append(b.Owner, owner), append(b.Number, uint32(p.Number)), append(b.Length, length)
	for _, list := range b.touched {
		list.encoded = binary.AppendUvarint(binary.AppendUvarint(list.encoded, uint64(passage-list.last)), list.frequency)
		list.last, list.frequency = passage, 0
	}
	b.touched = b.touched[:0]
}

func (b *builder) count(text string, weight uint64) (terms uint32) {
	for term := range b.analyzer.Terms(text) {
		list := b.lists[term]
		if list == nil {
			list = &postingList{}
			b.lists[term] = list
		}
		if list.frequency == 0 {
			b.touched = append(b.touched, list)
		}
		list.frequency += weight
		terms++
	}
	return terms
}

func (b *builder) finish() (*segment, error) {
	var encoded bytes.Buffer
	dictionary, err := vellum.New(&encoded, nil)
	if err != nil {
		return nil, err
	}
	for _, term := range slices.Sorted(maps.Keys(b.lists)) {
		if err := dictionary.Insert([]byte(term), uint64(len(b.Postings))); err != nil {
			return nil, err
		}
		list := b.lists[term].encoded
		b.Postings = append(binary.AppendUvarint(b.Postings, uint64(len(list))), list...)
	}
	if err := dictionary.Close(); err != nil {
		return nil, err
	}
	built := b.segment
	built.Dictionary = encoded.Bytes()
	return &built, nil
}
