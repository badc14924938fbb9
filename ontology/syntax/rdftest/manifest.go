package rdftest

import (
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
)

// The namespaces of W3C test manifests.
const (
	MF = "http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#"
	QT = "http://www.w3.org/2001/sw/DataAccess/tests/test-query#"
	UT = "http://www.w3.org/2009/sparql/tests/test-update#"
	RS = "http://www.w3.org/2001/sw/DataAccess/tests/result-set#"
	SD = "http://www.w3.org/ns/sparql-service-description#"
)

// Node is a term in a small graph, from which its properties can be followed.
// A missing value is a Node with the zero Term, which has no properties.
type Node struct {
	Term       ontology.Term
	properties map[[2]ontology.Term][]ontology.Term
}

// Instances returns the subjects of a class, given by its IRI.
func Instances(quads []ontology.Quad, class string) []Node {
	properties := map[[2]ontology.Term][]ontology.Term{}
	var nodes []Node
	for _, q := range Distinct(quads) {
		key := [2]ontology.Term{q.S, q.P}
		properties[key] = append(properties[key], q.O)
		if q.P == ontology.RDFType && q.O == ontology.IRI(class) {
			nodes = append(nodes, Node{q.S, properties})
		}
	}
	return nodes
}

// Entries returns the tests of a manifest and of those that it includes, in order.
func Entries(t testing.TB, path string) []Node {
	t.Helper()
	var entries []Node
	for _, manifest := range Instances(ReadFile(t, path, syntax.Options{}), MF+"Manifest") {
		for _, list := range manifest.All(MF + "entries") {
			entries = append(entries, list.List()...)
		}
		for _, included := range manifest.Get(MF + "include").List() {
			entries = append(entries, Entries(t, included.Path())...)
		}
	}
	return entries
}

// All returns the values of a property, given by its IRI.
func (n Node) All(property string) []Node {
	var values []Node
	for _, value := range n.properties[[2]ontology.Term{n.Term, ontology.IRI(property)}] {
		values = append(values, Node{value, n.properties})
	}
	return values
}

// Get returns the first value of a property.
func (n Node) Get(property string) Node {
	if values := n.All(property); len(values) > 0 {
		return values[0]
	}
	return Node{}
}

// List returns the items of the rdf:List that begins at the node.
func (n Node) List() []Node {
	var items []Node
	for ; n.Term != "" && n.Term != ontology.RDFNil; n = n.Get(ontology.RDF + "rest") {
		items = append(items, n.Get(ontology.RDF+"first"))
	}
	return items
}

// Name returns what follows the last "#" or "/" of the node's IRI.
func (n Node) Name() string {
	value := n.Term.Value()
	return value[strings.LastIndexAny(value, "#/")+1:]
}

// Type returns the Name of the node's class, such as "QueryEvaluationTest".
func (n Node) Type() string { return n.Get(ontology.RDF + "type").Name() }

// Path returns the file that the node's file: IRI names, or "".
func (n Node) Path() string {
	address, err := url.Parse(n.Term.Value())
	if err != nil || address.Scheme != "file" {
		return ""
	}
	return filepath.FromSlash(address.Path)
}
