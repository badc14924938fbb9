package ontology

import "embed"

// Own holds gyre's own ontology as Turtle files: gyre.ttl, and those that build on it.
//
//go:embed *.ttl
var Own embed.FS
