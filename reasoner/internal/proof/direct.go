package proof

import (
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner/internal/rules"
	"github.com/gyre-rdf/gyre/store"
)

// A chain of n links has about n³ derivations, all of one size. The linear
// search looks at n of them: where a rule follows a transitive relation, it
// takes only a direct link, one that does not itself come from transitivity.

// linkOf returns the index of the premise that must be a direct link, or -1.
func linkOf(r *rules.Rule) int {
	switch {
	case r.Kind == rules.Transitive:
		return len(r.Body) - 2
	case r.Kind == rules.User:
		return -1
	case r.Name == "cax-sco" || r.Name == "eq-rep-s" || r.Name == "eq-rep-o":
		return 0
	case r.Name == "scm-dom1" || r.Name == "scm-rng1":
		return 1
	}
	return -1
}

// copies reports whether a rule only carries its last premise over to another
// property, or turns it round. It then maps a chain link by link.
func copies(r *rules.Rule) bool {
	return r.Kind != rules.User && slices.Contains([]string{
		"eq-sym", "prp-symp", "prp-inv1", "prp-inv2", "prp-spo1", "prp-eqp1", "prp-eqp2",
		"scm-eqc1", "scm-eqp1",
	}, r.Name)
}

// respells reports whether a rule only replaces a term with an equal one. It too maps a chain link by link.
func respells(r *rules.Rule) bool { return strings.HasPrefix(r.Name, "eq-rep-") }

// pointless reports whether a rule could only replace a term of the triple with itself.
func (p *Prover) pointless(r *rules.Rule, t triple) bool {
	if !respells(r) {
		return false
	}
	replaced := [...]ontology.ID{t.S, t.P, t.O}[strings.Index("spo", r.Name[len("eq-rep-"):])]
	return !p.view.Equality.Merged(replaced) && !replaced.IsLiteral()
}

// allows reports whether the linear search tries a rule on a goal.
func (p *Prover) allows(r *rules.Rule, t triple) bool {
	direct := func() bool { return !p.matchDirect(t, func(triple) bool { return false }) }
	switch {
	case respells(r) && t.P == ontology.SameAsID && r.Name != "eq-rep-p":
		return false // it would only repeat eq-sym and eq-trans
	case (copies(r) || respells(r)) && p.transitive(t.P):
		return direct()
	case r.Kind == rules.Transitive && p.transitive(t.P):
		return !direct() || !p.given[t]
	}
	return true
}

func (p *Prover) transitive(predicate ontology.ID) bool {
	switch p.Term(predicate) {
	case ontology.OWLSameAs, ontology.RDFSSubClassOf, ontology.RDFSSubPropertyOf:
		return true
	}
	return p.has(triple{S: predicate, P: ontology.TypeID, O: ontology.Fixed(ontology.OWLTransitiveProperty)})
}

// matchDirect is match for the direct links, of which want must have one end.
func (p *Prover) matchDirect(want triple, yield func(triple) bool) bool {
	end := want
	if end.S != 0 {
		end.O = 0
	}
	links, known := p.direct[end]
	if !known {
		links = p.directLinks(end)
		p.direct[end] = links
	}
	for _, link := range links {
		if (want.O == 0 || link.O == want.O) && !yield(link) {
			return false
		}
	}
	return true
}

// linkSearch finds the direct links at one term: in the property itself, and
// in the properties and at the equal terms whose triples are carried over to it.
type linkSearch struct {
	*Prover
	end   triple
	links []triple
	seen  map[triple]bool
	// queue has patterns with one end, and carried says whether copying alone brings each over.
	queue   []triple
	carried map[triple]bool
}

func (p *Prover) directLinks(end triple) []triple {
	s := linkSearch{Prover: p, end: end, seen: map[triple]bool{}, carried: map[triple]bool{}}
	for s.visit(end, true); len(s.queue) > 0; s.queue = s.queue[1:] {
		pattern := s.queue[0]
		p.matchGiven(pattern, func(t triple) { s.note(pattern, t, s.carried[pattern]) })
		for _, predicate := range p.equals(pattern.P) {
			s.visit(triple{S: pattern.S, P: predicate, O: pattern.O}, false)
		}
		for _, term := range s.respellings(pattern, max(pattern.S, pattern.O)) {
			s.visit(withEnd(pattern, pattern.S != 0, term), false)
		}
		for _, r := range p.concluding(pattern) {
			if copies(r) {
				for _, source := range p.sources(r, pattern) {
					s.visit(source, s.carried[pattern])
				}
			} else if r.Kind != rules.Transitive && !respells(r) {
				p.instances(r, pattern, false, func(t triple, _ []triple) bool {
					s.note(pattern, t, false)
					return true
				})
			}
		}
	}
	return s.links
}

func withEnd(t triple, subject bool, term ontology.ID) triple {
	if subject {
		t.S = term
	} else {
		t.O = term
	}
	return t
}

// respellings returns the terms that may stand for an end of a link. A link of owl:sameAs has only its own.
func (s *linkSearch) respellings(pattern triple, term ontology.ID) []ontology.ID {
	if s.view.Equality.Rep(pattern.P) == ontology.SameAsID || s.end.P == ontology.SameAsID {
		return []ontology.ID{term}
	}
	return s.equals(term)
}

func (s *linkSearch) visit(pattern triple, carried bool) {
	if _, visited := s.carried[pattern]; !visited {
		s.queue, s.carried[pattern] = append(s.queue, pattern), carried
	}
}

// note takes the links that a match of a pattern gives.
func (s *linkSearch) note(pattern, found triple, given bool) {
	other := found.O
	if pattern.S == 0 {
		other = found.S
	}
	for _, term := range s.respellings(pattern, other) {
		link := withEnd(s.end, s.end.S == 0, term)
		if !s.seen[link] && s.has(link) {
			s.seen[link], s.links = true, append(s.links, link)
		}
		if given && term == other {
			s.given[link] = true
		}
	}
}

// sources returns the patterns that a copying rule carries over to a pattern.
func (p *Prover) sources(r *rules.Rule, pattern triple) (all []triple) {
	bindings, last := make([]ontology.ID, r.Vars), len(r.Body)-1
	if r.Head.Bind(pattern, bindings) {
		rules.Pattern{Atoms: r.Body[:last]}.Solve(p.facts, p.match, -1, bindings, func() bool {
			all = append(all, r.Body[last].Ground(bindings))
			return true
		})
	}
	return all
}

// matchGiven passes on the matches, of a pattern with one end, that need no premises.
func (p *Prover) matchGiven(pattern triple, found func(triple)) {
	if end := max(pattern.S, pattern.O); end.IsLiteral() && pattern.P == ontology.SameAsID {
		for _, spelling := range p.equals(end) {
			found(withEnd(pattern, pattern.S == 0, spelling))
		}
	}
	if pattern.S != 0 {
		for _, pattern.O = range p.view.Support(pattern.P).Objects(nil, pattern.S) {
			found(pattern)
		}
		return
	}
	for _, graph := range append(p.view.Graphs(0, pattern.P, pattern.O), 0) {
		for _, part := range p.view.Match(graph, 0, pattern.P, pattern.O) {
			for _, pair := range part.Pairs.In(store.ByObject) {
				found(withEnd(pattern, true, pair.Value()))
			}
		}
	}
}
