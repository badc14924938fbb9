package sparql_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/store/sparql"
)

// The generator writes a random query together with its unoptimised plan: the
// definitions of SPARQL 1.1 Query, section 18, applied bottom up in the order
// of the text. It shares no code with the engine.

type solution = map[string]ontology.Term

// setting is the active graph, and the values that EXISTS or the caller have substituted.
type setting struct {
	graph ontology.Term
	given solution
}

type pattern struct {
	text    string
	inScope []string
	eval    func(setting) []solution
}

// expression gives the zero Term for an error.
type expression struct {
	text string
	eval func(setting, solution) ontology.Term
}

type generator struct {
	*rand.Rand
	quads []ontology.Quad
	// steps bounds the work of the unoptimised plan, which gives up at zero.
	steps int
}

var (
	variables  = []string{"a", "b", "c", "d"}
	predicates = []ontology.Term{"<urn:p>", "<urn:q>", "<urn:r>"}
	graphNames = []ontology.Term{"<urn:n0>", "<urn:n1>"}
	resources  = []ontology.Term{"<urn:n0>", "<urn:n1>", "<urn:n2>", "<urn:n3>", "<urn:p>"}
	objects    = append(slices.Clone(resources), ontology.Integer(1), ontology.Integer(2), `"s"`)
	constants  = append(slices.Clone(objects), "<urn:absent>", ontology.Integer(3))
	yes, no    = ontology.Boolean(true), ontology.Boolean(false)
)

func pick[T any](g *generator, from []T) T { return from[g.IntN(len(from))] }

// node is a variable's name after a question mark, or a term.
func (g *generator) node(percentVariable int, terms []ontology.Term) ontology.Term {
	if g.IntN(100) < percentVariable {
		return ontology.Term("?" + pick(g, variables))
	}
	return pick(g, terms)
}

func namesIn(nodes ...ontology.Term) (names []string) {
	for _, n := range nodes {
		if n[0] == '?' {
			names = append(names, string(n[1:]))
		}
	}
	return names
}

func valueOf(node ontology.Term, s solution) ontology.Term {
	if node[0] == '?' {
		return s[string(node[1:])]
	}
	return node
}

// unify appends s, extended so that the nodes have the values, if it can be.
func unify(list []solution, s solution, nodes, values []ontology.Term) []solution {
	s = maps.Clone(s)
	for i, n := range nodes {
		if had := valueOf(n, s); had != "" && values[i] != "" && had != values[i] {
			return list
		} else if had == "" && values[i] != "" {
			s[string(n[1:])] = values[i]
		}
	}
	return append(list, s)
}

func (g *generator) join(left, right []solution) (joined []solution) {
	if g.steps -= len(left) * len(right); g.steps < 0 {
		return nil
	}
	for _, a := range left {
	next:
		for _, b := range right {
			for name, value := range b {
				if a[name] != "" && a[name] != value {
					continue next
				}
			}
			merged := maps.Clone(a)
			maps.Copy(merged, b)
			joined = append(joined, merged)
		}
	}
	return joined
}

func (g *generator) triple() pattern {
	nodes := []ontology.Term{g.node(85, resources), g.node(15, predicates), g.node(75, constants)}
	return pattern{fmt.Sprintf("%s %s %s .", nodes[0], nodes[1], nodes[2]), namesIn(nodes...), func(at setting) (found []solution) {
		for _, q := range g.quads {
			if q.G == at.graph {
				found = unify(found, at.given, nodes, []ontology.Term{q.S, q.P, q.O})
			}
		}
		return found
	}}
}

// link is a path as a function from a node to the nodes that it reaches.
type link func(graph, from ontology.Term) []ontology.Term

func (g *generator) path(depth int, kind int) (string, link) {
	if depth == 0 || kind < 2 {
		predicate, form := pick(g, predicates), pick(g, []string{"", "", "^", "!", "!^"})
		return form + string(predicate), func(graph, from ontology.Term) (to []ontology.Term) {
			for _, q := range g.quads {
				if strings.Contains(form, "^") {
					q.S, q.O = q.O, q.S
				}
				if q.G == graph && q.S == from && (q.P == predicate) != strings.Contains(form, "!") {
					to = append(to, q.O)
				}
			}
			return to
		}
	}
	text, first := g.path(depth-1, g.IntN(7))
	otherText, second := g.path(depth-1, g.IntN(7))
	sign := string("  /|?*+"[kind])
	if text = "(" + text + ")" + sign; kind < 4 {
		text += "(" + otherText + ")"
	}
	return text, func(graph, from ontology.Term) (to []ontology.Term) {
		add := func(nodes ...ontology.Term) {
			for _, n := range nodes {
				if !slices.Contains(to, n) {
					to = append(to, n)
				}
			}
		}
		for _, via := range first(graph, from) {
			if sign == "/" {
				add(second(graph, via)...)
			} else {
				add(via)
			}
		}
		for i := 0; i < len(to) && (sign == "*" || sign == "+"); i++ {
			add(first(graph, to[i])...)
		}
		switch sign {
		case "|":
			add(second(graph, from)...)
		case "?", "*":
			add(from)
		}
		return to
	}
}

