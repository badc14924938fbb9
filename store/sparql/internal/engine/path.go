package engine

import (
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/pairs"
	"github.com/gyre-rdf/gyre/store/sparql/internal/algebra"
)

// edge is a transition of a path's automaton. It follows a link, unless it is free.
type edge struct {
	to         ontology.ID // a state
	free       bool
	negated    bool
	predicates []ontology.ID
	order      store.Order
}

// walker searches breadth first through the pairs of a node and a state of the
// automaton. It visits each once, so it is linear in the graph, and it goes no
// further than it is asked to.
type walker struct {
	source
	states [][]edge // 0 is the first
	accept ontology.ID

	start    ontology.ID
	seen     rowSet // of state and node, in the order of discovery
	expanded int    // how many of them have had their edges followed
	target   ontology.ID
	discover func([]pairs.Pair) bool
}

func (r *run) newWalker(path *algebra.Path) *walker {
	w := &walker{source: source{run: r}, states: make([][]edge, 2), accept: 1}
	w.seen.width = 2
	switch path.Op {
	case algebra.ZeroOrMore:
		w.accept = 0
		w.connect(0, path.Parts[0], 0)
	case algebra.OneOrMore:
		w.connect(0, path.Parts[0], 1)
		w.connect(1, path.Parts[0], 1)
	default:
		w.connect(0, path, 1)
	}
	w.discover = func(run []pairs.Pair) bool {
		for _, p := range run {
			w.seen.add(r, []ontology.ID{w.target, p.Value()})
		}
		return !r.halted()
	}
	return w
}

func (w *walker) newState() ontology.ID {
	w.states = append(w.states, nil)
	return ontology.ID(len(w.states) - 1)
}

func (w *walker) skip(from, to ontology.ID) {
	w.states[from] = append(w.states[from], edge{to: to, free: true})
}

func (w *walker) connect(from ontology.ID, path *algebra.Path, to ontology.ID) {
	switch path.Op {
	case algebra.Link, algebra.Negated:
		e := edge{to: to, negated: path.Op == algebra.Negated}
		if path.Backward {
			e.order = store.ByObject
		}
		for _, predicate := range path.Predicates {
			e.predicates = append(e.predicates, w.run.terms.id(predicate))
		}
		w.states[from] = append(w.states[from], e)
	case algebra.Sequence:
		for _, part := range path.Parts[:len(path.Parts)-1] {
			via := w.newState()
			w.connect(from, part, via)
			from = via
		}
		w.connect(from, path.Parts[len(path.Parts)-1], to)
	case algebra.Alternative, algebra.ZeroOrOne:
		for _, part := range path.Parts {
			w.connect(from, part, to)
		}
	default:
		before, after := w.newState(), w.newState()
		w.skip(from, before)
		w.connect(before, path.Parts[0], after)
		w.skip(after, before)
		w.skip(after, to)
	}
	if path.Op == algebra.ZeroOrOne || path.Op == algebra.ZeroOrMore {
		w.skip(from, to)
	}
}

// begin starts from a node, or goes on with the last search if that did.
func (w *walker) begin(graph, node ontology.ID) {
	if w.use(graph) || w.start != node {
		w.start, w.expanded = node, 0
		w.seen.reset()
		w.seen.add(w.run, []ontology.ID{0, node})
	}
}

// predicates returns those by which an edge may leave a node; 0 is any node.
func (w *walker) predicates(e *edge, node ontology.ID) []ontology.ID {
	if !e.negated {
		return e.predicates
	}
	s, o := node, ontology.ID(0)
	if e.order == store.ByObject {
		s, o = o, s
	}
	return slices.DeleteFunc(slices.Clone(w.graph.Predicates(s, o)), func(p ontology.ID) bool { return slices.Contains(e.predicates, p) })
}

// advance follows the edges of one more pair, and reports false if there is none.
func (w *walker) advance() bool {
	if w.expanded == w.seen.count || w.run.halted() {
		return false
	}
	at := w.seen.at(w.expanded)
	edges, node := w.states[at[0]], at[1]
	w.expanded++
	for i := range edges {
		switch e := &edges[i]; {
		case e.free:
			w.seen.add(w.run, []ontology.ID{e.to, node})
		case !w.run.terms.isLocal(node) && (e.order == store.ByObject || !node.IsLiteral()):
			w.target = e.to
			for _, predicate := range w.predicates(e, node) {
				w.reader(predicate).each(e.order, node, w.discover)
			}
		}
	}
	return true
}

