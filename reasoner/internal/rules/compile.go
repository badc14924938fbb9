package rules

import (
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store/pairs"
)

// Schema is a closure, over representatives, as the compiler reads it.
type Schema interface {
	Terms
	// Facts returns the same Set for as long as the relation stays the same.
	Facts(Key) pairs.Set
	// Rep returns the representative of the terms that owl:sameAs merges with a term.
	Rep(ontology.ID) ontology.ID
	// AnyEqual reports whether Rep may change anything.
	AnyEqual() bool
	// Value is Rep, and for a literal the least one with the same value.
	Value(ontology.ID) ontology.ID
}

// Extras is what a program depends on beside the schema.
type Extras struct {
	User     []*Rule
	Literals Literals
}

// Literals says what kinds of literal a store has seen.
type Literals struct {
	IllTyped bool
	Variants bool // two that may have the same value
}

// Equal reports whether both hold the very same rules.
func (e Extras) Equal(other Extras) bool {
	return e.Literals == other.Literals && slices.Equal(e.User, other.User)
}

// Compiler compiles a schema that changes as it is closed. It reads the lists
// again only when they have changed.
type Compiler struct {
	Schema Schema

	lists     []listRule
	cells     map[ontology.ID]bool
	listFacts map[Key]pairs.Set // what the lists were read from
}

type listRule struct {
	*Rule
	role role
}

// compiler makes one program.
type compiler struct {
	*Program
	schema Schema
	facts  map[Key]pairs.Set
}

func (c *Compiler) readLists() {
	for key, facts := range c.listFacts {
		if c.Schema.Facts(key) != facts {
			c.listFacts = nil
		}
	}
	if c.listFacts != nil {
		return
	}
	reader := compiler{schema: c.Schema, facts: map[Key]pairs.Set{}}
	lists := newListReader(c.Schema, reader.match, c.Schema.Value)
	c.lists = nil
	lists.read(func(r role) bool { return r != implied }, func(role role, r *Rule) { c.lists = append(c.lists, listRule{r, role}) })
	c.cells, c.listFacts = lists.cells, reader.facts
}

// Forget drops what was read, as is needed when terms have been merged or split.
func (c *Compiler) Forget() { c.listFacts = nil }

// Pending returns the subclass triples that the schema's lists give and it
// lacks. Adding them before Compile saves compiling twice.
func (c *Compiler) Pending() (predicate ontology.ID, triples pairs.Set) {
	c.readLists()
	var given []pairs.Pair
	for _, r := range c.lists {
		if len(r.Body) == 0 && r.Head[P] == subClassOf {
			given = append(given, pairs.Of(ontology.ID(r.Head[S]), ontology.ID(r.Head[O])))
		}
	}
	predicate = c.Schema.Rep(ontology.ID(subClassOf))
	if predicate == ontology.TypeID || predicate == ontology.SameAsID {
		return predicate, pairs.Set{} // neither is stored as it is offered
	}
	return predicate, pairs.NewSet(pairs.BySubject, pairs.Sort(given)).Minus(c.Schema.Facts(Key{Predicate: predicate}))
}

// Compile specialises the rule table and the user's rules to the schema, which
// the program's own scm-* rules should have closed.
func (c *Compiler) Compile(extras Extras) *Program {
	c.readLists()
	one := compiler{Program: &Program{Extras: extras, reads: map[Key]bool{}, cells: c.cells}, schema: c.Schema, facts: map[Key]pairs.Set{}}
	one.noteReads()
	one.compileTable()
	for _, r := range c.lists {
		one.add(r.role, r.Rule)
	}
	for _, r := range extras.User {
		one.add(compiled, r)
	}
	one.addDemanded()
	if extras.Literals.IllTyped {
		one.add(compiled, illTypedRule())
	}
	one.index()
	return one.Program
}

// noteReads records the relations that make up the schema.
func (c *compiler) noteReads() {
	note := func(atoms ...Atom) {
		for _, atom := range atoms {
			c.reads[atom.substitute(c.rep).Key()] = true
		}
	}
	for _, t := range templates() {
		note(t.schema.Atoms...)
	}
	for _, pattern := range listPatterns() {
		note(pattern.Atoms...)
	}
	note(Atom{Var(0), rdfFirst, Var(1)}, Atom{Var(0), rdfRest, Var(1)})
}

func (c *compiler) rep(n Node) Node {
	if n.IsVar() {
		return n
	}
	return Node(c.schema.Rep(ontology.ID(n)))
}

func (c *compiler) read(key Key) pairs.Set {
	set, known := c.facts[key]
	if !known {
		set = c.schema.Facts(key)
		c.facts[key] = set
	}
	return set
}

func (c *compiler) all(predicate Node) []pairs.Pair {
	return c.read(Key{Predicate: c.schema.Rep(ontology.ID(predicate))}).In(pairs.BySubject)
}

