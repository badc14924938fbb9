package engine

import (
	"math/bits"
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store/sparql/internal/algebra"
)

// rows is a list of rows of one width.
type rows struct {
	width, count int
	cells        []ontology.ID
}

func (t *rows) at(i int) []ontology.ID { return t.cells[i*t.width : (i+1)*t.width] }

func (t *rows) append(r *run, row []ontology.ID) {
	t.cells = push(r, t.cells, row...)
	t.count++
}

func (t *rows) reset() { t.cells, t.count = t.cells[:0], 0 }

// rowSet keeps distinct rows, in the order of their arrival.
type rowSet struct {
	rows
	slots []uint32 // open addressing; each has a row's index plus one
	shift uint8
}

const minSlots = 16

// slot returns the slot that has a row, or the empty one where it belongs.
func (s *rowSet) slot(row []ontology.ID) *uint32 {
	var hash uint64
	for _, id := range row {
		hash = (bits.RotateLeft64(hash, 29) ^ uint64(id)) * 0x9E3779B97F4A7C15
	}
	for i := int(hash >> s.shift); ; i = (i + 1) & (len(s.slots) - 1) {
		if held := &s.slots[i]; *held == 0 || slices.Equal(s.at(int(*held-1)), row) {
			return held
		}
	}
}

// find returns a row's index, or -1.
func (s *rowSet) find(row []ontology.ID) int {
	if s.count == 0 {
		return -1
	}
	return int(*s.slot(row)) - 1
}

// add returns a row's index, and whether it is new.
func (s *rowSet) add(r *run, row []ontology.ID) (index int, added bool) {
	if 2*s.count >= len(s.slots) {
		s.grow(r)
	}
	held := s.slot(row)
	if added = *held == 0; added {
		s.append(r, row)
		*held = uint32(s.count)
	}
	return int(*held - 1), added
}

func (s *rowSet) grow(r *run) {
	size := max(minSlots, 4*len(s.slots))
	if len(s.slots) >= 1<<20 {
		size /= 2
	}
	if size > cap(s.slots) {
		r.reserve(4 * (size - cap(s.slots)))
		s.slots = make([]uint32, size)
	} else {
		s.slots = s.slots[:size]
		clear(s.slots)
	}
	s.shift = uint8(64 - bits.TrailingZeros(uint(size)))
	for i := range s.count {
		*s.slot(s.at(i)) = uint32(i + 1)
	}
}

// reset empties the set, in time that follows the number of its rows.
func (s *rowSet) reset() {
	if len(s.slots) > minSlots+16*s.count {
		s.slots = s.slots[:0]
	}
	clear(s.slots)
	s.rows.reset()
}

// columns moves values between the current row and the rows of a table.
type columns struct {
	run  *run
	vars []algebra.Var
	// values is what the last call of read found.
	values []ontology.ID
}

func (r *run) columns(vars []algebra.Var) columns {
	return columns{r, vars, make([]ontology.ID, len(vars))}
}

func (c *columns) read() []ontology.ID {
	for i, v := range c.vars {
		c.values[i] = c.run.row[v]
	}
	return c.values
}

// restore puts back what read found.
func (c *columns) restore() {
	for i, v := range c.vars {
		c.run.row[v] = c.values[i]
	}
}

// merge sets the current row to what read found plus the given values, if the two agree.
func (c *columns) merge(values []ontology.ID) bool {
	for i, v := range c.vars {
		switch had := c.values[i]; {
		case had == 0:
			c.run.row[v] = values[i]
		case values[i] != 0 && values[i] != had:
			return false
		}
	}
	return true
}

// replay joins the current row with each of the rows.
func (c *columns) replay(t *rows, next step) bool {
	c.read()
	more := true
	for i := 0; more && i < t.count; i++ {
		more = !c.run.halted() && (!c.merge(t.at(i)) || next())
	}
	c.restore()
	return more
}
