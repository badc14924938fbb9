package workload

import (
	"fmt"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
)

// Chain is a path through the given number of nodes, by the transitive property :next.
func Chain(nodes int) Workload {
	return generated(fmt.Sprint("chain-", nodes), func(g generator) {
		g.add(Term("next"), ontology.RDFType, ontology.OWLTransitiveProperty)
		for i := 1; i < nodes; i++ {
			g.add(Term("node", i-1), Term("next"), Term("node", i))
		}
	})
}

// Equality has things that each go by several names, joined in a random tree
// of owl:sameAs. Each thing :knows the next, and each name has a :code.
func Equality(things, names int) Workload {
	return generated(fmt.Sprint("equality-", things), func(g generator) {
		for thing := range things {
			for name := range names {
				g.add(Term("thing", thing, name), Term("code"), ontology.Integer(int64(thing*names+name)))
				if name > 0 {
					g.add(Term("thing", thing, name), ontology.OWLSameAs, Term("thing", thing, g.IntN(name)))
				}
			}
			g.add(Term("thing", thing, g.IntN(names)), Term("knows"), Term("thing", (thing+1)%things, g.IntN(names)))
		}
	})
}

// Taxonomy is a line of classes, each with a second superclass off the line, and one instance at the bottom.
func Taxonomy(depth int) Workload {
	return generated(fmt.Sprint("taxonomy-", depth), func(g generator) {
		g.add(Term("specimen"), ontology.RDFType, Term("Level", 0))
		for level := range depth {
			g.add(Term("Level", level), ontology.RDFSSubClassOf, Term("Level", level+1))
			g.add(Term("Level", level), ontology.RDFSSubClassOf, Term("Trait", level))
		}
	})
}

// Classes is a wide ontology: a bushy hierarchy with some multiple inheritance
// and existential restrictions, and five instances to a class.
func Classes(classes int) Workload {
	return generated(fmt.Sprint("classes-", classes), func(g generator) {
		for i := range classes {
			class := Term("Class", i)
			g.add(class, ontology.RDFType, ontology.OWLClass)
			g.add(class, ontology.RDFSLabel, ontology.Tagged(fmt.Sprint("class ", i), "en"))
			if i > 0 {
				g.add(class, ontology.RDFSSubClassOf, Term("Class", (i-1)/8))
			}
			if i%10 == 9 {
				g.add(class, ontology.RDFSSubClassOf, Term("Class", g.IntN(i/8)))
			}
			if i%20 == 19 {
				restriction := ontology.Blank(fmt.Sprint("restriction", i))
				g.add(restriction, ontology.OWLOnProperty, Term("related", i%7))
				g.add(restriction, ontology.OWLSomeValuesFrom, Term("Class", g.IntN(classes)))
				g.add(restriction, ontology.RDFSSubClassOf, class)
			}
		}
		for i := range 5 * classes {
			g.add(Term("item", i), ontology.RDFType, Term("Class", g.IntN(classes)))
			g.add(Term("item", i), Term("related", g.IntN(7)), Term("item", g.IntN(5*classes)))
		}
	})
}

// Predicates has many properties, some with a domain, an inverse or a
// superproperty, and about a hundred statements with each.
func Predicates(predicates int) Workload {
	return generated(fmt.Sprint("predicates-", predicates), func(g generator) {
		for i := range predicates {
			switch property := Term("property", i); i % 10 {
			case 1:
				g.add(property, ontology.RDFSDomain, Term("Class", i%100))
			case 2:
				g.add(property, ontology.OWLInverseOf, Term("property", i-2))
			case 3:
				g.add(property, ontology.RDFSSubPropertyOf, Term("property", g.IntN(i)))
			}
		}
		items := 10 * predicates
		for i := range 10 * items {
			g.add(Term("item", i/10), Term("property", g.IntN(predicates)), Term("item", g.IntN(items)))
		}
	})
}

// Graphs has many small named graphs, each a sensor's reading.
func Graphs(graphs int) Workload {
	return generated(fmt.Sprint("graphs-", graphs), func(g generator) {
		g.add(Term("madeBy"), ontology.RDFSDomain, Term("Reading"))
		for i := range graphs {
			reading, sensor, graph := Term("reading", i), Term("sensor", g.IntN(100)), Term("graph", i)
			g.batch.Add(ontology.Quad{S: reading, P: Term("madeBy"), O: sensor, G: graph})
			g.batch.Add(ontology.Quad{S: reading, P: Term("value"), O: ontology.Integer(g.Int64N(1000)), G: graph})
			g.batch.Add(ontology.Quad{S: sensor, P: ontology.RDFType, O: Term("Sensor"), G: graph})
		}
	})
}

// Literals has documents whose texts, with accents, quotes and line breaks, are about the given size in bytes.
func Literals(documents, size int) Workload {
	words := strings.Split("the,of,a,loop,graph,rule,proof,naïve,closure,index,\"quoted\",end.\n,推論,merge,query", ",")
	return generated(fmt.Sprint("literals-", documents), func(g generator) {
		for i := range documents {
			var text strings.Builder
			for text.Len() < size {
				text.WriteString(words[g.IntN(len(words))] + " ")
			}
			g.add(Term("document", i), Term("text"), ontology.String(text.String()))
		}
	})
}
