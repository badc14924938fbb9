package engine

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store/pairs"
	"github.com/gyre-rdf/gyre/store/sparql/internal/algebra"
	"github.com/gyre-rdf/gyre/store/sparql/internal/function"
)

// modify applies ORDER BY, DISTINCT, OFFSET and LIMIT.
func (r *run) modify(it *item, s *algebra.Select, f *frame) operator {
	input := r.input(it, f)
	return func(next step) step {
		if s.Offset == 0 && s.Limit == algebra.NoLimit {
			return r.arrange(input, s, next)
		}
		var seen int64
		more := true
		produce := r.arrange(input, s, func() bool {
			if seen++; seen > s.Offset {
				more = next()
			}
			return more && seen < s.Offset+s.Limit
		})
		return func() bool {
			if seen, more = 0, true; s.Limit > 0 {
				produce()
			}
			return more && !r.halted()
		}
	}
}

func (r *run) arrange(input operator, s *algebra.Select, next step) step {
	switch {
	case len(s.Order) > 0:
		return r.newSorter(s).link(input, next)
	case !s.Distinct:
		return input(next)
	}
	projected, seen := r.columns(s.Project), &rowSet{rows: rows{width: len(s.Project)}}
	produce := input(func() bool {
		_, added := seen.add(r, projected.read())
		return !r.halted() && (!added || next())
	})
	return func() bool {
		seen.reset()
		return produce()
	}
}

// sorter orders rows. Under a LIMIT it keeps only those that can still be among the first.
type sorter struct {
	columns // the projected variables, then the keys
	query   *algebra.Select
	rows    rows
	spare   rows
	seen    rowSet
	wanted  int64
	// cutoff has the keys of the last wanted row, once there are that many.
	cutoff []cachedValue
}

const minSortBatch = 256

func (r *run) newSorter(s *algebra.Select) *sorter {
	vars := slices.Clone(s.Project)
	for _, key := range s.Order {
		vars = append(vars, key.Var)
	}
	return &sorter{
		columns: r.columns(vars), query: s, wanted: s.Offset + s.Limit,
		rows: rows{width: len(vars)}, spare: rows{width: len(vars)},
	}
}

func (s *sorter) link(input operator, next step) step {
	collect, output := input(s.add), s.run.columns(s.query.Project)
	return func() bool {
		s.rows.reset()
		s.cutoff = s.cutoff[:0]
		return collect() && s.sort() && output.replay(&s.rows, next)
	}
}

func (s *sorter) keys(row []ontology.ID) []ontology.ID { return row[len(s.query.Project):] }

func (s *sorter) add() bool {
	row := s.read()
	if len(s.cutoff) > 0 && !s.beforeCutoff(s.keys(row)) {
		return true
	}
	if s.rows.append(s.run, row); int64(s.rows.count)/2 < max(s.wanted, minSortBatch) {
		return !s.run.halted()
	}
	if s.sort() && int64(s.rows.count) == s.wanted {
		s.cutoff = s.cutoff[:0]
		for _, id := range s.keys(s.rows.at(s.rows.count - 1)) {
			s.cutoff = append(s.cutoff, cachedValue{id, *s.run.terms.value(id)})
		}
	}
	return !s.run.halted()
}

func (s *sorter) beforeCutoff(keys []ontology.ID) bool {
	for i, id := range keys {
		if id == s.cutoff[i].id {
			continue
		}
		if order := function.Rank(s.run.terms.value(id), &s.cutoff[i].value); order != 0 {
			return order > 0 == s.query.Order[i].Descending
		}
	}
	return false
}

// sort leaves the wanted rows in order. It ranks each key's distinct values
// once, and then sorts integers, stably and from the last key to the first.
func (s *sorter) sort() bool {
	r, n := s.run, s.rows.count
	const bytesPerRow = 2*8 + 3*4
	defer r.reserve(-n * bytesPerRow)
	if !r.reserve(n * bytesPerRow) {
		return false
	}
	order, reordered, ranked := make([]uint32, n), make([]uint32, n), make([]pairs.Pair, n)
	for i := range order {
		order[i] = uint32(i)
	}
	for k, key := range slices.Backward(s.query.Order) {
		ranks := s.ranks(len(s.query.Project) + k)
		if r.halted() {
			return false
		}
		for position, i := range order {
			rank := ranks[i]
			if key.Descending {
				rank = ontology.ID(n) - rank
			}
			ranked[position] = pairs.Of(rank, ontology.ID(position))
		}
		for position, p := range pairs.Sort(ranked) {
			reordered[position] = order[p.Value()]
		}
		order, reordered = reordered, order
	}
	s.spare.reset()
	s.resetSeen(len(s.query.Project))
	for _, i := range order {
		row, added := s.rows.at(int(i)), true
		if s.query.Distinct {
			_, added = s.seen.add(r, row[:s.seen.width])
		}
		if added && int64(s.spare.count) < s.wanted {
			s.spare.append(r, row)
		}
	}
	s.rows, s.spare = s.spare, s.rows
	return !r.halted()
}

func (s *sorter) resetSeen(width int) {
	s.seen.reset()
	s.seen.width = width
}

type sortKey struct {
	abbreviation uint64
	index        int
}

// ranks gives each row a number that orders as its value in a column does.
func (s *sorter) ranks(column int) []ontology.ID {
	r, ranks := s.run, make([]ontology.ID, s.rows.count)
	s.resetSeen(1)
	for i := range ranks {
		index, _ := s.seen.add(r, s.rows.at(i)[column:column+1])
		ranks[i] = ontology.ID(index)
	}
	size := s.seen.count * int(unsafe.Sizeof(function.Value{})+2*unsafe.Sizeof(sortKey{}))
	defer r.reserve(-size)
	if !r.reserve(size) {
		return nil
	}
	values := make([]function.Value, s.seen.count)
	for i := 0; i < len(values) && !r.halted(); i++ {
		values[i] = function.Of(r.terms.term(s.seen.cells[i]))
	}
	order := make([]sortKey, len(values))
	for i, key := range function.Abbreviate(values) {
		order[i] = sortKey{key, i}
	}
	compare := func(a, b sortKey) int {
		if a.abbreviation != b.abbreviation || r.halted() {
			return cmp.Compare(a.abbreviation, b.abbreviation)
		}
		return function.Rank(&values[a.index], &values[b.index])
	}
	slices.SortFunc(order, compare)
	rankOf, rank := make([]ontology.ID, len(order)), ontology.ID(0)
	for position, key := range order {
		if position > 0 && compare(order[position-1], key) != 0 {
			rank++
		}
		rankOf[key.index] = rank
	}
	for i, index := range ranks {
		ranks[i] = rankOf[index]
	}
	return ranks
}
