package syntax

import (
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax/iri"
	"github.com/gyre-rdf/gyre/ontology/syntax/lexer"
)

// lineParser reads N-Triples or N-Quads in memory. Most terms are written just
// as an ontology.Term spells them and are interned in place; the lexer takes
// the others, and reports what is malformed.
type lineParser struct {
	block
	text      string
	quads     bool
	lex       *lexer.Lexer
	tok       lexer.Token
	lines     int // that have been read whole
	lineStart int
}

func (p *lineParser) reset(name, text string, quads bool) {
	p.block.reset()
	p.text, p.quads, p.lex, p.lines, p.lineStart = text, quads, lexer.NewText(name, text), 0, 0
}

// parse adds the quads of all the lines, or of those before a malformed one.
func (p *lineParser) parse() error {
	text := p.text
	var subject, graph recent
	var following [64]recent // by the previous line's predicate
	predicate := &following[0]
	for i := 0; i < len(text); p.lines++ {
		p.lineStart = i
		if i = p.skipBlanks(i); p.atLineEnd(i) {
			i = p.nextLine(i)
			continue
		}
		var object, in ontology.ID
		var err error
		if i, err = p.resource(&subject, i, "a subject (an IRI or a blank node)"); err != nil {
			return err
		}
		if p.at(i) != '<' {
			return p.unexpected(i, "a predicate (an IRI)")
		}
		predicate = &following[int(predicate.id)%len(following)]
		if i, err = p.resource(predicate, i, "a predicate (an IRI)"); err != nil {
			return err
		}
		if object, i, err = p.term(i, "an object (an IRI, a blank node or a literal)"); err != nil {
			return err
		}
		if p.quads && p.at(i) != '.' {
			if i, err = p.resource(&graph, i, `"." or a graph name`); err != nil {
				return err
			}
			in = graph.id
		}
		if p.at(i) != '.' {
			return p.unexpected(i, `"."`)
		}
		if i = p.skipBlanks(i + 1); !p.atLineEnd(i) {
			return p.unexpected(i, "the end of the line")
		}
		p.enter(in)
		p.add(subject.id, predicate.id, object)
		i = p.nextLine(i)
	}
	return nil
}

func (p *lineParser) at(i int) byte {
	if i < len(p.text) {
		return p.text[i]
	}
	return '\n'
}

func (p *lineParser) skipBlanks(i int) int {
	for text := p.text; i < len(text) && (text[i] == ' ' || text[i] == '\t'); {
		i++
	}
	return i
}

func (p *lineParser) atLineEnd(i int) bool {
	c := p.at(i)
	return c == '\n' || c == '\r' || c == '#'
}

func (p *lineParser) nextLine(i int) int {
	for p.at(i) != '\n' && p.at(i) != '\r' {
		i++
	}
	if p.at(i) == '\r' && p.at(i+1) == '\n' {
		i++
	}
	return i + 1
}

// recent is the term that was last seen in some position, and will probably be seen there next.
type recent struct {
	id      ontology.ID
	written string // with the blanks that follow
}

func (p *lineParser) resource(last *recent, i int, want string) (int, error) {
	if last.written != "" && strings.HasPrefix(p.text[i:], last.written) {
		return p.skipBlanks(i + len(last.written)), nil
	}
	if p.at(i) == '"' {
		return 0, p.unexpected(i, want)
	}
	id, end, err := p.term(i, want)
	if err != nil {
		return 0, err
	}
	*last = recent{id: id}
	if c := p.text[end-1]; c == ' ' || c == '\t' || c == '>' { // else a longer label could begin the same way
		last.written = p.text[i:end]
	}
	return end, nil
}

// term returns the term at i and the offset of what follows it.
func (p *lineParser) term(i int, want string) (ontology.ID, int, error) {
	rest, n := p.text[i:], 0
	switch p.at(i) {
	case '<':
		n = strings.IndexByte(rest, '>') + 1
	case '"':
		n = plainLiteralLength(rest)
	}
	if id := p.terms.InternIf(ontology.Term(rest[:n]), isValid); id != 0 {
		return id, p.skipBlanks(i + n), nil
	}
	return p.lexTerm(i, want)
}

func isValid(t ontology.Term) bool { return len(t) <= MaxTermBytes && termProblem(t) == "" }

// plainLiteralLength returns the length of the literal that begins text, or 0
// if it has an escape or is not followed directly by " .", "." or a graph name.
func plainLiteralLength(text string) int {
	n := 1
	for n < len(text) && (text[n] > '"' && text[n] != '\\' || text[n] == ' ' || text[n] == '!') {
		n++
	}
	if n+2 >= len(text) || text[n] != '"' {
		return 0
	}
	switch n++; text[n] {
	case '^', '@':
		for n < len(text) && text[n] > '"' {
			n++
		}
		return n
	case ' ':
		if text[n+1] == '.' || text[n+1] == '<' {
			return n
		}
	case '.':
		return n
	}
	return 0
}

// lexTerm is term for any spelling.
func (p *lineParser) lexTerm(i int, want string) (ontology.ID, int, error) {
	end, err := p.token(i, want)
	if err != nil {
		return 0, 0, err
	}
	switch tok := &p.tok; {
	case tok.Kind == lexer.IRI && iri.IsAbsolute(tok.Text):
		return p.iri(tok.Text, ""), end, nil
	case tok.Kind == lexer.IRI:
		return 0, 0, p.lex.Errorf(i, codeRelativeIRI, "%s is a relative IRI, which N-Triples and N-Quads do not allow", tok.Describe()).WithFix(ifTurtle)
	case tok.Kind == lexer.BlankLabel:
		return p.blank(tok.Text), end, nil
	case tok.Kind != lexer.String || tok.Raw[0] != '"' || strings.HasPrefix(tok.Raw, `"""`):
		return 0, 0, p.unexpected(i, want)
	}
	text, lang := p.tok.Text, ""
	var datatype ontology.ID
	switch {
	case p.at(end) == '@':
		end, err = p.token(end, "a language tag")
		lang = p.tok.Text
	case strings.HasPrefix(p.text[end:], "^^"):
		const want = "a datatype IRI"
		if end = p.skipBlanks(end + 2); p.at(end) != '<' {
			return 0, 0, p.unexpected(end, want)
		}
		datatype, end, err = p.term(end, want)
	}
	if err != nil {
		return 0, 0, err
	}
	return p.literal(text, lang, p.terms.Term(datatype)), end, nil
}

// token reads the token at i into p.tok and returns the offset of what follows it.
func (p *lineParser) token(i int, want string) (int, error) {
	if p.atLineEnd(i) {
		return 0, p.lex.Errorf(i, lexer.CodeSyntax, "expected %s, found the end of the line", want)
	}
	p.lex.MoveTo(i)
	err := p.lex.Next(&p.tok)
	return p.skipBlanks(i + len(p.tok.Raw)), err
}

const ifTurtle = "if the file is Turtle, name it .ttl or give the format ttl"

func (p *lineParser) unexpected(i int, want string) error {
	if _, err := p.token(i, want); err != nil {
		return err
	}
	err := p.lex.Unexpected(&p.tok, want)
	switch {
	case p.tok.Kind == lexer.IRI && want == `"."` && !p.quads:
		return err.WithFix("if the file is N-Quads, name it .nq or give the format nq")
	case p.tok.Kind != lexer.IRI && p.tok.Kind != lexer.BlankLabel && p.tok.Kind != lexer.String && !p.tok.Is("."):
		return err.WithFix(ifTurtle)
	}
	return err
}