func (g *generator) reach() pattern {
	ends := []ontology.Term{g.node(80, constants), g.node(80, constants)}
	text, follow := g.path(2, 4+g.IntN(3))
	return pattern{fmt.Sprintf("%s %s %s .", ends[0], text, ends[1]), namesIn(ends...), func(at setting) (found []solution) {
		starts := []ontology.Term{valueOf(ends[0], at.given), valueOf(ends[1], at.given)}
		for _, q := range g.quads {
			if q.G == at.graph {
				starts = append(starts, q.S, q.O)
			}
		}
		slices.Sort(starts)
		for _, start := range slices.DeleteFunc(slices.Compact(starts), func(t ontology.Term) bool { return t == "" }) {
			for _, end := range follow(at.graph, start) {
				found = unify(found, at.given, ends, []ontology.Term{start, end})
			}
		}
		return found
	}}
}

func (g *generator) values() pattern {
	order := g.Perm(len(variables))
	nodes := []ontology.Term{"?" + ontology.Term(variables[order[0]]), "?" + ontology.Term(variables[order[1]])}
	text, rows := fmt.Sprintf("VALUES (%s %s) {", nodes[0], nodes[1]), make([][]ontology.Term, pick(g, []int{0, 1, 2, 3, 12}))
	for i := range rows {
		rows[i] = []ontology.Term{pick(g, constants), pick(g, append([]ontology.Term{"", "", ""}, resources...))}
		text += fmt.Sprintf(" (%s %s)", rows[i][0], cmp.Or(rows[i][1], "UNDEF"))
	}
	return pattern{text + " }", namesIn(nodes...), func(at setting) (found []solution) {
		for _, row := range rows {
			found = unify(found, at.given, nodes, row)
		}
		return found
	}}
}

func integerOf(t ontology.Term) (int64, bool) {
	n, _ := strconv.ParseInt(t.Value(), 10, 64)
	return n, t.Datatype() == ontology.XSDInteger
}

func (g *generator) operand() expression {
	node := g.node(65, constants)
	if g.IntN(5) > 0 {
		return expression{string(node), func(_ setting, s solution) ontology.Term { return valueOf(node, s) }}
	}
	return expression{"(" + string(node) + " + 1)", func(_ setting, s solution) ontology.Term {
		if n, ok := integerOf(valueOf(node, s)); ok {
			return ontology.Integer(n + 1)
		}
		return ""
	}}
}

func (g *generator) condition(depth int) expression {
	switch kind := g.IntN(9); {
	case kind == 0:
		name := pick(g, variables)
		return expression{"BOUND(?" + name + ")", func(_ setting, s solution) ontology.Term { return ontology.Boolean(s[name] != "") }}
	case kind == 1:
		e := g.condition(depth)
		return expression{"!(" + e.text + ")", func(at setting, s solution) ontology.Term {
			return map[ontology.Term]ontology.Term{yes: no, no: yes}[e.eval(at, s)]
		}}
	case kind == 2:
		a, b, op := g.condition(depth), g.condition(0), pick(g, []string{"||", "&&"})
		return expression{"(" + a.text + " " + op + " " + b.text + ")", func(at setting, s solution) ontology.Term {
			if x, y, decisive := a.eval(at, s), b.eval(at, s), ontology.Boolean(op == "||"); x == decisive || y == decisive {
				return decisive
			} else if x == y {
				return x
			}
			return ""
		}}
	case kind < 6 && depth > 0:
		body, keyword := g.group(depth-1), pick(g, []string{"EXISTS", "NOT EXISTS"})
		return expression{keyword + body.text, func(at setting, s solution) ontology.Term {
			return ontology.Boolean(len(body.eval(setting{at.graph, s})) > 0 == (keyword == "EXISTS"))
		}}
	}
	a, b, op := g.operand(), g.operand(), pick(g, []string{"=", "!=", "!="})
	return expression{a.text + " " + op + " " + b.text, func(at setting, s solution) ontology.Term {
		if x, y := a.eval(at, s), b.eval(at, s); x != "" && y != "" {
			return ontology.Boolean(x == y == (op == "="))
		}
		return ""
	}}
}