// match is a Matcher for atoms whose predicate, and class if any, are constant.
func (c *compiler) match(_ int, want ontology.IDTriple, yield func(ontology.IDTriple) bool) bool {
	object := c.schema.Rep(want.O)
	atom := Atom{Var(0), Node(c.schema.Rep(want.P)), Var(1)}
	if object != 0 {
		atom[O] = Node(object)
	}
	run := c.read(atom.Key()).In(pairs.BySubject)
	if want.S != 0 {
		run = pairs.Prefix(run[pairs.Seek(run, pairs.Of(want.S, 0)):], want.S)
	}
	for _, p := range run {
		found := ontology.IDTriple{S: p.Key(), P: want.P, O: p.Value()}
		if object != 0 {
			found.O = want.O
		}
		if (object == 0 || p.Value() == object) && !yield(found) {
			return false
		}
	}
	return true
}

func (c *compiler) compileTable() {
	classes, properties := newHierarchy(c.all(subClassOf)), newHierarchy(c.all(subPropertyOf))
	for _, t := range templates() {
		bindings := make([]ontology.ID, t.schema.Vars)
		specialise := func() bool {
			for _, r := range t.rules {
				if len(bindings) > 0 {
					r = r.substitute(bound(bindings))
					r.Axioms = substituteAll(t.schema.Atoms, bound(bindings))
				}
				c.add(t.role, r)
			}
			return true
		}
		switch t.role {
		case implied, reflexive:
		case reduced:
			var basis []pairs.Pair
			switch predicate := t.schema.Atoms[0][P]; predicate {
			case subClassOf:
				basis = classes.edges(c.all(predicate))
			case subPropertyOf:
				basis = properties.edges(c.all(predicate))
			default:
				basis = narrowest(c.all(predicate), classes, properties)
			}
			for _, p := range basis {
				bindings[0], bindings[1] = p.Key(), p.Value()
				specialise()
			}
		default:
			t.schema.Solve(c.schema, c.match, -1, bindings, specialise)
		}
	}
}

// add puts a rule in the program, with representatives for its constants.
func (c *compiler) add(role role, r *Rule) {
	if role == unified {
		equal := r.Body[0]
		r = r.substitute(func(n Node) Node {
			if n.IsVar() && n == equal[O] {
				return equal[S]
			}
			return n
		})
		r.Body = r.Body[1:]
	}
	stale := func(a Atom) bool { return a != a.substitute(c.rep) }
	if c.schema.AnyEqual() && (stale(r.Head) || slices.ContainsFunc(r.Body, stale)) {
		r = r.substitute(c.rep)
	}
	if key := r.Head.Key(); (r.Kind == Transitive || r.Kind == Symmetric) && (key == AllTypes || key == SameAs) {
		plain := *r // neither is stored as one relation
		plain.Kind, r = Plain, &plain
	}
	if r.Kind == Transitive && c.Extras.Literals.Variants {
		// The closure algorithm compares terms, so a path through a literal needs the join as well.
		joined := *r
		joined.Kind, joined.Filters = Plain, []Filter{{Name: "!literal", Args: []Node{r.Body[0][O]}, Holds: builtinFilter("!literal")}}
		c.Rules = append(c.Rules, &joined)
	}
	if !slices.Contains(r.Body, r.Head) {
		c.Rules = append(c.Rules, r)
	}
}

// addDemanded adds the rules that hold of every term or literal, eq-ref and
// dt-type2, but only as far as another rule reads what they conclude.
func (c *compiler) addDemanded() {
	readsSameAs, datatypes := false, map[Key][]ontology.ID{}
	for _, id := range Datatypes() {
		key := typed(Var(0), Node(c.schema.Rep(id))).Key()
		datatypes[key] = append(datatypes[key], id)
	}
	for _, r := range c.Rules {
		if r.Kind != User && r.Axioms == nil {
			continue
		}
		for _, atom := range r.Body {
			key := atom.Key()
			readsSameAs = readsSameAs || key == SameAs || key == Key{}
			if key.Class == 0 || key.Class >= ontology.FirstInternalID {
				continue
			}
			predicate := Var(2)
			if i := slices.IndexFunc(r.Body, func(a Atom) bool { return a[O] == atom[S] && a.Key() != Key{} }); i >= 0 {
				predicate = r.Body[i][P]
			}
			for _, datatype := range datatypes[key] {
				c.add(compiled, typingRule(datatype, predicate))
			}
		}
	}
	for _, t := range templates() {
		if t.role == reflexive && readsSameAs {
			c.Rules = append(c.Rules, t.rules...)
		}
	}
}

// Generic returns the rules as the W3C states them, for proofs, and the user's.
// Those with a list are given for each list that match finds.
func Generic(terms Terms, match Matcher, value func(ontology.ID) ontology.ID, user []*Rule) []*Rule {
	all := append([]*Rule{illTypedRule()}, user...)
	for _, t := range templates() {
		for _, r := range t.rules {
			if t.role != shortcut && t.role != reflexive { // a proof takes eq-ref to need no premise
				whole := *r
				whole.Body, whole.Filters = slices.Concat(t.schema.Atoms, r.Body), slices.Concat(t.schema.Filters, r.Filters)
				all = append(all, &whole)
			}
		}
	}
	newListReader(terms, match, value).read(func(role) bool { return true }, func(_ role, r *Rule) { all = append(all, r) })
	return all
}
