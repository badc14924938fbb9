package syntax

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/syntax/iri"
)

// MaxDepth bounds nesting: of brackets and lists in Turtle and TriG, of
// elements in RDF/XML, and of objects and arrays in JSON-LD.
const MaxDepth = 1000

// Options says how to read a document. The zero Options works.
type Options struct {
	// Name is what errors call the document, and its extension hints at the
	// notation. ReadFile's default is the path.
	Name string
	// Format is the notation, in any spelling that ParseNotation accepts. It is
	// detected if empty. Compression is always detected.
	Format Notation
	// Base resolves relative IRIs. ReadFile's default is the file's own IRI.
	Base string
	// Graph receives the triples that the document puts in no named graph.
	Graph ontology.Term
	// KeepLabels leaves each blank node's label as written, unless the batch
	// already has that label. It is for batches that never meet a store.
	KeepLabels bool
	// Progress is told, often and on the caller's goroutine, how many bytes
	// have been read before decompression. The total is 0 if it is not known.
	Progress func(read, total int64)

	dir string // of the file, where JSON-LD may find its contexts
}

// ReadFile adds a file's quads and prefixes to a batch, as Read does.
func ReadFile(ctx context.Context, batch *ontology.Batch, path string, opts Options) error {
	if opts.Name == "" {
		opts.Name = path
	}
	address, err := iri.FromPath(path)
	if err != nil {
		return readFault(opts.Name, err)
	}
	if opts.Base == "" {
		opts.Base = address
	}
	file, err := os.Open(path)
	if err != nil {
		return readFault(opts.Name, err)
	}
	defer file.Close()
	opts.dir = filepath.Dir(path)
	return read(ctx, batch, file, address, opts)
}

// Read adds a document's quads and prefixes to a batch. After an error the
// batch has the quads that it had before, and perhaps terms that none uses.
//
// Two documents in a batch never share a blank node. Unless KeepLabels is set,
// each label gets a suffix drawn from the document's name and from its
// statements about blank nodes. So documents also stay apart in a store, while
// loading the same one again adds nothing.
func Read(ctx context.Context, batch *ontology.Batch, r io.Reader, opts Options) error {
	return read(ctx, batch, r, opts.Name, opts)
}

// ReadString is Read for a document in memory.
func ReadString(ctx context.Context, batch *ontology.Batch, text string, opts Options) error {
	return Read(ctx, batch, strings.NewReader(text), opts)
}

func read(ctx context.Context, batch *ontology.Batch, r io.Reader, identity string, opts Options) error {
	notation, err := opts.check()
	if err != nil {
		return err
	}
	if opts.Progress != nil {
		r = &meter{Reader: r, total: sizeOf(r), report: opts.Progress}
	}
	src := openSource(ctx, r)
	defer src.release()
	head := string(src.peek(headBytes))
	if notation == "" {
		notation = detect(opts.Name, head)
	}

	doc := newDocument(batch, opts)
	switch notation {
	case Turtle, TriG:
		err = readTurtle(doc, src, notation)
	case RDFXML:
		err = readRDFXML(doc, src)
	case JSONLD:
		err = readJSONLD(doc, src)
	default:
		err = readLines(doc, src, notation)
	}
	if src.err != nil {
		err = readFault(opts.Name, src.err)
	} else if err != nil {
		if other := identify(opts.Name, head); other != nil {
			err = other
		}
	}
	doc.finish(identity, err == nil)
	return err
}

func (o Options) check() (Notation, error) {
	if problem := iriProblem(o.Base); o.Base != "" && problem != "" {
		return "", fault.New(fault.Input, "invalid_base", "the base %q %s", o.Base, problem)
	}
	if o.Graph != "" {
		if err := ValidateQuad(ontology.Quad{S: ontology.RDFNil, P: ontology.RDFNil, O: ontology.RDFNil, G: o.Graph}); err != nil {
			return "", err
		}
	}
	return ParseNotation(string(o.Format))
}

func sizeOf(r io.Reader) int64 {
	if file, ok := r.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size()
		}
	}
	return 0
}