func keep(list []solution, at setting, filters []expression) []solution {
	return slices.DeleteFunc(list, func(s solution) bool {
		return slices.ContainsFunc(filters, func(f expression) bool { return f.eval(at, s) != yes })
	})
}

func (g *generator) group(depth int) pattern {
	p, filters := g.unfiltered(depth)
	return pattern{p.text, p.inScope, func(at setting) []solution { return keep(p.eval(at), at, filters) }}
}

func (g *generator) unfiltered(depth int) (p pattern, filters []expression) {
	var stages []func(setting, []solution) []solution
	for range pick(g, []int{0, 1, 1, 1, 2, 2, 2, 3, 3, 4}) {
		if g.IntN(6) == 0 {
			filters = append(filters, g.condition(depth))
			p.text += " FILTER(" + filters[len(filters)-1].text + ")"
		}
		element, stage := g.element(depth, slices.Clone(p.inScope))
		if stage == nil {
			stage = func(at setting, left []solution) []solution { return g.join(left, element.eval(at)) }
		}
		p.text, p.inScope, stages = p.text+" "+element.text, append(p.inScope, element.inScope...), append(stages, stage)
	}
	p.text, p.eval = "{"+p.text+" }", func(at setting) []solution {
		found := []solution{at.given}
		for i := 0; i < len(stages) && g.steps > 0; i++ {
			g.steps -= len(g.quads)
			found = stages[i](at, found)
		}
		return found
	}
	return p, filters
}

// element returns a pattern to join, or the text of one and what it does to those before it.
func (g *generator) element(depth int, before []string) (pattern, func(setting, []solution) []solution) {
	switch kind := g.IntN(10 + 9*min(depth, 1)); kind {
	case 7:
		return g.reach(), nil
	case 8:
		return g.values(), nil
	case 9:
		name, e := pick(g, variables), g.operand()
		if slices.Contains(before, name) {
			break
		}
		return pattern{text: "BIND(" + e.text + " AS ?" + name + ")", inScope: []string{name}}, func(at setting, left []solution) (found []solution) {
			for _, s := range left {
				found = unify(found, s, []ontology.Term{ontology.Term("?" + name)}, []ontology.Term{e.eval(at, s)})
			}
			return found
		}
	case 10, 11:
		body, filters := g.unfiltered(depth - 1)
		return pattern{text: "OPTIONAL " + body.text, inScope: body.inScope}, func(at setting, left []solution) (found []solution) {
			right := body.eval(at)
			for _, s := range left {
				if extended := keep(g.join([]solution{s}, right), at, filters); len(extended) > 0 {
					found = append(found, extended...)
				} else {
					found = append(found, s)
				}
			}
			return found
		}
	case 12:
		body := g.group(depth - 1)
		return pattern{text: "MINUS " + body.text}, func(at setting, left []solution) []solution {
			right := body.eval(at)
			return slices.DeleteFunc(left, func(a solution) bool {
				return slices.ContainsFunc(right, func(b solution) bool {
					shared := func(name string) bool { return slices.Contains(body.inScope, name) && a[name] != "" && b[name] != "" }
					return slices.ContainsFunc(before, shared) && len(g.join([]solution{a}, []solution{b})) > 0
				})
			})
		}
	case 13:
		return g.group(depth - 1), nil
	case 14:
		a, b := g.group(depth-1), g.group(depth-1)
		return pattern{a.text + " UNION " + b.text, slices.Concat(a.inScope, b.inScope), func(at setting) []solution {
			return slices.Concat(a.eval(at), b.eval(at))
		}}, nil
	case 15, 16:
		name, body := g.node(65, resources[:3]), g.group(depth-1)
		return pattern{"GRAPH " + string(name) + body.text, append(namesIn(name), body.inScope...), func(at setting) (found []solution) {
			for _, graph := range graphNames {
				for _, s := range body.eval(setting{graph, at.given}) {
					found = unify(found, s, []ontology.Term{name}, []ontology.Term{graph})
				}
			}
			return found
		}}, nil
	case 17, 18:
		return g.subquery(depth - 1), nil
	}
	return g.triple(), nil
}

// rank is the order of ORDER BY, for the terms that these queries can meet.
func rank(a, b ontology.Term) int {
	class := func(t ontology.Term) int {
		return slices.Index([]bool{t == "", t.IsIRI(), t.Datatype() == ontology.XSDInteger, true}, true)
	}
	x, _ := integerOf(a)
	y, _ := integerOf(b)
	return cmp.Or(class(a)-class(b), cmp.Compare(x, y), cmp.Compare(a.Value(), b.Value()))
}

