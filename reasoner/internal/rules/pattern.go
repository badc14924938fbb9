package rules

import (
	"slices"
	"strings"
	"sync"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/xsd"
)

// Pattern is a conjunction of atoms and filters.
type Pattern struct {
	Atoms   []Atom
	Filters []Filter
	Vars    int
}

// ParsePattern reads premises written as in the rule table, and panics at a
// mistake. Variables are numbered in order of appearance.
func ParsePattern(text string) Pattern { return new(patternParser).parse(text) }

// patternParser numbers the variables of the texts that make up one rule.
type patternParser struct {
	rule string
	vars []string
}

func (p *patternParser) parse(text string) (pattern Pattern) {
	for premise := range strings.SplitSeq(text, " . ") {
		switch words := strings.Fields(premise); {
		case len(words) == 0:
		case words[0][0] == '!':
			filter := Filter{Name: words[0], Holds: builtinFilter(words[0])}
			for _, word := range words[1:] {
				filter.Args = append(filter.Args, p.node(word))
			}
			pattern.Filters = append(pattern.Filters, filter)
		default:
			pattern.Atoms = append(pattern.Atoms, Atom{p.node(words[S]), p.node(words[P]), p.node(words[O])})
		}
	}
	pattern.Vars = len(p.vars)
	return pattern
}

var namespaces = sync.OnceValue(ontology.StandardPrefixes)

func (p *patternParser) node(word string) Node {
	switch {
	case word == "a":
		return Node(ontology.TypeID)
	case word == "false":
		return clashOf(p.rule)
	case word[0] == '?':
		if !slices.Contains(p.vars, word) {
			p.vars = append(p.vars, word)
		}
		return Var(slices.Index(p.vars, word))
	}
	prefix, local, _ := strings.Cut(word, ":")
	return fixed(ontology.IRI(namespaces()[prefix] + local))
}

func fixed(term ontology.Term) Node {
	id := ontology.Fixed(term)
	if id == 0 {
		panic("rules: " + string(term) + " is not in the vocabulary")
	}
	return Node(id)
}

func builtinFilter(name string) func(Terms, []ontology.ID) bool {
	is := func(terms Terms, id ontology.ID, n int64) bool {
		value, _ := xsd.Canonical(terms.Term(id))
		return value == ontology.Integer(n)
	}
	switch name {
	case "!literal":
		return func(_ Terms, a []ontology.ID) bool { return a[0].IsLiteral() }
	case "!resource":
		return func(_ Terms, a []ontology.ID) bool { return !a[0].IsLiteral() }
	case "!ordered": // so that a symmetric violation is counted once
		return func(_ Terms, a []ontology.ID) bool { return a[0] <= a[1] }
	case "!zero":
		return func(t Terms, a []ontology.ID) bool { return is(t, a[0], 0) }
	case "!one":
		return func(t Terms, a []ontology.ID) bool { return is(t, a[0], 1) }
	case "!many":
		return func(t Terms, a []ontology.ID) bool { return !is(t, a[0], 0) && !is(t, a[0], 1) }
	case "!differ":
		return func(t Terms, a []ontology.ID) bool {
			return a[0] != a[1] && a[0].IsLiteral() && a[1].IsLiteral() && xsd.Differ(t.Term(a[0]), t.Term(a[1]))
		}
	}
	panic("rules: no filter " + name)
}

// template is a parsed row: a rule for each of its conclusions, which all share a schema pattern.
type template struct {
	role   role
	schema Pattern
	rules  []*Rule
}

var templates = sync.OnceValue(func() (all []template) {
	for _, r := range rows {
		parser := patternParser{rule: r.name}
		t := template{role: r.role, schema: parser.parse(r.schema)}
		body := parser.parse(r.body)
		for _, head := range parser.parse(r.head).Atoms {
			t.rules = append(t.rules, &Rule{Name: r.name, Kind: r.kind, Body: body.Atoms, Filters: body.Filters, Head: head, Vars: body.Vars})
		}
		all = append(all, t)
	}
	return append(all, template{rules: datatypeRules()})
})

// Matcher passes on the triples that have the terms of want, where 0 is any
// term, for the pattern's atom with the given index. It returns false if yield did.
type Matcher func(atom int, want ontology.IDTriple, yield func(ontology.IDTriple) bool) bool

// Solve calls yield for each way to extend the bindings so that the pattern
// matches, and then restores them. It returns false if yield did. It is a
// plain backtracking search, for schemas and proofs; among equally bound atoms
// it starts with prefer, if that is an index.
func (p Pattern) Solve(terms Terms, match Matcher, prefer int, bindings []ontology.ID, yield func() bool) bool {
	done := make([]bool, len(p.Atoms))
	var search func() bool
	search = func() bool {
		i := p.mostBound(done, prefer, bindings)
		if i < 0 {
			return !p.accepts(terms, bindings) || yield()
		}
		atom := p.Atoms[i]
		want := atom.Ground(bindings)
		done[i] = true
		ok := match(i, want, func(t ontology.IDTriple) bool {
			ok := !atom.Bind(t, bindings) || search()
			for position, id := range [3]ontology.ID{want.S, want.P, want.O} {
				if id == 0 {
					bindings[atom[position].Index()] = 0
				}
			}
			return ok
		})
		done[i] = false
		return ok
	}
	return search()
}

func (p Pattern) mostBound(done []bool, prefer int, bindings []ontology.ID) int {
	best, bestScore := -1, -1
	for i, atom := range p.Atoms {
		if done[i] {
			continue
		}
		t, score := atom.Ground(bindings), 0
		if t.S != 0 && t.P != 0 && t.O != 0 {
			return i
		}
		for position, id := range [3]ontology.ID{t.S, t.P, t.O} {
			if id != 0 {
				score += [3]int{4, 5, 3}[position]
			}
		}
		if t.S == 0 && t.P == ontology.TypeID && t.O >= ontology.FirstFreeID {
			score -= 2 // a class may have any number of members
		}
		if i == prefer {
			score += 2
		}
		if score > bestScore {
			best, bestScore = i, score
		}
	}
	return best
}

func (p Pattern) accepts(terms Terms, bindings []ontology.ID) bool {
	for _, f := range p.Filters {
		args := make([]ontology.ID, len(f.Args))
		for i, n := range f.Args {
			args[i] = n.Value(bindings)
		}
		if !f.Holds(terms, args) {
			return false
		}
	}
	return true
}

// Bind extends the bindings so that the atom is the triple, whose zero terms
// stay open. If it cannot, it returns false and may leave some of them set.
func (a Atom) Bind(t ontology.IDTriple, bindings []ontology.ID) bool {
	for position, id := range [3]ontology.ID{t.S, t.P, t.O} {
		switch have := a[position].Value(bindings); {
		case have == 0:
			bindings[a[position].Index()] = id
		case id != 0 && have != id:
			return false
		}
	}
	return true
}

// Axiomatic returns the conclusions of the rules that have no premises.
func Axiomatic() (triples []Atom) {
	for _, t := range templates() {
		for _, r := range t.rules {
			if len(t.schema.Atoms)+len(r.Body) == 0 {
				triples = append(triples, r.Head)
			}
		}
	}
	return triples
}
