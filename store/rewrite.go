package store

import (
	"encoding/binary"
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store/pairs"
	"github.com/gyre-rdf/gyre/store/parallel"
)

// largeEdit is the size from which memory matters more than what is kept for the next use.
const largeEdit = 1 << 21

// rewrite works out, in key order, the writes that apply edits to the snapshot.
// Blocks are copied on write, so a read never has anything to merge.
func (s *Snapshot) rewrite(edits map[Rel]edit) []tableWriter {
	writers := s.appendWriters(make([]tableWriter, 0, 2*len(edits)+4), edits)
	return s.appendWriters(writers, s.hintEdits(writers))
}

func (s *Snapshot) appendWriters(writers []tableWriter, edits map[Rel]edit) []tableWriter {
	first, work := len(writers), 0
	type relEdit struct {
		Rel
		edit
	}
	sorted := make([]relEdit, 0, len(edits))
	for rel, e := range edits {
		sorted = append(sorted, relEdit{rel, e})
	}
	slices.SortFunc(sorted, func(a, b relEdit) int { return a.compare(b.Rel) })
	for _, r := range sorted {
		// Often nothing is inferred, and the closure gains the very set that was asserted.
		hinted := r.space == spaceAsserted && r.graph == 0 && edits[Closure(r.predicate)].add == r.add
		for _, order := range r.orders() {
			writers = append(writers, tableWriter{snapshot: s, id: tableID{r.Rel, order}, edit: r.edit, hinted: hinted})
			work += r.add.Len() + r.remove.Len() + blockPairs/4
		}
	}
	parallel.LargestFirst(len(writers)-first, work, func(i int) int { return writers[first+i].size() }, func(i int) { writers[first+i].apply() })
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
	blocks         []block // the same as entries, decoded, unless the edit is large

	// hinted says that another table's writer sees to the hints of the predicate.
	hinted                     bool
	predicateHints, graphHints []ontology.ID
}

// update brings the table's memo up to date with the writes, and returns the bytes that this adds.
func (w *tableWriter) update(memos map[tableID]*tableMemo) (growth int) {
	memo := memos[w.id]
	if memo == nil || w.before.pairs == 0 || w.size() > largeEdit {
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
	if predicates, graphs := hintsOf(w.id); predicates != 0 {
		if !w.hinted {
			w.predicateHints = hintKeys(predicates, add)
		}
		if graphs != 0 {
			w.graphHints = hintKeys(graphs, add)
		}
	}
	if w.size() > largeEdit {
		defer func() { w.blocks = nil; w.add.Trim(w.id.order) }()
	}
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
	var buffer []byte // what one piece leaves over serves the next
	for from := old.from; pieces > 0; pieces, stamp = pieces-1, stamp-1 {
		piece, bound := run[:len(run)/pieces], old.bound
		if run = run[len(piece):]; pieces > 1 {
			bound = piece[len(piece)-1]
		}
		if likely := 40 + 4*len(piece); cap(buffer) < likely {
			buffer = make([]byte, 0, likely*min(pieces, 32))
		}
		encoded := w.id.appendBlockKey(buffer, bound)
		encoded = binary.AppendUvarint(binary.BigEndian.AppendUint64(encoded, stamp), uint64(from))
		encoded = pairs.Pack(encoded, piece)
		buffer = encoded[len(encoded):]
		w.entries = append(w.entries, entry{encoded[:blockKeyLen], encoded[blockKeyLen:]})
		w.blocks = append(w.blocks, block{from, bound, piece})
		w.counts.keyChanges += pairs.KeyChanges(piece)
		from = bound + 1
	}
}