func (w *walker) reaches(node ontology.ID) bool {
	for w.seen.find([]ontology.ID{w.accept, node}) < 0 {
		if !w.advance() {
			return false
		}
	}
	return true
}

// ends gives an empty cell each node that is reached.
func (w *walker) ends(cell *ontology.ID, next step) bool {
	more := true
	for i := 0; more; {
		if i < w.seen.count {
			if at := w.seen.at(i); at[0] == w.accept {
				*cell = at[1]
				more = !w.run.halted() && next()
			}
			i++
		} else if !w.advance() {
			break
		}
	}
	*cell = 0
	return more && !w.run.halted()
}

// everywhere has edges that lead from each node of a graph.
func everywhere() []edge { return []edge{{negated: true}, {negated: true, order: store.ByObject}} }

// firstEdges returns edges of which one leaves every node where the path can start.
func (w *walker) firstEdges() (first []edge) {
	visited := make([]bool, len(w.states))
	for queue := []ontology.ID{0}; len(queue) > 0; queue = queue[1:] {
		if queue[0] == w.accept {
			return everywhere()
		}
		for _, e := range w.states[queue[0]] {
			if !e.free {
				first = append(first, e)
			} else if !visited[e.to] {
				visited[e.to], queue = true, append(queue, e.to)
			}
		}
	}
	return first
}

// scanEdges passes on the pairs by which edges leave a node; 0 is any node.
func (w *walker) scanEdges(edges []edge, node ontology.ID, yield func([]pairs.Pair) bool) bool {
	for i := range edges {
		for _, predicate := range w.predicates(&edges[i], node) {
			if !w.reader(predicate).Scan(edges[i].order, node, yield) {
				return false
			}
		}
	}
	return true
}

// inGraph reports whether the start of the search is a subject or an object.
func (w *walker) inGraph() bool {
	return !w.run.terms.isLocal(w.start) && !w.scanEdges(everywhere(), w.start, func(run []pairs.Pair) bool { return len(run) == 0 })
}

// reach matches a path with ?, * or +, from whichever end has a value at the time.
type reach struct {
	run      *run
	pattern  *algebra.Reach
	s, o, g  operand
	walkers  [2]*walker // from the subject, and from the object
	starts   rowSet
	checked  ontology.ID // the last start that was found in the graph
	next     step
	fromEach step
}

func (r *run) newReach(p *algebra.Reach) *reach {
	m := &reach{run: r, pattern: p, s: r.operand(p.S), o: r.operand(p.O), g: r.operand(p.G)}
	m.starts.width = 1
	return m
}

func (m *reach) walker(order store.Order) *walker {
	if m.walkers[order] == nil {
		path := m.pattern.Path
		if order == store.ByObject {
			path = path.Inverse()
		}
		m.walkers[order] = m.run.newWalker(path)
	}
	return m.walkers[order]
}

func (m *reach) link(next step) step {
	m.next = next
	m.fromEach = func() bool { return m.walk(store.BySubject, m.s, m.o, true) }
	return m.match
}

func (m *reach) match() bool {
	switch {
	case *m.o.cell != 0 && (*m.s.cell == 0 || m.o.variable == 0 && m.s.variable != 0):
		return m.walk(store.ByObject, m.o, m.s, m.pattern.Grounded)
	case *m.s.cell != 0:
		return m.walk(store.BySubject, m.s, m.o, m.pattern.Grounded)
	}
	w := m.walker(store.BySubject)
	w.begin(*m.g.cell, 0)
	m.starts.reset()
	w.scanEdges(w.firstEdges(), 0, func(run []pairs.Pair) bool {
		// Keys need not ascend, since owl:sameAs multiplies them.
		for i, p := range run {
			if i == 0 || p.Key() != run[i-1].Key() {
				m.starts.add(m.run, []ontology.ID{p.Key()})
			}
		}
		return !m.run.halted()
	})
	return m.run.tryEach(m.s.cell, m.starts.cells, m.fromEach)
}

func (m *reach) walk(order store.Order, from, to operand, grounded bool) bool {
	w, isVariable := m.walker(order), func(o operand) bool { return o.variable != 0 && !m.run.pinned[o.variable] }
	w.begin(*m.g.cell, *from.cell)
	// Between two variables, a path of no steps leads only from a node of the graph to itself.
	if !grounded && isVariable(from) && isVariable(to) && (m.checked != w.start || m.g.variable != 0) {
		if !w.inGraph() {
			return true
		}
		m.checked = w.start
	}
	if *to.cell != 0 {
		return !w.reaches(*to.cell) || m.next()
	}
	return w.ends(to.cell, m.next)
}
