package syntax

import (
	"io"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax/iri"
	"github.com/gyre-rdf/gyre/ontology/syntax/lexer"
)

// The codes of errors that several readers give.
const (
	codeRelativeIRI = "relative_iri"
	codeTooDeep     = "too_deep"
)

// turtleParser reads Turtle and TriG by recursive descent. Its first error
// sticks and turns every later token into EOF, which ends each loop.
type turtleParser struct {
	*block
	doc  *document
	trig bool
	lex  *lexer.Lexer
	err  error

	tok   lexer.Token
	known ontology.ID // of tok, if it is an absolute IRI without escapes

	base       string
	graph      ontology.Term // kept as text, since IDs last only as long as a block
	lexical    []byte
	blockStart int
	unlabelled int
	depth      int
}

func readTurtle(doc *document, source io.Reader, notation Notation) error {
	p := turtleParser{block: new(block), doc: doc, trig: notation == TriG, base: doc.Base, lex: lexer.NewStream(doc.Name, source)}
	for p.next(); p.tok.Kind != lexer.EOF; p.handOver() {
		p.statement()
	}
	if p.err == nil {
		doc.mergeLast(p.block)
	}
	return p.err
}

// handOver passes on the block if it is full. No ID may be held across it.
func (p *turtleParser) handOver() {
	if p.tok.Offset-p.blockStart >= blockBytes {
		p.block, p.blockStart, p.known = p.doc.swap(p.block), p.tok.Offset, 0
		p.enter(p.terms.Intern(p.graph))
	}
}

func (p *turtleParser) next() {
	if p.err != nil {
		return
	}
	p.known = 0
	switch ahead := p.lex.Ahead(); {
	case ahead == "":
	case ahead[0] == ';' || ahead[0] == ',':
		p.lex.Take(&p.tok, lexer.Punct, ahead[:1], ahead[:1])
		return
	case ahead[0] == '<':
		raw := ahead[:strings.IndexByte(ahead, '>')+1]
		if p.known = p.terms.InternIf(ontology.Term(raw), isValid); p.known != 0 {
			p.lex.Take(&p.tok, lexer.IRI, raw, raw[1:len(raw)-1])
			return
		}
	}
	if err := p.lex.Next(&p.tok); err != nil {
		p.fail(err)
	}
}

func (p *turtleParser) fail(err error) {
	if p.err == nil {
		p.err, p.tok = err, lexer.Token{Kind: lexer.EOF}
	}
}

func (p *turtleParser) unexpected(want string) {
	if p.err == nil {
		p.fail(p.lex.Unexpected(&p.tok, want))
	}
}

func (p *turtleParser) is(punct byte) bool {
	return p.tok.Kind == lexer.Punct && p.tok.Text[0] == punct
}

func (p *turtleParser) accept(punct byte) bool {
	if !p.is(punct) {
		return false
	}
	p.next()
	return true
}

func (p *turtleParser) expect(punct byte, want string) {
	if !p.accept(punct) {
		p.unexpected(want)
	}
}

func (p *turtleParser) statement() {
	switch tok := &p.tok; {
	case tok.Kind == lexer.LangTag && (tok.Text == "prefix" || tok.Text == "base"):
		p.directive()
		p.expect('.', `"."`)
	case tok.IsWord("prefix") || tok.IsWord("base"):
		p.directive()
	case p.trig && tok.IsWord("graph"):
		p.next()
		if name, shape := p.subject(); shape == simple {
			p.graphBlock(name)
		} else {
			p.unexpected("a graph name")
		}
	case p.trig && p.is('{'):
		p.graphBlock(0)
	default:
		subject, shape := p.subject()
		if shape == simple && p.is('{') {
			p.graphBlock(subject)
			return
		}
		p.predicates(subject, shape)
		p.expect('.', `".", ";" or ","`)
	}
}

func (p *turtleParser) directive() {
	isBase := strings.EqualFold(p.tok.Text, "base")
	p.next()
	prefix := strings.Clone(p.tok.Prefix)
	if !isBase {
		if p.tok.Kind != lexer.PrefixedName || p.tok.Text != "" {
			p.unexpected(`a prefix that ends in ":"`)
		}
		p.next()
	}
	if p.tok.Kind != lexer.IRI {
		p.unexpected("an IRI in angle brackets")
	} else if resolved := strings.Clone(p.resolve()); isBase {
		p.base = resolved
	} else {
		p.doc.prefixes[prefix] = resolved
	}
	p.next()
}

func (p *turtleParser) graphBlock(name ontology.ID) {
	if !p.trig {
		p.fail(p.lex.Errorf(p.tok.Offset, lexer.CodeSyntax, "Turtle has no named graphs").
			WithFix("if the file is TriG, name it .trig or give the format trig"))
	}
	p.graph = ontology.Term(strings.Clone(string(p.terms.Term(name))))
	p.enter(name)
	for p.expect('{', `"{"`); !p.is('}'); p.handOver() {
		if p.predicates(p.subject()); !p.accept('.') {
			break
		}
	}
	p.expect('}', `".", ";", "," or "}"`)
	p.graph = ""
	p.enter(0)
}

