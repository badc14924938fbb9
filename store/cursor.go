package store

import (
	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store/pairs"
)

// Cursor searches a sorted run, stored or in memory, starting each search from
// where the last one ended. The slices that it returns never change, so calls
// may nest. It belongs to one goroutine. The zero Cursor is empty.
type Cursor struct {
	table table // zero if the block is all there is
	block
	at int
}

// RunCursor returns a cursor over a run in memory.
func RunCursor(run []pairs.Pair) Cursor { return Cursor{block: block{bound: pairs.Max, run: run}} }

// Cursor returns a cursor over a relation in one order.
func (s *Snapshot) Cursor(rel Rel, order Order) Cursor {
	if s.it == nil {
		return RunCursor(s.memory[rel].In(order))
	}
	return Cursor{table: s.table(tableID{rel, order})}
}

// seek moves to the first pair that is not below target within target's block.
func (c *Cursor) seek(target pairs.Pair) {
	if target < c.from || target > c.bound || c.bound == 0 {
		c.block = block{bound: pairs.Max}
		if c.table.snapshot != nil {
			c.block = c.table.blockFor(target)
		}
		c.at = pairs.Seek(c.run, target)
	} else if c.at > 0 && c.run[c.at-1] >= target {
		c.at = pairs.Seek(c.run[:c.at], target)
	} else if c.at < len(c.run) && c.run[c.at] < target {
		c.at += pairs.Gallop(c.run[c.at:], target)
	}
}

// From returns some of the pairs from target on, beginning with the first; nil if there are none.
func (c *Cursor) From(target pairs.Pair) []pairs.Pair {
	for {
		if c.seek(target); c.at < len(c.run) {
			return c.run[c.at:]
		}
		if c.bound == pairs.Max {
			return nil
		}
		target = c.bound + 1
	}
}

// Has reports whether the pair is there.
func (c *Cursor) Has(p pairs.Pair) bool {
	c.seek(p)
	return c.at < len(c.run) && c.run[c.at] == p
}

// First returns the least value of a key, or 0.
func (c *Cursor) First(key ontology.ID) ontology.ID {
	if run := c.From(pairs.Of(key, 0)); len(run) > 0 && run[0].Key() == key {
		return run[0].Value()
	}
	return 0
}

// Scan passes the key's pairs to yield in ascending runs. It returns false if yield did.
func (c *Cursor) Scan(key ontology.ID, yield func([]pairs.Pair) bool) bool {
	for target := pairs.Of(key, 0); ; {
		run := c.From(target)
		group := pairs.Prefix(run, key)
		if len(group) == 0 {
			return true
		}
		last := len(group) < len(run) || c.bound == pairs.Max
		if !yield(group) {
			return false
		}
		if last {
			return true
		}
		target = group[len(group)-1] + 1
	}
}

// All passes every pair to yield in ascending runs. It returns false if yield did.
func (c *Cursor) All(yield func([]pairs.Pair) bool) bool {
	for run := c.From(0); run != nil; run = c.From(run[len(run)-1] + 1) {
		if !yield(run) {
			return false
		}
	}
	return true
}

// Values appends the values of a key to dst, ascending.
func (c *Cursor) Values(dst []ontology.ID, key ontology.ID) []ontology.ID {
	c.Scan(key, func(run []pairs.Pair) bool {
		for _, p := range run {
			dst = append(dst, p.Value())
		}
		return true
	})
	return dst
}

// Estimate counts the pairs of a key, exactly unless they span blocks.
func (c *Cursor) Estimate(key ontology.ID) int {
	run := c.From(pairs.Of(key, 0))
	n := len(pairs.Prefix(run, key))
	if n > 0 && c.bound.Key() == key && c.table.snapshot != nil {
		n += c.table.countOnward(key, c.bound)
	}
	return n
}

// Split divides a set into the pairs that a relation lacks and those that it holds.
func (s *Snapshot) Split(rel Rel, set pairs.Set) (absent, present pairs.Set) {
	if set.Len() == 0 || s.it == nil && s.memory[rel].Len() == 0 {
		return set, pairs.Set{}
	}
	order := set.Order()
	if rel.space >= firstOneWay {
		order = BySubject
	}
	cursor := s.Cursor(rel, order)
	absent = set.Where(order, func(p pairs.Pair) bool { return !cursor.Has(p) })
	return absent, set.Minus(absent)
}
