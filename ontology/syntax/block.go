package syntax

import (
	"strconv"

	"github.com/gyre-rdf/gyre/ontology"
)

// blockBytes is about how much input goes into one block: little enough that
// the block's dictionary stays in a core's own cache.
const blockBytes = 512 << 10

// block is a stretch of a document, numbered by a dictionary of its own. A
// parser fills it without touching the batch, whose much larger dictionary is
// then asked once for each distinct term, perhaps on another core. Every term
// in it is valid.
type block struct {
	terms   ontology.Dictionary
	triples []ontology.IDTriple
	graphs  []graphStart
	scratch []byte
}

// graphStart says that triples are in a graph from an index on.
type graphStart struct {
	graph ontology.ID
	index int
}

func (b *block) reset() {
	b.terms.Reset()
	b.triples, b.graphs = b.triples[:0], b.graphs[:0]
}

// enter puts the triples that follow in a graph. They start in the default one.
func (b *block) enter(graph ontology.ID) {
	var current ontology.ID
	if n := len(b.graphs); n > 0 {
		current = b.graphs[n-1].graph
	}
	if graph != current {
		b.graphs = append(b.graphs, graphStart{graph, len(b.triples)})
	}
}

func (b *block) add(s, p, o ontology.ID) {
	b.triples = append(b.triples, ontology.IDTriple{S: s, P: p, O: o})
}

// iri numbers an IRI that is given in two parts.
func (b *block) iri(namespace, local string) ontology.ID {
	b.scratch = append(append(append(append(b.scratch[:0], '<'), namespace...), local...), '>')
	return b.terms.InternBytes(b.scratch)
}

func (b *block) blank(label string) ontology.ID {
	b.scratch = append(append(b.scratch[:0], "_:"...), label...)
	return b.terms.InternBytes(b.scratch)
}

// anonymousMark begins the label of a node that was written without one. No real label can.
const anonymousMark = "-"

// anonymous numbers the document's nth blank node without a label.
func (b *block) anonymous(n int) ontology.ID { return b.blank(anonymousMark + strconv.Itoa(n)) }

// literal numbers a literal with a language tag, a datatype or neither.
func (b *block) literal(text, lang string, datatype ontology.Term) ontology.ID {
	b.scratch = append(append(append(b.scratch[:0], '"'), text...), '"')
	if lang != "" {
		b.scratch = ontology.AppendLang(append(b.scratch, '@'), lang)
	} else if datatype != "" && datatype != ontology.XSDString {
		b.scratch = append(append(b.scratch, "^^"...), datatype...)
	}
	return b.terms.InternBytes(b.scratch)
}

// list builds an rdf:List an item at a time.
type list struct{ head, last ontology.ID }

func (b *block) extend(l *list, cell, item ontology.ID) {
	if l.head == 0 {
		l.head = cell
	} else {
		b.add(l.last, b.terms.Intern(ontology.RDFRest), cell)
	}
	b.add(cell, b.terms.Intern(ontology.RDFFirst), item)
	l.last = cell
}

// end closes a list and returns its head.
func (b *block) end(l *list) ontology.ID {
	empty := b.terms.Intern(ontology.RDFNil)
	if l.head == 0 {
		return empty
	}
	b.add(l.last, b.terms.Intern(ontology.RDFRest), empty)
	return l.head
}
