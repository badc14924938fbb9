package store

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/gyre-rdf/gyre/store/pairs"
	"github.com/gyre-rdf/gyre/store/parallel"
)

// rewrite works out, in key order, the writes that apply edits to the snapshot.
// Blocks are copied on write, so a read never has anything to merge.
func (s *Snapshot) rewrite(edits map[Rel]edit) []tableWriter {
	writers := make([]tableWriter, 0, 2*len(edits))
	work := 0
	for _, rel := range slices.SortedFunc(maps.Keys(edits), Rel.compare) {
		for _, order := range rel.orders() {
			w := tableWriter{snapshot: s, id: tableID{rel, order}, edit: edits[rel]}
			writers = append(writers, w)
			work += w.size() + blockPairs/4
		}
	}
	largestFirst := make([]*tableWriter, len(writers))
	for i := range writers {
		largestFirst[i] = &writers[i]
	}
	slices.SortFunc(largestFirst, func(a, b *tableWriter) int { return cmp.Compare(b.size(), a.size()) })
	parallel.Each(len(writers), work, func(i int) { largestFirst[i].apply() })
	return writers
}

func entriesOf(writers []tableWriter) []entry {
	entries := make([]entry, 0, 2*len(writers))
	for _, w := range writers {
		entries = append(entries, w.entries...)
	}
	return entries
}

// tableWriter applies an edit to one table.
type tableWriter struct {
	snapshot *Snapshot
	id       tableID
	edit
	before, counts counts
	entries        []entry
	blocks         []block // the same as entries, decoded
}

// update brings the table's memo up to date with the writes, and returns the bytes that this adds.
func (w *tableWriter) update(memos map[tableID]*tableMemo) (growth int) {
	memo := memos[w.id]
	if memo == nil || w.before.pairs == 0 {
		memo, growth = new(tableMemo), 200
		memos[w.id] = memo
	}
	memo.counts, memo.counted, memo.groups = w.counts, true, nil
	for _, b := range w.blocks {
		if len(b.run) > 0 {
			growth += memo.put(b)
		} else if i := memo.find(b.bound); i < len(memo.blocks) && memo.blocks[i].bound == b.bound {
			memo.blocks = slices.Delete(memo.blocks, i, i+1) // its range falls to the next block
		}
	}
	return growth
}

func (w *tableWriter) size() int { return w.add.Len() + w.remove.Len() }

func (w *tableWriter) apply() {
	add, remove := w.add.In(w.id.order), w.remove.In(w.id.order)
	stored := w.snapshot.table(w.id)
	if w.snapshot.it != nil {
		w.before = stored.readCounts()
	}
	before := w.before
	w.counts = before
	w.entries = make([]entry, 1, 2+len(add)/blockPairs) // the header sorts first
	for len(add)+len(remove) > 0 {
		old := block{bound: pairs.Max}
		if before.pairs > 0 {
			old = stored.blockFor(min(firstOf(add), firstOf(remove)))
		}
		adding, removing := upTo(&add, old.bound), upTo(&remove, old.bound)
		kept := pairs.Subtract(old.run, removing)
		if run := pairs.Merge(kept, adding); len(kept) < len(old.run) || len(run) > len(kept) {
			w.replace(old, run)
		}
	}
	switch {
	case w.counts != before && w.counts.pairs >= headerFrom:
		value := binary.AppendUvarint(make([]byte, 0, 10), uint64(w.counts.pairs))
		w.entries[0] = entry{w.id.appendKey(nil), binary.AppendUvarint(value, uint64(w.counts.keyChanges))}
	case w.counts != before && before.pairs >= headerFrom:
		w.entries[0] = entry{key: w.id.appendKey(nil)}
	default:
		w.entries = w.entries[1:]
	}
}

func firstOf(run []pairs.Pair) pairs.Pair {
	if len(run) == 0 {
		return pairs.Max
	}
	return run[0]
}

// upTo cuts the pairs that do not pass bound off the front of a run.
func upTo(run *[]pairs.Pair, bound pairs.Pair) []pairs.Pair {
	n := len(*run)
	if bound < pairs.Max {
		n = pairs.Gallop(*run, bound+1)
	}
	front := (*run)[:n]
	*run = (*run)[n:]
	return front
}

// replace writes run in place of a block, as one block or as several of equal size.
func (w *tableWriter) replace(old block, run []pairs.Pair) {
	w.counts.pairs += len(run) - len(old.run)
	w.counts.keyChanges -= pairs.KeyChanges(old.run)
	if len(run) == 0 {
		w.entries = append(w.entries, entry{key: w.id.appendBlockKey(nil, old.bound)})
		w.blocks = append(w.blocks, block{bound: old.bound})
		return
	}
	pieces := 1
	if len(run) > maxBlockPairs {
		pieces = (len(run) + blockPairs - 1) / blockPairs
	}
	stamp := w.snapshot.store.stamps.Add(uint64(pieces))
	var buffer [4096]byte
	for from := old.from; pieces > 0; pieces, stamp = pieces-1, stamp-1 {
		piece, bound := run[:len(run)/pieces], old.bound
		if run = run[len(piece):]; pieces > 1 {
			bound = piece[len(piece)-1]
		}
		encoded := w.id.appendBlockKey(buffer[:0], bound)
		encoded = binary.AppendUvarint(binary.BigEndian.AppendUint64(encoded, stamp), uint64(from))
		kept := slices.Clone(pairs.Pack(encoded, piece))
		w.entries = append(w.entries, entry{kept[:blockKeyLen], kept[blockKeyLen:]})
		w.blocks = append(w.blocks, block{from, bound, piece})
		w.counts.keyChanges += pairs.KeyChanges(piece)
		from = bound + 1
	}
}
