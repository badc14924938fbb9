package sparql

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/store/sparql/internal/algebra"
)

// TriplePatterns returns, as SPARQL with full IRIs, the triple patterns that
// every solution of a query matches: not those within OPTIONAL, MINUS, EXISTS
// or UNION, nor paths with *, + or ?. A variable that only the parser or a
// subquery knows gets a name that the query does not use.
func TriplePatterns(text string, prefixes ontology.Prefixes) ([]string, error) {
	q, err := ParseQuery(text, ParseOptions{Prefixes: prefixes})
	if err != nil {
		return nil, err
	}
	spell := func(n algebra.Node) string {
		name := q.parsed.Names[n.Var]
		switch {
		case n.Var == 0:
			return syntax.Format(n.Term)
		case q.parsed.Outer[name] != n.Var:
			name = cmp.Or(name, "node") + "_" + strconv.Itoa(int(n.Var))
			for slices.Contains(q.parsed.Names, name) {
				name += "_"
			}
		}
		return "?" + name
	}
	var patterns []string
	var collect func(algebra.Pattern)
	collect = func(pattern algebra.Pattern) {
		switch p := pattern.(type) {
		case *algebra.Triple:
			patterns = append(patterns, strings.Join([]string{spell(p.S), spell(p.P), spell(p.O)}, " "))
		case *algebra.Group:
			for _, element := range p.Elements {
				collect(element)
			}
		case *algebra.Graph:
			collect(p.Body)
		case *algebra.Aggregation:
			collect(p.Input)
		case *algebra.Select:
			collect(p.Where)
		}
	}
	collect(q.parsed.Root)
	return patterns, nil
}
