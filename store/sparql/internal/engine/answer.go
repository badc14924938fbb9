package engine

import (
	"context"
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/sparql/internal/algebra"
)

// Query passes the rows of an answer to emit, as sparql.Sink describes them.
// It returns the plan if the options ask for it.
func Query(ctx context.Context, data store.Dataset, q *algebra.Query, options Options, emit func([]ontology.Term) error) (*Step, error) {
	r := newRun(ctx, data, &q.Symbols, options)
	if options.Explain {
		r.trace, r.names = new(Step), syntax.NewAbbreviator(q.Prefixes)
	}
	send := func(row []ontology.Term) bool { return r.check(data.Err()) && !r.halted() && r.check(emit(row)) }
	err := r.guard(func() {
		switch q.Form {
		case algebra.SelectForm:
			r.solve(q.Root, r.project(q.Root, send))
		case algebra.AskForm:
			r.solve(q.Root, func() bool { send(nil); return false })
		case algebra.ConstructForm:
			r.solve(q.Root, r.construct(q.Template, send))
		case algebra.DescribeForm:
			r.describeResources(q, send)
		}
	})
	if err != nil || r.trace == nil {
		return nil, err
	}
	return r.trace.Inputs[0], nil
}

// decoder turns IDs into terms. A column often keeps its value from one row to the next.
type decoder struct {
	ids   []ontology.ID
	terms []ontology.Term
}

func newDecoder(width int) decoder {
	return decoder{make([]ontology.ID, width), make([]ontology.Term, width)}
}

func (d *decoder) set(t *terms, column int, id ontology.ID) {
	if id != d.ids[column] {
		d.ids[column], d.terms[column] = id, t.term(id)
	}
}

func (r *run) project(root *algebra.Select, send func([]ontology.Term) bool) step {
	vars := root.Project
	d, row := newDecoder(len(vars)), make([]ontology.Term, len(vars))
	needIDs := r.symbols.Matched.Union(r.symbols.Evaluated).Union(r.given)
	for _, element := range root.Where.Elements {
		b, isBind := element.(*algebra.Bind)
		if !isBind || needIDs.Has(b.Var) || root.Distinct || len(root.Order) > 0 || !slices.Contains(vars, b.Var) {
			continue
		}
		if r.outputs == nil {
			r.outputs = map[algebra.Var]*ontology.Term{}
		}
		r.outputs[b.Var] = &d.terms[slices.Index(vars, b.Var)]
	}
	return func() bool {
		for i, v := range vars {
			d.set(&r.terms, i, r.row[v])
		}
		copy(row, d.terms)
		return send(row)
	}
}

// instance fills in templates from the current row.
type instance struct {
	run *run
	// blanks has the new node for each label of the templates.
	blanks map[ontology.Term]ontology.Term
	decoder
}

func (r *run) newInstance() *instance {
	return &instance{r, map[ontology.Term]ontology.Term{}, newDecoder(len(r.row))}
}

func (in *instance) term(n algebra.Node) ontology.Term {
	switch {
	case n.Var != 0:
		in.set(&in.run.terms, int(n.Var), in.run.row[n.Var])
		return in.terms[n.Var]
	case !n.Term.IsBlank():
		return n.Term
	case in.blanks[n.Term] == "":
		in.blanks[n.Term] = in.run.Blank(nil)
	}
	return in.blanks[n.Term]
}

// quad reports false if a variable is unbound, or a term cannot stand where it would.
func (in *instance) quad(t *algebra.Quad) (ontology.Quad, bool) {
	q := ontology.Quad{S: in.term(t.S), P: in.term(t.P), O: in.term(t.O), G: in.term(t.G)}
	return q, q.S != "" && !q.S.IsLiteral() && q.P.IsIRI() && q.O != "" && (t.G.Var == 0 || q.G != "" && !q.G.IsLiteral())
}

