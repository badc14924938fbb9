package ontology

import "embed"

// Gaps holds the built-in gap queries, as gaps/NAME.rq. They read what the axioms of patterns.ttl derive.
//
//go:embed gaps/*.rq
var Gaps embed.FS
