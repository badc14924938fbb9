package syntax

import (
	"io"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
)

// Writer writes a document as its quads arrive. It buffers, so the output needs no buffer of its own.
type Writer interface {
	// Write adds a quad that ValidateQuad accepts, as all do that come from a
	// reader or a store. N-Triples and Turtle leave out its graph. It keeps none of the terms.
	Write(ontology.Quad) error
	// Close completes the document. It does not close the output.
	Close() error
}

// NewWriter returns a Writer for N-Triples, N-Quads, Turtle or TriG. The last
// two group consecutive statements, and declare those of the prefixes that they use.
func NewWriter(out io.Writer, notation Notation, prefixes ontology.Prefixes) (Writer, error) {
	known, _ := ParseNotation(string(notation))
	switch known {
	case NTriples, NQuads:
		return &lineWriter{output{out: out}, known == NQuads}, nil
	case Turtle, TriG:
		return newTurtleWriter(out, known == TriG, prefixes), nil
	}
	return nil, fault.New(fault.Input, "unknown_format", "gyre cannot write the format %q", notation).WithFix("use nt, nq, ttl or trig")
}

// flushBytes is how much a writer gathers before it writes.
const flushBytes = 128 << 10

// output is a buffer whose first write error sticks.
type output struct {
	out    io.Writer
	buffer []byte
	err    error
}

func (o *output) flush() error {
	if o.err == nil && len(o.buffer) > 0 {
		_, o.err = o.out.Write(o.buffer)
	}
	o.buffer = o.buffer[:0]
	return o.err
}

type lineWriter struct {
	output
	quads bool
}

func (w *lineWriter) Write(q ontology.Quad) error {
	line := append(append(w.buffer, q.S...), ' ')
	line = append(append(line, q.P...), ' ')
	line = appendValid(line, q.O)
	if w.quads && q.G != "" {
		line = append(append(line, ' '), q.G...)
	}
	if w.buffer = append(line, " .\n"...); len(w.buffer) >= flushBytes {
		return w.flush()
	}
	return w.err
}

func (w *lineWriter) Close() error { return w.flush() }
