package proof

import (
	"container/heap"
	"context"
	"math"
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner/internal/rules"
)

const (
	unproved = math.MaxInt / 4
	// derivationCost is what keeping a derivation adds to the effort, beside trying its premises.
	derivationCost = 8
)

// goal is a triple that some proof may need. A proof's size is its number of steps.
type goal struct {
	triple
	size int // of its best proof so far
	best *derivation
	// context is the least that the rest of a proof which uses it can add.
	context  int
	expanded bool
	uses     []*derivation
	written  bool
}

type derivation struct {
	rule       string
	conclusion *goal
	premises   []*goal
}

// search expands goals in order of their context, so it can stop as soon as
// no open goal can be part of a proof shorter than the best so far.
type search struct {
	*Prover
	// linear restricts chains to one bracketing; see direct.go.
	linear bool
	goals  map[triple]*goal
	open   agenda
	bound  int // the size to beat
}

// search returns the goal of a triple, with the shortest proof that it finds of fewer steps than bound, if any.
func (p *Prover) search(ctx context.Context, t triple, linear bool, bound int) *goal {
	s := search{Prover: p, linear: linear, goals: map[triple]*goal{}}
	root := s.goal(t)
	root.context, s.open = 0, agenda{{0, root}}
	start, provedAt := p.tried, p.tried
	for s.bound = bound; len(s.open) > 0 && s.open[0].context+2 < s.bound; s.bound = min(bound, root.size) {
		if s.bound == unproved {
			provedAt = p.tried
		}
		if p.tried > min(start+maxEffort, provedAt+p.Effort) || ctx.Err() != nil {
			break
		}
		if next := heap.Pop(&s.open).(entry).goal; !next.expanded {
			s.expand(next)
		}
	}
	return root
}

func (s *search) goal(t triple) *goal {
	g := s.goals[t]
	if g != nil {
		return g
	}
	g = &goal{triple: t, size: unproved, context: unproved}
	s.goals[t] = g
	rule := Asserted
	if !s.asserted(t) {
		if rule = s.axiom(t); rule == "" && max(t.S, t.P, t.O) < ontology.FirstInternalID {
			rule = s.axiomatic(t)
		}
	}
	if rule != "" {
		g.size, g.best, g.expanded = 1, &derivation{rule: rule}, true
	}
	return g
}

func (s *search) axiomatic(t triple) string {
	for _, r := range s.concluding(t) {
		if len(r.Axioms)+len(r.Body) == 0 && r.Head.Ground(nil) == t {
			return r.Name
		}
	}
	return ""
}

func (s *search) expand(g *goal) {
	g.expanded = true
	for _, r := range s.concluding(g.triple) {
		least := 1 + len(r.Axioms) + len(r.Body)
		useful := func() bool { return least < g.size && g.context+least < s.bound }
		if !useful() || s.pointless(r, g.triple) || s.linear && !s.allows(r, g.triple) {
			continue
		}
		s.instances(r, g.triple, s.linear, func(_ triple, body []triple) bool {
			s.tried += len(r.Axioms)
			s.add(g, r.Name, premisesOf(r, body))
			return useful()
		})
	}
}

// instances passes on each way in which a rule concludes a triple that has the
// terms of want, bar those that have it in their body. It leaves the rule's
// axioms to premisesOf, since each member of a list has all of that list.
func (p *Prover) instances(r *rules.Rule, want triple, linear bool, yield func(conclusion triple, body []triple) bool) {
	bindings := make([]ontology.ID, r.Vars)
	if !r.Head.Bind(want, bindings) {
		return
	}
	link := -1
	if linear {
		link = linkOf(r)
	}
	match := func(atom int, want triple, yield func(triple) bool) bool {
		if p.tried++; atom == link {
			return p.matchDirect(want, yield)
		}
		return p.match(atom, want, yield)
	}
	var body []triple
	rules.Pattern{Atoms: r.Body, Filters: r.Filters}.Solve(p.facts, match, link, bindings, func() bool {
		p.tried += derivationCost
		body = body[:0]
		for _, atom := range r.Body {
			body = append(body, atom.Ground(bindings))
		}
		conclusion := r.Head.Ground(bindings)
		return slices.Contains(body, conclusion) || yield(conclusion, body)
	})
}

func premisesOf(r *rules.Rule, body []triple) []triple {
	if len(r.Axioms) == 0 {
		return body
	}
	all := make([]triple, 0, len(r.Axioms)+len(body))
	for _, axiom := range r.Axioms {
		all = append(all, axiom.Ground(nil))
	}
	return append(all, body...)
}

func (s *search) add(conclusion *goal, rule string, premises []triple) {
	d := &derivation{rule: rule, conclusion: conclusion, premises: make([]*goal, len(premises))}
	// An open premise takes two steps at least. The linear search expects more, and so goes for few of them.
	least, open := conclusion.context+1, 2
	if s.linear {
		open = 8
	}
	for i, t := range premises {
		d.premises[i] = s.goal(t)
		least += min(open, d.premises[i].size)
	}
	for _, g := range d.premises {
		if g.size == 1 {
			continue
		}
		g.uses = append(g.uses, d)
		if context := least - min(open, g.size); context < g.context && !g.expanded {
			g.context = context
			heap.Push(&s.open, entry{context, g})
		}
	}
	improve(d)
}

// improve passes a shorter proof on to everything that uses it.
func improve(d *derivation) {
	for pending := []*derivation{d}; len(pending) > 0; pending = pending[1:] {
		d, size := pending[0], 1
		for _, premise := range d.premises {
			if premise.size == unproved {
				size = unproved
				break
			}
			size = min(unproved-1, size+premise.size)
		}
		if g := d.conclusion; size < g.size {
			g.size, g.best = size, d
			pending = append(pending, g.uses...)
		}
	}
}

type entry struct {
	context int
	goal    *goal
}

// agenda is a heap of open goals, the least context first.
type agenda []entry

func (a agenda) Len() int           { return len(a) }
func (a agenda) Less(i, j int) bool { return a[i].context < a[j].context }
func (a agenda) Swap(i, j int)      { a[i], a[j] = a[j], a[i] }
func (a *agenda) Push(x any)        { *a = append(*a, x.(entry)) }
func (a *agenda) Pop() any {
	last := (*a)[len(*a)-1]
	*a = (*a)[:len(*a)-1]
	return last
}
