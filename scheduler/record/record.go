// Package record keeps Go structs as triples. It is the scheduler's whole view
// of the store: queries, and changes that apply if a precondition holds.
//
// A record is a struct whose fields carry rdf tags. Names are local to the
// gyre: namespace, unless they hold a colon (rdfs:label, or a whole IRI).
//
//	type Iteration struct {
//		ID       ontology.Term   `rdf:"@id,Iteration"` // the node, and its classes
//		Loop     ontology.Term   `rdf:"^hasIteration"` // a link to the node; written, never read
//		Number   int             `rdf:"number,keep"`   // keep: written even when zero
//		Changed  []ontology.Term `rdf:"changed"`       // a set; read back sorted
//		Verdict  *Verdict        `rdf:"hasVerdict"`    // a node of its own
//		Findings []Finding       `rdf:"hasFinding"`    // nodes, kept in order by gyre:position
//		Failures []Failure       `rdf:"failedWith,shared"`
//		Spend                                          // embedded: its fields are this node's
//	}
//
// A field is a string, bool, integer, float64, time.Time, ontology.Term or
// Literal, a nested record, or a pointer to or slice of one of those. Zero values
// and nil pointers are not written. A nested record with no id of its own is
// named after its parent; a blank field (_ struct{} `rdf:"@type,Verdict"`) gives
// it classes. A shared record is one that others link to as well: it has its own
// id, no position, and its triples stay when a link to it goes.
//
// A struct that breaks these rules is a programming error, and panics.
package record

import (
	"context"
	"crypto/sha256"
	"encoding"
	"encoding/hex"
	"fmt"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/store/sparql"
)

// Graph is the part of reasoner.Graph that records need.
type Graph interface {
	Apply(context.Context, reasoner.Change) (reasoner.Commit, error)
	Query(context.Context, reasoner.Query, sparql.Sink) (reasoner.QueryInfo, error)
}

// Literal is a field type with a literal form of its own. It is read back from the lexical form.
type Literal interface {
	Term() ontology.Term
	encoding.TextUnmarshaler
}

// Vocab returns a term of the gyre: namespace.
func Vocab(name string) ontology.Term { return ontology.IRI(ontology.Gyre + name) }

// Hash returns 128 bits, in hex, that identify a sequence of strings.
func Hash(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(h, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(h.Sum(nil)[:16])
}

// Mint returns urn:gyre:KIND:HASH, the same IRI whenever the parts are the same.
func Mint(kind string, parts ...string) ontology.Term {
	return ontology.IRI("urn:gyre:" + kind + ":" + Hash(parts...))
}

// Child returns the IRI of something that belongs to parent: parent/name/n.
func Child(parent ontology.Term, name string, n int) ontology.Term {
	return ontology.IRI(fmt.Sprintf("%s/%s/%d", parent.Value(), name, n))
}