func (r *run) construct(template []algebra.Quad, send func([]ontology.Term) bool) step {
	// A triple with a new blank node can repeat only within its solution, where the label tells nodes apart.
	seen, seenNow := &rowSet{rows: rows{width: 3}}, &rowSet{rows: rows{width: 3}}
	cells, sets := make([][3]*ontology.ID, len(template)), make([]*rowSet, len(template))
	for i, t := range template {
		sets[i] = seen
		for position, n := range [...]algebra.Node{t.S, t.P, t.O} {
			if n.Term.IsBlank() {
				sets[i] = seenNow
			}
			cells[i][position] = r.operand(n).cell
		}
	}
	in, row := r.newInstance(), make([]ontology.Term, 3)
	return func() bool {
		clear(in.blanks)
		seenNow.reset()
		for i := range template {
			key := []ontology.ID{r.terms.public(*cells[i][0]), r.terms.public(*cells[i][1]), r.terms.public(*cells[i][2])}
			if key[0] == 0 || key[1] == 0 || key[2] == 0 {
				continue
			}
			if _, added := sets[i].add(r, key); !added {
				continue
			}
			if q, valid := in.quad(&template[i]); valid && !send(append(row[:0], q.S, q.P, q.O)) {
				return false
			}
		}
		return !r.halted()
	}
}

// describeResources gives each resource's triples, and those of the blank nodes that they lead to.
func (r *run) describeResources(q *algebra.Query, send func([]ontology.Term) bool) {
	resources := &rowSet{rows: rows{width: 1}}
	note := func(id ontology.ID) {
		if id != 0 {
			resources.add(r, []ontology.ID{r.terms.public(id)})
		}
	}
	for _, n := range q.Describe {
		note(r.terms.id(n.Term))
	}
	r.solve(q.Root, func() bool {
		for _, n := range q.Describe {
			note(r.row[n.Var])
		}
		return !r.halted()
	})
	var triple [3]ontology.ID
	variable := func(i int) operand { return operand{&triple[i], -1} }
	about := &scan{source: source{run: r}, s: variable(0), p: variable(1), o: variable(2), g: r.operand(algebra.Node{})}
	d, row := newDecoder(3), make([]ontology.Term, 3)
	match := about.link(func() bool {
		for i, id := range triple {
			d.set(&r.terms, i, id)
		}
		if d.terms[2].IsBlank() {
			note(triple[2])
		}
		return send(append(row[:0], d.terms...))
	})
	for i := 0; i < resources.count && !r.halted(); i++ {
		triple[0] = resources.cells[i]
		match()
	}
}

// Modify returns the quads that an operation deletes and inserts. It needs no dataset for the DATA forms.
func Modify(ctx context.Context, data store.Dataset, op *algebra.Operation, options Options) (remove, insert *ontology.Batch, err error) {
	r := newRun(ctx, data, &op.Symbols, options)
	in := r.newInstance()
	fill := func(batch *ontology.Batch, template []algebra.Quad, skip ontology.Term) {
		for i := 0; i < len(template) && !r.halted(); i++ {
			q, valid := in.quad(&template[i])
			if q.G == "" {
				q.G = op.With
			}
			if valid && (skip == "" || q.G != skip) {
				r.reserve(add(batch, q))
			}
		}
	}
	remove, insert = new(ontology.Batch), new(ontology.Batch)
	return remove, insert, r.guard(func() {
		if op.Where == nil {
			fill(remove, op.Delete, "")
			fill(insert, op.Insert, "")
			return
		}
		r.solve(op.Where, func() bool {
			clear(in.blanks)
			fill(remove, op.Delete, ontology.SystemGraph)
			fill(insert, op.Insert, "")
			return !r.halted()
		})
	})
}

// add appends a quad to a batch, and returns about how many bytes that took.
func add(batch *ontology.Batch, q ontology.Quad) (bytes int) {
	const bytesPerTriple, bytesPerRun = 12, 48
	intern := func(t ontology.Term) ontology.ID {
		resource, literal := batch.Terms.Limits()
		id := batch.Terms.Intern(t)
		if id == resource || id == literal {
			bytes += len(t) + bytesPerTerm
		}
		return id
	}
	runs := len(batch.Runs)
	batch.AddIDs(intern(q.G), ontology.IDTriple{S: intern(q.S), P: intern(q.P), O: intern(q.O)})
	return bytes + bytesPerTriple + (len(batch.Runs)-runs)*bytesPerRun
}
