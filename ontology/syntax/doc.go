// Package syntax reads and writes RDF documents: N-Triples, N-Quads, Turtle,
// TriG, RDF/XML and JSON-LD in, the first four out.
package syntax
