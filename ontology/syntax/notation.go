package syntax

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/ontology/fault"
)

// Notation is a way of writing RDF down. The zero Notation is "not known".
type Notation string

// The notations. All can be read, and the first four written.
const (
	NTriples Notation = "nt"
	NQuads   Notation = "nq"
	Turtle   Notation = "ttl"
	TriG     Notation = "trig"
	RDFXML   Notation = "rdfxml"
	JSONLD   Notation = "jsonld"
)

var notations = []struct {
	notation  Notation
	mediaType string
	aliases   []string // names, extensions and older media types
}{
	{NTriples, "application/n-triples", []string{"ntriples", "n-triples"}},
	{NQuads, "application/n-quads", []string{"nquads", "n-quads", "text/x-nquads"}},
	{Turtle, "text/turtle", []string{"turtle", "n3", "application/x-turtle"}},
	{TriG, "application/trig", []string{"application/x-trig"}},
	{RDFXML, "application/rdf+xml", []string{"rdf", "xml", "rdf/xml", "rdf-xml"}},
	{JSONLD, "application/ld+json", []string{"json", "json-ld"}},
}

// ParseNotation accepts a notation's name, its extension or its media type,
// which may have parameters. The empty string gives the zero Notation.
func ParseNotation(name string) (Notation, error) {
	bare, _, _ := strings.Cut(name, ";")
	bare = strings.ToLower(strings.TrimPrefix(strings.TrimSpace(bare), "."))
	for _, n := range notations {
		if bare == string(n.notation) || bare == n.mediaType || slices.Contains(n.aliases, bare) {
			return n.notation, nil
		}
	}
	if name == "" {
		return "", nil
	}
	return "", fault.New(fault.Input, "unknown_format", "%q is not an RDF format", name).
		WithFix("use nt, nq, ttl, trig, rdfxml or jsonld")
}

// NotationOf returns the notation that a file's name suggests, looking past .gz and .zst.
func NotationOf(path string) Notation {
	name := strings.ToLower(path)
	for _, compressed := range []string{".gz", ".zst", ".zstd"} {
		name = strings.TrimSuffix(name, compressed)
	}
	notation, _ := ParseNotation(filepath.Ext(name))
	return notation
}

// MediaType returns the notation's registered media type.
func (n Notation) MediaType() string {
	for _, known := range notations {
		if known.notation == n {
			return known.mediaType
		}
	}
	return ""
}

// HasGraphs reports whether the notation can name graphs.
func (n Notation) HasGraphs() bool { return n == NQuads || n == TriG || n == JSONLD }
