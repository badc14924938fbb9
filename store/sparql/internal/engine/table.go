package engine

import (
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store/sparql/internal/algebra"
)

// table is solutions in memory. It joins them with the current row by hashing
// on the columns in which both have values.
type table struct {
	columns
	rows    rows
	gaps    uint64 // a bit for each column that some row leaves unbound
	indexes []*hashIndex
	probed  bool
	// overlapping leaves out the rows that share no bound variable with the current one.
	overlapping bool
	keys        *valueIndex // if the rows are found by a computed key instead
}

// chains links the rows that have one key.
type chains struct {
	keys        rowSet
	first, rest []int32 // by key and by row; -1 ends a chain
}

func (c *chains) reset(width int) {
	c.keys.reset()
	c.keys.width, c.first, c.rest = width, c.first[:0], c.rest[:0]
}

// link adds the next row.
func (c *chains) link(r *run, key []ontology.ID) {
	at, added := c.keys.add(r, key)
	if added {
		c.first = push(r, c.first, -1)
	}
	c.rest, c.first[at] = push(r, c.rest, c.first[at]), int32(len(c.rest))
}

func (c *chains) each(key []ontology.ID, try func(row int) bool) bool {
	if at := c.keys.find(key); at >= 0 {
		for i := c.first[at]; i >= 0; i = c.rest[i] {
			if !try(int(i)) {
				return false
			}
		}
	}
	return true
}

// hashIndex chains the rows that agree on some of the first 64 columns.
type hashIndex struct {
	chains
	mask uint64
	key  []ontology.ID
}

func (r *run) newTable(vars []algebra.Var) *table {
	return &table{columns: r.columns(vars), rows: rows{width: len(vars)}}
}

func boundColumns(row []ontology.ID) (mask uint64) {
	for i, id := range row {
		if id != 0 {
			mask |= 1 << i
		}
	}
	return mask
}

func (t *table) add(row []ontology.ID) {
	t.rows.append(t.run, row)
	if t.gaps |= ^boundColumns(row); t.keys != nil {
		t.keys.add(t.run)
	}
}

func (t *table) reset() {
	t.rows.reset()
	t.gaps, t.probed = 0, false
	for _, index := range t.indexes {
		index.keys.reset()
	}
	if t.keys != nil {
		t.keys.reset()
	}
}

func (x *hashIndex) keyOf(row []ontology.ID) []ontology.ID {
	x.key = x.key[:0]
	for i, id := range row {
		if x.mask>>i&1 != 0 {
			x.key = append(x.key, id)
		}
	}
	return x.key
}

func (t *table) index(mask uint64) *hashIndex {
	at := slices.IndexFunc(t.indexes, func(x *hashIndex) bool { return x.mask == mask })
	if at < 0 {
		at, t.indexes = len(t.indexes), append(t.indexes, &hashIndex{mask: mask})
	}
	x := t.indexes[at]
	if x.keys.count > 0 {
		return x
	}
	x.reset(len(x.keyOf(t.values)))
	for i := range t.rows.count {
		if x.link(t.run, x.keyOf(t.rows.at(i))); t.run.halted() {
			break
		}
	}
	return x
}

func (t *table) join(next step) bool {
	const few = 8
	mask, more := boundColumns(t.read())&^t.gaps, true
	try := func(i int) bool {
		row := t.rows.at(i)
		return !t.run.halted() && (t.overlapping && !overlap(row, t.values) || !t.merge(row) || next())
	}
	switch {
	case t.keys != nil && t.keys.canFind(t.run):
		more = t.keys.find(t.run, try)
	case t.overlapping && !overlap(t.values, t.values):
	case mask == 0 || t.rows.count <= few || !t.probed:
		for i := 0; more && i < t.rows.count; i++ {
			more = try(i)
		}
	default:
		x := t.index(mask)
		more = x.each(x.keyOf(t.values), try)
	}
	t.probed = true
	t.restore()
	return more
}

func overlap(a, b []ontology.ID) bool {
	for i := range a {
		if a[i] != 0 && b[i] != 0 {
			return true
		}
	}
	return false
}

func (r *run) values(v *algebra.Values) operator {
	t := r.newTable(v.Vars)
	for _, row := range v.Rows {
		for i, term := range row {
			t.values[i] = r.terms.id(term)
		}
		if t.add(t.values); r.halted() {
			break
		}
	}
	return func(next step) step { return func() bool { return t.join(next) } }
}

// isolate evaluates a pattern into a table, with no values from the current row
// but the pinned ones and those of keep. It does so again only when they change.
func (r *run) isolate(it *item, f *frame, keep algebra.Vars, t *table) operator {
	watched := it.Mentioned.Intersect(f.pinned.Union(keep)).Minus(r.given).List()
	hidden := r.columns(it.Mentioned.Intersect(f.joined).Minus(keep).List())
	inner := frame{
		certain: f.fixed.Union(keep), joined: keep, pinned: f.pinned, fixed: f.fixed,
		rows: 1, once: true, repeated: len(watched) > 0, trace: f.trace,
	}
	fill := r.traced(it, &inner, r.soleFanout(it, &inner))(func() bool {
		t.add(t.read())
		return !r.halted()
	})
	filledFor, filled := make([]ontology.ID, len(watched)), false
	return func(next step) step {
		return func() bool {
			for i, v := range watched {
				id := r.row[v]
				if !r.pinned[v] && !keep.Has(v) {
					id = 0
				}
				filledFor[i], filled = id, filled && filledFor[i] == id
			}
			if !filled {
				hidden.read()
				for _, v := range hidden.vars {
					if !r.pinned[v] {
						r.row[v] = 0
					}
				}
				t.reset()
				fill()
				hidden.restore()
				filled = true
			}
			return !r.halted() && t.join(next)
		}
	}
}
