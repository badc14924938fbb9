package syntax

import (
	"maps"
	"sync"

	"github.com/gyre-rdf/gyre/ontology"
)

// document gathers one input's blocks, in order, for a batch.
type document struct {
	Options
	batch    *ontology.Batch
	graph    ontology.ID // Options.Graph in the batch
	runs     []ontology.Run
	prefixes ontology.Prefixes
	blanks   blankNodes

	// resources and literals translate the IDs of the block being merged.
	resources, literals []ontology.ID
	named, labels       []ontology.Term // scratch for translate

	merging sync.WaitGroup
	spare   *block // the one that swap is merging
}

func newDocument(batch *ontology.Batch, opts Options) *document {
	d := &document{Options: opts, batch: batch, graph: batch.Terms.Intern(opts.Graph), prefixes: ontology.Prefixes{}}
	d.resources = make([]ontology.ID, ontology.FirstFreeID)
	for id := range ontology.FirstFreeID {
		d.resources[id] = id
	}
	d.resources[0] = d.graph
	if d.graph != 0 {
		d.runs = append(d.runs, ontology.Run{Graph: d.graph})
	}
	return d
}

// merge renumbers a block's quads for the batch. New terms keep their order.
func (d *document) merge(b *block) {
	resources, literals := b.terms.Limits()
	d.resources = d.translate(d.resources[:ontology.FirstFreeID], b, ontology.FirstFreeID, resources)
	d.literals = d.translate(d.literals[:0], b, ontology.LiteralBit, literals)

	triples := make([]ontology.IDTriple, len(b.triples))
	sides := [2][]ontology.ID{d.resources, d.literals}
	for i, t := range b.triples {
		triples[i] = ontology.IDTriple{S: d.resources[t.S], P: d.resources[t.P], O: sides[t.O/ontology.LiteralBit][t.O.Index()]}
	}
	var run graphStart
	for _, next := range append(b.graphs, graphStart{index: len(triples)}) {
		if run.graph != 0 || next.index > run.index {
			d.runs = append(d.runs, ontology.Run{Graph: d.resources[run.graph], Triples: triples[run.index:next.index:next.index]})
		}
		run = next
	}
}

// translate appends the batch's IDs for a range of a block's.
func (d *document) translate(ids []ontology.ID, b *block, from, to ontology.ID) []ontology.ID {
	d.named, d.labels = d.named[:0], d.labels[:0]
	for id := from; id < to; id++ {
		t := b.terms.Term(id)
		if t.IsBlank() {
			t, d.labels = "", append(d.labels, t)
		}
		d.named = append(d.named, t)
	}
	start := len(ids)
	ids = d.batch.Terms.InternAll(ids, d.named)
	blanks := d.blanks.reserve(&d.batch.Terms, d.labels)
	for i := start; len(blanks) > 0; i++ {
		if ids[i] == 0 {
			ids[i], blanks = blanks[0], blanks[1:]
		}
	}
	return ids
}

// swap merges a block in the background and returns an empty one.
func (d *document) swap(full *block) *block {
	d.merging.Wait()
	empty := d.spare
	if empty == nil {
		empty = new(block)
	}
	empty.reset()
	d.spare = full
	d.merging.Go(func() { d.merge(full) })
	return empty
}

// mergeLast merges the block that follows those given to swap.
func (d *document) mergeLast(b *block) {
	d.merging.Wait()
	d.merge(b)
}

// finish names the blank nodes and, if the document was sound, adds it to the batch.
func (d *document) finish(identity string, sound bool) {
	d.merging.Wait()
	d.blanks.name(&d.batch.Terms, d.runs, identity, d.KeepLabels && sound)
	if !sound {
		return
	}
	d.batch.Runs = append(d.batch.Runs, d.runs...)
	if d.batch.Prefixes == nil && len(d.prefixes) > 0 {
		d.batch.Prefixes = ontology.Prefixes{}
	}
	maps.Copy(d.batch.Prefixes, d.prefixes)
}
