// Package proof finds proofs backwards from a triple of the closure, with the
// rules as the W3C states them. No proof is stored.
package proof

import (
	"context"
	"slices"
	"strings"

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
}

// The most triples that a search tries as premises.
const (
	// DefaultEffort is for proving that a proof is the shortest.
	DefaultEffort = 400_000
	// maxEffort is for finding any proof.
	maxEffort = 50_000_000
)

// Prover finds proofs in one snapshot. It belongs to one goroutine.
type Prover struct {
	*facts
	// Effort bounds the exhaustive search. Past it, a search that takes long
	// chains one link at a time supplies a proof that may not be the shortest.
	Effort int

	tried  int
	byHead map[rules.Key][]*rules.Rule
	direct map[triple][]triple
}

// New returns a prover for a snapshot whose closure has the given user rules.
func New(s *store.Snapshot, user []*rules.Rule) *Prover {
	p := &Prover{facts: newFacts(s), Effort: DefaultEffort, byHead: map[rules.Key][]*rules.Rule{}, direct: map[triple][]triple{}}
	for _, r := range rules.Generic(p.facts, p.original, p.value, user) {
		if strings.HasPrefix(r.Name, "eq-rep-") && !p.view.Equality.Any() && !p.literals.Kinds().Variants {
			continue // it could only replace a term with itself
		}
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
	proof, err := p.prove(ctx, []triple{ids})
	if err != nil {
		return nil, err
	}
	// The store may have the literals only in another spelling.
	respell := func(rule string, old, spelling ontology.Term, conclusion ontology.Triple) {
		if old != spelling {
			equal := &Proof{Triple: ontology.Triple{S: old, P: ontology.OWLSameAs, O: spelling}, Rule: "dt-eq"}
			proof = &Proof{conclusion, rule, []*Proof{equal, proof}}
		}
	}
	respell("eq-rep-o", proof.O, t.O, ontology.Triple{S: proof.S, P: t.P, O: t.O})
	respell("eq-rep-s", proof.S, t.S, t)
	return proof, nil
}

// ProveViolation proves a stored violation. The proof's own triple has no predicate.
func (p *Prover) ProveViolation(ctx context.Context, violation triple) (*Proof, error) {
	// It is stored over representatives, but reads best with the terms that were asserted.
	const maxSpellings = 1 << 12
	goals := []triple{violation}
	for _, s := range p.equals(violation.S) {
		for _, o := range p.equals(violation.O) {
			if len(goals) < maxSpellings || o == violation.O {
				goals = append(goals, triple{S: s, P: violation.P, O: o})
			}
		}
	}
	return p.prove(ctx, goals)
}

// prove returns the shortest proof of any of the goals.
func (p *Prover) prove(ctx context.Context, goals []triple) (*Proof, error) {
	best, exhaustive := p.search(ctx, goals, false)
	if !exhaustive {
		if other, _ := p.search(ctx, goals, true); other.size < best.size {
			best = other
		}
	}
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case p.view.Err() != nil:
		return nil, p.view.Err()
	case best.size == unproved:
		return nil, fault.New(fault.Failure, "proof_not_found", "the triple is in the closure, but no proof of it was found").
			WithFix("run gyre verify, or explain a triple that is closer to the assertions")
	}
	return p.tree(best), nil
}

func (p *Prover) tree(g *goal) *Proof {
	if g.proof == nil {
		g.proof = &Proof{Triple: p.terms(g.triple), Rule: g.best.rule}
		for _, premise := range g.best.premises {
			g.proof.Premises = append(g.proof.Premises, p.tree(premise))
		}
	}
	return g.proof
}
