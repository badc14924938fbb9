package rules

import (
	"fmt"
	"slices"
	"sync"

	"github.com/gyre-rdf/gyre/ontology"
)

// listAxiom is one match of an axiom that has a list.
type listAxiom struct {
	owner   Node
	members []Node
	// value maps terms that are equal to one ID.
	value func(ontology.ID) ontology.ID
}

// listRow is a rule whose schema premises end with a list. In the schema
// pattern ?x is the axiom's subject and ?list the list.
type listRow struct {
	name, schema string
	role         role
	rules        func(name string, a listAxiom) []*Rule
}

var listRows = []listRow{
	{"eq-diff2", "?x owl:members ?list . ?x a owl:AllDifferent", unified, equalMembers},
	{"eq-diff3", "?x owl:distinctMembers ?list . ?x a owl:AllDifferent", unified, equalMembers},
	{"prp-spo2", "?x owl:propertyChainAxiom ?list", compiled, chain},
	{"prp-adp", "?x owl:members ?list . ?x a owl:AllDisjointProperties", compiled, disjointProperties},
	{"prp-key", "?x owl:hasKey ?list", compiled, key},
	{"cls-int1", "?x owl:intersectionOf ?list", compiled, intersection},
	{"cls-int2", "?x owl:intersectionOf ?list", implied, perMember(func(c, ci Node) *Rule { return subclass(c, ci) })},
	{"cls-uni", "?x owl:unionOf ?list", implied, perMember(func(c, ci Node) *Rule { return subclass(ci, c) })},
	{"cls-oo", "?x owl:oneOf ?list", compiled, perMember(func(c, yi Node) *Rule { return &Rule{Head: typed(yi, c)} })},
	{"cax-adc", "?x owl:members ?list . ?x a owl:AllDisjointClasses", compiled, disjointClasses},
	{"scm-int", "?x owl:intersectionOf ?list", compiled, perMember(func(c, ci Node) *Rule { return &Rule{Head: Atom{c, subClassOf, ci}} })},
	{"scm-uni", "?x owl:unionOf ?list", compiled, perMember(func(c, ci Node) *Rule { return &Rule{Head: Atom{ci, subClassOf, c}} })},
}

var listPatterns = sync.OnceValue(func() (patterns []Pattern) {
	for _, row := range listRows {
		patterns = append(patterns, ParsePattern(row.schema))
	}
	return patterns
})

var (
	sameAs                  = Node(ontology.SameAsID)
	subClassOf              = fixed(ontology.RDFSSubClassOf)
	subPropertyOf           = fixed(ontology.RDFSSubPropertyOf)
	rdfFirst, rdfRest, null = fixed(ontology.RDFFirst), fixed(ontology.RDFRest), fixed(ontology.RDFNil)
)

func perMember(rule func(owner, member Node) *Rule) func(string, listAxiom) []*Rule {
	return func(_ string, a listAxiom) []*Rule {
		all := make([]*Rule, len(a.members))
		for i, member := range a.members {
			all[i] = rule(a.owner, member)
		}
		return all
	}
}

func subclass(sub, super Node) *Rule {
	return &Rule{Body: []Atom{typed(Var(0), sub)}, Head: typed(Var(0), super), Vars: 1}
}

func intersection(_ string, a listAxiom) []*Rule {
	r := &Rule{Head: typed(Var(0), a.owner), Vars: 1}
	for _, class := range a.members {
		r.Body = append(r.Body, typed(Var(0), class))
	}
	return []*Rule{r}
}

func chain(_ string, a listAxiom) []*Rule {
	r := &Rule{Head: Atom{Var(0), a.owner, Var(len(a.members))}, Vars: len(a.members) + 1}
	for i, property := range a.members {
		r.Body = append(r.Body, Atom{Var(i), property, Var(i + 1)})
	}
	if slices.Equal(a.members, []Node{a.owner, a.owner}) {
		r.Kind = Transitive
	}
	return []*Rule{r}
}

func key(_ string, a listAxiom) []*Rule {
	r := &Rule{Kind: Equating, Head: Atom{Var(0), sameAs, Var(1)}, Vars: len(a.members) + 2}
	for _, individual := range []Node{Var(0), Var(1)} {
		r.Body = append(r.Body, typed(individual, a.owner))
		for i, property := range a.members {
			r.Body = append(r.Body, Atom{individual, property, Var(i + 2)})
		}
	}
	return []*Rule{r}
}

// equalMembers has a rule only for members that are equal, so a long list costs no more than its length.
func equalMembers(name string, a listAxiom) (all []*Rule) {
	earlier := map[ontology.ID]Node{}
	for _, member := range a.members {
		value := a.value(ontology.ID(member))
		if equal, seen := earlier[value]; seen {
			all = append(all, &Rule{Body: []Atom{{equal, sameAs, member}}, Head: Atom{equal, clashOf(name), a.owner}})
		} else {
			earlier[value] = member
		}
	}
	return all
}

// pairwiseMax is the longest list of disjoint terms that gets a rule per pair.
const pairwiseMax = 32

