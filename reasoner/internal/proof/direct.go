package proof

import (
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner/internal/rules"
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

// respells reports whether a rule would only repeat eq-sym and eq-trans for the triple.
func respells(r *rules.Rule, t triple) bool {
	return t.P == ontology.SameAsID && r.Kind != rules.User && (r.Name == "eq-rep-s" || r.Name == "eq-rep-o")
}

// allows reports whether the linear search tries a rule on a goal.
func (p *Prover) allows(r *rules.Rule, t triple) bool {
	if copies(r) && p.transitive(t.P) {
		return !p.matchDirect(t, func(triple) bool { return false })
	}
	return !respells(r, t)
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

// directLinks finds the links at one term, in the property itself and in those that are copied to it.
func (p *Prover) directLinks(end triple) (links []triple) {
	seen := map[ontology.ID]bool{}
	note := func(pattern, found triple) {
		link, other := end, found.O
		if pattern.S == 0 {
			other = found.S
		}
		if end.S == 0 {
			link.S = other
		} else {
			link.O = other
		}
		if !seen[other] && p.has(link) {
			seen[other], links = true, append(links, link)
		}
	}
	patterns := []triple{end}
	for i := 0; i < len(patterns); i++ {
		pattern := patterns[i]
		p.matchGiven(pattern, func(t triple) { note(pattern, t) })
		for _, r := range p.concluding(pattern) {
			switch {
			case copies(r):
				for _, source := range p.sources(r, pattern) {
					if !slices.Contains(patterns, source) {
						patterns = append(patterns, source)
					}
				}
			case r.Kind != rules.Transitive && !respells(r, pattern):
				p.instances(r, pattern, false, func(t triple, _ []triple) bool {
					note(pattern, t)
					return true
				})
			}
		}
	}
	return links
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

// matchGiven passes on the matches that need no premises.
func (p *Prover) matchGiven(pattern triple, found func(triple)) {
	if pattern.S != 0 && !pattern.S.IsLiteral() {
		for _, pattern.O = range p.view.Support(pattern.P).Objects(nil, pattern.S) {
			found(pattern)
		}
		return
	}
	p.match(0, pattern, func(t triple) bool {
		if p.asserted(t) || p.axiom(t) != "" {
			found(t)
		}
		return true
	})
}
