package rules

import (
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner/internal/scc"
	"github.com/gyre-rdf/gyre/store/pairs"
)

// Program is the compiled rules, indexed by the relations that they read. The
// zero Program has none. It is for one goroutine at a time.
type Program struct {
	Rules  []*Rule
	Extras Extras
	// DerivesSchema says that instance data can add to the schema.
	DerivesSchema bool

	relations map[Key]*Relation
	reads     map[Key]bool         // the relations that it was compiled from
	cells     map[ontology.ID]bool // the list cells among that
	producers map[Key][]*Rule
}

// Trigger is a place where a rule reads a relation.
type Trigger struct {
	Rule *Rule
	Atom int
}

// Relation is what a program knows of one relation.
type Relation struct {
	// Level orders evaluation: a relation is fed by lower levels and, through
	// cycles, by its own. Any order gives the same closure; this one does least work.
	Level      int
	Triggers   []Trigger
	Transitive *Rule
	Symmetric  bool

	node int32
}

// DataLevel is the lowest level that is not part of the schema.
const DataLevel = 3

var unmentioned = Relation{Level: DataLevel}

// Relation returns what the program does with a relation; for the zero Key, with any predicate.
func (p *Program) Relation(key Key) *Relation {
	if r := p.relations[key]; r != nil {
		return r
	}
	return &unmentioned
}

// ReadsAllTypes reports whether some rule needs rdf:type as one relation.
func (p *Program) ReadsAllTypes() bool {
	return len(p.Relation(AllTypes).Triggers)+len(p.Relation(Key{}).Triggers) > 0
}

// Producers returns the rules whose head has the key.
func (p *Program) Producers(key Key) []*Rule {
	if p.producers == nil {
		p.producers = map[Key][]*Rule{}
		for _, r := range p.Rules {
			p.producers[r.Head.Key()] = append(p.producers[r.Head.Key()], r)
		}
	}
	return p.producers[key]
}

// DependsOn reports whether gaining or losing the triples calls for a new program.
func (p *Program) DependsOn(key Key, triples pairs.Set) bool {
	if !p.reads[key] {
		return false
	}
	if predicate := Node(key.Predicate); predicate != rdfFirst && predicate != rdfRest {
		return true
	}
	return slices.ContainsFunc(triples.In(pairs.BySubject), func(cell pairs.Pair) bool {
		_, visited := p.cells[cell.Key()]
		return visited
	})
}

// Without returns the rules that the other program lacks.
func (p *Program) Without(other *Program) (missing []*Rule) {
	known := make(map[uint64]*Rule, len(other.Rules))
	for _, r := range other.Rules {
		known[r.hash()] = r
	}
	for _, r := range p.Rules {
		twin := known[r.hash()]
		// Rules that differ only in their filters share a hash.
		if twin == nil || !twin.sameLogic(r) && !slices.ContainsFunc(other.Rules, r.sameLogic) {
			missing = append(missing, r)
		}
	}
	return missing
}

func (p *Program) index() {
	p.relations = make(map[Key]*Relation, len(p.Rules)/2)
	var nodes []*Relation
	relation := func(key Key) *Relation {
		r := p.relations[key]
		if r == nil {
			r = &Relation{Level: DataLevel, node: int32(len(nodes))}
			p.relations[key], nodes = r, append(nodes, r)
		}
		return r
	}
	for key := range p.reads {
		relation(key).Level = schemaLevel(key)
	}
	var feeds []pairs.Pair // (head, body)
	for _, r := range p.Rules {
		if len(r.Body) == 0 {
			continue
		}
		head, closesSchema := relation(r.Head.Key()), r.Kind != User && strings.HasPrefix(r.Name, "scm-")
		if !closesSchema && r.Kind != Transitive {
			key := r.Head.Key()
			p.DerivesSchema = p.DerivesSchema || p.reads[key] || key == AllTypes || key == Key{}
		}
		if r.Kind == Transitive {
			head.Transitive = r
			continue
		}
		head.Symmetric = head.Symmetric || r.Kind == Symmetric
		for i, atom := range r.Body {
			body := relation(atom.Key())
			body.Triggers = append(body.Triggers, Trigger{r, i})
			if closesSchema {
				body.Level, head.Level = schemaLevel(atom.Key()), schemaLevel(r.Head.Key())
			}
			feeds = append(feeds, pairs.Of(ontology.ID(head.node), ontology.ID(body.node)))
		}
	}
	relation(AllTypes).Level = assignLevels(nodes, pairs.Sort(feeds)) + 1
}

// schemaLevel closes each hierarchy after what adds to it, and before domains and ranges use it.
func schemaLevel(key Key) int {
	switch ontology.FixedTerm(key.Predicate) {
	case ontology.RDFSSubClassOf, ontology.RDFSSubPropertyOf:
		return 1
	case ontology.RDFSDomain, ontology.RDFSRange:
		return 2
	}
	return 0
}

// assignLevels raises each data relation above the components that feed it, and returns the top level.
func assignLevels(nodes []*Relation, feeds []pairs.Pair) (top int) {
	starts, targets := make([]int32, len(nodes)+1), make([]int32, 0, len(feeds))
	for _, feed := range feeds {
		if nodes[feed.Key()].Level == DataLevel && nodes[feed.Value()].Level == DataLevel {
			starts[feed.Key()+1]++
			targets = append(targets, int32(feed.Value()))
		}
	}
	for v := range nodes {
		starts[v+1] += starts[v]
	}
	component, ordered := scc.Components(starts, targets)
	height := make([]int, len(nodes))
	for _, v := range ordered {
		for _, w := range targets[starts[v]:starts[v+1]] {
			if component[w] != component[v] {
				height[component[v]] = max(height[component[v]], height[component[w]]+1)
			}
		}
	}
	for v, r := range nodes {
		r.Level += height[component[v]]
		top = max(top, r.Level)
	}
	return top
}