func disjointClasses(name string, a listAxiom) []*Rule {
	return disjoint(a, func(first, second Node) *Rule {
		return &Rule{Body: []Atom{typed(Var(0), first), typed(Var(0), second)}, Head: Atom{Var(0), clashOf(name), first}}
	})
}

func disjointProperties(name string, a listAxiom) []*Rule {
	return disjoint(a, func(first, second Node) *Rule {
		return &Rule{Body: []Atom{{Var(0), first, Var(1)}, {Var(0), second, Var(1)}}, Head: Atom{Var(0), clashOf(name), Var(1)}}
	})
}

// disjoint makes a clash for each pair of members. For a long list the second
// of the pair is a variable, and a filter asks whether it comes later in the list.
func disjoint(a listAxiom, clash func(first, second Node) *Rule) (all []*Rule) {
	second := Var(2)
	lastAt := map[ontology.ID]int{}
	for i, member := range a.members {
		lastAt[ontology.ID(member)] = i
	}
	list := (&Rule{Body: intersection("", a)[0].Body}).hash()
	for i, first := range a.members {
		if len(a.members) <= pairwiseMax {
			for _, later := range a.members[i+1:] {
				all = append(all, clash(first, later))
			}
			continue
		}
		r := clash(first, second)
		r.Filters = []Filter{{
			Name: fmt.Sprintf("!after %d in %d %x", i, a.owner, list), Args: []Node{second},
			Holds: func(_ Terms, args []ontology.ID) bool { return lastAt[args[0]] > i },
		}}
		all = append(all, r)
	}
	for _, r := range all {
		r.Vars = 3
	}
	return all
}

// maxReadings bounds the ways to read one list whose cells have several values.
const maxReadings = 256

// listReader finds the rules that a schema's lists give.
type listReader struct {
	terms Terms
	match Matcher
	value func(ontology.ID) ontology.ID
	// cells has every cell that was visited; true while it is on the path being read.
	cells    map[ontology.ID]bool
	readings map[ontology.ID][]reading
	objects  []ontology.ID // a stack
	collect  func(ontology.IDTriple) bool
}

// reading is one way to read a list: its members, and its rdf:first and rdf:rest triples.
type reading struct {
	members []Node
	cells   []Atom
}

func newListReader(terms Terms, match Matcher, value func(ontology.ID) ontology.ID) *listReader {
	l := &listReader{terms: terms, match: match, value: value, cells: map[ontology.ID]bool{}, readings: map[ontology.ID][]reading{}}
	l.collect = func(t ontology.IDTriple) bool {
		l.objects = append(l.objects, t.O)
		return true
	}
	return l
}

// read passes on the rules of each row that wanted accepts.
func (l *listReader) read(wanted func(role) bool, emit func(role, *Rule)) {
	for i, row := range listRows {
		if !wanted(row.role) {
			continue
		}
		pattern, bindings := listPatterns()[i], make([]ontology.ID, 2)
		pattern.Solve(l.terms, l.match, -1, bindings, func() bool {
			for _, list := range l.walk(bindings[1]) {
				axioms := slices.Concat(substituteAll(pattern.Atoms, bound(bindings)), list.cells)
				for _, r := range row.rules(row.name, listAxiom{Node(bindings[0]), list.members, l.value}) {
					r.Name, r.Axioms = row.name, axioms
					emit(row.role, r)
				}
			}
			return true
		})
	}
}

// walk returns the ways to read a list that is not empty.
func (l *listReader) walk(head ontology.ID) []reading {
	found, known := l.readings[head]
	if known {
		return found
	}
	path := reading{make([]Node, 0, 8), make([]Atom, 0, 16)}
	ends := 0
	var visit func(cell ontology.ID)
	visit = func(cell ontology.ID) {
		if Node(cell) == null && len(path.members) > 0 {
			found = append(found, reading{slices.Clone(path.members), slices.Clone(path.cells)})
		}
		if Node(cell) == null || l.cells[cell] {
			ends++
			return
		}
		l.cells[cell] = true
		start := len(l.objects)
		l.match(-1, ontology.IDTriple{S: cell, P: ontology.ID(rdfFirst)}, l.collect)
		middle := len(l.objects)
		l.match(-1, ontology.IDTriple{S: cell, P: ontology.ID(rdfRest)}, l.collect)
		firsts, rests := l.objects[start:middle], l.objects[middle:]
		if len(firsts)*len(rests) == 0 {
			ends++
		}
		for i := 0; i < len(firsts)*len(rests) && ends < maxReadings; i++ {
			first, rest, before := Node(firsts[i/len(rests)]), rests[i%len(rests)], path
			path = reading{append(path.members, first), append(path.cells, Atom{Node(cell), rdfFirst, first}, Atom{Node(cell), rdfRest, Node(rest)})}
			visit(rest)
			path = reading{path.members[:len(before.members)], path.cells[:len(before.cells)]}
		}
		l.objects, l.cells[cell] = l.objects[:start], false
	}
	visit(head)
	l.readings[head] = found
	return found
}

// bound replaces the variables that have a binding.
func bound(bindings []ontology.ID) func(Node) Node {
	return func(n Node) Node {
		if n.IsVar() && n.Index() < len(bindings) && bindings[n.Index()] != 0 {
			return Node(bindings[n.Index()])
		}
		return n
	}
}
