// Package proof finds proofs backwards from a triple of the closure, with the
// rules as the W3C states them. No proof is stored.
package proof

import (
	"context"
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/reasoner/internal/closure"
	"github.com/gyre-rdf/gyre/reasoner/internal/rules"
	"github.com/gyre-rdf/gyre/store"
)

// Asserted is the Rule of a proof's leaves.
const Asserted = "asserted"

// Proof derives a triple by one rule from premises that have proofs of their own.
type Proof struct {
	ontology.Triple
	// Rule is "asserted", a rule name of OWL 2 Profiles section 4.3, or a user rule's name.
	Rule     string   `json:"rule"`
	Premises []*Proof `json:"premises,omitempty"`
	// Repeated says that the premises are left out because they were given
	// earlier. Only a proof of more than 10,000 steps does that.
	Repeated bool `json:"repeated,omitempty"`
}

// maxUnshared is the largest proof that is written out in full. A few hundred triples can have one of 2⁴⁰ steps.
const maxUnshared = 10_000

// The most triples that a search tries as premises.
const (
	// DefaultEffort is for proving that a proof is the shortest.
	DefaultEffort = 400_000
	// maxEffort is for finding any proof.
	maxEffort = 50_000_000
)

// ErrNotFound is returned when the search gives up.
var ErrNotFound = fault.New(fault.Failure, "proof_not_found", "the triple is in the closure, but no proof of it was found").
	WithFix("run gyre verify, or explain a triple that is closer to the assertions")

// Prover finds proofs in one snapshot. It belongs to one goroutine.
type Prover struct {
	*facts
	// Effort bounds the search for a shorter proof than the first, which takes
	// chains one link at a time and goes where most premises are asserted.
	Effort int

	tried  int
	byHead map[rules.Key][]*rules.Rule
	direct map[triple][]triple // by the pattern of one end
	given  map[triple]bool     // the direct links that copy an asserted one, and so need no chain
}

// New returns a prover for a snapshot whose closure has the given user rules.
func New(s *store.Snapshot, user []*rules.Rule) *Prover {
	p := &Prover{facts: newFacts(s), Effort: DefaultEffort, byHead: map[rules.Key][]*rules.Rule{}, direct: map[triple][]triple{}, given: map[triple]bool{}}
	for _, r := range rules.Generic(p.facts, p.original, p.value, user) {
		p.byHead[r.Head.Key()] = append(p.byHead[r.Head.Key()], r)
	}
	return p
}

// concluding returns the rules whose head may be the triple; a zero term is open.
func (p *Prover) concluding(t triple) []*rules.Rule {
	all := p.byHead[rules.Key{Predicate: t.P}]
	if rules.IsInternal(t.P) {
		return all
	}
	if t.P == ontology.TypeID && t.O != 0 {
		all = slices.Concat(p.byHead[rules.Key{Predicate: t.P, Class: t.O}], all)
	} else if t.P == ontology.TypeID {
		for key, producers := range p.byHead {
			if key.Class != 0 {
				all = slices.Concat(all, producers)
			}
		}
	}
	return slices.Concat(all, p.byHead[rules.Key{}])
}

// Prove returns a shortest proof, or nil if the closure does not entail the triple.
func (p *Prover) Prove(ctx context.Context, t ontology.Triple) (*Proof, error) {
	ids, found := p.view.Find(t)
	if rule := closure.Axiom(t); rule != "" && (!found || !p.asserted(ids) || p.terms(ids) != t) {
		return &Proof{Triple: t, Rule: rule}, nil
	}
	if !found {
		return nil, nil
	}
	proof, err := p.prove(ctx, ids)
	if err != nil {
		return nil, err
	}
	// The store may have the literals only in another spelling.
	respell := func(rule string, old, spelling ontology.Term, conclusion ontology.Triple) {
		if old != spelling {
			equal := &Proof{Triple: ontology.Triple{S: old, P: ontology.OWLSameAs, O: spelling}, Rule: "dt-eq"}
			proof = &Proof{Triple: conclusion, Rule: rule, Premises: []*Proof{equal, proof}}
		}
	}
	respell("eq-rep-o", proof.O, t.O, ontology.Triple{S: proof.S, P: t.P, O: t.O})
	respell("eq-rep-s", proof.S, t.S, t)
	return proof, nil
}

// ProveViolation proves a stored violation. The proof's own triple has no predicate.
func (p *Prover) ProveViolation(ctx context.Context, violation triple) (*Proof, error) {
	// It is stored over representatives, but reads best with the terms that were asserted.
	best, fewest, limit := violation, unproved, p.tried+maxEffort/25
	objects := p.equals(violation.O)
	for _, s := range p.equals(violation.S) {
		for i := 0; i < len(objects) && fewest > 1 && p.tried < limit; i++ {
			for _, r := range p.concluding(violation) {
				p.instances(r, triple{S: s, P: violation.P, O: objects[i]}, false, func(t triple, body []triple) bool {
					if open := p.distance(premisesOf(r, body)); open < fewest {
						best, fewest = t, open
					}
					return false
				})
			}
		}
	}
	return p.prove(ctx, best)
}

// distance guesses how far premises are from what was asserted. Any equal
// terms have an owl:sameAs between them, so that says less than other premises.
func (p *Prover) distance(premises []triple) (n int) {
	for _, t := range premises {
		switch {
		case p.asserted(t):
		case t.P == ontology.SameAsID:
			n++
		default:
			n += 2
		}
	}
	return n
}

func (p *Prover) prove(ctx context.Context, t triple) (*Proof, error) {
	best := p.search(ctx, t, true, unproved)
	if shorter := p.search(ctx, t, false, best.size); shorter.size < best.size {
		best = shorter
	}
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case p.view.Err() != nil:
		return nil, p.view.Err()
	case best.size == unproved:
		return nil, ErrNotFound
	}
	return p.tree(best, best.size > maxUnshared), nil
}

func (p *Prover) tree(g *goal, abridge bool) *Proof {
	proof := &Proof{Triple: p.terms(g.triple), Rule: g.best.rule, Repeated: abridge && g.written && g.size > 1}
	if g.written = true; !proof.Repeated {
		for _, premise := range g.best.premises {
			proof.Premises = append(proof.Premises, p.tree(premise, abridge))
		}
	}
	return proof
}
