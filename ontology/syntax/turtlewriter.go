package syntax

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
)

// turtleWriter writes a section at a time: the prefixes that it is the first
// to use, then its statements. Most documents are a single section.
type turtleWriter struct {
	output
	trig     bool
	names    *Abbreviator
	declared int // how many of the used prefixes are
	started  bool

	body                      []byte
	graph, subject, predicate []byte // of the statement that is open; no subject if none is
}

func newTurtleWriter(out io.Writer, trig bool, prefixes ontology.Prefixes) *turtleWriter {
	return &turtleWriter{output: output{out: out}, trig: trig, names: NewAbbreviator(prefixes)}
}

func (w *turtleWriter) Write(q ontology.Quad) error {
	if !w.trig {
		q.G = ""
	}
	sameGraph := string(w.graph) == string(q.G)
	sameSubject := sameGraph && string(w.subject) == string(q.S)
	if len(w.body) >= 2*flushBytes || len(w.body) >= flushBytes && !sameSubject {
		w.endSection()
		sameGraph, sameSubject = q.G == "", false
	}
	switch {
	case sameSubject && string(w.predicate) == string(q.P):
		w.body = append(w.body, ',')
		w.newLine(2)
	case sameSubject:
		w.body = append(w.body, " ;"...)
		w.newLine(1)
		w.verb(q.P)
	default:
		w.endStatement()
		if !sameGraph {
			w.endGraph()
		}
		if w.started {
			w.body = append(w.body, '\n')
		}
		if !sameGraph && q.G != "" {
			w.body, w.graph = append(w.names.Append(w.body, q.G), " {\n"...), append(w.graph, q.G...)
		}
		w.indent(0)
		w.body, w.subject, w.started = append(w.names.Append(w.body, q.S), ' '), append(w.subject, q.S...), true
		w.verb(q.P)
	}
	w.body = w.names.Append(w.body, q.O)
	return w.err
}

func (w *turtleWriter) verb(predicate ontology.Term) {
	if w.predicate = append(w.predicate[:0], predicate...); predicate == ontology.RDFType {
		w.body = append(w.body, "a "...)
	} else {
		w.body = append(w.names.Append(w.body, predicate), ' ')
	}
}

func (w *turtleWriter) newLine(level int) {
	w.body = append(w.body, '\n')
	w.indent(level)
}

func (w *turtleWriter) indent(level int) {
	if len(w.graph) > 0 {
		level++
	}
	for range level {
		w.body = append(w.body, "    "...)
	}
}

func (w *turtleWriter) endStatement() {
	if len(w.subject) > 0 {
		w.body, w.subject = append(w.body, " .\n"...), w.subject[:0]
	}
}

func (w *turtleWriter) endGraph() {
	if len(w.graph) > 0 {
		w.body, w.graph = append(w.body, "}\n"...), w.graph[:0]
	}
}

func (w *turtleWriter) endSection() {
	w.endStatement()
	w.endGraph()
	fresh := w.names.used[w.declared:]
	slices.SortFunc(fresh, func(a, b *abbreviation) int { return cmp.Compare(a.prefix, b.prefix) })
	for _, short := range fresh {
		w.buffer = fmt.Appendf(w.buffer, "@prefix %s: <%s> .\n", short.prefix, short.namespace)
	}
	if len(fresh) > 0 && w.body[0] != '\n' {
		w.buffer = append(w.buffer, '\n')
	}
	w.buffer, w.body, w.declared = append(w.buffer, w.body...), w.body[:0], len(w.names.used)
	w.err = w.flush()
}

func (w *turtleWriter) Close() error {
	w.endSection()
	return w.err
}
