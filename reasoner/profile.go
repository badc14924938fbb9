package reasoner

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/ontology/xsd"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/pairs"
)

// side is where a class expression stands in a subclass axiom. OWL 2 RL allows different constructs on each.
type side uint8

const (
	subclass side = 1 << iota
	superclass
	bothSides = subclass | superclass
)

// construct is a way to build a class expression.
type construct struct {
	predicate ontology.Term
	allowed   side
	operands  func(side) side // where its objects then stand; nil if they are not classes
	list      bool
}

func sameSide(s side) side { return s }

var constructs = []construct{
	{predicate: ontology.OWLIntersectionOf, allowed: bothSides, operands: sameSide, list: true},
	{predicate: ontology.OWLUnionOf, allowed: subclass, operands: sameSide, list: true},
	{predicate: ontology.OWLOneOf, allowed: subclass},
	{predicate: ontology.OWLSomeValuesFrom, allowed: subclass, operands: sameSide},
	{predicate: ontology.OWLAllValuesFrom, allowed: superclass, operands: sameSide},
	{predicate: ontology.OWLComplementOf, allowed: superclass, operands: func(side) side { return subclass }},
	{predicate: ontology.OWLMaxCardinality, allowed: superclass},
	{predicate: ontology.OWLMaxQualifiedCardinality, allowed: superclass},
	{predicate: ontology.OWLCardinality}, {predicate: ontology.OWLQualifiedCardinality},
	{predicate: ontology.OWLMinCardinality}, {predicate: ontology.OWLMinQualifiedCardinality},
	{predicate: ontology.OWLHasSelf}, {predicate: ontology.OWLOnDataRange}, {predicate: ontology.OWLDisjointUnionOf},
	{predicate: ontology.OWLWithRestrictions}, {predicate: ontology.OWLDatatypeComplementOf},
}

// axiomSides gives the sides of the subject and object of each kind of axiom; 0 is not a class.
var axiomSides = map[ontology.Term][2]side{
	ontology.RDFSSubClassOf:     {subclass, superclass},
	ontology.OWLEquivalentClass: {bothSides, bothSides},
	ontology.OWLDisjointWith:    {subclass, subclass},
	ontology.RDFSDomain:         {0, superclass},
	ontology.RDFSRange:          {0, superclass},
}

// hasAxioms reports whether profileNotes may have anything to say.
func hasAxioms(added []store.Facts) bool {
	return slices.ContainsFunc(added, func(f store.Facts) bool {
		return f.Predicate < ontology.FirstInternalID && (f.Predicate != ontology.TypeID || len(reflexiveProperties(f)) > 0)
	})
}

func reflexiveProperties(types store.Facts) []pairs.Pair {
	run, class := types.Pairs.In(store.ByObject), ontology.Fixed(ontology.OWLReflexiveProperty)
	return pairs.Prefix(run[pairs.Seek(run, pairs.Of(class, 0)):], class)
}

// profiler finds the parts of asserted axioms that the rules make no use of.
type profiler struct {
	*store.Snapshot
	names   *syntax.Abbreviator
	support map[ontology.Term]*store.Support
	// outside lists, for each thing that OWL 2 RL lacks, the terms whose axioms use it.
	outside map[string][]ontology.ID
	visited map[ontology.ID]side
}