// A subject's shape decides what may follow it.
type shape uint8

const (
	simple     shape = iota // an IRI, a label or [], which can also name a graph
	described               // [ with properties ], which is a statement by itself
	collection              // ( items )
)

func (p *turtleParser) subject() (ontology.ID, shape) {
	switch {
	case p.is('['):
		return p.brackets()
	case p.is('('):
		return p.collection(), collection
	}
	return p.resource("a subject (an IRI, a prefixed name or a blank node)"), simple
}

func (p *turtleParser) atPredicate() bool {
	return p.tok.Kind == lexer.IRI || p.tok.Kind == lexer.PrefixedName || p.tok.Kind == lexer.Word && p.tok.Text == "a"
}

func (p *turtleParser) predicates(subject ontology.ID, shape shape) {
	if shape != described && !p.atPredicate() {
		p.unexpected(`a predicate (an IRI, a prefixed name or "a")`)
	}
	for p.atPredicate() {
		predicate := ontology.TypeID
		if p.tok.Kind == lexer.Word {
			p.next()
		} else {
			predicate = p.named("a predicate")
		}
		for more := true; more; more = p.accept(',') {
			p.add(subject, predicate, p.object())
		}
		if !p.is(';') {
			return
		}
		for p.is(';') {
			p.next()
		}
	}
}

func (p *turtleParser) object() ontology.ID {
	var datatype ontology.Term
	switch tok := &p.tok; {
	case tok.Kind == lexer.String:
		return p.quoted()
	case tok.Kind == lexer.Integer:
		datatype = ontology.XSDInteger
	case tok.Kind == lexer.Decimal:
		datatype = ontology.XSDDecimal
	case tok.Kind == lexer.Double:
		datatype = ontology.XSDDouble
	case tok.Kind == lexer.Word && (tok.Text == "true" || tok.Text == "false"):
		datatype = ontology.XSDBoolean
	case p.is('[') || p.is('('):
		id, _ := p.subject()
		return id
	default:
		return p.resource("an object (an IRI, a prefixed name, a blank node or a literal)")
	}
	id := p.literal(p.tok.Text, "", datatype)
	p.next()
	return id
}

func (p *turtleParser) quoted() ontology.ID {
	p.lexical = append(p.lexical[:0], p.tok.Text...)
	text := view(p.lexical)
	if p.next(); p.tok.Kind == lexer.LangTag {
		id := p.literal(text, p.tok.Text, "")
		p.next()
		return id
	}
	var datatype ontology.ID
	if p.accept('^') {
		datatype = p.named("a datatype IRI")
	}
	return p.literal(text, "", p.terms.Term(datatype))
}

func (p *turtleParser) resource(want string) ontology.ID {
	if p.tok.Kind != lexer.BlankLabel {
		return p.named(want)
	}
	id := p.blank(p.tok.Text)
	p.next()
	return id
}

// named reads an IRI in either of its spellings.
func (p *turtleParser) named(want string) ontology.ID {
	id := p.known
	switch {
	case id != 0:
	case p.tok.Kind == lexer.IRI:
		id = p.iri(p.resolve(), "")
	case p.tok.Kind == lexer.PrefixedName:
		namespace, ok := p.doc.prefixes[p.tok.Prefix]
		if !ok {
			p.fail(p.lex.Errorf(p.tok.Offset, "unknown_prefix", "the prefix %.80q is not declared", p.tok.Prefix+":").
				WithFix("add a line @prefix %.80s: <...> . before its first use", p.tok.Prefix))
		}
		id = p.iri(namespace, p.tok.Text)
	default:
		p.unexpected(want)
	}
	p.next()
	return id
}

func (p *turtleParser) resolve() string {
	resolved, ok := iri.Resolve(p.base, p.tok.Text)
	if !ok {
		p.fail(p.lex.Errorf(p.tok.Offset, codeRelativeIRI, "%s is a relative IRI, and there is no base", p.tok.Describe()).WithFix(giveBase))
	}
	return resolved
}

const giveBase = "give a base IRI (--base), or write the IRI in full"

func (p *turtleParser) fresh() ontology.ID {
	p.unlabelled++
	return p.anonymous(p.unlabelled)
}

// descend passes an opening bracket.
func (p *turtleParser) descend() {
	if p.depth++; p.depth > MaxDepth {
		p.fail(p.lex.Errorf(p.tok.Offset, codeTooDeep, "brackets are nested more than %d deep", MaxDepth))
	}
	p.next()
}

func (p *turtleParser) brackets() (ontology.ID, shape) {
	p.descend()
	node, shape := p.fresh(), simple
	if !p.is(']') {
		p.predicates(node, shape)
		shape = described
	}
	p.expect(']', `";", "," or "]"`)
	p.depth--
	return node, shape
}

func (p *turtleParser) collection() ontology.ID {
	var items list
	for p.descend(); !p.is(')') && p.tok.Kind != lexer.EOF; {
		p.extend(&items, p.fresh(), p.object())
	}
	p.expect(')', `")"`)
	p.depth--
	return p.end(&items)
}
