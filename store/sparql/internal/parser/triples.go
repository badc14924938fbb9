package parser

import (
	"strconv"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax/lexer"
	"github.com/gyre-rdf/gyre/store/sparql/internal/algebra"
)

// label is what a blank node's label means in a pattern.
type label struct {
	variable algebra.Var
	block    int
}

// template collects triples that are to be built rather than matched.
type template struct {
	clause string // for messages
	// ground forbids variables, and named forbids blank nodes.
	ground, named bool
	quads         []algebra.Quad
	anonymous     int
	// labels, if not nil, says which template first used each blank node label.
	labels map[string]*template
}

// verb is a predicate or a path.
type verb struct {
	node algebra.Node
	path *algebra.Path
}

// triples reads the triples of one subject, into the template if there is one.
func (p *parser) triples(into *[]algebra.Pattern) {
	start := p.tok.Offset
	subject, described := p.node(into)
	if p.template != nil && p.template.ground && subject.Term.IsLiteral() {
		p.fail(start, "a literal cannot be the subject of a triple")
	}
	if !described || p.atVerb() {
		p.properties(into, subject)
	}
}

func (p *parser) atVerb() bool {
	return p.atVariable() || p.atIRI() || p.atA() || p.template == nil && (p.at("^") || p.at("!") || p.at("("))
}

func (p *parser) properties(into *[]algebra.Pattern, subject algebra.Node) {
	for more := true; more; {
		v := p.verb()
		for another := true; another; another = p.accept(",") {
			if object, _ := p.node(into); v.path != nil {
				p.connect(into, subject, v.path, object)
			} else {
				p.emit(into, subject, v.node, object)
			}
		}
		for more = false; p.accept(";"); {
			more = p.atVerb()
		}
	}
}

func (p *parser) verb() verb {
	switch {
	case !p.atVerb():
		p.unexpected("a predicate")
	case p.atVariable():
		return verb{node: p.position()}
	case p.template != nil:
		return verb{node: algebra.Node{Term: p.predicate()}}
	}
	return verb{path: p.path()}
}

// position reads a variable in a triple.
func (p *parser) position() algebra.Node {
	if p.template != nil && p.template.ground {
		p.fail(p.tok.Offset, "%s cannot have variables", p.template.clause)
	}
	return algebra.Node{Var: p.variable()}
}

func (p *parser) emit(into *[]algebra.Pattern, s, predicate, o algebra.Node) {
	quad := algebra.Quad{S: s, P: predicate, O: o, G: p.graph}
	if p.template != nil {
		p.template.quads = append(p.template.quads, quad)
		return
	}
	p.count()
	p.match(s.Var, predicate.Var, o.Var)
	*into = append(*into, algebra.NewTriple(quad))
}

// node reads a subject or an object, and says whether it came with triples of its own.
func (p *parser) node(into *[]algebra.Pattern) (n algebra.Node, described bool) {
	switch {
	case p.atVariable():
		return p.position(), false
	case p.tok.Kind == lexer.BlankLabel:
		return p.labelled(), false
	case p.at("["):
		n = p.anonymous()
		p.open("[")
		if described = !p.at("]"); described {
			p.properties(into, n)
		}
		p.close("]")
		return n, described
	case p.at("("):
		n = p.collection(into)
		return n, n.Term != ontology.RDFNil
	}
	return algebra.Node{Term: p.term("a variable or an RDF term")}, false
}

func (p *parser) collection(into *[]algebra.Pattern) algebra.Node {
	cell := func() algebra.Node {
		if p.at(")") {
			return algebra.Node{Term: ontology.RDFNil}
		}
		return p.anonymous()
	}
	p.open("(")
	head := cell()
	for current := head; current.Term != ontology.RDFNil; {
		member, _ := p.node(into)
		rest := cell()
		p.emit(into, current, algebra.Node{Term: ontology.RDFFirst}, member)
		p.emit(into, current, algebra.Node{Term: ontology.RDFRest}, rest)
		current = rest
	}
	p.close(")")
	return head
}

func (p *parser) anonymous() algebra.Node {
	if p.template == nil {
		return algebra.Node{Var: p.fresh()}
	}
	p.template.anonymous++
	return p.templateBlank("#" + strconv.Itoa(p.template.anonymous))
}

func (p *parser) templateBlank(name string) algebra.Node {
	if p.template.named {
		p.fail(p.tok.Offset, "%s cannot have blank nodes; match them with a variable", p.template.clause)
	}
	return algebra.Node{Term: ontology.Blank(name)}
}

func (p *parser) labelled() algebra.Node {
	name := p.tok.Text
	if t := p.template; t != nil {
		if first := t.labels[name]; first != nil && first != t {
			p.fail(p.tok.Offset, "the blank node _:%s is used in two operations", name)
		} else if t.labels != nil {
			t.labels[name] = t
		}
		n := p.templateBlank(name)
		p.next()
		return n
	}
	l, seen := p.labels[name]
	if !seen {
		if l = (label{p.fresh(), p.block}); p.labels == nil {
			p.labels = map[string]label{}
		}
		p.labels[name] = l
	}
	if l.block != p.block {
		p.fail(p.tok.Offset, "the blank node _:%s is used in two basic graph patterns; use a variable", name)
	}
	p.next()
	return algebra.Node{Var: l.variable}
}

// templateBlock reads triples between braces, and GRAPH blocks if graphs allows.
func (p *parser) templateBlock(graphs bool) {
	p.open("{")
	for !p.at("}") {
		if graphs && p.accept("GRAPH") {
			if p.atVariable() {
				p.graph = p.position()
			} else {
				p.graph = p.variableOrIRI()
			}
			p.templateBlock(false)
			p.graph = algebra.Node{}
			p.accept(".")
			continue
		}
		if p.triples(nil); !p.accept(".") && !p.at("}") && (!graphs || !p.at("GRAPH")) {
			p.unexpected(`"." or "}"`)
		}
	}
	p.close("}")
}

func (p *parser) readTemplate(t *template, graphs bool) []algebra.Quad {
	p.template = t
	p.templateBlock(graphs)
	p.template = nil
	return t.quads
}

// patternOf returns the pattern that matches a template, for the short forms of CONSTRUCT and DELETE.
func (p *parser) patternOf(quads []algebra.Quad) *algebra.Group {
	var elements []algebra.Pattern
	blanks := map[ontology.Term]algebra.Var{}
	matching := func(n algebra.Node) algebra.Node {
		if !n.Term.IsBlank() {
			return n
		}
		if blanks[n.Term] == 0 {
			blanks[n.Term] = p.fresh()
		}
		return algebra.Node{Var: blanks[n.Term]}
	}
	for _, q := range quads {
		body := func() *algebra.Group {
			var one []algebra.Pattern
			p.emit(&one, matching(q.S), q.P, matching(q.O))
			return algebra.NewGroup(one, nil)
		}
		if q.G == (algebra.Node{}) {
			elements = append(elements, body())
		} else {
			elements = append(elements, p.inGraph(q.G, body))
		}
	}
	return algebra.NewGroup(elements, nil)
}