// profileNotes says which of the added axioms lie outside OWL 2 RL, and which imports were not supplied.
func profileNotes(s *store.Snapshot, added []store.Facts, prefixes ontology.Prefixes) (notes []string) {
	p := profiler{s, syntax.NewAbbreviator(prefixes), map[ontology.Term]*store.Support{}, map[string][]ontology.ID{}, map[ontology.ID]side{}}
	for _, facts := range added {
		predicate := ontology.FixedTerm(facts.Predicate)
		sides, isAxiom := axiomSides[predicate]
		switch {
		case isAxiom:
			for _, pair := range facts.Pairs.In(store.BySubject) {
				about := pair.Key()
				if p.Term(about).IsBlank() {
					about = pair.Value()
				}
				p.expression(about, pair.Key(), sides[0])
				p.expression(about, pair.Value(), sides[1])
			}
		case slices.ContainsFunc(constructs, func(c construct) bool { return c.predicate == predicate }):
			for class := range pairs.Groups(facts.Pairs.In(store.BySubject)) {
				if p.Term(class).IsIRI() { // a named class that is defined in place
					p.definition(class, class, bothSides)
				}
			}
		case predicate == ontology.RDFType:
			for _, pair := range reflexiveProperties(facts) {
				p.report("owl:ReflexiveProperty", pair.Value())
			}
		case predicate == ontology.OWLImports:
			notes = append(notes, p.missingImports(facts.Pairs)...)
		}
	}
	for _, what := range slices.Sorted(maps.Keys(p.outside)) {
		notes = append(notes, fmt.Sprintf("%s is outside OWL 2 RL, so nothing is inferred from it in the axioms of %s", what, p.list(p.outside[what])))
	}
	return notes
}

func (p *profiler) objects(subject ontology.ID, predicate ontology.Term) []ontology.ID {
	if p.support[predicate] == nil {
		p.support[predicate] = p.Support(ontology.Fixed(predicate))
	}
	return p.support[predicate].Objects(nil, subject)
}

func (p *profiler) report(what string, about ontology.ID) {
	p.outside[what] = append(p.outside[what], about)
}

func (p *profiler) expression(about, class ontology.ID, on side) {
	if on != 0 && p.Term(class).IsBlank() {
		p.definition(about, class, on)
	}
}

func (p *profiler) definition(about, class ontology.ID, on side) {
	if on &^= p.visited[class]; on == 0 {
		return
	}
	p.visited[class] |= on
	for _, c := range constructs {
		for _, object := range p.objects(class, c.predicate) {
			switch name := p.names.Format(c.predicate); {
			case c.allowed == 0:
				p.report(name, about)
			case object.IsLiteral() && !isZeroOrOne(p.Term(object)):
				p.report(name+" above 1", about)
			case on&^c.allowed == subclass:
				p.report(name+" as a sufficient condition", about)
			case on&^c.allowed == superclass:
				p.report(name+" as a necessary condition", about)
			}
			if c.operands == nil || on&c.allowed == 0 {
				continue
			}
			operands := []ontology.ID{object}
			if c.list {
				operands = p.members(object)
			}
			for _, operand := range operands {
				p.expression(about, operand, c.operands(on&c.allowed))
			}
		}
	}
}

func isZeroOrOne(literal ontology.Term) bool {
	value, _ := xsd.Canonical(literal)
	return value == ontology.Integer(0) || value == ontology.Integer(1)
}

func (p *profiler) members(list ontology.ID) (members []ontology.ID) {
	seen := map[ontology.ID]bool{}
	for cells := []ontology.ID{list}; len(cells) > 0 && !seen[cells[0]]; cells = p.objects(cells[0], ontology.RDFRest) {
		seen[cells[0]], members = true, append(members, p.objects(cells[0], ontology.RDFFirst)...)
	}
	return members
}

func (p *profiler) missingImports(imports pairs.Set) (notes []string) {
	versions := store.RunCursor(p.Supported(ontology.Fixed(ontology.OWLVersionIRI)).In(store.ByObject))
	for imported := range pairs.Groups(imports.In(store.ByObject)) {
		if !slices.Contains(p.objects(imported, ontology.RDFType), ontology.Fixed(ontology.OWLOntology)) && versions.First(imported) == 0 {
			notes = append(notes, fmt.Sprintf("owl:imports %s was not supplied, and gyre fetches nothing; load its file too", syntax.Format(p.Term(imported))))
		}
	}
	return notes
}

func (p *profiler) list(ids []ontology.ID) string {
	const shown = 12
	slices.Sort(ids)
	ids = slices.Compact(ids)
	var names []string
	for _, id := range ids[:min(len(ids), shown)] {
		names = append(names, p.names.Format(p.Term(id)))
	}
	if len(ids) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(ids)-shown)
	}
	return strings.Join(names, ", ")
}
