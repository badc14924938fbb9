// Package results writes the answers of SPARQL queries as they are computed:
// in the four W3C result formats, as a table for a terminal, and as RDF.
package results

import (
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/store/sparql"
)

// Format is a way to write an answer. The zero Format is Turtle for a graph and Table for the rest.
type Format string

// The formats. The last two are only for graphs, which the others write as
// rows of subject, predicate and object.
const (
	JSON     Format = "json"
	XML      Format = "xml"
	CSV      Format = "csv"
	TSV      Format = "tsv"
	Table    Format = "table"
	Turtle   Format = Format(syntax.Turtle)
	NTriples Format = Format(syntax.NTriples)
)

// For returns the formats that are made for a form of answer, the most usual first.
func For(form sparql.Form) []Format {
	if form == sparql.FormGraph {
		return []Format{Turtle, NTriples}
	}
	return []Format{JSON, XML, CSV, TSV, Table}
}

// MediaType returns the format's media type, without parameters. All are written in UTF-8.
func (f Format) MediaType() string {
	switch f {
	case JSON:
		return "application/sparql-results+json"
	case XML:
		return "application/sparql-results+xml"
	case CSV:
		return "text/csv"
	case TSV:
		return "text/tab-separated-values"
	case Table:
		return "text/plain"
	}
	return syntax.Notation(f).MediaType()
}

// ParseFormat accepts a format's name or media type. The empty string gives the zero Format.
func ParseFormat(name string) (Format, error) {
	lower := strings.ToLower(name)
	for _, f := range For(sparql.FormSelect) {
		if lower == string(f) || lower == f.MediaType() {
			return f, nil
		}
	}
	if notation, err := syntax.ParseNotation(name); err == nil && (name == "" || slices.Contains(For(sparql.FormGraph), Format(notation))) {
		return Format(notation), nil
	}
	return "", fault.New(fault.Input, "unknown_format", "%q is not a format for query results", name).
		WithFix("use table, json, csv, tsv or xml, or ttl or nt for a graph")
}

// encoder appends the parts of one document.
type encoder interface {
	head(dst []byte) []byte
	row(dst []byte, row []ontology.Term) ([]byte, error)
	tail(dst []byte) []byte
	// boolean appends the whole answer to an ASK.
	boolean(dst []byte, answer string) []byte
}

// flushBytes is how much a Writer gathers before it writes.
const flushBytes = 64 << 10

// buffers spares each answer the growing of its own.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Writer is a sparql.Sink that writes one answer. It buffers, so a query that
// fails early writes nothing, and the output needs no buffer of its own.
type Writer struct {
	out    io.Writer
	format Format

	graph   syntax.Writer
	encoder encoder
	ask     bool
	hasRows bool
	buffer  []byte
}

// NewWriter returns a Writer. Close it once the query has succeeded, and not
// otherwise, so that a partial answer never looks whole.
func NewWriter(out io.Writer, format Format) *Writer { return &Writer{out: out, format: format} }

// Head implements sparql.Sink.
func (w *Writer) Head(head sparql.Head) error {
	format, err := ParseFormat(string(w.format))
	if err != nil {
		return err
	}
	vars, isGraph := head.Vars, head.Form == sparql.FormGraph
	if isGraph {
		vars = []string{"subject", "predicate", "object"}
	}
	*w = Writer{out: w.out, format: format, ask: head.Form == sparql.FormAsk}
	switch {
	case format == JSON:
		w.encoder = newJSON(vars)
	case format == XML:
		w.encoder = xmlEncoder(vars)
	case format == CSV:
		w.encoder = csvEncoder(vars)
	case format == TSV:
		w.encoder = tsvEncoder{vars, syntax.NewAbbreviator(nil)}
	case format == Table || format == "" && !isGraph:
		w.encoder = &table{vars: vars, names: syntax.NewAbbreviator(head.Prefixes)}
	case !isGraph:
		return fault.New(fault.Input, "wrong_format", "%s is a format for graphs, and only CONSTRUCT and DESCRIBE give one", format).
			WithFix("use table, json, csv, tsv or xml")
	case format == NTriples:
		w.graph, err = syntax.NewWriter(w.out, syntax.NTriples, nil)
	default:
		w.graph, err = syntax.NewWriter(w.out, syntax.Turtle, head.Prefixes)
	}
	if w.encoder != nil && !w.ask {
		w.buffer = w.encoder.head(*buffers.Get().(*[]byte))
	}
	return err
}

// Row implements sparql.Sink.
func (w *Writer) Row(row []ontology.Term) (err error) {
	switch w.hasRows = true; {
	case w.graph != nil:
		return w.graph.Write(ontology.Quad{S: row[0], P: row[1], O: row[2]})
	case w.ask:
		return nil
	}
	if w.buffer, err = w.encoder.row(w.buffer, row); err != nil || len(w.buffer) < flushBytes {
		return err
	}
	return w.flush()
}

// Close completes the document. It does not close the output.
func (w *Writer) Close() error {
	switch {
	case w.graph != nil:
		return w.graph.Close()
	case w.encoder == nil:
		return nil
	case w.ask && w.hasRows:
		w.buffer = w.encoder.boolean(w.buffer, "true")
	case w.ask:
		w.buffer = w.encoder.boolean(w.buffer, "false")
	default:
		w.buffer = w.encoder.tail(w.buffer)
	}
	err := w.flush()
	if !w.ask && cap(w.buffer) <= 2*flushBytes {
		buffers.Put(new(w.buffer))
	}
	w.encoder, w.buffer = nil, nil
	return err
}

func (w *Writer) flush() error {
	_, err := w.out.Write(w.buffer)
	w.buffer = w.buffer[:0]
	return err
}

func appendAll(dst []byte, parts ...string) []byte {
	for _, part := range parts {
		dst = append(dst, part...)
	}
	return dst
}

// splitLiteral returns a literal's lexical form, and its language or its datatype's IRI if it shows one.
func splitLiteral(t ontology.Term) (text, lang, datatype string) {
	switch text = t.Value(); {
	case len(t) == len(text)+2:
	case t[len(text)+2] == '@':
		lang = string(t[len(text)+3:])
	default:
		datatype = t[len(text)+4:].Value()
	}
	return text, lang, datatype
}