func (g *generator) subquery(depth int) pattern {
	body, order := g.group(depth), g.Perm(len(variables))
	key, other, input := variables[order[0]], variables[order[1]], variables[order[2]]
	function := pick(g, []string{"", "", "", "COUNT(", "COUNT(DISTINCT ", "MAX("})
	distinct, limit := pick(g, []string{"", "DISTINCT "}), pick(g, []int{-1, -1, 1, 3})
	if slices.Contains(body.inScope, other) {
		function = ""
	}
	text := fmt.Sprintf("{ SELECT %s?%s ?%s %s", distinct, key, other, body.text)
	if function != "" {
		text = fmt.Sprintf("{ SELECT %s?%s (%s?%s) AS ?%s) %s GROUP BY ?%[2]s", distinct, key, function, input, other, body.text)
	}
	if limit >= 0 {
		text += fmt.Sprintf(" ORDER BY DESC(?%s) ?%s OFFSET 1 LIMIT %d", key, other, limit)
	}
	nodes := []ontology.Term{ontology.Term("?" + key), ontology.Term("?" + other)}
	return pattern{text + " }", []string{key, other}, func(at setting) (found []solution) {
		given := unify(nil, solution{}, nodes, []ontology.Term{at.given[key], at.given[other]})[0]
		var rows [][]ontology.Term
		groups := map[ontology.Term][]ontology.Term{}
		for _, s := range body.eval(setting{at.graph, given}) {
			rows, groups[s[key]] = append(rows, []ontology.Term{s[key], s[other]}), append(groups[s[key]], s[input])
		}
		if function != "" {
			rows = nil
			for k, members := range groups {
				if value := aggregate(function, members); value == "" || given[other] == "" || given[other] == value {
					rows = append(rows, []ontology.Term{k, cmp.Or(value, given[other])})
				}
			}
		}
		slices.SortFunc(rows, func(a, b []ontology.Term) int { return cmp.Or(rank(b[0], a[0]), rank(a[1], b[1])) })
		if distinct != "" {
			rows = slices.CompactFunc(rows, slices.Equal)
		}
		if limit >= 0 {
			rows = rows[min(1, len(rows)):min(1+limit, len(rows))]
		}
		for _, row := range rows {
			found = unify(found, at.given, nodes, row)
		}
		return found
	}}
}

func aggregate(function string, members []ontology.Term) ontology.Term {
	if slices.SortFunc(members, rank); function == "MAX(" {
		return members[len(members)-1]
	}
	if function != "COUNT(" {
		members = slices.Compact(members)
	}
	return ontology.Integer(int64(len(slices.DeleteFunc(members, func(t ontology.Term) bool { return t == "" }))))
}

func TestPlansAgreeWithTheDefinitions(t *testing.T) {
	const datasets, queries = 4, 1000
	for seed := range uint64(datasets) {
		g, batch := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}, new(ontology.Batch)
		for range 30 + 15*seed {
			q := ontology.Quad{S: pick(g, resources), P: pick(g, predicates), O: pick(g, objects), G: pick(g, append([]ontology.Term{"", ""}, graphNames...))}
			if batch.Add(q); !slices.Contains(g.quads, q) {
				g.quads = append(g.quads, q)
			}
		}
		graph, answered := open(t, batch), 0
		for range queries {
			p, given := g.group(1+g.IntN(3)), solution{}
			if g.IntN(5) == 0 {
				given[pick(g, variables)] = pick(g, constants)
			}
			g.steps = 20_000
			var want, got []string
			for _, s := range p.eval(setting{given: given}) {
				want = append(want, fmt.Sprintf("%q", []ontology.Term{s["a"], s["b"], s["c"], s["d"]}))
			}
			if g.steps <= 0 {
				continue
			}
			var answer sparql.Answer
			query := reasoner.Query{Text: "SELECT ?a ?b ?c ?d " + p.text, Bindings: given, Asserted: true, Plan: g.IntN(4) == 0}
			if _, err := graph.Query(t.Context(), query, &answer); err != nil {
				t.Fatalf("%s: %v", query.Text, err)
			}
			for _, row := range answer.Rows {
				got = append(got, fmt.Sprintf("%q", row))
			}
			if slices.Sort(want); !slices.Equal(want, slices.Sorted(slices.Values(got))) {
				t.Fatalf("dataset %d, with %v:\n%s\nwant %d rows: %.600v\ngot %d rows: %.600v", seed, given, query.Text, len(want), fmt.Sprint(want), len(got), fmt.Sprint(got))
			}
			answered += min(1, len(want))
		}
		if answered < queries/4 {
			t.Errorf("dataset %d: only %d queries had an answer", seed, answered)
		}
	}
}
